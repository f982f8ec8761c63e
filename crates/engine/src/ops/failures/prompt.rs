//! Debugging prompts: which failures one is about, and what it asks for.

use std::collections::BTreeSet;

use knockon_failures::principles;
use knockon_model::text::shortened;
use knockon_model::{FailureRecord, Note};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::analyze::{GroupBy, is_open};
use super::briefing;
use super::evidence;
use crate::{Answer, Call, Error, Result};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PromptInput {
    pub failure_id: Option<String>,
    pub group_id: Option<String>,
    pub prompt_style: PromptStyle,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PromptStyle {
    #[default]
    Detailed,
    Concise,
    StepByStep,
    RootCause,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DebugPrompt {
    /// Markdown.
    pub prompt: String,
    /// The failure whose evidence it holds.
    pub failure_id: String,
}

impl Answer for DebugPrompt {}

pub fn prompt(call: Call<'_>, input: PromptInput) -> Result<DebugPrompt> {
    let given = |id: Option<String>| id.filter(|id| !id.trim().is_empty());
    let failures = match (given(input.failure_id), given(input.group_id)) {
        (Some(id), None) => match super::lookup::find(call, &id) {
            // The command line and the MCP prompt take one id, of either kind.
            Err(error) if error.code == "FAILURE_NOT_FOUND" => group(call, &id)?.ok_or(error)?,
            found => vec![found?],
        },
        (None, Some(id)) => group(call, &id)?.ok_or_else(|| {
            let message = format!("no group has the id `{}`", shortened(&id, 80));
            let help = "analyze_failures gives the ids; a group's changes when its line moves";
            Error::new("GROUP_NOT_FOUND", message, help)
        })?,
        _ => {
            let message = "give either failure_id or group_id";
            let help = "list_failures and analyze_failures give the ids";
            return Err(Error::new("INVALID_ARGUMENTS", message, help));
        }
    };
    let (first, style) = (&failures[0], input.prompt_style);
    let evidence = evidence::gather(call, first)?;
    let task = task(style, first, &evidence.notes);
    let prompt = briefing::write(&task, &failures, &evidence, style == PromptStyle::Concise);
    Ok(DebugPrompt { prompt, failure_id: first.id.clone() })
}

/// The open failures of the group whose id begins with `typed`; if none is open, all. Never empty.
fn group(call: Call<'_>, typed: &str) -> Result<Option<Vec<FailureRecord>>> {
    let start = typed.trim().to_lowercase();
    let (mut ids, mut members) = (BTreeSet::new(), call.workspace.failures(true)?);
    members.retain(|record| {
        let own = [GroupBy::Pattern, GroupBy::ErrorType, GroupBy::FilePath].map(|by| by.id(record));
        let fitting: Vec<_> = own.into_iter().filter(|id| id.starts_with(&start)).collect();
        let fits = !fitting.is_empty();
        ids.extend(fitting);
        fits
    });
    if ids.len() > 1 {
        let message = format!("`{start}` begins the ids of {} groups", ids.len());
        return Err(Error::new("AMBIGUOUS_GROUP", message, "give more of the id"));
    }
    if members.iter().any(is_open) {
        members.retain(is_open);
    }
    Ok(Some(members).filter(|members| !members.is_empty()))
}

fn task(style: PromptStyle, record: &FailureRecord, notes: &[Note]) -> String {
    match style {
        PromptStyle::Concise => "Find the smallest correct fix, and run the test to confirm it.".into(),
        PromptStyle::Detailed => "\
            Find out why this fails, and fix it.\n\n\
            1. Reproduce the failure, and say what the test expects and what it gets.\n\
            2. Name the line at fault, with the evidence for it. Say whether the code or the test is wrong.\n\
            3. Make the smallest change that removes the cause. Do not weaken or skip the test.\n\
            4. Run the test again, then the others that `knockon check` selects. Only a passing run shows that it is fixed."
            .into(),
        PromptStyle::RootCause => "\
            Find the root cause before you change anything. The line that raises is often not the line at fault.\n\n\
            1. Follow the wrong value back to the first place where it is wrong.\n\
            2. Give at least two explanations that fit, and a check that tells them apart. Run it.\n\
            3. State the chain from cause to symptom, with a file and line for each link. Mark what you saw and what you suppose.\n\
            4. Propose a fix at the cause, and say where else the same fault may lie."
            .into(),
        PromptStyle::StepByStep => steps(record, notes),
    }
}

fn steps(record: &FailureRecord, notes: &[Note]) -> String {
    let (id, session) = (&record.id, &record.trail.session);
    let next = Note::next_step(notes, session);
    let mut text = format!(
        "Debug this one step at a time. After each, save what you found with `debug_with_principle` \
         (failure_id `{id}`) or `knockon failures debug`; the answer has the next step's guidance \
         and evidence. Only a passing run shows that it is fixed.\n"
    );
    for principle in &principles::ALL {
        let number = principle.number;
        text += &format!("\n{number}. {}", principle.name);
        if next == Some(number) {
            text += &format!(" (next): {}", principle.guidance);
        } else if notes.iter().any(|it| it.principle_number == number && it.session_id == *session)
        {
            text += " (done)";
        }
    }
    text
}
