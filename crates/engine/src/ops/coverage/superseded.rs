//! What is left of a run's coverage once some of its tests have run again, or are gone.

use std::collections::BTreeSet;

use knockon_model::{ContextKind, Coverage, LineSet, TestId, Traces};

/// Takes back the lines that only tests outside `current` ran. A later run covers them again if
/// those tests still do.
pub(super) fn take_back(coverage: &mut Coverage, traces: &Traces, current: &BTreeSet<TestId>) {
    let is_shared = |kind: &ContextKind| {
        matches!(kind, ContextKind::Import(_) | ContextKind::Cached(_) | ContextKind::Everyone)
    };
    let mut holds: Vec<_> = traces.contexts.iter().map(|it| is_shared(&it.kind)).collect();
    for test in traces.tests.iter().filter(|test| current.contains(&test.id)) {
        test.contexts.iter().for_each(|at| holds[*at as usize] = true);
    }
    let mut ranges = vec![[Vec::new(), Vec::new()]; traces.files.len()];
    for (context, holds) in traces.contexts.iter().zip(holds) {
        for (file, lines) in &context.lines {
            ranges[*file as usize][usize::from(holds)].extend_from_slice(lines.ranges());
        }
    }
    for (path, ranges) in traces.files.iter().zip(ranges) {
        let Some(file) = coverage.files.get_mut(path) else { continue };
        let [superseded, held] = ranges.map(LineSet::from_ranges);
        let lost = superseded.difference(&held).intersection(&file.covered);
        file.covered = file.covered.difference(&lost);
        file.uncovered = file.uncovered.union(&lost);
    }
}
