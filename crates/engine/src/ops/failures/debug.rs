//! The nine debugging steps of one failure.

use std::collections::BTreeSet;

use jiff::Timestamp;
use knockon_failures::{principles, without_environment};
use knockon_model::text::shortened;
use knockon_model::{FailureRecord, FailureStatus, Files, Note};
use knockon_secrets::redact_prose;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::evidence::{FailureEvidence, gather_only};
use super::lookup::find;
use crate::{Answer, Call, Door, Error, Result};

const MAX_ANALYSIS: usize = 20_000;
/// With this many letters each, nine notes fit an agent's answer.
const AGENT_NOTE: usize = 400;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DebugInput {
    pub failure_id: String,
    /// Default: the first step without a note
    #[schemars(range(min = 1, max = 9))]
    pub principle_number: Option<i64>,
    /// What you did and found at this step
    pub analysis: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Step {
    pub failure_id: String,
    pub status: FailureStatus,
    pub message: String,
    /// The step that was just recorded.
    pub current_principle: Option<Principle>,
    pub next_principle: Option<Principle>,
    /// All nine steps have a note.
    pub is_complete: bool,
    /// The test has passed since it last failed.
    pub verified: bool,
    /// What these two steps call for.
    pub evidence: FailureEvidence,
}

impl Answer for Step {
    const LISTS: &'static [&'static str] =
        &["evidence.locals", "evidence.changes.files", "evidence.suspects", "evidence.notes"];
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Principle {
    pub number: u8,
    pub name: &'static str,
    pub guidance: &'static str,
}

pub fn debug(call: Call<'_>, input: DebugInput) -> Result<Step> {
    let asked = input.principle_number.map(step_number).transpose()?;
    let analysis = input.analysis.trim().replace("\r\n", "\n");
    if analysis.is_empty() || analysis.chars().count() > MAX_ANALYSIS {
        return Err(Error::new(
            "INVALID_ARGUMENTS",
            format!("the analysis is empty or longer than {MAX_ANALYSIS} characters"),
            "say what you did and found at this step; a step takes several notes",
        ));
    }
    let record = find(call, &input.failure_id)?;
    let (id, note) = (&record.id, redacted(call, &record, &analysis));
    let mut store = call.workspace.history_for_writing()?;
    let Some(step) = store.add_note(id, asked, &note, Timestamp::now())? else {
        return Err(Error::new(
            "INVALID_ARGUMENTS",
            "all nine steps have a note, so there is no next one",
            "name the step to revisit, with principle_number or --principle",
        ));
    };
    // An error from here on would have the caller write the note again.
    answer(call, id, Some(step), None).map_err(|error| Error {
        message: format!("the note was saved, but its evidence cannot be gathered: {error}"),
        ..error
    })
}

/// A note without secrets. It may quote the files of the failure's frames, whose names are code.
fn redacted(call: Call<'_>, record: &FailureRecord, note: &str) -> String {
    let paths: BTreeSet<_> = record.failure.frames.iter().flat_map(|it| &it.path).collect();
    // The note is saved even if the project cannot be read.
    let files = call.checkout().ok();
    let read = |path| files.as_ref()?.text(path).map(|text| (path, text));
    let sources: Vec<_> = paths.into_iter().map(|it| it.as_str()).filter_map(read).collect();
    redact_prose(&without_environment(note), &sources).into_owned()
}

/// A step's guidance and evidence, with nothing recorded. The analysis is not read.
pub fn preview(call: Call<'_>, input: DebugInput) -> Result<Step> {
    answer(call, &input.failure_id, None, input.principle_number.map(step_number).transpose()?)
}

fn answer(call: Call<'_>, id: &str, recorded: Option<u8>, asked: Option<u8>) -> Result<Step> {
    let record = find(call, id)?;
    let notes = call
        .workspace
        .history()?
        .map(|store| store.notes(&record.id))
        .transpose()?
        .unwrap_or_default();
    let unfinished = Note::next_step(&notes, &record.trail.session);
    let next = asked.or(unfinished);
    // With no step left, what remains to do is the last one's.
    let steps =
        [recorded, next.or(Some(Note::STEPS))].map(|step| step.and_then(principles::by_number));
    let mut evidence = gather_only(call, &record, |it| {
        steps.iter().flatten().any(|step| step.calls_for.contains(&it))
    })?;
    if call.door == Door::Mcp {
        evidence
            .notes
            .iter_mut()
            .for_each(|note| note.analysis = shortened(&note.analysis, AGENT_NOTE));
    }
    let parts = [
        recorded.map(|step| format!("Step {step} of 9 is saved.")),
        unfinished.is_none().then(|| "All nine steps have a note.".to_owned()),
        Some(standing(&record).to_owned()),
    ];
    Ok(Step {
        message: parts.into_iter().flatten().collect::<Vec<_>>().join(" "),
        status: record.status,
        current_principle: recorded.and_then(principle),
        next_principle: next.and_then(principle),
        is_complete: unfinished.is_none(),
        verified: record.trail.verified_at.is_some(),
        failure_id: record.id,
        evidence,
    })
}

fn standing(record: &FailureRecord) -> &'static str {
    match (record.trail.verified_at, record.trail.flaky) {
        (Some(_), false) => "The test has passed since it failed.",
        (Some(_), true) => {
            "The test has passed since it failed, but it is flaky, so one pass proves little."
        }
        (None, _) if record.trail.removed => "The test was deleted or renamed, so this is closed.",
        (None, _) => {
            "No passing run has been recorded since it failed, so it is not known to be fixed."
        }
    }
}

pub(super) fn next_principle(record: &FailureRecord, notes: &[Note]) -> Option<Principle> {
    Note::next_step(notes, &record.trail.session).and_then(principle)
}

fn principle(number: u8) -> Option<Principle> {
    principles::by_number(number).map(|it| Principle {
        number,
        name: it.name,
        guidance: it.guidance,
    })
}

fn step_number(typed: i64) -> Result<u8> {
    u8::try_from(typed).ok().filter(|number| principles::by_number(*number).is_some()).ok_or_else(
        || {
            Error::new(
                "INVALID_ARGUMENTS",
                format!("there is no principle {typed}"),
                "give a number from 1 to 9, or none for the next step",
            )
        },
    )
}
