//! A file's text, with the state of each line.

use knockon_model::{LineSet, RepoPath, Warning, text};
use knockon_secrets::redact_source;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Known;
use crate::{Answer, Call, Result, readable};

pub(super) const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceInput {
    /// A text file of the project, up to 1 MB
    pub path: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SourceText {
    pub path: RepoPath,
    /// Without line ends, and with secrets redacted.
    pub lines: Vec<String>,
    /// Whether a report or a recorded run names the file.
    pub measured: bool,
    pub covered_lines: LineSet,
    pub uncovered_lines: LineSet,
    /// Edited since they were measured. All of them if the edits are not known.
    pub stale_lines: LineSet,
    pub warnings: Vec<Warning>,
}

impl Answer for SourceText {}

pub(super) fn source(call: Call<'_>, input: SourceInput) -> Result<SourceText> {
    let (path, checkout) = (call.path(&input.path)?, call.checkout()?);
    let bytes = readable::read(&checkout, &path, MAX_BYTES).map_err(|why| why.error(&path))?;
    let lines: Vec<_> =
        redact_source(&path, &text::decode(&bytes)).lines().map(str::to_owned).collect();

    let mut warnings = Vec::new();
    let suites = knockon_runner::find_suites(&checkout);
    // A broken report must not hide the text.
    let mut known = Known::find(call, &[], &checkout, &suites).unwrap_or_else(|error| {
        warnings.push(Warning::new("unreadable_coverage", error.message));
        Known::default()
    });
    let measured = known.files().any(|file| *file == path);
    let (file, stale_lines) = match known.fresh.files.remove(&path) {
        Some(file) => (file, known.edited.remove(&path).unwrap_or_default()),
        None if measured => (Default::default(), (1..=lines.len() as u32).collect()),
        None => Default::default(),
    };
    Ok(SourceText {
        path,
        lines,
        measured,
        covered_lines: file.covered,
        uncovered_lines: file.uncovered,
        stale_lines,
        warnings,
    })
}
