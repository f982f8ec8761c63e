//! One failure: showing it in full, and closing it by hand.

use std::collections::BTreeMap;

use jiff::Timestamp;
use knockon_model::text::shortened;
use knockon_model::{Failure, FailureRecord, Frame};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::debug::{Principle, next_principle};
use super::evidence::{self, FailureEvidence};
use super::known_tests::UnknownTest;
use super::list::FailureSummary;
use super::lookup::{find, not_found};
use crate::{Answer, Call, Door, Result};

/// An agent gets this many bytes of each end of a traceback, and letters of a note.
const AGENT_TRACEBACK_END: usize = 1000;
const AGENT_NOTE: usize = 2000;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FailureInput {
    /// Its id, the start of its id, or its test_name
    pub failure_id: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FailureInfo {
    #[serde(flatten)]
    pub summary: FailureSummary,
    pub first_seen: Timestamp,
    pub resolved_at: Option<Timestamp>,
    /// How often it came back after it was resolved.
    pub reopened: u32,
    /// The test has passed since it last failed.
    pub verified: bool,
    pub session_id: String,
    /// Null once all nine steps have a note.
    pub next_principle: Option<Principle>,
    pub traceback: String,
    /// Deepest first.
    pub frames: Vec<Frame>,
    /// What else was typed in for this test, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub registered: Vec<RegisteredFailure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unknown_test: Option<UnknownTest>,
    #[serde(flatten)]
    pub evidence: FailureEvidence,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RegisteredFailure {
    pub time: Timestamp,
    /// Where the error was raised, as `path:line`.
    pub place: String,
    pub error_type: String,
    pub error_message: String,
    pub traceback: String,
    pub locals: BTreeMap<String, String>,
}

impl From<(Timestamp, Failure)> for RegisteredFailure {
    fn from((time, failure): (Timestamp, Failure)) -> Self {
        let frame = failure.location().map(|(_, frame)| frame).or(failure.frames.first());
        let place = |it: &Frame| format!("{}:{}", it.path.as_deref().unwrap_or(&it.file), it.line);
        Self {
            time,
            place: frame.map(place).unwrap_or_default(),
            error_type: failure.error_type,
            error_message: failure.message,
            traceback: failure.traceback,
            locals: failure.frames.into_iter().flat_map(|frame| frame.locals).collect(),
        }
    }
}

impl Answer for FailureInfo {
    const LISTS: &'static [&'static str] =
        &["frames", "locals", "changes.files", "suspects", "notes", "registered"];
}

pub fn info(call: Call<'_>, input: FailureInput) -> Result<FailureInfo> {
    let record = find(call, &input.failure_id)?;
    let mut evidence = evidence::gather(call, &record)?;
    let store = call.workspace.history()?.ok_or_else(|| not_found(&record.id))?;
    let recorded = call.workspace.evidence_in(&store)?;
    let typed_in = recorded
        .runs
        .iter()
        .rev()
        .filter(|(_, run)| run.about.registered && run.about.label == record.label);
    let (mut registered, mut unknown_test) = (Vec::<RegisteredFailure>::new(), None);
    for (&number, run) in typed_in {
        if number == record.trail.failed_in {
            unknown_test = super::known_tests::unknown_test(&recorded, &call.checkout()?, &record);
        } else if recorded
            .tests
            .get(&record.test)
            .is_some_and(|it| it.results.iter().any(|it| it.run == number))
        {
            registered.extend(
                store.errors(number)?.remove(&record.test).map(|it| (run.about.time, it).into()),
            );
        }
    }
    evidence.reproduce.take_if(|_| unknown_test.is_some());
    let (mut summary, next_principle) =
        (FailureSummary::from(&record), next_principle(&record, &evidence.notes));
    let FailureRecord { mut failure, trail, first_seen, .. } = record;
    failure.frames.reverse();
    if call.door == Door::Mcp {
        failure.traceback = both_ends(&failure.traceback);
        registered.iter_mut().for_each(|it| it.traceback = both_ends(&it.traceback));
        failure.frames.iter_mut().for_each(|frame| frame.locals.clear());
        evidence
            .notes
            .iter_mut()
            .for_each(|note| note.analysis = shortened(&note.analysis, AGENT_NOTE));
    } else {
        summary.error_message = failure.message;
    }
    Ok(FailureInfo {
        summary,
        first_seen,
        resolved_at: trail.resolved_at,
        reopened: trail.reopened,
        verified: trail.verified_at.is_some(),
        session_id: trail.session,
        next_principle,
        traceback: failure.traceback,
        frames: failure.frames,
        registered,
        unknown_test,
        evidence,
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Resolved {
    #[serde(flatten)]
    pub summary: FailureSummary,
    /// The test has passed since it last failed.
    pub verified: bool,
}

impl Answer for Resolved {}

pub fn resolve(call: Call<'_>, input: FailureInput) -> Result<Resolved> {
    let id = find(call, &input.failure_id)?.id;
    call.workspace.history_for_writing()?.resolve(&id, Timestamp::now())?;
    let record = find(call, &id)?;
    Ok(Resolved { summary: (&record).into(), verified: record.trail.verified_at.is_some() })
}

/// Python puts the error last and JavaScript first.
fn both_ends(text: &str) -> String {
    if text.len() <= 2 * AGENT_TRACEBACK_END {
        return text.to_owned();
    }
    let head = text.floor_char_boundary(AGENT_TRACEBACK_END);
    let tail = text.ceil_char_boundary(text.len() - AGENT_TRACEBACK_END);
    format!("{}\n[… `knockon failures show` has the rest]\n{}", &text[..head], &text[tail..])
}
