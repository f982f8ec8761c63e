//! Puts a run in the history.

use std::collections::BTreeSet;

use knockon_model::{Evidence, FailureRecord, Outcome, Run, TestId};
use knockon_runner::pytest::SkippedBy;

use super::answer::Ran;
use super::outcome::RunOutcome;
use crate::ops::check::moved::remember_lines_of_failures;
use crate::{Call, Result};

pub fn record(call: Call<'_>, outcome: RunOutcome) -> Result<Ran> {
    let RunOutcome { mut ran, to_record, mut late_skips, still_failing, .. } = outcome;
    let Some((mut data, files)) = to_record else { return Ok(ran) };
    let mut store = call.workspace.history_for_writing()?;
    if !late_skips.is_empty() {
        let evidence = call.workspace.evidence_in(&store)?;
        late_skips.retain(|(test, by)| is_doubtful(&evidence, test, *by));
        late_skips.sort_by(|a, b| a.0.cmp(&b.0));
        let doubtful = data.results.extract_if(.., |it| {
            it.outcome == Outcome::Skipped
                && late_skips.binary_search_by(|(id, _)| id.cmp(&it.id)).is_ok()
        });
        ran.doubtful_files = doubtful.filter_map(|result| result.file).collect();
    }
    if !still_failing.is_empty() {
        let (evidence, size) = (call.workspace.evidence_in(&store)?, size_of_run(&data.run));
        // With nothing changed for it, a test may pass only because what broke it was left out.
        let failed_among_more = |it: &&FailureRecord| {
            let run = evidence.runs.get(&it.trail.failed_in);
            !it.trail.flaky && run.is_some_and(|run| size_of_run(&run.about) > size)
        };
        let open = call.workspace.failures(false)?;
        let tests: BTreeSet<_> = open.iter().filter(failed_among_more).map(|it| &it.test).collect();
        let doubtful = data.results.extract_if(.., |it| {
            it.outcome == Outcome::Passed
                && still_failing.contains(&it.id)
                && tests.contains(&it.id)
        });
        ran.doubtful_files.extend(doubtful.filter_map(|result| result.file));
    }
    let recorded = call.record(&mut store, &files, data)?;
    if ran.counts.failed > 0 {
        remember_lines_of_failures(call, &files)?;
    }
    Ok(Ran { run: Some(recorded.run.id), resolved: recorded.resolved, ..ran })
}

fn size_of_run(run: &Run) -> u32 {
    run.counts.passed + run.counts.failed
}

/// Whether the test may have been skipped only because one that it depends on was left out.
fn is_doubtful(evidence: &Evidence, test: &TestId, by: SkippedBy) -> bool {
    match evidence.tests.get(test) {
        Some(known) => known.results[0].outcome != Outcome::Skipped,
        None => by == SkippedBy::Library,
    }
}
