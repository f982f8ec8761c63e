//! The coverage of changed lines.

use std::collections::{BTreeMap, BTreeSet};

use knockon_model::{FileCoverage, LineSet, Percent, RepoPath, Span};
use schemars::JsonSchema;
use serde::Serialize;

use crate::kind::Kind;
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

pub fn patch_coverage<'a>(
    project: Project<'_>,
    sources: impl IntoIterator<Item = &'a ChangedSource<'a>>,
    measured: &BTreeMap<RepoPath, MeasuredFile>,
) -> PatchCoverage {
    let mut patch = PatchCoverage::default();
    let languages: BTreeSet<_> = measured.keys().map(family).collect();
    for source in sources {
        let path = &source.change.path;
        if project.tree().id(path).is_some_and(|file| project.suites.is_test_code(file))
            || project.files.settings().excludes(path)
            || project.files.settings().coverage_exclude.matches(path)
        {
            continue;
        }
        let (lines, stale_lines) = if let Some(measured) = measured.get(path) {
            changed_lines(source, measured)
        } else {
            let is_expected = Kind::of(path, project.tree()) != Kind::OtherLanguage
                || ((measured.is_empty() || languages.contains(&family(path)))
                    && !is_among_tests(path));
            let runnable =
                source.statements().into_iter().filter(|(line, _)| !source.ignored.contains(*line));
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

/// The changed lines that are known, and those that are stale. Reports list only one line of
/// a statement, so its other lines take that line's state.
fn changed_lines(source: &ChangedSource<'_>, measured: &MeasuredFile) -> (FileCoverage, LineSet) {
    let FileCoverage { covered: ran, uncovered: missed } = &measured.lines;
    let (mut covered, mut uncovered, mut stale) = (Vec::new(), Vec::new(), Vec::new());
    for (line, statement) in source.statements() {
        if ran.contains(line) || missed.contains(line) {
            continue;
        }
        let listed = [ran, missed].into_iter().filter_map(|set| first_in(set, statement)).min();
        let is_stale = measured.stale.contains(line)
            || (listed != Some(statement.first) && measured.stale.contains(statement.first));
        match listed {
            _ if is_stale => stale.extend((!source.ignored.contains(line)).then_some(line)),
            Some(listed) if missed.contains(listed) => uncovered.push(line),
            // The hit may be that of the other statement: `if (rare) fail(`, `const f = () => g(`.
            Some(listed) if listed == statement.first && source.shares_first_line(statement) => {}
            Some(_) => covered.push(line),
            None => {}
        }
    }
    let known = FileCoverage {
        covered: source.code.intersection(ran).union(&covered.into_iter().collect()),
        uncovered: source.code.intersection(missed).union(&uncovered.into_iter().collect()),
    };
    (known, stale.into_iter().collect())
}

fn first_in(lines: &LineSet, span: Span) -> Option<u32> {
    let ranges = lines.ranges();
    let (first, _) = ranges.get(ranges.partition_point(|(_, last)| *last < span.first))?;
    Some(span.first.max(*first)).filter(|line| *line <= span.last)
}

/// One name for the languages that one tool measures together.
fn family(path: &RepoPath) -> String {
    match path.extension().unwrap_or_default().to_ascii_lowercase().as_str() {
        "cc" | "cpp" | "cxx" | "h" | "hpp" | "m" => "c",
        "kt" | "scala" => "java",
        other => other,
    }
    .to_owned()
}

/// For languages whose suites are not known.
fn is_among_tests(path: &RepoPath) -> bool {
    path.folder().split('/').any(|name| matches!(name, "test" | "tests" | "spec" | "Tests"))
}
