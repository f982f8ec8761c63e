//! Hands a selection to the runner, and sees afterwards whether it was followed.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io;

use knockon_model::{Files, RepoPath, Runner, Suites, TestResult, Warning};
use knockon_runner::plugin::{SelectionFile, ShardRule};
use knockon_runner::{Narrowed, Request};

use super::choice::Choice;
use super::{Job, shards};

#[derive(Debug, Default)]
pub(super) struct Told {
    /// `None` if there is nothing to run.
    pub command: Option<Vec<OsString>>,
    pub variable: Option<(OsString, OsString)>,
    /// Why everything runs.
    pub out_of_reach: Option<&'static str>,
    /// The files that a runner other than pytest was told to leave out.
    files: BTreeSet<RepoPath>,
}

pub(super) fn tell(job: &Job, request: &Request) -> io::Result<Told> {
    let mut told = Told { command: Some(job.command.clone()), ..Told::default() };
    let Some(choice) = &job.choice else { return Ok(told) };
    if choice.is_empty && !may_find_more(job, choice) {
        return Ok(Told::default());
    }
    if choice.suites.is_empty() && choice.runner != Some(Runner::Pytest) {
        return Ok(Told { out_of_reach: Some("no suite was found for this command"), ..told });
    }
    if matches!(choice.runner, None | Some(Runner::Pytest)) {
        let shard = choice.shard.as_ref().map(|(shard, places)| ShardRule {
            index: shard.index,
            count: shard.count,
            places: places.clone(),
        });
        let file = SelectionFile {
            root: request.root.to_owned(),
            tests: choice.left_out.tests.iter().cloned().collect(),
            files: choice.left_out.files.iter().cloned().collect(),
            packages: choice.packages.clone(),
            shard,
        };
        told.variable = Some(file.write(&request.scratch.join("selection.json"))?);
        return Ok(told);
    }
    let own = request.suites.suites.iter().filter(|suite| choice.suites.contains(&suite.name));
    let suites = Suites { suites: own.cloned().collect(), ..Suites::default() };
    let (files, is_any_kept) = files_left_out(choice, request.files, &suites);
    if !is_any_kept && !may_find_more(job, choice) {
        return Ok(Told::default());
    }
    Ok(match knockon_runner::narrow(&Request { suites: &suites, ..*request }, &files)? {
        Narrowed::Command(command) => Told { command: Some(command), files, ..told },
        Narrowed::Nothing => Told::default(),
        Narrowed::OutOfReach(why) => Told { out_of_reach: Some(why), ..told },
    })
}

/// Whether the runner may have tests to run though none is selected: pytest under other packages,
/// or a command whose options find files that are in no suite.
fn may_find_more(job: &Job, choice: &Choice) -> bool {
    match choice.runner {
        Some(Runner::Pytest) => !job.is_usual || !choice.packages.is_empty(),
        Some(Runner::Jest | Runner::Vitest) => !job.is_usual,
        _ => false,
    }
}

/// The files that are not selected or are another shard's, and whether any remains.
fn files_left_out(
    choice: &Choice,
    files: &dyn Files,
    suites: &Suites,
) -> (BTreeSet<RepoPath>, bool) {
    let (tree, mut left_out, mut is_any_kept) = (files.tree(), BTreeSet::new(), false);
    for suite in &suites.suites {
        for &test in &suite.tests {
            let is_elsewhere = choice.shard.as_ref().is_some_and(|(shard, places)| {
                shards::place(places, knockon_runner::unit(suite, tree, test), shard.count)
                    != shard.index
            });
            if is_elsewhere || choice.left_out.files.contains(tree.path(test)) {
                left_out.insert(tree.path(test).clone());
            } else {
                is_any_kept = true;
            }
        }
    }
    (left_out, is_any_kept)
}

impl Told {
    /// A warning, if the command ran tests that it was to leave out.
    pub fn unheeded(&self, job: &Job, results: &[TestResult], saw_pytest: bool) -> Option<Warning> {
        let choice = job.choice.as_ref()?;
        let has_run = |result: &TestResult| {
            result.file.as_ref().is_some_and(|file| self.files.contains(file))
        };
        let why = match choice.runner {
            _ if self.out_of_reach.is_some() => self.out_of_reach?,
            Some(Runner::Pytest) if self.variable.is_some() && !saw_pytest => {
                "pytest did not load knockon's plugin"
            }
            None if self.variable.is_some() && !saw_pytest => {
                "knockon does not know this command, and reached no pytest behind it"
            }
            None if results.iter().any(|it| {
                let is_python = it.file.as_ref().is_some_and(|it| it.extension() == Some("py"));
                !is_python && choice.left_out.has(&it.id)
            }) =>
            {
                "of the runners behind this command, only pytest can be given one"
            }
            Some(Runner::Jest | Runner::Vitest) if results.iter().any(has_run) => {
                "the runner did not heed it"
            }
            _ => return None,
        };
        let message = format!("the selection could not reach the runner, so all tests ran: {why}");
        Some(Warning::new("selection_not_applied", message))
    }
}
