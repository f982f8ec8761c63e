//! The coverage of changed lines.

use std::collections::BTreeMap;

use knockon_model::{FileCoverage, LineSet, Percent, RepoPath};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{ChangedSource, Project};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct PatchCoverage {
    /// Changed lines that a test ran.
    pub covered: usize,
    /// Changed lines that can run: covered, uncovered, stale, or in an unmeasured file.
    pub total: usize,
    /// Null when no such line changed.
    pub percent: Option<Percent>,
    /// Changed source files that no report measures.
    pub unmeasured: Vec<RepoPath>,
    pub files: Vec<FilePatch>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct FilePatch {
    pub path: RepoPath,
    pub covered_lines: LineSet,
    pub uncovered_lines: LineSet,
    /// Lines whose coverage is not known, as the file was edited after it was measured.
    pub stale_lines: LineSet,
}

/// What is known of one file, at today's line numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MeasuredFile {
    /// These hold, whatever `stale` says.
    pub lines: FileCoverage,
    pub stale: Stale,
}

/// The lines that were edited after they were measured.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Stale {
    #[default]
    Nothing,
    Lines(LineSet),
    /// Which lines is not known.
    WholeFile,
}

impl Stale {
    fn contains(&self, line: u32) -> bool {
        match self {
            Self::Nothing => false,
            Self::Lines(lines) => lines.contains(line),
            Self::WholeFile => true,
        }
    }
}

pub fn patch_coverage(
    project: Project<'_>,
    sources: &[ChangedSource<'_>],
    measured: &BTreeMap<RepoPath, MeasuredFile>,
) -> PatchCoverage {
    let mut patch = PatchCoverage::default();
    for source in sources {
        let path = &source.change.path;
        if project.tree().id(path).is_some_and(|file| project.suites.is_test_code(file))
            || project.files.settings().excludes(path)
        {
            continue;
        }
        let runnable =
            || source.statements().into_iter().map(|(line, _)| line).collect::<LineSet>();
        let (lines, stale_lines) = if let Some(measured) = measured.get(path) {
            changed_lines(source, measured)
        } else {
            let count = runnable().len();
            patch.total += count;
            patch.unmeasured.extend((count > 0).then(|| path.clone()));
            continue;
        };
        let total = lines.total() + stale_lines.len();
        patch.covered += lines.covered.len();
        patch.total += total;
        if total > 0 {
            let FileCoverage { covered, uncovered } = lines;
            patch.files.push(FilePatch {
                path: path.clone(),
                covered_lines: covered,
                uncovered_lines: uncovered,
                stale_lines,
            });
        }
    }
    patch
        .files
        .sort_by_key(|file| std::cmp::Reverse(file.uncovered_lines.len() + file.stale_lines.len()));
    patch.percent = Percent::of(patch.covered, patch.total);
    patch
}

/// The changed lines that are known, and those that are stale. Reports list only the first line of
/// a statement, so its other lines take that line's state.
fn changed_lines(source: &ChangedSource<'_>, measured: &MeasuredFile) -> (FileCoverage, LineSet) {
    let FileCoverage { covered: ran, uncovered: missed } = &measured.lines;
    let (mut covered, mut uncovered, mut stale) = (Vec::new(), Vec::new(), Vec::new());
    for (line, statement) in source.statements() {
        if ran.contains(line) || missed.contains(line) {
            continue;
        }
        if measured.stale.contains(line) {
            stale.push(line);
        } else if ran.contains(statement.first) {
            covered.push(line);
        } else if missed.contains(statement.first) {
            uncovered.push(line);
        } else if measured.stale.contains(statement.first) {
            stale.push(line);
        }
    }
    let known = FileCoverage {
        covered: source.code.intersection(ran).union(&covered.into_iter().collect()),
        uncovered: source.code.intersection(missed).union(&uncovered.into_iter().collect()),
    };
    (known, stale.into_iter().collect())
}
