//! The text of `knockon check --explain`.

use knockon_engine::ops::check::{ExplainedTest, ExplainedTests, SelectingEdits, TestState};
use knockon_model::text::{count, shortened};

use crate::terminal::{DIM, GOOD, PLAIN, STRONG, Text};

const LONGEST_LINE: usize = 400;

pub fn render_edits(out: &mut Text, found: &SelectingEdits) {
    if found.edits.is_empty() {
        return out.line(GOOD, "No test is selected");
    }
    out.line(STRONG, "What selects the most tests:");
    out.list(&found.edits, 10, |out, edit| {
        let parts = [(edit.tests, "test"), (edit.files, "test file"), (edit.steps, "step")];
        let parts = parts.iter().filter(|it| it.0 > 0).map(|(number, noun)| count(*number, noun));
        out.end();
        out.add(STRONG, format_args!("{}:", parts.collect::<Vec<_>>().join(" and ")))
            .line(PLAIN, format_args!("  {}", shortened(&edit.cause, LONGEST_LINE)));
        out.line(DIM, format_args!("  for example {}", shortened(&edit.example, LONGEST_LINE)));
        chain(out, &edit.chain);
    });
}

/// Neighbours with the same explanation share it.
pub fn render_tests(out: &mut Text, found: &ExplainedTests) {
    let is_alike = |a: &ExplainedTest, b: &ExplainedTest| {
        (a.selected, a.state, &a.chain) == (b.selected, b.state, &b.chain)
    };
    let groups: Vec<_> = found.tests.chunk_by(is_alike).collect();
    out.list(&groups, 10, |out, group| {
        let (first, others) = (&group[0], group.len() - 1);
        let (others, verb) = match others {
            0 => (String::new(), "is"),
            _ => (format!(" and {}", count(others, "more test")), "are"),
        };
        let standing = match (first.selected, first.state) {
            (false, _) => "not selected",
            (true, TestState::NotRun) => "selected, with no result for the current code",
            (true, TestState::Passed) => "selected, and passed on the current code",
            (true, TestState::Failed) => "selected, and failed on the current code",
            (true, TestState::Skipped) => "selected, and skipped or deselected by the runner",
        };
        out.add(STRONG, shortened(&first.id, LONGEST_LINE))
            .line(PLAIN, format_args!("{others} {verb} {standing}:"));
        chain(out, &first.chain);
    });
}

fn chain(out: &mut Text, steps: &[String]) {
    for (number, step) in (1..).zip(steps) {
        out.line(PLAIN, format_args!("  {number}. {}", shortened(step, LONGEST_LINE)));
    }
}
