//! Starts the command with the user's own input, output and terminal, and waits for it.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use jiff::Timestamp;
use knockon_runner::Launch;

use super::exit::Exit;
use super::signals::Signals;
use crate::{Error, Result};

/// How a command ended.
pub struct Finished {
    pub exit: Exit,
    pub time: Timestamp,
    /// What the command that followed ran, if only that failed.
    pub failed_follow_up: Option<&'static str>,
    /// Why results that came by stdout were not saved.
    pub lost_output: Option<String>,
    interrupted_by: Option<i32>,
}

pub(super) fn run(
    launch: &Launch,
    cwd: &Path,
    signals: &mut Signals,
    spare_stdout: bool,
) -> Result<Finished> {
    let (mut exit, lost) = match launch.command.is_empty() {
        true => (Exit::Status(0), None),
        false => spawn(launch, (&launch.command, cwd), signals, spare_stdout)?,
    };
    let mut failed_follow_up = None;
    if let Some(next) = &launch.follow_up
        && [0, next.no_tests, next.failed].map(Exit::Status).contains(&exit)
        && signals.received().is_none()
    {
        let (own, _) = spawn(launch, (&next.command, cwd), signals, spare_stdout)?;
        if exit != Exit::Status(next.failed) {
            exit = own;
            failed_follow_up = (own != Exit::Status(0)).then_some(next.name);
        }
    }
    Ok(Finished {
        exit,
        time: Timestamp::now(),
        failed_follow_up,
        lost_output: lost.map(|error| format!("its output could not be saved: {error}")),
        interrupted_by: signals.received(),
    })
}

/// How the command ended, and any fault in saving its output.
fn spawn(
    launch: &Launch,
    (words, cwd): (&[OsString], &Path),
    signals: &mut Signals,
    spare_stdout: bool,
) -> Result<(Exit, Option<io::Error>)> {
    let (program, arguments) = words.split_first().ok_or_else(|| {
        Error::new("INVALID_ARGUMENTS", "the command is empty", "name one after `--`")
    })?;
    let mut command = Command::new(locate(program, cwd));
    command.args(arguments).envs(launch.env.iter().cloned());
    if std::env::current_dir().ok().and_then(knockon_repo::resolve).as_deref() != Some(cwd) {
        // Some tools ask PWD where they are.
        command.current_dir(cwd).env("PWD", cwd);
    }
    if launch.stdout.is_some() {
        command.stdout(Stdio::piped());
    } else if spare_stdout {
        command.stdout(io::stderr());
    }
    let mut child = command.spawn().map_err(|error| not_started(program, &error))?;
    let filter = launch.stdout.clone().zip(child.stdout.take()).map(|(filter, mut stdout)| {
        std::thread::spawn(move || {
            let mut shown: Box<dyn Write> =
                if spare_stdout { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
            filter.copy(&mut stdout, &mut shown)
        })
    });
    let status = signals.wait(&mut child).map_err(|error| {
        let message = format!("the command's end could not be seen: {error}");
        Error::new("COMMAND_LOST", message, "run it again")
    })?;
    let copied = filter.map(|it| it.join().unwrap_or_else(|_| Err(io::Error::other("a fault"))));
    Ok((Exit::of(status), copied.and_then(io::Result::err)))
}

impl Finished {
    /// The signal that cut the command short, even if a shell stood in between or it exited with 0.
    pub fn stop(&self) -> Option<i32> {
        self.interrupted_by.or(self.exit.signal())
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
