//! Starts the command with the user's own input, output and terminal, and waits for it.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use jiff::Timestamp;

use super::{Ready, Signals};
use crate::{Error, Result};

/// A shell reports a program that signal N ended as 128 + N.
const SIGNALLED: i32 = 128;
/// SIGINT, SIGABRT, SIGKILL, SIGSEGV and SIGTERM, whose numbers are the same everywhere.
const USUAL_DEATHS: [i32; 5] = [2, 6, 9, 11, 15];
const NEXTEST_NO_TESTS: i32 = 4;
const NEXTEST_FAILED: i32 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
    Signal(i32),
}

/// A job whose command has ended.
pub struct Ended {
    pub exit: Exit,
    pub(super) ready: Ready,
    pub(super) time: Timestamp,
    /// Why results that came by stdout were not saved.
    pub(super) lost_output: Option<String>,
    interrupted_by: Option<i32>,
}

impl Ready {
    /// With `spare_stdout`, the command's stdout goes to stderr.
    pub fn execute(mut self, signals: &mut Signals, spare_stdout: bool) -> Result<Ended> {
        let Self { launch, before, .. } = &mut self;
        if let Ok(before) = before {
            let asked = launch.results.iter().map(|(path, _)| path).chain(&launch.coverage);
            asked.for_each(|path| before.candidates.add(path));
        }
        let (mut exit, lost) = match self.has_work() {
            true => self.spawn(&self.launch.command, signals, spare_stdout)?,
            false => (Exit::Status(0), None),
        };
        if let Some(doctests) = &self.launch.doctests
            && matches!(exit, Exit::Status(0 | NEXTEST_NO_TESTS | NEXTEST_FAILED))
            && signals.received().is_none()
        {
            let (of_doctests, _) = self.spawn(doctests, signals, spare_stdout)?;
            if exit != Exit::Status(NEXTEST_FAILED) {
                exit = of_doctests;
            }
        }
        Ok(Ended {
            exit,
            time: Timestamp::now(),
            lost_output: lost.map(|error| format!("its output could not be saved: {error}")),
            interrupted_by: signals.received(),
            ready: self,
        })
    }

    /// How the command ended, and any fault in saving its output.
    fn spawn(
        &self,
        words: &[OsString],
        signals: &mut Signals,
        spare_stdout: bool,
    ) -> Result<(Exit, Option<io::Error>)> {
        let Self { job, launch, .. } = self;
        let (program, arguments) = words.split_first().ok_or_else(|| {
            Error::new("INVALID_ARGUMENTS", "the command is empty", "name one after `--`")
        })?;
        let mut command = Command::new(locate(program, &job.cwd));
        command.args(arguments).envs(launch.env.iter().cloned());
        if job.suite.is_some() {
            // Some tools ask PWD where they are.
            command.current_dir(&job.cwd).env("PWD", &job.cwd);
        }
        if launch.stdout.is_some() {
            command.stdout(Stdio::piped());
        } else if spare_stdout {
            command.stdout(io::stderr());
        }
        let mut child = command.spawn().map_err(|error| not_started(program, &error))?;
        let filter = launch.stdout.clone().zip(child.stdout.take()).map(|(filter, stdout)| {
            std::thread::spawn(move || {
                let shown: Box<dyn Write> =
                    if spare_stdout { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
                filter.copy(stdout, shown)
            })
        });
        let status = signals.wait(&mut child).map_err(|error| {
            let message = format!("the command's end could not be seen: {error}");
            Error::new("COMMAND_LOST", message, "run it again")
        })?;
        let copied =
            filter.map(|it| it.join().unwrap_or_else(|_| Err(io::Error::other("a fault"))));
        Ok((Exit::of(status), copied.and_then(io::Result::err)))
    }
}

impl Ended {
    /// The signal that cut the command short, even if a shell stood in between or it exited with 0.
    pub(super) fn stop(&self) -> Option<i32> {
        self.interrupted_by.or(match self.exit {
            Exit::Signal(signal) => Some(signal),
            Exit::Status(status) => USUAL_DEATHS.into_iter().find(|it| SIGNALLED + it == status),
        })
    }
}

impl Exit {
    fn of(status: ExitStatus) -> Self {
        #[cfg(unix)]
        if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
            return Self::Signal(signal);
        }
        Self::Status(status.code().unwrap_or(1))
    }

    pub fn status(self) -> i32 {
        match self {
            Self::Status(status) => status,
            Self::Signal(signal) => SIGNALLED + signal,
        }
    }
}

/// `npx` is `npx.cmd` on Windows, where the standard library tries only `.exe`.
#[cfg(windows)]
fn locate(program: &OsStr, cwd: &Path) -> OsString {
    which::which_in(program, std::env::var_os("PATH"), cwd).map_or(program.into(), Into::into)
}

#[cfg(not(windows))]
fn locate(program: &OsStr, _: &Path) -> OsString {
    program.to_owned()
}

fn not_started(program: &OsStr, error: &io::Error) -> Error {
    let name = program.to_string_lossy();
    let (message, help) = match error.kind() {
        io::ErrorKind::NotFound if name.contains([' ', '=']) => (
            format!("there is no program named `{name}`"),
            "knockon starts no shell: give each word apart, or use `knockon run -- sh -c '…'`",
        ),
        io::ErrorKind::NotFound => (
            format!("the program {name} was not found"),
            "install it or activate its environment, or name another command after `--`",
        ),
        _ => (format!("{name} could not be started: {error}"), "check that you may execute it"),
    };
    Error::new("COMMAND_NOT_STARTED", knockon_secrets::redact(&message), help)
}
