//! Test reports, the failures in them, and the trail that debugging them leaves.

mod analyze;
mod briefing;
pub(crate) mod changes;
mod debug;
pub mod evidence;
mod guide;
mod import;
mod info;
pub(crate) mod known_tests;
mod list;
mod lookup;
mod prompt;
mod register;
pub(crate) mod removed;

pub use analyze::{Analysis, AnalyzeInput, FailureGroup, GroupBy, TimeRange, analyze};
pub use debug::{DebugInput, Principle, Step, debug, preview};
pub(crate) use import::worst_of_each;
pub use import::{ImportInput, Imported, import};
pub use info::{FailureInfo, FailureInput, RegisteredFailure, Resolved, info, resolve};
pub use known_tests::UnknownTest;
pub use list::{FailureList, FailureSummary, ListInput, list};
pub(crate) use lookup::find;
pub use prompt::{PromptInput, PromptStyle, prompt};
pub use register::{RegisterInput, Registration, register};

use crate::operation::{Effect, Operation, Toolset};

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
            .tool(Toolset::Failures)
            .light(),
        Operation::new("register_pytest_failure", "Record one pytest failure that no run or report recorded. It resolves when its test passes.", register)
            .tool(Toolset::Failures)
            .effect(Effect::Adds),
        Operation::new("get_failure_info", "One failure: traceback, locals, source, the command that reproduces it, what changed since it passed, suspects, notes and the next debugging step.", info)
            .tool(Toolset::Failures),
        Operation::new("debug_with_principle", "Save your findings for one of nine debugging steps, and get the next step with its evidence. Only verified (the test has passed since) means fixed.", debug)
            .tool(Toolset::Failures)
            .effect(Effect::Adds),
        Operation::new("analyze_failures", "Open failures in groups, largest first. Start here when many tests fail.", analyze)
            .tool(Toolset::Failures)
            .light(),
        Operation::new("generate_debug_prompt", "A debugging prompt with its evidence, for either a failure or a group.", prompt)
            .tool(Toolset::Failures),
        Operation::new("pytest_docs_guide", "A short guide to one pytest topic.", guide::guide)
            .tool(Toolset::Failures)
            .light(),
        Operation::new("resolve_failure", "Close a failure without a passing run. It reopens if its test fails again.", resolve)
            .effect(Effect::Records),
    ]
}
