//! Makes a user's test command write results and coverage, and otherwise do what it did.

mod django;
mod doctests;
mod go;
mod go_output;
mod jest;
mod narrow;
mod nextest;
mod node;
mod recognise;
mod vitest;
mod words;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, io};

use knockon_model::{Files, RepoPath, ReportKind, Runner, Suites};

pub use go_output::OutputFilter;
pub use narrow::{Narrowed, narrow, suites_of, unit};
use recognise::Start;

pub struct Request<'a> {
    pub command: &'a [OsString],
    /// Absolute, as are `root` and `scratch`.
    pub cwd: &'a Path,
    pub root: &'a Path,
    pub files: &'a dyn Files,
    pub suites: &'a Suites,
    /// An empty folder outside the project.
    pub scratch: &'a Path,
    pub coverage: bool,
}

#[derive(Debug, Default)]
pub struct Launch {
    pub runner: Option<Runner>,
    pub command: Vec<OsString>,
    /// Runs after `command`, where nextest stands in for `cargo test`.
    pub doctests: Option<Vec<OsString>>,
    /// Added to the inherited environment.
    pub env: Vec<(OsString, OsString)>,
    /// Where results will be. With none, the caller looks for reports that the command wrote.
    /// A path outside `scratch` is the user's own choice, and may hold an earlier run's report.
    pub results: Vec<(PathBuf, ReportKind)>,
    /// The same, for coverage. A runner that fails early may write none.
    pub coverage: Vec<PathBuf>,
    /// What the user should know about the changes to the command.
    pub notes: Vec<String>,
    /// With a filter, stdout is piped through it. Otherwise it is inherited.
    pub stdout: Option<OutputFilter>,
}

/// A command that starts neither a known runner nor Django's comes back as it is.
pub fn prepare(request: Request) -> io::Result<Launch> {
    let mut launch = Launch { command: request.command.to_vec(), ..Launch::default() };
    let Some(start) = recognise::start(&request) else {
        django::prepare(&request, &mut launch);
        return Ok(launch);
    };
    launch.runner = Some(start.runner);
    match start.runner {
        Runner::Vitest => vitest::prepare(&request, &start, &mut launch),
        Runner::Jest => jest::prepare(&request, &start, &mut launch),
        Runner::Node => node::prepare(&request, &start, &mut launch),
        Runner::Go => go::prepare(&request, &start, &mut launch),
        Runner::Cargo => nextest::prepare(&request, &start, &mut launch)?,
        Runner::Pytest | Runner::Script | Runner::Browser => {}
    }
    Ok(launch)
}

impl Request<'_> {
    /// `cwd` as a folder of the project.
    fn folder(&self) -> RepoPath {
        let inside = self.cwd.strip_prefix(self.root).unwrap_or(Path::new(""));
        let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
        RepoPath::from_normal(&names.join("/"))
    }
}

impl Launch {
    /// Gives the runner these options, after the user's own.
    fn add(&mut self, start: &Start, options: Vec<OsString>) {
        let separators = std::iter::repeat_n("--".into(), start.separators);
        self.command.splice(start.end..start.end, separators.chain(options));
    }
}

/// An environment variable's value, or nothing.
fn variable(name: &str) -> String {
    env::var_os(name).unwrap_or_default().to_string_lossy().into_owned()
}
