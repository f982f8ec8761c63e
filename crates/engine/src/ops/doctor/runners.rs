//! Whether each suite's programs are installed.

use knockon_model::Suites;
use knockon_runner::{Problem, Severity, runner_of};

use super::{Diagnosis, Level};
use crate::Call;

const CHECK: &str = "runners";

pub(super) fn check(call: Call<'_>, suites: &Suites, found: &mut Diagnosis) {
    if suites.suites.is_empty() {
        let fix = "set `tests.patterns` in knockon.toml, or use `knockon run -- COMMAND`";
        found.add(CHECK, Level::Warning, "no test suite was found", fix);
    }
    for suite in &suites.suites {
        let (cwd, name) = (call.workspace.root.absolute(&suite.cwd), &suite.name);
        let runner = runner_of(suite);
        let problems = match runner.program(suite, call.workspace.root()) {
            Err(problem) => vec![problem],
            Ok(path) => {
                let mut problems = runner.problems(suite, &path, &cwd);
                match problems.first().is_some_and(|it| it.severity == Severity::CannotStart) {
                    true => problems.truncate(1),
                    false => found.ok(CHECK, format!("{name} starts with {}", path.display())),
                }
                problems
            }
        };
        for Problem { severity, what, fix } in problems {
            let level = match severity {
                Severity::CannotStart => Level::Problem,
                Severity::RecordsLess => Level::Warning,
                Severity::Note => Level::Note,
            };
            found.add(CHECK, level, format!("{name}: {what}"), fix);
        }
    }
    let fix = "correct that file, or set `tests.patterns` in knockon.toml";
    found.warn(CHECK, &suites.warnings, fix);
}
