//! Hunks as lines of text, with the unchanged lines around them.

use knockon_model::Hunk;
use knockon_model::text::shortened;
use schemars::JsonSchema;
use serde::Serialize;

const CONTEXT: u32 = 3;
const MOST_LINES: usize = 50_000;
const MOST_CHARACTERS: usize = 500;

/// Lines that follow each other with no gap.
#[derive(Debug, Serialize, JsonSchema)]
pub struct DiffSection {
    pub lines: Vec<DiffLine>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DiffLine {
    pub kind: DiffLineKind,
    /// At the base for a removed line, else today.
    pub number: u32,
    /// A line that was cut ends in `…`.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DiffLineKind {
    Added,
    Removed,
    Context,
}

/// The sections, and how many lines did not fit.
pub(super) fn around(hunks: &[Hunk], old: &str, new: &str) -> (Vec<DiffSection>, usize) {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let (mut sections, mut room, mut omitted) = (Vec::new(), MOST_LINES, 0);
    for near in hunks.chunk_by(|a, b| b.new_start <= end(a) + 2 * CONTEXT) {
        // A file may have been saved since git looked, so a line may be missing.
        let mut found = numbers(near).filter_map(|(kind, number)| {
            let side = if kind == DiffLineKind::Removed { &old } else { &new };
            Some((kind, number, *side.get((number as usize).checked_sub(1)?)?))
        });
        let line = |(kind, number, text)| DiffLine {
            kind,
            number,
            text: shortened(text, MOST_CHARACTERS),
        };
        let lines: Vec<_> = found.by_ref().take(room).map(line).collect();
        omitted += found.count();
        room -= lines.len();
        if !lines.is_empty() {
            sections.push(DiffSection { lines });
        }
    }
    (sections, omitted)
}

/// The lines of one section, in the order of a unified diff.
fn numbers(near: &[Hunk]) -> impl Iterator<Item = (DiffLineKind, u32)> {
    let run = |kind: DiffLineKind, start: u32, end: u32| (start..end).map(move |it| (kind, it));
    let first = near.first().map_or(0, |hunk| hunk.new_start);
    let hunks = near.iter().enumerate().flat_map(move |(at, hunk)| {
        let next = near.get(at + 1).map_or(end(hunk) + CONTEXT, |next| next.new_start);
        run(DiffLineKind::Removed, hunk.old_start, hunk.old_start + hunk.old_len)
            .chain(run(DiffLineKind::Added, hunk.new_start, end(hunk)))
            .chain(run(DiffLineKind::Context, end(hunk), next))
    });
    run(DiffLineKind::Context, first.saturating_sub(CONTEXT), first).chain(hunks)
}

/// The first line of today's file after the hunk.
fn end(hunk: &Hunk) -> u32 {
    hunk.new_start + hunk.new_len
}
