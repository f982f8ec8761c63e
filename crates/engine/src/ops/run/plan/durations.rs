//! How long tests took, as every machine with the same runs sees it.

use std::collections::{BTreeMap, BTreeSet};

use knockon_model::{Evidence, RepoPath, Run, TestId, WholeRun};

/// The newest time of each test in seconds, by its file.
pub(super) type Durations<'a> = BTreeMap<&'a RepoPath, Vec<(&'a TestId, f64)>>;

/// Under any label, with `label` first. Shards of `commit` do not count, nor those of a split that
/// lacks one: a machine that has run its shard must still split as the others do.
pub(super) fn durations<'a>(
    evidence: &'a Evidence,
    label: &str,
    commit: Option<&str>,
) -> Durations<'a> {
    let splits = WholeRun::all(evidence.all_runs().filter(|run| run.shard.is_some()));
    let whole =
        splits.into_iter().filter(|it| it.shards.as_ref().is_some_and(|it| it.missing.is_empty()));
    let whole = whole.filter(|it| it.run.commit.as_deref() != commit);
    let shards: BTreeSet<_> = whole.flat_map(|it| it.shards).flat_map(|it| it.runs).collect();
    let counts = |run: &Run| run.shard.is_none() || shards.contains(&run.id);
    let mut durations = Durations::new();
    for (id, test) in &evidence.tests {
        let results = test.results.iter().map(|it| (evidence.run(it.run), it.seconds));
        let best = results
            .filter(|(run, _)| counts(run))
            .max_by_key(|(run, _)| (run.label == label, run.time, &run.id));
        if let Some((file, (_, seconds))) = test.file.as_ref().zip(best) {
            durations.entry(file).or_default().push((id, seconds.unwrap_or(0.0)));
        }
    }
    durations
}
