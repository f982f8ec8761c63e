//! `knockon check`

mod explain;
mod github;
mod markdown;
mod text;

use std::process::ExitCode;

use knockon_engine::ops::check::{CheckInput, Verdict, check, explain_selection, explain_tests};
use knockon_engine::{Error, Result};

pub(super) use text::{few_ranges, render};

use super::{Context, GATE_FAILED};
use crate::terminal::{BAD, Text};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Answer as if these files or folders had changed, instead of asking git
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// The revision to compare with [default: KNOCKON_BASE, else what CI names, else the merge
    /// base with the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// A coverage report; may be repeated [default: those in the usual places]
    #[arg(long, value_name = "FILE")]
    coverage: Vec<String>,
    /// Exit with 1 if less than this percentage of the changed lines is covered
    #[arg(long, value_name = "N")]
    fail_under: Option<f64>,
    /// Exit with 1 unless the verdict is at least this: `unknown` refuses only `fail`
    #[arg(long, value_enum, value_name = "VERDICT", overrides_with = "require")]
    require: Option<Required>,
    /// `markdown` is a pull request comment, and `github` is annotations for GitHub Actions
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Say why a test, or each test of a file, is selected or not. With no TEST, list the edits
    /// that select the most tests
    #[arg(long, value_name = "TEST", conflicts_with_all = ["fail_under", "require", "format"])]
    explain: Option<Option<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
    Github,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Required {
    Pass,
    Unknown,
}

pub fn run(context: &Context, args: Args) -> Result<ExitCode> {
    let Args { paths, base, coverage, fail_under, require, format, explain } = args;
    let input = CheckInput { paths, base, coverage, fail_under };
    if let Some(test) = explain {
        match test {
            Some(test) => context.show(explain_tests, (input, test), explain::render_tests)?,
            None => context.show(explain_selection, input, explain::render_edits)?,
        }
        return Ok(ExitCode::SUCCESS);
    }
    if context.ui.json && format != Format::Text {
        let message = "--json and --format ask for two different outputs";
        return Err(Error::invalid_arguments(message, "leave one of them out"));
    }
    let answer = context.ask(check, input)?;
    let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
    context.ui.show(&answer, |out| match format {
        Format::Text => text::render(out, &answer, &here),
        Format::Markdown => markdown::render(out, &answer),
        Format::Github => github::render(out, &answer),
    })?;
    let is_refused = match (require, answer.verdict) {
        (None, _) | (_, Verdict::Pass) | (Some(Required::Unknown), Verdict::Unknown) => false,
        (Some(_), verdict) => {
            let (mut text, word) =
                (Text::default(), if verdict == Verdict::Fail { "fail" } else { "unknown" });
            text.line(
                BAD,
                format_args!("knockon: the verdict is {word}, which --require does not accept"),
            );
            context.ui.aside(&text);
            true
        }
    };
    let failed = is_refused || answer.gate.as_ref().is_some_and(|gate| !gate.passed);
    Ok(if failed { ExitCode::from(GATE_FAILED) } else { ExitCode::SUCCESS })
}
