//! Ranking for failures with no trace, by their tracebacks and what their tests import.

use knockon_graph::Reach;
use knockon_model::{Coverage, FailureRecord, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::{Candidate, Edit};
use super::ranking::{Contest, FailedTest, Ranking, Scored};
use crate::Project;
use crate::file_role::module_name;

/// Less than the step from one kind of clue to the next.
const CLEAR_LEAD: f64 = 0.09;

pub(super) fn rank(
    project: Project<'_>,
    candidates: &[Candidate],
    cases: &[&FailedTest<'_>],
    coverage: &Coverage,
) -> Ranking {
    let weights: Vec<_> = candidates.iter().map(|it| weight(it, coverage)).collect();
    let mut totals: Vec<(f64, Option<(f64, Clue)>)> = vec![(0.0, None); candidates.len()];
    let mut reaches = FxHashMap::default();
    let mut ranking = Ranking::default();
    for case in cases {
        let record = case.record;
        let reach = reaches.entry(&record.test_file).or_insert_with(|| loaded_for(project, record));
        let words = words_of(project, record);
        let mut weighed = Vec::new();
        for (at, candidate) in candidates.iter().enumerate() {
            let clue = clue(candidate, record, reach.as_ref(), &words);
            let counts = candidate.is_among(case.changes) && candidate.edit != Edit::Blanked;
            let Some(clue) = clue.filter(|_| counts) else { continue };
            let (score, total) = (clue.score() * weights[at], &mut totals[at]);
            total.0 += score;
            if total.1.is_none_or(|(known, _)| score > known) {
                total.1 = Some((score, clue));
            }
            weighed.push((score, at, clue));
        }
        let scored = |score, at, clue: Clue| clue.scored(at, score);
        ranking.by_case.push(Contest::of(
            candidates,
            weighed,
            (CLEAR_LEAD, Clue::is_evidence),
            scored,
        ));
    }

    // A line's strongest clue counts as much as how many of the failures it can explain.
    let overall = totals.into_iter().enumerate().filter_map(|(at, (sum, best))| {
        best.map(|(top, clue)| clue.scored(at, (top + sum / cases.len() as f64) / 2.0))
    });
    Ranking { overall: overall.collect(), ..ranking }
}

/// Below 1 for a line that is unlikely whatever the clue.
fn weight(candidate: &Candidate, coverage: &Coverage) -> f64 {
    let measured = coverage.files.get(&candidate.path);
    if measured.is_some_and(|it| it.uncovered.contains(candidate.statement.first)) {
        0.2
    } else if candidate.gap().is_some() {
        0.9
    } else {
        1.0
    }
}

#[derive(Clone, Copy, Debug)]
enum Clue {
    Raised,
    OnTraceback,
    FunctionOnTraceback,
    FunctionNamed,
    FileOnTraceback,
    FileNamed,
    Imported {
        distance: u32,
    },
    /// The failing test's file is not known.
    Changed,
}

impl Clue {
    fn scored(self, candidate: usize, score: f64) -> Scored {
        Scored { candidate, score, why: self.words().to_owned() }
    }

    /// Whether it points at a line or a function, and not just at a file.
    fn is_evidence(self) -> bool {
        matches!(
            self,
            Self::Raised | Self::OnTraceback | Self::FunctionOnTraceback | Self::FunctionNamed
        )
    }

    fn score(self) -> f64 {
        match self {
            Self::Raised => 0.95,
            Self::OnTraceback => 0.8,
            Self::FunctionOnTraceback => 0.7,
            Self::FunctionNamed => 0.6,
            Self::FileOnTraceback | Self::FileNamed => 0.4,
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
            Self::FileNamed => "the failure names it",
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
    candidate: &Candidate,
    record: &FailureRecord,
    reach: Option<&Reach>,
    words: &FxHashSet<String>,
) -> Option<Clue> {
    let frames = || {
        record.failure.frames.iter().filter(|frame| frame.path.as_ref() == Some(&candidate.path))
    };
    let passes = |span: Span| frames().any(|frame| span.contains(frame.line));
    if passes(candidate.statement) {
        let deepest = record.failure.location().filter(|(path, _)| **path == candidate.path);
        let raised = deepest.is_some_and(|(_, frame)| candidate.statement.contains(frame.line));
        return Some(if raised { Clue::Raised } else { Clue::OnTraceback });
    }
    if candidate.function.as_ref().is_some_and(|function| passes(function.span)) {
        return Some(Clue::FunctionOnTraceback);
    }
    let step = reach.zip(candidate.file).and_then(|(reach, file)| reach.step(file));
    let name = candidate.function.as_ref().and_then(|function| function.name.rsplit('.').next());
    let is_test_file = record.test_file.as_ref() == Some(&candidate.path);
    if step.is_some() && name.is_some_and(|name| words.contains(name)) {
        Some(Clue::FunctionNamed)
    } else if frames().next().is_some() && !is_test_file {
        Some(Clue::FileOnTraceback)
    } else if candidate.file.is_none() && words.contains(module_name(&candidate.path)) {
        Some(Clue::FileNamed)
    } else if reach.is_none() {
        Some(Clue::Changed)
    } else {
        // Another test in the same file is less likely than anything that this one imports.
        step.map(|step| Clue::Imported { distance: step.distance })
            .filter(|_| !is_test_file || name.is_none_or(|name| !name.starts_with("test")))
    }
}

/// The failing test's file, the suite's inputs that serve it, and all that these import.
pub(crate) fn loaded_for(project: Project<'_>, record: &FailureRecord) -> Option<Reach> {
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
    let name = record.test.name().trim_start_matches("test_");
    let texts = [name, &failure.message, &failure.traceback, line.as_deref().unwrap_or_default()];
    let words = texts
        .into_iter()
        .flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    words.map(str::to_owned).chain(subjects(record.test.as_str())).collect()
}

/// What `TestParseLine` or `testParseLine` is named after: `ParseLine` or `parseLine`.
fn subjects(test: &str) -> impl Iterator<Item = String> {
    let titles = test.split("::").skip(1).flat_map(|title| title.split('/'));
    let rests = titles.filter_map(|it| it.strip_prefix("Test").or_else(|| it.strip_prefix("test")));
    rests.flat_map(|rest| {
        let mut letters = rest.trim_start_matches('_').chars();
        let whole = letters.as_str().to_owned();
        let first = letters.next().map(|letter| letter.to_ascii_lowercase());
        [whole, first.into_iter().chain(letters).collect()]
    })
}
