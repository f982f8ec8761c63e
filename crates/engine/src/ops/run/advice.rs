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
    let base = base.map(|base| format!(" --base {}", crate::quote(base))).unwrap_or_default();
    format!("knockon run --affected{base} --suite {}", crate::quote(suite))
}
