//! Test reports, the failures in them, and the trail that debugging them leaves.

mod import;
mod list;

pub use import::{ImportInput, Imported, import};
pub use list::{FailureList, FailureSummary, ListInput, list};

use crate::registry::{Effect, Operation, Toolset};

pub(crate) fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            "import_test_report",
            "Record JUnit XML reports as one test run. Failures open, and resolve when their test passes. Call it after running tests, then check_change.",
            import,
        )
        .tool(Toolset::Failures)
        .effect(Effect::Records),
        Operation::new("list_failures", "Recorded test failures, open ones first, each with the place where it was raised.", list)
            .tool(Toolset::Failures),
    ]
}
