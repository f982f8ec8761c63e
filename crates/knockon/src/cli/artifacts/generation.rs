//! What `generate` and `refresh` share: their flags, their waiting and their report.

use std::process::ExitCode;
use std::sync::Arc;

use knockon_engine::ops::artifacts::{ArtifactState, Generated, LeftOut, UnsentRequest};
use knockon_engine::{Call, Door, Result};
use knockon_model::{Progress, text};
use serde_json::Value;

use super::Context;
use super::interrupt::Interrupt;
use super::text::done;
use crate::cli::{COULD_NOT, Operation};
use crate::terminal::{DIM, DOUBT, GOOD, PLAIN, STRONG, Text, Ui, with_spinner};

const FILES_USED: usize = 20;
const FILES_LEFT_OUT: usize = 10;

#[derive(Debug, clap::Args)]
pub struct Sending {
    /// `gemini`, or `openai` for any compatible server [default: KNOCKON_PROVIDER, else gemini]
    #[arg(long, value_name = "NAME")]
    pub provider: Option<String>,
    /// The model to ask [default: KNOCKON_MODEL, else that of knockon.toml]
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// Print what would be sent, and send nothing; needs no key
    #[arg(long)]
    pub dry_run: bool,
}

pub fn run<I>(context: &Context, operation: Operation<I, Generated>, input: I) -> Result<ExitCode> {
    let (interrupt, progress) = (Interrupt::listen()?, Arc::new(Progress::default()));
    let call = Call { workspace: &context.workspace, door: Door::CommandLine, progress: &progress };
    interrupt.watch(&progress);
    let answer = with_spinner(&progress, || operation(call, input));
    let status = answer.and_then(|it| report(context.ui, &it)).unwrap_or_else(|error| {
        context.ui.error(&error);
        ExitCode::from(COULD_NOT)
    });
    interrupt.pass_on();
    Ok(status)
}

/// Success means that every target got its documents, and that a refresh left nothing outdated.
fn report(ui: Ui, answer: &Generated) -> Result<ExitCode> {
    if !ui.json {
        for request in &answer.requests {
            ui.show_document(unsent(request).as_bytes())?;
        }
    }
    ui.show(answer, |out| render(out, answer))?;
    let mut errors = Text::default();
    for it in &answer.errors {
        errors.error(format_args!("{}: {}", it.path, it.error), &it.help);
    }
    ui.aside(&errors);
    if !answer.errors.is_empty() {
        Ok(ExitCode::from(COULD_NOT))
    } else if !answer.skipped.is_empty() {
        Ok(ExitCode::FAILURE)
    } else {
        Ok(ExitCode::SUCCESS)
    }
}

fn render(out: &mut Text, answer: &Generated) {
    for artifact in &answer.artifacts {
        done(out, "Wrote", artifact);
        if let Some(reason) =
            artifact.reason.as_ref().filter(|_| artifact.state != ArtifactState::Fresh)
        {
            out.line(DOUBT, format_args!("  already out of date: {reason}"));
        }
    }
    answer.summary.lines().for_each(|line| out.line(PLAIN, line));
    for LeftOut { path, reason } in &answer.skipped {
        out.add(DOUBT, "Not remade ").add(PLAIN, path).line(DIM, format_args!("  {reason}"));
    }
    match &answer.model {
        Some(model) => sent(out, answer, model),
        None if answer.skipped.is_empty() => out.line(GOOD, "No artifact is stale"),
        None => {}
    }
    out.warnings(&answer.warnings);
}

fn sent(out: &mut Text, answer: &Generated, model: &str) {
    let (used, left_out, usage) = (&answer.files_used, &answer.files_left_out, answer.usage);
    let files = text::count(used.len(), "file");
    out.end();
    if answer.requests.is_empty() {
        let spent = usage.output_tokens.saturating_add(usage.thought_tokens);
        out.add(STRONG, format_args!("Sent {files} to {model}"));
        out.line(DIM, format_args!("  {} tokens in, {spent} out", usage.input_tokens));
    } else {
        let tokens: usize = answer.requests.iter().map(|it| it.estimated_tokens).sum();
        out.add(STRONG, format_args!("Would send {files} to {model}"));
        out.line(DIM, format_args!("  about {tokens} tokens"));
    }
    out.list(used, FILES_USED, |out, path| out.line(PLAIN, format_args!("  {path}")));
    if !left_out.is_empty() {
        out.line(STRONG, format_args!("Left out {}", text::count(left_out.len(), "file")));
        out.list(left_out, FILES_LEFT_OUT, |out, LeftOut { path, reason }| {
            out.add(PLAIN, format_args!("  {path}")).line(DIM, format_args!("  {reason}"));
        });
    }
}

/// The body, with its two long texts below it as lines, since nobody can read them as JSON.
fn unsent(request: &UnsentRequest) -> String {
    let (mut body, mut below) = (request.body.clone(), String::new());
    for (text, name) in request.texts.iter().zip(["<SYSTEM>", "<INPUT>"]) {
        replace(&mut body, text, name);
        below += &format!("{name}\n{text}\n\n");
    }
    let page = format!("POST {}\n{body:#}\n\n{below}", request.url);
    let harmless = |part: &str| Text::default().add(PLAIN, part).as_str().to_owned();
    let line = |line: &str| line.split('\t').map(harmless).collect::<Vec<_>>().join("\t");
    page.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

fn replace(value: &mut Value, text: &str, name: &str) {
    match value {
        Value::String(found) if found == text => name.clone_into(found),
        Value::Array(items) => items.iter_mut().for_each(|item| replace(item, text, name)),
        Value::Object(fields) => fields.values_mut().for_each(|item| replace(item, text, name)),
        _ => {}
    }
}
