//! The tests without which a failure may not come back.
//!
//! pytest reports an error in a shared fixture's tear-down on whichever test ends its scope. That
//! test need not use the fixture, and then passes when it runs alone.

use std::collections::BTreeSet;

use knockon_model::{Context, ContextKind, Evidence, Outcome, RunNumber};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::reason::Reason;

/// For each of the project's fixtures that ended in a test whose newest result is a failure: the
/// user before it, by its run and its position there.
pub(super) fn companions(evidence: &Evidence) -> FxHashMap<(RunNumber, u32), Reason> {
    let has_failed = evidence
        .tests
        .iter()
        .filter(|(_, test)| test.results.iter().any(|result| result.outcome == Outcome::Failed));
    let newest = has_failed
        .flat_map(|(id, test)| evidence.by_label(test).into_iter().map(move |it| (id, it[0])));
    let failed: Vec<_> = newest.filter(|(_, result)| result.outcome == Outcome::Failed).collect();
    let runs: FxHashSet<_> = failed.iter().map(|(_, result)| result.run).collect();
    let results =
        evidence.tests.values().flat_map(|test| &test.results).filter(|it| runs.contains(&it.run));
    let (mut users, mut outcomes) = (BTreeSet::new(), FxHashMap::default());
    for (result, trace) in results.filter_map(|result| Some((result, result.trace.as_ref()?))) {
        outcomes.insert((result.run, trace.position), result.outcome);
        users.extend(trace.contexts.iter().map(|at| (result.run, *at, trace.position)));
    }

    let mut companions = FxHashMap::default();
    for (id, result) in failed {
        let (run, Some(trace)) = (result.run, &result.trace) else { continue };
        for (&at, Context { kind, lines, .. }) in
            trace.contexts.iter().zip(evidence.contexts_of(trace))
        {
            let is_last = !users.contains(&(run, at, trace.position + 1));
            if let ContextKind::Fixture(name) = kind
                && (is_last && !lines.is_empty())
                && let Some(&(.., user)) =
                    users.range((run, at, 0)..(run, at, trace.position)).next_back()
                && outcomes[&(run, user)] != Outcome::Failed
            {
                companions.insert(
                    (run, user),
                    Reason::SetsUpFixture { fixture: name.clone(), failed: id.clone() },
                );
            }
        }
    }
    companions
}
