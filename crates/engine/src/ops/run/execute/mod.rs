//! Runs a job in a tree: the project itself, or a copy of it. Nothing here writes to the history.

mod before;
pub(super) mod exit;
pub(super) mod group;
pub(super) mod narrow;
pub(super) mod process;
pub(super) mod signals;
pub(super) mod written;

use std::io;
use std::path::PathBuf;

pub(super) use before::{Before, no_scratch};
use knockon_model::{DirectCommand, Scope};
use knockon_runner::{Launch, Request, TestRunner};
use narrow::NarrowedCommand;
use process::{Finished, Streams};
use signals::Signals;

use super::job::Job;
use crate::{Call, Result};

/// A job that can start.
pub struct Execution {
    pub(super) job: Job,
    pub(super) cwd: PathBuf,
    pub(super) command: Command,
    /// The tests run even if they cannot be recorded.
    pub(super) before: Result<Before>,
}

/// What knockon made of the user's command.
#[derive(Default)]
pub(super) struct Command {
    /// Its words are empty if no test is selected.
    pub launch: Launch,
    /// The runner that was asked for a report.
    pub runner: Option<&'static dyn TestRunner>,
    /// The runner that it is known to start, and the indexes of the suites that it may run.
    pub started: Option<(&'static dyn TestRunner, Vec<usize>)>,
    /// The index of the suite that it runs in that suite's own folder, if there is one.
    pub suite: Option<usize>,
    pub is_usual: bool,
    /// Present if it starts pytest and nothing else.
    pub direct: Option<DirectCommand>,
    /// What the user's own words leave out.
    pub scope: Scope,
    pub narrowed: NarrowedCommand,
    /// Where pytest's plugin writes.
    pub run_files: PathBuf,
}

impl Execution {
    /// `tree` is a call on the workspace to run in.
    pub fn prepare(tree: Call<'_>, job: Job) -> Self {
        let cwd = job.cwd(tree.workspace.root());
        let prepared = Before::take(tree, &job.command, &cwd).and_then(|mut before| {
            let command = command(tree, &job, &before).map_err(|it| before::no_scratch(&it))?;
            let Launch { results, coverage, .. } = &command.launch;
            results.iter().chain(coverage).for_each(|path| before.candidates.add(path));
            Ok((command, before))
        });
        let (command, before) = match prepared {
            Ok((command, before)) => (command, Ok(before)),
            Err(error) => {
                let launch = Launch { command: job.command.clone(), ..Launch::default() };
                (Command { launch, ..Command::default() }, Err(error))
            }
        };
        Self { job, cwd, command, before }
    }

    /// Whether there is a command to start.
    pub fn has_work(&self) -> bool {
        !self.command.launch.command.is_empty()
    }

    /// With `spare_stdout`, the command's stdout goes to stderr.
    pub fn execute(&self, signals: &mut Signals, spare_stdout: bool) -> Result<Finished> {
        let is_kept = self.job.step().is_some() || signals.hides_output();
        let is_quiet = self.job.is_quiet() || signals.hides_output();
        let streams = Streams { spare_stdout, is_kept, is_quiet };
        process::run(&self.command.launch, &self.cwd, signals, streams)
    }
}

fn command(tree: Call<'_>, job: &Job, before: &Before) -> io::Result<Command> {
    let (root, suites) = (tree.workspace.root(), &before.suites.suites);
    if job.step().is_some() {
        return Ok(Command {
            launch: Launch { command: job.command.clone(), ..Launch::default() },
            ..Command::default()
        });
    }
    let request = Request {
        command: &job.command,
        cwd: &job.cwd(root),
        root,
        files: &before.files,
        suites: &before.suites,
        scratch: &before.scratch()?,
        coverage: job.coverage,
    };
    let started = knockon_runner::suites_of(&request);
    let own = started.as_ref().map_or(&[][..], |(_, own)| own);
    let usual = suites.iter().position(|suite| request.is_usual_for(suite));
    let is_here = |at: &usize| tree.workspace.root.absolute(&suites[*at].cwd) == request.cwd;
    let direct = knockon_runner::direct_command(&request);
    let mut command = Command {
        suite: usual.or(own.first().copied().filter(is_here)),
        is_usual: usual.is_some(),
        direct,
        scope: knockon_runner::scope(&request, own),
        narrowed: narrow::narrow(job, &request, usual.is_some(), direct)?,
        ..Command::default()
    };
    if let Some(words) = &command.narrowed.command {
        (command.launch, command.runner) =
            knockon_runner::instrument(&Request { command: words, ..request })?;
        let launch = &mut command.launch;
        started.iter().for_each(|(runner, _)| runner.activate(&request, job.is_usual, launch));
        command.run_files = knockon_runner::attach(&request, &job.untraced, launch)?;
        launch.env.extend(command.narrowed.variable.clone());
        launch.env.extend(job.is_quiet().then(|| ("KNOCKON_KEEP_FILES".into(), "1".into())));
    }
    Ok(Command { started, ..command })
}
