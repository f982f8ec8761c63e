//! The `knockon run` commands that answers suggest.

use knockon_model::{Suite, Suites};

/// The command that records a whole suite, from any folder of the project.
pub(crate) fn how_to_run(suites: &Suites, suite: &Suite) -> String {
    match suites.suites.len() {
        1 => "knockon run".to_owned(),
        _ => format!("knockon run --suite {}", crate::quote(&suite.name)),
    }
}

/// The command that runs and records a suite's selection, from any folder of the project.
pub(crate) fn how_to_run_affected(suite: &str, base: Option<&str>) -> String {
    format!("knockon run --affected{} --suite {}", base_option(base), crate::quote(suite))
}

/// The command that runs the selected tests of all suites, less those that have passed.
pub(crate) fn how_to_run_pending(base: Option<&str>) -> String {
    format!("knockon run --pending{}", base_option(base))
}

fn base_option(base: Option<&str>) -> String {
    base.map(|base| format!(" --base {}", crate::quote(base))).unwrap_or_default()
}
