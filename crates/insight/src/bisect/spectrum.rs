//! How well each edit fits the failures, going by who ran the old lines when the test last passed.
//!
//! The traces of a failing run cannot show code that is gone, and a test that was written for some
//! lines is often the only one to run them.

use knockon_model::{
    ContentId, Evidence, FailureRecord, LineSet, Outcome, RecordedTest, RunNumber,
};

use super::edits::{Edits, Part};

/// For each edit, Ochiai's measure for the best of its old lines that the test ran. 0 if there is none.
pub(super) fn of_old_lines(edits: &Edits, evidence: &Evidence, record: &FailureRecord) -> Vec<f64> {
    let mut scores = vec![0.0; edits.all.len()];
    let (Some(pass), Some(own)) = (record.trail.passed_in, evidence.tests.get(&record.test)) else {
        return scores;
    };
    let is_failing = |test: &RecordedTest| test.results[0].outcome == Outcome::Failed;
    let all_failing = evidence.tests.values().filter(|it| is_failing(it)).count().max(1);
    for (pair, of_file) in edits.files.iter().zip(&edits.of_file) {
        let Some(good) = &pair.good else { continue };
        let Some(file) = evidence.files.iter().position(|it| *it == good.path) else { continue };
        let content = Some(ContentId::of(&good.bytes));
        let ran = |test| {
            lines_run(evidence, test, file as u32, |run| {
                run <= pass && evidence.content(&good.path, run) == content
            })
        };
        let own = ran(own);
        if own.is_empty() {
            continue;
        }
        let tests: Vec<_> =
            evidence.tests.values().map(|test| (is_failing(test), ran(test))).collect();
        let score = |line: u32| {
            let runners = || tests.iter().filter(|(_, ran)| ran.contains(line));
            let failing = runners().filter(|(is_failing, _)| *is_failing).count();
            failing as f64 / ((all_failing * runners().count()) as f64).sqrt()
        };
        for edit in of_file.clone() {
            if let Part::Lines { piece, .. } = &edits.all[edit].part {
                let lines =
                    piece.old.clone().map(|at| at as u32 + 1).filter(|line| own.contains(*line));
                scores[edit] = lines.map(score).fold(0.0, f64::max);
            }
        }
    }
    scores
}

/// In the newest of the test's traces whose run `counts`.
fn lines_run(
    evidence: &Evidence,
    test: &RecordedTest,
    file: u32,
    counts: impl Fn(RunNumber) -> bool,
) -> LineSet {
    let trace = test.results.iter().filter(|it| counts(it.run)).find_map(|it| it.trace.as_ref());
    let own = trace.and_then(|trace| evidence.contexts_of(trace).next());
    let lines = own.and_then(|context| context.lines.iter().find(|(at, _)| *at == file));
    lines.map(|(_, lines)| lines.clone()).unwrap_or_default()
}
