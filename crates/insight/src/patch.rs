//! The coverage of changed lines.

use std::collections::BTreeMap;

use knockon_model::{FileCoverage, Language, LineSet, Percent, RepoPath, Span};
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
    /// Changed statements of measured files that the reports are silent on, which do not count.
    #[serde(skip)]
    pub unlisted: Vec<(RepoPath, LineSet)>,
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

pub fn patch_coverage<'a>(
    project: Project<'_>,
    sources: impl IntoIterator<Item = &'a ChangedSource<'a>>,
    measured: &BTreeMap<RepoPath, MeasuredFile>,
) -> PatchCoverage {
    let mut patch = PatchCoverage::default();
    let outdated = MeasuredFile { stale: Stale::WholeFile, ..MeasuredFile::default() };
    for source in sources {
        let path = &source.change.path;
        if project.tree().id(path).is_some_and(|file| project.suites.is_test_code(file))
            || project.files.settings().excludes(path)
            || project.files.settings().coverage_exclude.matches(path)
        {
            continue;
        }
        let (lines, stale_lines) = if let Some(measured) = measured.get(path) {
            let measured =
                if source.is_too_short_for(&measured.lines) { &outdated } else { measured };
            let Lines { known, stale, unlisted } = changed_lines(source, measured);
            match unlisted.len() {
                0 => {}
                // The report names the file and nothing in it.
                count if *measured == MeasuredFile::default() => {
                    patch.total += count;
                    patch.unmeasured.push(path.clone());
                }
                _ => patch.unlisted.push((path.clone(), unlisted)),
            }
            (known, stale)
        } else {
            let is_expected = Language::of(path).is_some() || !is_among_tests(path);
            let runnable = statements(source).filter(|(line, _)| !source.ignored.contains(*line));
            let count = if is_expected { runnable.count() } else { 0 };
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

struct Lines {
    known: FileCoverage,
    stale: LineSet,
    unlisted: LineSet,
}

/// Reports list only one line of a statement, so its other lines take that line's state.
fn changed_lines(source: &ChangedSource<'_>, measured: &MeasuredFile) -> Lines {
    let FileCoverage { covered: ran, uncovered: missed } = &measured.lines;
    let [mut covered, mut uncovered, mut stale, mut unlisted] = [const { Vec::new() }; 4];
    for (line, statement) in statements(source) {
        if ran.contains(line) || missed.contains(line) {
            continue;
        }
        let listed = [ran, missed].into_iter().filter_map(|set| first_in(set, statement)).min();
        let is_stale = measured.stale.contains(line)
            || (listed != Some(statement.first) && measured.stale.contains(statement.first));
        let counted = (!source.ignored.contains(line)).then_some(line);
        match listed {
            _ if is_stale => stale.extend(counted),
            Some(listed) if missed.contains(listed) => uncovered.push(line),
            // The hit may be that of the other statement: `if (rare) fail(`, `const f = () => g(`.
            Some(listed) if listed == statement.first && source.shares_first_line(statement) => {
                unlisted.extend(counted);
            }
            Some(_) => covered.push(line),
            None => unlisted.extend(counted.filter(|_| is_missing(source, &measured.lines, line))),
        }
    }
    let code: LineSet = source.code.iter().filter(|line| !source.is_inline_test(*line)).collect();
    let known = FileCoverage {
        covered: code.intersection(ran).union(&covered.into_iter().collect()),
        uncovered: code.intersection(missed).union(&uncovered.into_iter().collect()),
    };
    Lines { known, stale: stale.into_iter().collect(), unlisted: unlisted.into_iter().collect() }
}

fn statements<'a>(source: &'a ChangedSource<'_>) -> impl Iterator<Item = (u32, Span)> + 'a {
    source.statements().into_iter().filter(|(line, _)| !source.is_inline_test(*line))
}

/// Whether a report should have listed this statement. coverage.py lists them all. Other tools
/// pass over imports and declarations, but not over a whole function.
fn is_missing(source: &ChangedSource<'_>, listed: &FileCoverage, line: u32) -> bool {
    let Some(outline) = &source.outline else { return false };
    Language::of(&source.change.path) == Some(Language::Python)
        || outline.function_at(line).is_some_and(|function| {
            let Span { first, last } = function.body;
            line >= first.max(function.span.first + 1)
                && !listed.covered.touches(first, last)
                && !listed.uncovered.touches(first, last)
        })
}

fn first_in(lines: &LineSet, span: Span) -> Option<u32> {
    let ranges = lines.ranges();
    let (first, _) = ranges.get(ranges.partition_point(|(_, last)| *last < span.first))?;
    Some(span.first.max(*first)).filter(|line| *line <= span.last)
}

/// For languages whose suites are not known.
fn is_among_tests(path: &RepoPath) -> bool {
    path.folder().split('/').any(|name| {
        matches!(name, "test" | "tests" | "spec" | "Tests" | "androidTest")
            || name.ends_with(".Tests")
    })
}
