//! The lines that most likely broke a test.

mod candidates;
mod course;
mod program;
mod signs;
mod spectrum;
mod traced;
mod untraced;
mod witness;

use knockon_model::{Coverage, FailureRecord, RepoPath};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

pub use witness::{CarriedRun, Sighting, Witness};

use crate::{ChangedSource, Project};

/// A ranking is of no use far down.
const MOST_SUSPECTS: usize = 50;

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

/// Some failures, and all that is known about them.
#[derive(Clone, Copy, Debug)]
pub struct Inquiry<'a> {
    /// Each list is what differs today from one earlier state.
    pub changes: &'a [Vec<ChangedSource<'a>>],
    pub cases: &'a [Case<'a>],
    pub passing: &'a [Witness<'a>],
    /// Of whole runs. It serves the failures that have no trace.
    pub coverage: &'a Coverage,
}

impl Inquiry<'_> {
    /// A hundred failures of one change tell all there is to tell.
    pub const MOST_CASES: usize = 100;
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    pub record: &'a FailureRecord,
    /// What changed since its test last passed, by index into [`Inquiry::changes`].
    pub changes: usize,
    pub witness: Option<Witness<'a>>,
}

/// Ranks by traces where a failure has one, and by its traceback and imports where not.
pub fn suspects(project: Project<'_>, inquiry: Inquiry<'_>) -> Suspects {
    let mut candidates = candidates::changed(project, inquiry.changes);
    let is_traced = |case: &&Case<'_>| case.witness.is_some_and(|it| it.now.is_whole());
    let (traced, untraced): (Vec<_>, Vec<_>) = inquiry.cases.iter().partition(is_traced);
    let by_clues = untraced::rank(project, &candidates, &untraced, inquiry.coverage);
    let by_traces = traced::rank(project, &mut candidates, &traced, inquiry.passing);

    let suspect = |it: Scored| candidates[it.candidate].suspect(it.score, &it.why);
    let (mut of_traced, mut of_untraced) =
        (by_traces.by_case.into_iter(), by_clues.by_case.into_iter());
    let by_failure = inquiry.cases.iter().map(|case| {
        if is_traced(&case) { of_traced.next() } else { of_untraced.next() }.flatten().map(suspect)
    });
    let by_failure = by_failure.collect();

    // Each ranking counts by its share of the failures.
    let most = traced.len().max(untraced.len()) as f64;
    let weighed = |ranked: Vec<Scored>, cases: usize| {
        ranked.into_iter().map(move |it| Scored { score: it.score * cases as f64 / most, ..it })
    };
    let mut all: Vec<_> = weighed(by_traces.overall, traced.len())
        .chain(weighed(by_clues.overall, untraced.len()))
        .collect();
    all.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.candidate.cmp(&b.candidate)));
    let mut seen = FxHashSet::default();
    all.retain(|it| seen.insert((candidates[it.candidate].file, candidates[it.candidate].line)));
    // The many unchanged lines of one old failure must not crowd out what broke another.
    let is_changed = |it: &Scored| candidates[it.candidate].edit != candidates::Edit::None;
    let mut room = 0..MOST_SUSPECTS.saturating_sub(all.iter().filter(|it| is_changed(it)).count());
    all.retain(|it| is_changed(it) || room.next().is_some());
    Suspects { ranked: all.into_iter().take(MOST_SUSPECTS).map(suspect).collect(), by_failure }
}

#[derive(Debug, Default)]
struct Ranking {
    overall: Vec<Scored>,
    by_case: Vec<Option<Scored>>,
}

#[derive(Debug)]
struct Scored {
    candidate: usize,
    score: f64,
    why: String,
}
