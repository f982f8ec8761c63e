//! The coverage of changed lines.

use knockon_model::{Coverage, FileCoverage, LineSet, Percent, RepoPath};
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

/// `fresh` is what was measured on the files as they are, and `outdated` what was measured before
/// their last edit.
pub fn patch_coverage(
    project: Project<'_>,
    sources: &[ChangedSource<'_>],
    fresh: &Coverage,
    outdated: &Coverage,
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
        let (lines, stale_lines) = if let Some(measured) = fresh.files.get(path) {
            (changed_lines(source, measured), LineSet::default())
        } else if outdated.files.contains_key(path) {
            (FileCoverage::default(), runnable())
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

/// Reports list only the first line of a statement, so its other lines take that line's state.
fn changed_lines(source: &ChangedSource<'_>, measured: &FileCoverage) -> FileCoverage {
    let listed = measured.covered.union(&measured.uncovered);
    let inner = source.statements().into_iter().filter(|(line, _)| !listed.contains(*line));
    let (mut covered, mut uncovered) = (Vec::new(), Vec::new());
    for (line, statement) in inner {
        if measured.covered.contains(statement.first) {
            covered.push(line);
        } else if measured.uncovered.contains(statement.first) {
            uncovered.push(line);
        }
    }
    FileCoverage {
        covered: source.code.intersection(&measured.covered).union(&covered.into_iter().collect()),
        uncovered: source
            .code
            .intersection(&measured.uncovered)
            .union(&uncovered.into_iter().collect()),
    }
}
