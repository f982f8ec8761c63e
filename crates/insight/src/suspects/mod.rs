//! The lines that most likely broke a test.

mod candidates;
mod carried;
mod paths;
mod program;
mod ranking;
mod signs;
mod spectrum;
mod traced;
mod untraced;

use std::collections::{BTreeMap, BTreeSet};

use carried::{CarriedRun, CarriedTrace, TracePair};
use knockon_model::{
    Change, ContentId, Coverage, Evidence, FailureRecord, Language, LineMap, Manifest, Outcome,
    RecordedResult, RecordedTest, RepoPath, RunNumber, Status,
};
pub use ranking::{Blame, Suspect};
use ranking::{FailedTest, Scored};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use untraced::loaded_for;

use crate::Project;
use crate::source::ChangedSource;

/// A hundred failures of one change tell all there is to tell.
const MOST_FAILURES: usize = 100;
/// Each may cost a comparison with git. Failures whose passes are in further runs go by the base.
const MOST_PASSES: usize = 8;
/// A ranking is of no use far down.
const MOST_SUSPECTS: usize = 50;

#[derive(Debug, Default)]
pub struct Suspects {
    /// Over all failures, likeliest first.
    pub ranked: Vec<Suspect>,
    /// In the failures' order.
    pub by_failure: Vec<Blame>,
}

/// Some failures, and all that is known about them.
#[derive(Clone, Copy)]
pub struct FailureContext<'a> {
    pub project: Project<'a>,
    pub evidence: &'a Evidence,
    pub today: &'a Manifest,
    pub records: &'a [&'a FailureRecord],
    /// Stands in for the changes since a pass, where none is recorded.
    pub since_base: &'a [Change],
    pub since_run: &'a dyn Fn(RunNumber) -> Vec<Change>,
    /// From an earlier content of a file to today's.
    pub line_map: &'a dyn Fn(&RepoPath, ContentId) -> Option<LineMap>,
    /// Of whole runs. It serves the failures that have no trace.
    pub coverage: &'a Coverage,
}

pub fn suspects(context: FailureContext<'_>) -> Suspects {
    let FailureContext { project, evidence, .. } = context;
    let records = &context.records[..context.records.len().min(MOST_FAILURES)];
    let (mut diffs, mut diff_since) = (vec![context.since_base.to_vec()], BTreeMap::new());
    for run in records.iter().filter_map(|record| record.trail.passed_in) {
        if !diff_since.contains_key(&run)
            && diff_since.len() < MOST_PASSES
            && evidence.runs.contains_key(&run)
        {
            diff_since.insert(run, diffs.len());
            diffs.push((context.since_run)(run));
        }
    }

    // Each failure's own trace, and that of its last traced pass.
    let failed = records.iter().map(|record| {
        let test = evidence.tests.get(&record.test)?;
        let traced = || traced_under(evidence, test, &record.label);
        let now = traced().find(|it| it.run == record.trail.failed_in)?;
        Some((test, now, traced().find(|it| it.outcome == Outcome::Passed)))
    });
    let failed: Vec<_> = failed.collect();
    // The runs from before the failures also show what the tests that still pass did then.
    let earlier: BTreeSet<_> = failed.iter().flatten().filter_map(|it| Some(it.2?.run)).collect();
    let is_any_traced = failed.iter().any(Option::is_some);
    let tests = evidence.tests.values().filter(|_| is_any_traced);
    let passing = tests.flat_map(|test| {
        evidence
            .by_label(test)
            .into_iter()
            .filter_map(|results| {
                let mut traced = results.into_iter().filter(|it| it.trace.is_some());
                let now = traced.clone().next().filter(|it| it.outcome == Outcome::Passed)?;
                Some((test, now, traced.find(|it| earlier.contains(&it.run))))
            })
            .collect::<Vec<_>>()
    });
    let passing: Vec<_> = passing.collect();

    let (mut runs, mut maps) = (FxHashMap::default(), FxHashMap::default());
    for (_, now, before) in failed.iter().flatten().chain(&passing) {
        for run in before.iter().chain([now]).map(|result| result.run) {
            let map = |path: &RepoPath, content| {
                let known = maps.entry((path.clone(), content));
                known.or_insert_with(|| (context.line_map)(path, content)).clone()
            };
            runs.entry(run).or_insert_with(|| CarriedRun::new(evidence, run, context.today, map));
        }
    }
    let cases = records.iter().zip(&failed).map(|(&record, failed)| FailedTest {
        record,
        changes: record.trail.passed_in.and_then(|run| diff_since.get(&run).copied()).unwrap_or(0),
        traces: failed.and_then(|it| trace_pair(&runs, it)),
    });
    let cases: Vec<_> = cases.collect();
    let passing = passing.iter().filter_map(|it| trace_pair(&runs, *it));
    let passing: Vec<_> = passing.filter(|it| context.today.get(it.now.file).is_some()).collect();
    if cases.iter().all(|case| case.changes != 0) {
        diffs[0].clear();
    }
    let changes: Vec<_> = diffs.iter().map(|diff| sources(context, diff)).collect();
    let mut suspects = rank(project, &changes, (&cases, &passing), context.coverage);
    suspects.by_failure.resize(context.records.len(), Blame::default());
    suspects
}

/// The test's traced results under one label, newest first.
fn traced_under<'a>(
    evidence: &'a Evidence,
    test: &'a RecordedTest,
    label: &'a str,
) -> impl Iterator<Item = &'a RecordedResult> {
    test.results.iter().filter(move |it| it.trace.is_some() && evidence.run(it.run).label == label)
}

fn trace_pair<'a>(
    runs: &'a FxHashMap<RunNumber, CarriedRun<'a>>,
    (test, now, before): (&'a RecordedTest, &'a RecordedResult, Option<&'a RecordedResult>),
) -> Option<TracePair<'a>> {
    let carried = |result: &'a RecordedResult| {
        Some(CarriedTrace {
            run: &runs[&result.run],
            file: test.file.as_ref()?,
            trace: result.trace.as_ref()?,
        })
    };
    Some(TracePair { now: carried(now)?, before: before.and_then(carried) })
}

/// The changed code, and those other files that some trace has seen.
fn sources<'a>(context: FailureContext<'_>, diff: &'a [Change]) -> Vec<ChangedSource<'a>> {
    let seen: FxHashSet<_> = context.evidence.files.iter().collect();
    let read = |change: &'a Change| {
        if change.status == Status::Deleted {
            let may_matter = seen.contains(&change.path) || Language::of(&change.path).is_some();
            return may_matter.then(|| ChangedSource::gone(change));
        }
        let data = || ChangedSource::read_other(context.project, change);
        ChangedSource::read(context.project, change)
            .or_else(|| seen.contains(&change.path).then(data)?)
    };
    diff.iter().filter_map(read).collect()
}

/// Ranks by traces where a failure has one, and by its traceback and imports where not.
fn rank(
    project: Project<'_>,
    changes: &[Vec<ChangedSource<'_>>],
    (cases, passing): (&[FailedTest<'_>], &[TracePair<'_>]),
    coverage: &Coverage,
) -> Suspects {
    let mut candidates = candidates::changed(project, changes);
    let is_traced = |case: &&FailedTest<'_>| {
        case.traces.is_some_and(|it| it.now.is_whole() && it.now.can_be_followed())
    };
    let (traced, untraced): (Vec<_>, Vec<_>) = cases.iter().partition(is_traced);
    let by_clues = untraced::rank(project, &candidates, &untraced, coverage);
    let by_traces = traced::rank(project, &mut candidates, &traced, passing);

    let suspect = |it: Scored| candidates[it.candidate].suspect(it.score, &it.why);
    let (mut of_traced, mut of_untraced) =
        (by_traces.by_case.into_iter(), by_clues.by_case.into_iter());
    let by_failure = cases.iter().map(|case| {
        let contest = if is_traced(&case) { of_traced.next() } else { of_untraced.next() };
        let contest = contest.unwrap_or_default();
        let mut leaders = contest.leaders.into_iter().map(suspect);
        match contest.is_clear {
            true => Blame { suspect: leaders.next(), candidates: Vec::new() },
            false => Blame { suspect: None, candidates: leaders.collect() },
        }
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
    all.retain(|it| seen.insert((&candidates[it.candidate].path, candidates[it.candidate].line)));
    // The many unchanged lines of one old failure must not crowd out what broke another.
    let is_changed = |it: &Scored| candidates[it.candidate].edit != candidates::Edit::None;
    let mut room = 0..MOST_SUSPECTS.saturating_sub(all.iter().filter(|it| is_changed(it)).count());
    all.retain(|it| is_changed(it) || room.next().is_some());
    Suspects { ranked: all.into_iter().take(MOST_SUSPECTS).map(suspect).collect(), by_failure }
}
