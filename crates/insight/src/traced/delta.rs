//! The files that differ between two states of the project, and how.

use knockon_model::{FileId, Span};

use super::Edits;
use crate::Project;

/// Sorted by file.
pub type Delta = Vec<(FileId, Difference)>;

#[derive(Debug)]
pub enum Difference {
    /// A Python file in which nothing changed outside function bodies.
    Within(Edits),
    /// Any other edit.
    Rewritten,
    /// The file was added or removed.
    Listed,
}

/// Lines of a file, numbered as a run saw them, whose code differs today.
pub(super) struct Region {
    pub lines: Span,
    /// Such as `total() in src/cart.py`.
    pub place: String,
}

/// The regions of `file` in which it differs from what a run saw.
pub(super) fn regions_since(project: Project<'_>, file: FileId, edits: &Edits) -> Vec<Region> {
    regions(project, file, edits.edited.iter().map(|pair| (pair.old, pair.new.first)).collect())
}

/// The regions of `file` that `change` wrote, for a run that it differs from by `since`.
pub(super) fn regions_of_change(
    project: Project<'_>,
    file: FileId,
    change: &Edits,
    since: Option<&Edits>,
) -> Vec<Region> {
    let mut spans = Vec::new();
    for written in change.edited.iter().map(|pair| pair.new) {
        let Some(since) = since else {
            spans.push((written, written.first));
            continue;
        };
        let overlaps = |it: Span| it.first <= written.last && written.first <= it.last;
        let edited = since.edited.iter().filter(|pair| overlaps(pair.new)).map(|pair| pair.old);
        spans.extend(edited.chain(since.carried_back(written)).map(|old| (old, written.first)));
    }
    regions(project, file, spans)
}

/// Each span comes with a line of today's file, which names it.
fn regions(project: Project<'_>, file: FileId, spans: Vec<(Span, u32)>) -> Vec<Region> {
    if spans.is_empty() {
        return Vec::new();
    }
    let path = project.tree().path(file);
    let outline = project.files.text(path).and_then(|text| knockon_syntax::outline(path, &text));
    let place = |line| match outline.as_ref().and_then(|outline| outline.function_at(line)) {
        Some(function) => format!("{}() in {path}", function.name),
        None => format!("{path}:{line}"),
    };
    spans.into_iter().map(|(lines, line)| Region { lines, place: place(line) }).collect()
}
