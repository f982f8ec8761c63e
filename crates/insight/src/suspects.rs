//! The changed lines that most likely broke a test.

use knockon_graph::Reach;
use knockon_model::{Coverage, FailureRecord, FileId, Function, LineSet, RepoPath, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::states::bare_name;
use crate::{ChangedSource, Project};

/// A ranking is of no use far down, and a hundred failures of one change tell all there is to tell.
const MOST_SUSPECTS: usize = 50;
const MOST_FAILURES: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Suspect {
    pub path: RepoPath,
    pub line: u32,
    pub function: Option<String>,
    /// From 0 to 1. It orders suspects and is no probability.
    pub score: f64,
    pub why: String,
}

#[derive(Debug, Default)]
pub struct Suspects {
    /// Over all failures, likeliest first.
    pub ranked: Vec<Suspect>,
    /// The likeliest for each failure, in the failures' order.
    pub by_failure: Vec<Option<Suspect>>,
}

/// Ranks the changed lines that each failure's traceback or imports reach.
pub fn suspects(
    project: Project<'_>,
    sources: &[ChangedSource<'_>],
    failures: &[&FailureRecord],
    coverage: &Coverage,
) -> Suspects {
    let mut by_failure = vec![None; failures.len()];
    if failures.is_empty() {
        return Suspects::default();
    }
    let candidates: Vec<_> =
        sources.iter().flat_map(|source| candidates(project, source, coverage)).collect();
    let mut totals: Vec<(f64, Option<(f64, Clue)>)> = vec![(0.0, None); candidates.len()];
    let mut reaches = FxHashMap::default();
    let weighed = &failures[..failures.len().min(MOST_FAILURES)];
    for (record, likeliest) in weighed.iter().zip(&mut by_failure) {
        let reach = reaches.entry(&record.test_file).or_insert_with(|| loaded_for(project, record));
        let words = words_of(project, record);
        let mut best: Option<(f64, Clue, &Candidate<'_>)> = None;
        for (candidate, total) in candidates.iter().zip(&mut totals) {
            let Some(clue) = clue(candidate, record, reach.as_ref(), &words) else { continue };
            let score = clue.score() * candidate.weight;
            total.0 += score;
            if total.1.is_none_or(|(known, _)| score > known) {
                total.1 = Some((score, clue));
            }
            if best.is_none_or(|(known, ..)| score > known) {
                best = Some((score, clue, candidate));
            }
        }
        *likeliest = best.map(|(score, clue, candidate)| candidate.suspect(score, clue));
    }

    // A line's strongest clue counts as much as how many of the failures it can explain.
    let scored = candidates.iter().zip(totals).filter_map(|(candidate, (sum, best))| {
        best.map(|(top, clue)| ((top + sum / weighed.len() as f64) / 2.0, clue, candidate))
    });
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let ranked = scored
        .into_iter()
        .take(MOST_SUSPECTS)
        .map(|(score, clue, candidate)| candidate.suspect(score, clue));
    Suspects { ranked: ranked.collect(), by_failure }
}

struct Candidate<'a> {
    path: &'a RepoPath,
    file: FileId,
    line: u32,
    statement: Span,
    function: Option<&'a Function>,
    /// Lines were deleted just before this one.
    deletion: bool,
    /// Below 1 for a line that is unlikely whatever the clue.
    weight: f64,
}

impl Candidate<'_> {
    fn suspect(&self, score: f64, clue: Clue) -> Suspect {
        let what = if self.deletion { "lines were deleted here" } else { "changed" };
        Suspect {
            path: self.path.clone(),
            line: self.line,
            function: self.function.map(|function| function.name.clone()),
            score: (score * 100.0).round() / 100.0,
            why: format!("{what}, and {}", clue.words()),
        }
    }
}

fn candidates<'a>(
    project: Project<'_>,
    source: &'a ChangedSource<'_>,
    coverage: &Coverage,
) -> Vec<Candidate<'a>> {
    let path = &source.change.path;
    let Some(file) = project.tree().id(path) else { return Vec::new() };
    let nothing = LineSet::default();
    let never_ran = coverage.files.get(path).map_or(&nothing, |measured| &measured.uncovered);
    let written = source.statements().into_iter().map(|(line, statement)| (line, statement, false));
    let gaps = source.change.hunks.iter().filter(|hunk| hunk.new_len == 0).map(|hunk| {
        // Lines deleted from the end of a function belong to it, not to what follows.
        let before = hunk.new_start.saturating_sub(1).max(1);
        let function = |line| source.outline.as_ref().and_then(|outline| outline.function_at(line));
        let line = if function(before).is_some() && function(before) != function(hunk.new_start) {
            before
        } else {
            hunk.new_start
        };
        (line, Span { first: line, last: line }, true)
    });
    let candidate = |(line, statement, deletion): (u32, Span, bool)| Candidate {
        path,
        file,
        line,
        statement,
        function: source.outline.as_ref().and_then(|outline| outline.function_at(line)),
        deletion,
        weight: if never_ran.contains(statement.first) {
            0.2
        } else if deletion {
            0.9
        } else {
            1.0
        },
    };
    written.chain(gaps).map(candidate).collect()
}

#[derive(Clone, Copy, Debug)]
enum Clue {
    Raised,
    OnTraceback,
    FunctionOnTraceback,
    FunctionNamed,
    FileOnTraceback,
    Imported {
        distance: u32,
    },
    /// The failing test's file is not known.
    Changed,
}

impl Clue {
    fn score(self) -> f64 {
        match self {
            Self::Raised => 0.95,
            Self::OnTraceback => 0.8,
            Self::FunctionOnTraceback => 0.7,
            Self::FunctionNamed => 0.6,
            Self::FileOnTraceback => 0.4,
            Self::Imported { distance } => 0.1 + 0.25 / f64::from(distance.max(1)),
            Self::Changed => 0.1,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Raised => "the error was raised here",
            Self::OnTraceback => "the traceback passes through this line",
            Self::FunctionOnTraceback => "the traceback passes through this function",
            Self::FunctionNamed => "the failing test names this function",
            Self::FileOnTraceback => "the traceback passes through this file",
            Self::Imported { distance: 0 } => {
                "it is in a file that is loaded to run the failing test"
            }
            Self::Imported { distance: 1 } => "the failing test imports this file",
            Self::Imported { .. } => "the failing test imports this file through others",
            Self::Changed => "the failing test's file is not known, so nothing rules it out",
        }
    }
}

fn clue(
    candidate: &Candidate<'_>,
    record: &FailureRecord,
    reach: Option<&Reach>,
    words: &FxHashSet<String>,
) -> Option<Clue> {
    let frames =
        || record.failure.frames.iter().filter(|frame| frame.path.as_ref() == Some(candidate.path));
    let passes = |span: Span| frames().any(|frame| span.contains(frame.line));
    if passes(candidate.statement) {
        let deepest = record.failure.location().filter(|(path, _)| *path == candidate.path);
        let raised = deepest.is_some_and(|(_, frame)| candidate.statement.contains(frame.line));
        return Some(if raised { Clue::Raised } else { Clue::OnTraceback });
    }
    if candidate.function.is_some_and(|function| passes(function.span)) {
        return Some(Clue::FunctionOnTraceback);
    }
    let step = reach.and_then(|reach| reach.step(candidate.file));
    let name = candidate.function.and_then(|function| function.name.rsplit('.').next());
    let is_test_file = record.test_file.as_ref() == Some(candidate.path);
    if step.is_some() && name.is_some_and(|name| words.contains(name)) {
        Some(Clue::FunctionNamed)
    } else if frames().next().is_some() && !is_test_file {
        Some(Clue::FileOnTraceback)
    } else if reach.is_none() {
        Some(Clue::Changed)
    } else {
        // Another test in the same file is less likely than anything that this one imports.
        step.map(|step| Clue::Imported { distance: step.distance })
            .filter(|_| !is_test_file || name.is_none_or(|name| !name.starts_with("test")))
    }
}

/// The failing test's file, the suite's inputs that serve it, and all that these import.
fn loaded_for(project: Project<'_>, record: &FailureRecord) -> Option<Reach> {
    let path = record.test_file.as_ref()?;
    let file = project.tree().id(path)?;
    let suites =
        project.suites.suites.iter().filter(|suite| suite.tests.binary_search(&file).is_ok());
    let inputs = suites.flat_map(|suite| &suite.inputs).filter(|input| path.is_in(&input.scope));
    Some(
        project
            .graph
            .reach_dependencies(std::iter::once(file).chain(inputs.map(|input| input.file))),
    )
}

/// The identifiers in the failure's account, and in the line of the test where it failed.
fn words_of(project: Project<'_>, record: &FailureRecord) -> FxHashSet<String> {
    let failure = &record.failure;
    let frame =
        failure.frames.iter().find(|frame| frame.path.is_some() && frame.path == record.test_file);
    let line = frame.and_then(|frame| {
        let text = project.files.text(frame.path.as_ref()?)?;
        text.lines().nth(frame.line.checked_sub(1)? as usize).map(str::to_owned)
    });
    let name = bare_name(&record.test).trim_start_matches("test_");
    let texts = [name, &failure.message, &failure.traceback, line.as_deref().unwrap_or_default()];
    let words = texts
        .into_iter()
        .flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    words.map(str::to_owned).collect()
}
