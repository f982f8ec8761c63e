//! Puts a run in the history.

use knockon_model::{Evidence, Outcome, TestId};
use knockon_runner::pytest::SkippedBy;

use super::answer::Ran;
use super::outcome::RunOutcome;
use crate::{Call, Result};

pub fn record(call: Call<'_>, outcome: RunOutcome) -> Result<Ran> {
    let RunOutcome { mut ran, to_record, mut late_skips, .. } = outcome;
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
    let recorded = call.record(&mut store, &files, data)?;
    Ok(Ran { run: Some(recorded.run.id), resolved: recorded.resolved, ..ran })
}

/// Whether the test may have been skipped only because one that it depends on was left out.
fn is_doubtful(evidence: &Evidence, test: &TestId, by: SkippedBy) -> bool {
    match evidence.tests.get(test) {
        Some(known) => known.results[0].outcome != Outcome::Skipped,
        None => by == SkippedBy::Library,
    }
}
