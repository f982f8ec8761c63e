//! Finds a project's test suites, tells their runners what to run, and reads what they report.
//!
//! Each runner has a folder, implements [`TestRunner`], and is listed in `runners.rs`. This crate
//! never executes configuration, and knows nothing of imports, git or the history. Where it cannot
//! understand a setting it takes the reading that selects more tests.

mod browser;
mod cargo;
mod command;
mod compiled;
mod declared;
mod findings;
mod go;
mod installation;
mod javascript;
mod jest;
mod layout;
mod mocha;
mod node;
mod prepare;
pub mod pytest;
mod recognise;
mod runners;
mod runtime;
mod script;
mod shell;
mod snapshots;
mod test_runner;
mod vitest;

pub use command::launch::{Launch, OutputFilter};
pub use command::narrow::{LeftOut, Narrowed, ShardRule};
pub use command::request::Request;
pub use compiled::wrapper::run_as_wrapper;
pub use installation::{Problem, Severity};
pub use javascript::modules::{ListedReport, listed_reports, reported_filter};
pub use javascript::origin::other_checkout;
pub use javascript::steps::build_step;
use knockon_model::{Files, Suites};
pub use prepare::{
    attach, command, direct_command, does_steps, for_experiment, instrument, narrow,
    prunes_snapshots, scope, suites_of,
};
pub use runners::{BEHIND_ANY_COMMAND, RUNNERS, runner_of};
pub use shell::quote;
pub use test_runner::{Narrowing, Recording, TestRunner, Traced};

/// Every suite of the project, ordered by folder.
pub fn find_suites(files: &dyn Files) -> Suites {
    let mut findings = findings::Findings::new(files);
    RUNNERS.iter().for_each(|runner| runner.discover(&mut findings));
    javascript::packages::discover(&mut findings, &RUNNERS);
    declared::add_suites(&mut findings);
    let excluded = declared::apply(&mut findings);
    let mut suites = findings.finish(excluded);
    suites.suites.iter_mut().for_each(|suite| suite.runtime = runner_of(suite).runtime(suite));
    suites
}
