//! Hands a selection to the runner, and sees afterwards whether it was followed.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;

use knockon_model::{DirectCommand, RepoPath, Suites, TestId, TestResult, Warning};
use knockon_runner::{BEHIND_ANY_COMMAND, LeftOut, Narrowed, Narrowing, Request};

use crate::ops::run::job::{Job, Subset};
use crate::ops::run::plan::shards;

#[derive(Debug, Default)]
pub(in crate::ops::run) struct NarrowedCommand {
    /// `None` if there is nothing to run.
    pub command: Option<Vec<OsString>>,
    pub variable: Option<(OsString, OsString)>,
    /// Why everything runs.
    out_of_reach: Option<&'static str>,
    /// The files that the runner was told not even to look at.
    pub files: BTreeSet<RepoPath>,
    /// The tests that it was told to skip, and reports as skipped.
    pub skipped: BTreeSet<TestId>,
}

pub(super) fn narrow(
    job: &Job,
    request: &Request,
    is_usual: bool,
    direct: Option<DirectCommand>,
) -> io::Result<NarrowedCommand> {
    let whole =
        NarrowedCommand { command: Some(request.command.to_vec()), ..NarrowedCommand::default() };
    let Some(mut subset) = job.subset.clone() else { return Ok(whole) };
    let (unwanted_files, unwanted): (Vec<_>, Vec<_>) =
        job.without.iter().partition(|it| it.is_file());
    let unwanted_files = unwanted_files.iter().map(|it| RepoPath::from_normal(it.file()));
    subset.left_out.files.extend(unwanted_files.clone());
    subset.left_out.tests.extend(unwanted.into_iter().cloned());
    if subset.idle_command.is_some_and(|it| Some(it) == direct.and_then(|it| it.digest)) {
        return Ok(NarrowedCommand::default());
    }
    let (runner, tree) = (subset.runner.unwrap_or(BEHIND_ANY_COMMAND), request.files.tree());
    let by_test = runner.narrowing() == Narrowing::LeavesOutTests;
    if subset.suites.is_empty() && !(by_test && subset.runner.is_some()) {
        return Ok(NarrowedCommand {
            out_of_reach: Some("no suite was found for this command"),
            ..whole
        });
    }
    let own = request.suites.suites.iter().filter(|suite| subset.suites.contains(&suite.name));
    let suites = Suites { suites: own.cloned().collect(), ..Suites::default() };
    let (mut files, mut is_any_kept) = (BTreeSet::new(), false);
    for (suite, test) in
        suites.suites.iter().flat_map(|suite| suite.tests.iter().map(move |it| (suite, *it)))
    {
        let shard = subset.left_out.shard.as_ref().filter(|_| !by_test);
        let is_elsewhere =
            shard.is_some_and(|it| shards::place(it, runner.unit(suite, tree, test)) != it.index);
        if is_elsewhere || subset.left_out.files.contains(tree.path(test)) {
            files.insert(tree.path(test).clone());
        } else {
            is_any_kept = true;
        }
    }
    // The user's options may find files that are in no suite, and other packages select every test.
    let may_find_more = subset.runner.is_some()
        && runner.narrowing() != Narrowing::NamesFiles
        && (!is_usual || (by_test && !subset.left_out.packages.is_empty()));
    if !is_any_kept && !may_find_more {
        return Ok(NarrowedCommand::default());
    }
    let tests = subset
        .left_out
        .tests
        .iter()
        .filter(|it| runner.skips_tests() && !files.contains(it.file()));
    let of_files = LeftOut { tests: tests.cloned().collect(), files, ..LeftOut::default() };
    // Only pytest's own failures can be checked again with every file imported.
    let not_imported: BTreeSet<_> =
        direct.map(|_| subset.left_out.not_imported.clone()).unwrap_or_default();
    let of_tests = LeftOut {
        not_imported: not_imported.iter().cloned().chain(unwanted_files).collect(),
        ..subset.left_out.clone()
    };
    let left_out = if by_test { &of_tests } else { &of_files };
    Ok(match knockon_runner::narrow(&Request { suites: &suites, ..*request }, runner, left_out)? {
        Narrowed::Command(command) => {
            let LeftOut { files, tests: skipped, .. } = of_files;
            NarrowedCommand { command: Some(command), files, skipped, ..whole }
        }
        Narrowed::Variable(name, value) => {
            NarrowedCommand { variable: Some((name, value)), files: not_imported, ..whole }
        }
        Narrowed::Nothing => NarrowedCommand::default(),
        Narrowed::OutOfReach(why) => NarrowedCommand { out_of_reach: Some(why), ..whole },
    })
}

impl NarrowedCommand {
    /// A warning, if the command ran tests that it was to leave out.
    pub fn unheeded(
        &self,
        subset: &Subset,
        results: &[TestResult],
        saw_pytest: bool,
    ) -> Option<Warning> {
        let has_run = |result: &TestResult| self.files.contains(result.id.file());
        let is_unreached = self.variable.is_some() && !saw_pytest;
        let why = match subset.runner {
            _ if self.out_of_reach.is_some() => self.out_of_reach?,
            Some(_) if is_unreached => {
                "pytest did not load knockon's plugin, or failed as it started"
            }
            None if is_unreached => {
                "knockon cannot tell which tests this command runs; to run fewer, leave out `--` and the command, or give the test runner's own"
            }
            None if results
                .iter()
                .any(|it| !it.id.file().ends_with(".py") && subset.left_out.has(&it.id)) =>
            {
                "behind another program only pytest takes a selection; to run fewer tests, give the test runner's own command"
            }
            Some(runner)
                if runner.narrowing() == Narrowing::LeavesOutFiles
                    && results.iter().any(has_run) =>
            {
                "the runner ignored it"
            }
            _ => return None,
        };
        let message = format!(
            "knockon could not pass the selection to the runner, so the command ran as typed: {why}"
        );
        Some(Warning::new("selection_not_applied", message))
    }
}
