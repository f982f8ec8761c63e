//! Running tests and recording what they report. For the command line alone.
//!
//! [`plan`] gives the jobs. Each goes through [`prepare`], [`Ready::execute`] and [`record`], which
//! are apart so that nothing else writes to the terminal while the command has it.

mod answer;
mod before;
mod choice;
mod gather;
mod jobs;
mod process;
mod record;
mod shards;
mod signals;
mod telling;
mod written;

use std::io;

pub use answer::{Ran, Runs};
use before::Before;
pub use jobs::{Job, Jobs, RunInput, plan};
use knockon_model::{Suite, Suites};
use knockon_runner::{Launch, Request, plugin};
pub use process::{Ended, Exit};
pub use record::record;
pub use shards::Share;
pub use signals::Signals;
use telling::Told;

use crate::{Call, Error, Result};

/// The scratch folder that the pytest plugin writes to.
const RUN_FILES: &str = "runs";

/// A job that can start.
pub struct Ready {
    job: Job,
    /// Its command is empty if no test is selected.
    launch: Launch,
    told: Told,
    /// The tests run even if they cannot be recorded.
    before: Result<Before>,
}

pub fn prepare(call: Call<'_>, job: Job) -> Result<Ready> {
    let prepared = Before::take(call, &job).and_then(|before| {
        let (launch, told) = launch(call, &job, &before).map_err(|error| no_scratch(&error))?;
        Ok((launch, told, before))
    });
    Ok(match prepared {
        Ok((launch, told, before)) => Ready { job, launch, told, before: Ok(before) },
        Err(error) => {
            let launch = Launch { command: job.command.clone(), ..Launch::default() };
            Ready { job, launch, told: Told::default(), before: Err(error) }
        }
    })
}

fn launch(call: Call<'_>, job: &Job, before: &Before) -> io::Result<(Launch, Told)> {
    let request = Request {
        command: &job.command,
        cwd: &job.cwd,
        root: call.workspace.root(),
        files: &before.files,
        suites: &before.suites,
        scratch: &before.folder("reports")?,
        coverage: job.coverage,
    };
    let told = telling::tell(job, &request)?;
    let Some(command) = &told.command else { return Ok((Launch::default(), told)) };
    let mut launch = knockon_runner::prepare(Request { command, ..request })?;
    // For every command, since make, tox or a script may start pytest.
    let plugin_folder = before.folder("plugin")?;
    plugin::write(&plugin_folder)?;
    launch.env.extend(plugin::environment(&plugin_folder, &before.folder(RUN_FILES)?)?);
    launch.env.extend(plugin::tracing(call.workspace.root(), job.coverage));
    launch.env.extend(told.variable.clone());
    Ok((launch, told))
}

fn no_scratch(error: &io::Error) -> Error {
    Error::new(
        "NO_TEMPORARY_FOLDER",
        format!("the temporary folder cannot be written to: {error}"),
        "set TMPDIR to a folder that you may write to",
    )
}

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

impl Ready {
    /// Whether there is a command to start.
    pub fn has_work(&self) -> bool {
        !self.launch.command.is_empty()
    }
}
