//! What someone who debugs a failure would otherwise have to fetch.

use std::collections::BTreeMap;

use knockon_failures::principles::Exhibit;
use knockon_insight::Suspect;
use knockon_model::text::shortened;
use knockon_model::{FailureRecord, Files, Note, RepoPath};
use knockon_secrets::redact_source;
use schemars::JsonSchema;
use serde::Serialize;

pub use super::changes::{Changes, Since};
use crate::ops::bisect::how_to_bisect;
use crate::snapshot::Snapshot;
use crate::{Call, Result, quote};

const LINES_AROUND: u32 = 5;
const LINE_LETTERS: usize = 160;

/// A part that is not known, or was not asked for, is left out.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct FailureEvidence {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reproduce: Option<Reproduce>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// Of the deepest frame that has any.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub locals: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    /// Likeliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suspects: Vec<Suspect>,
    /// The first of `suspects` does not stand out from the others.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_clear_suspect: bool,
    /// The command that proves the cause. Present until that is done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bisect: Option<String>,
    /// Of every session, newest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
}

/// A command that runs the test and records the result.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Reproduce {
    pub command: String,
    pub cwd: RepoPath,
}

/// Today's text around the deepest frame inside the project, redacted.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Source {
    pub path: RepoPath,
    pub line: u32,
    pub first_line: u32,
    pub lines: Vec<String>,
    /// The file was edited after the failure, so `line` may have moved.
    pub edited_since: bool,
}

pub(crate) fn gather(call: Call<'_>, record: &FailureRecord) -> Result<FailureEvidence> {
    gather_only(call, record, |_| true)
}

pub(super) fn gather_only(
    call: Call<'_>,
    record: &FailureRecord,
    wants: impl Fn(Exhibit) -> bool,
) -> Result<FailureEvidence> {
    let mut evidence = FailureEvidence::default();
    let Some(store) = call.workspace.history()? else { return Ok(evidence) };
    let snapshot = call.whole_snapshot()?;
    let now = call.manifest(&*snapshot.files, None);
    if wants(Exhibit::Reproduce) {
        evidence.reproduce = reproduce(&snapshot, record);
    }
    if let Some((path, frame)) = record.failure.location().filter(|_| wants(Exhibit::Source)) {
        let then = call.workspace.evidence_in(&store)?.content(path, record.trail.failed_in);
        evidence.source = source(&*snapshot.files, path, frame.line, then != now.get(path));
    }
    if wants(Exhibit::Locals) {
        let mut locals = record.failure.frames.iter().rev().map(|frame| &frame.locals);
        evidence.locals = locals.find(|it| !it.is_empty()).cloned().unwrap_or_default();
    }
    if wants(Exhibit::Changes) || wants(Exhibit::Suspects) {
        let (changes, diff) =
            super::changes::find(call, &store, &*snapshot.files, record, &now)?.unzip();
        if wants(Exhibit::Suspects) && record.trail.verified_at.is_none() {
            let diff = diff.unwrap_or_default();
            let (suspects, is_clear) = super::changes::suspects(call, &snapshot, record, &diff)?;
            let is_proven = suspects.first().is_some_and(|it| it.proven);
            evidence.bisect = (!is_proven && !diff.is_empty()).then(|| how_to_bisect(record));
            (evidence.suspects, evidence.no_clear_suspect) = (suspects, !is_clear);
        }
        evidence.changes = changes.filter(|_| wants(Exhibit::Changes));
    }
    if wants(Exhibit::Notes) {
        evidence.notes = store.notes(&record.id)?;
        evidence.notes.reverse();
    }
    Ok(evidence)
}

/// pytest is given the one test, and other runners its file.
fn reproduce(snapshot: &Snapshot, record: &FailureRecord) -> Option<Reproduce> {
    let (tree, path) = (snapshot.files.tree(), record.test_file.as_ref()?);
    let file = tree.id(path)?;
    let suite = snapshot.suites.suites.iter().find(|it| it.tests.binary_search(&file).is_ok());
    let (mut line, cwd, is_pytest) = match suite {
        Some(suite) => (
            knockon_runner::command(suite, tree, Some(&[file])),
            suite.cwd.clone(),
            suite.runner == knockon_runner::pytest::PYTEST,
        ),
        None if path.extension() == Some("py") && !path.starts_with(['-', '@']) => {
            (format!("pytest {}", quote(path)), RepoPath::root(), true)
        }
        None => return None,
    };
    if is_pytest
        && let Some(relative) = path.relative_to(&cwd)
        && let Some(program) = line.strip_suffix(&quote(relative))
        && let Some(mut inner) = record.test.without_repeat().strip_prefix(path.as_str())
    {
        // pytest knows no masked id, so it gets every case of the function, or else the file.
        if knockon_secrets::is_masked(&record.test) {
            let parts = inner.split_once('[').filter(|(_, rest)| !rest.starts_with("redacted-"));
            inner = parts.map_or("", |(function, _)| function);
        }
        line = format!("{program}{}", quote(&format!("{relative}{inner}")));
    }
    let label = match record.label.as_str() {
        "" => String::new(),
        label => format!(" {}", quote(&format!("--label={label}"))),
    };
    Some(Reproduce { command: format!("knockon run{label} -- {line}"), cwd })
}

fn source(files: &dyn Files, path: &RepoPath, line: u32, edited_since: bool) -> Option<Source> {
    let text = files.text(path)?;
    let text = redact_source(path, &text);
    let first_line = line.saturating_sub(LINES_AROUND).max(1);
    let around = text
        .lines()
        .skip(first_line as usize - 1)
        .take((line + LINES_AROUND + 1 - first_line) as usize);
    let lines: Vec<_> = around.map(|line| shortened(line, LINE_LETTERS)).collect();
    (!lines.is_empty()).then(|| Source {
        path: path.clone(),
        line,
        first_line,
        lines,
        edited_since,
    })
}

#[cfg(test)]
mod tests {
    use knockon_model::MemoryFiles;

    use super::*;

    #[test]
    fn source_shows_no_part_of_a_secret_that_begins_above_it() {
        let text = format!("password = \"\"\"\n{}\"\"\"\nconnect()\n", "hunter2\n".repeat(9));
        let files = MemoryFiles::new([("a.py", text)]);
        let source = source(&files, &RepoPath::from_normal("a.py"), 12, false).unwrap();
        assert!(!source.lines.concat().contains("hunter2"));
        assert_eq!(source.lines[(source.line - source.first_line) as usize], "connect()");
    }
}
