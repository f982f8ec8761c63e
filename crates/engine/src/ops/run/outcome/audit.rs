//! Holds a whole run against the selection that was made just before it.

use knockon_model::{Audit, Outcome, TestResult, Traces};
use knockon_runner::LeftOut;

pub(super) fn of(left_out: &LeftOut, results: &[TestResult], traces: &[Traces]) -> Audit {
    // With other packages, pytest's plugin leaves out nothing.
    let mut packages = traces.iter().filter_map(|it| it.packages);
    let holds = left_out.packages.is_empty() || packages.all(|it| left_out.packages.contains(&it));
    let spared = || results.iter().filter(|it| holds && left_out.has(&it.id));
    let milliseconds = |results: &mut dyn Iterator<Item = &TestResult>| {
        (results.filter_map(|it| it.seconds).sum::<f64>() * 1000.0).round() as u64
    };
    let missed: Vec<_> =
        spared().filter(|it| it.outcome == Outcome::Failed).map(|it| it.id.clone()).collect();
    let mut audit = Audit::default();
    audit.add(&Audit {
        runs: 1,
        missed: missed.len() as u32,
        missed_tests: missed,
        saved_ms: milliseconds(&mut spared()),
        total_ms: milliseconds(&mut results.iter()),
    });
    audit
}
