//! Running tests and recording what they report. For the command line alone.
//!
//! [`plan`] gives the jobs. Each goes through [`prepare`], [`Ready::execute`] and [`record`], which
//! are apart so that nothing else writes to the terminal while the command has it.

mod answer;
mod before;
mod gather;
mod process;
mod record;
mod signals;
mod written;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

pub use answer::{Ran, Runs};
use before::Before;
use knockon_model::{Suite, Suites, redact};
use knockon_runner::{Launch, plugin};
pub use process::{Ended, Exit};
pub use record::record;
pub use signals::Signals;

use crate::{Call, Error, Result};

/// The scratch folder that the pytest plugin writes to.
const RUN_FILES: &str = "runs";

#[derive(Debug, Default)]
pub struct RunInput {
    /// Empty for each suite's usual command.
    pub command: Vec<OsString>,
    pub suite: Option<String>,
    pub label: String,
    pub coverage: bool,
}

/// One command, which gives at most one run.
#[derive(Clone, Debug)]
pub struct Job {
    pub suite: Option<String>,
    command: Vec<OsString>,
    cwd: PathBuf,
    label: String,
    coverage: bool,
}

/// A job that can start.
pub struct Ready {
    job: Job,
    launch: Launch,
    /// The tests run even if they cannot be recorded.
    before: Result<Before>,
}

pub fn plan(call: Call<'_>, input: RunInput) -> Result<Vec<Job>> {
    let RunInput { command, suite, label, coverage } = input;
    if suite.is_none() && !command.is_empty() {
        let cwd = std::env::current_dir().ok().and_then(knockon_repo::resolve);
        let cwd = cwd.unwrap_or_else(|| call.workspace.root().to_owned());
        return Ok(vec![Job { suite, command, cwd, label, coverage }]);
    }
    let suites = knockon_runner::find_suites(&call.checkout()?);
    let job = |suite: &Suite| Job {
        suite: Some(suite.name.clone()),
        command: if command.is_empty() {
            suite.launcher.iter().map(OsString::from).collect()
        } else {
            command.clone()
        },
        cwd: call.workspace.root.absolute(&suite.cwd),
        label: label.clone(),
        coverage,
    };
    Ok(choose(&suites, suite.as_deref())?.iter().map(job).collect())
}

fn choose<'a>(suites: &'a Suites, name: Option<&str>) -> Result<&'a [Suite]> {
    let all = &suites.suites;
    if all.is_empty() {
        let help = "name the command, as in `knockon run -- make test`";
        return Err(Error::new("NO_SUITE", "no test suite was found", help));
    }
    let Some(name) = name else { return Ok(all) };
    all.iter().find(|suite| suite.name == name).map(std::slice::from_ref).ok_or_else(|| {
        let mut names: Vec<_> = all.iter().map(|suite| suite.name.as_str()).collect();
        names.sort_by_cached_key(|known| strsim::levenshtein(known, name));
        names.truncate(10);
        let help = format!("the nearest names are {}", names.join(", "));
        Error::new("UNKNOWN_SUITE", format!("there is no suite named {name}"), help)
    })
}

pub fn prepare(call: Call<'_>, job: Job) -> Result<Ready> {
    let prepared = Before::take(call, &job).and_then(|before| {
        let launch = launch(call, &job, &before).map_err(|error| no_scratch(&error))?;
        Ok((launch, before))
    });
    Ok(match prepared {
        Ok((launch, before)) => Ready { job, launch, before: Ok(before) },
        Err(error) => {
            let launch = Launch { command: job.command.clone(), ..Launch::default() };
            Ready { job, launch, before: Err(error) }
        }
    })
}

fn launch(call: Call<'_>, job: &Job, before: &Before) -> io::Result<Launch> {
    let mut launch = knockon_runner::prepare(knockon_runner::Request {
        command: &job.command,
        cwd: &job.cwd,
        root: call.workspace.root(),
        files: &before.files,
        suites: &before.suites,
        scratch: &before.folder("reports")?,
        coverage: job.coverage,
    })?;
    // For every command, since make, tox or a script may start pytest.
    let plugin_folder = before.folder("plugin")?;
    plugin::write(&plugin_folder)?;
    launch.env.extend(plugin::environment(&plugin_folder, &before.folder(RUN_FILES)?)?);
    Ok(launch)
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

impl Job {
    /// The command as the user would type it, without secrets.
    pub fn line(&self) -> String {
        let words = self.command.iter().map(|word| crate::quote(&word.to_string_lossy()));
        redact(&words.collect::<Vec<_>>().join(" ")).into_owned()
    }
}
