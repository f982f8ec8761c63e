//! The tests without which a failure may not come back.
//!
//! pytest reports an error in a shared fixture's tear-down on whichever test ends its scope. That
//! test need not use the fixture, and then passes when it runs alone.

use knockon_model::{Context, ContextKind, TestId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Recorded;

/// For each of the project's fixtures that ended in a failed test, the user before it, and why.
/// `failed` has the run of each test whose newest result is a failure.
pub(super) fn companions<'a>(
    run: &Recorded<'a>,
    failed: &FxHashSet<(i64, &TestId)>,
) -> FxHashMap<&'a TestId, String> {
    let mut companions = FxHashMap::default();
    let has_failed = |test: &TestId| failed.contains(&(run.number, test));
    let (tests, mut previous) = (&run.traces.tests, FxHashMap::default());
    for (at, test) in tests.iter().enumerate() {
        for context in &test.contexts {
            let Context { kind, lines, .. } = &run.traces.contexts[*context as usize];
            let (ContextKind::Fixture(name), false) = (kind, lines.is_empty()) else { continue };
            let Some(user) = previous.insert(context, &test.id) else { continue };
            let is_last = || tests.get(at + 1).is_none_or(|next| !next.contexts.contains(context));
            if has_failed(&test.id) && !has_failed(user) && is_last() {
                let why =
                    format!("sets up the fixture {name}, whose end may have failed {}", test.id);
                companions.entry(user).or_insert(why);
            }
        }
    }
    companions
}
