//! The lines that can be blamed.

use std::collections::BTreeMap;

use knockon_model::{Change, FileId, Function, RepoPath, Span, Status};

use super::ranking::Suspect;
use crate::{ChangedSource, Project};

/// Enough digits that two scores which differ do not look the same.
const PRECISION: f64 = 1e6;

#[derive(Debug)]
pub(super) struct Candidate {
    pub path: RepoPath,
    /// `None` for a file that is gone, if the tree does not keep it.
    pub file: Option<FileId>,
    pub line: u32,
    pub statement: Span,
    pub function: Option<Function>,
    pub edit: Edit,
    /// Today's line is not blank or a comment.
    pub is_code: bool,
    /// The lists of changes that hold it, by index.
    pub among: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Edit {
    Written,
    /// Lines were deleted just before the line `gap`.
    Deleted {
        gap: u32,
    },
    /// Comments or blank lines took the place of other lines. Only a trace tells if those were code.
    Blanked,
    /// The file has no line to blame.
    File(Status),
    None,
}

impl Candidate {
    pub fn is_among(&self, changes: usize) -> bool {
        self.among.contains(&changes)
    }

    pub fn gap(&self) -> Option<u32> {
        if let Edit::Deleted { gap } = self.edit { Some(gap) } else { None }
    }

    pub fn suspect(&self, score: f64, why: &str) -> Suspect {
        let what = match self.edit {
            Edit::Written => "changed, and",
            Edit::Deleted { .. } => "lines were deleted here, and",
            Edit::Blanked => "code was commented out or removed here, and",
            Edit::File(Status::Added) => "this file is new, and",
            Edit::File(Status::Deleted) => "this file was deleted, and",
            Edit::File(Status::Renamed) => "this file was moved, and",
            Edit::File(Status::Modified) => "this file changed, and",
            Edit::None => "not changed, but",
        };
        Suspect {
            path: self.path.clone(),
            line: self.line,
            function: self.function.as_ref().map(|function| function.name.clone()),
            score: (score * PRECISION).round() / PRECISION,
            why: format!("{what} {why}"),
            proven: false,
        }
    }
}

/// Each written line and each deletion, once, in the order of paths and lines.
pub(super) fn changed(project: Project<'_>, changes: &[Vec<ChangedSource<'_>>]) -> Vec<Candidate> {
    let mut found = BTreeMap::new();
    for (list, sources) in changes.iter().enumerate() {
        for candidate in sources.iter().flat_map(|source| in_file(project, source)) {
            let key = (candidate.path.clone(), candidate.line, candidate.edit);
            found.entry(key).or_insert(candidate).among.push(list);
        }
    }
    found.into_values().collect()
}

fn in_file(project: Project<'_>, source: &ChangedSource<'_>) -> Vec<Candidate> {
    let path = &source.change.path;
    let file = project.tree().id(path);
    let function = |line| source.outline.as_ref().and_then(|outline| outline.function_at(line));
    let written = source.statements().into_iter().map(|(line, span)| (line, span, Edit::Written));
    let gaps = source.change.hunks.iter().filter(|hunk| hunk.new_len == 0).map(|hunk| {
        // Lines deleted from the end of a function belong to it, not to what follows.
        let (before, gap) = (hunk.new_start.saturating_sub(1).max(1), hunk.new_start);
        let is_at_end = function(before).is_some() && function(before) != function(gap);
        let line = if is_at_end { before } else { gap };
        (line, Span { first: line, last: line }, Edit::Deleted { gap })
    });
    let blanked = source.change.hunks.iter().filter_map(|hunk| {
        let line = hunk.new_start;
        let is_blanked = hunk.old_len > 0
            && hunk.new_len > 0
            && !source.code.touches(line, line + hunk.new_len - 1);
        is_blanked.then_some((line, Span { first: line, last: line }, Edit::Blanked))
    });
    let candidate = |(line, statement, edit)| Candidate {
        path: path.clone(),
        file,
        line,
        statement,
        function: function(line).cloned(),
        edit,
        is_code: source.outline.as_ref().is_none_or(|it| it.code_lines.contains(line)),
        among: Vec::new(),
    };
    let Change { status, hunks, .. } = source.change;
    if *status == Status::Deleted || hunks.is_empty() {
        return vec![candidate((1, Span { first: 1, last: 1 }, Edit::File(*status)))];
    }
    written.chain(gaps).chain(blanked).map(candidate).collect()
}
