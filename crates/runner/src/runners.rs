//! The one list of runners.

use knockon_model::Suite;

use crate::test_runner::TestRunner;
use crate::{browser, cargo, declared, go, jest, mocha, node, pytest, script, vitest};

/// Where two runners of one package could run a file, the earlier one is asked first.
pub static RUNNERS: [&dyn TestRunner; 10] = [
    &pytest::Pytest,
    &browser::Browser,
    &vitest::Vitest,
    &jest::Jest,
    &mocha::Mocha,
    &node::Node,
    &script::Script,
    &cargo::Cargo,
    &go::Go,
    &declared::Declared,
];

/// The runner that is reached through the environment, and so also behind `make` or a script.
pub static BEHIND_ANY_COMMAND: &dyn TestRunner = &pytest::Pytest;

pub fn runner_of(suite: &Suite) -> &'static dyn TestRunner {
    let found = RUNNERS.iter().find(|runner| runner.id().name == suite.runner.name);
    *found.expect("only a listed runner discovers suites")
}
