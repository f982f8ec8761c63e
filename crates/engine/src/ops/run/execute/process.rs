//! Starts the command with the user's own input, output and terminal, and waits for it.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use jiff::Timestamp;
use knockon_model::text;
use knockon_runner::Launch;

use super::before::no_scratch;
use super::exit::Exit;
use super::signals::Signals;
use crate::ops::run::job::Job;
use crate::{Error, Result};

const MAX_OUTPUT_BYTES: u64 = 1 << 20;
const SHOW_EVERY: Duration = Duration::from_millis(100);

/// How a command ended.
pub struct Finished {
    pub exit: Exit,
    pub time: Timestamp,
    /// What the command that followed ran, if only that failed.
    pub failed_follow_up: Option<&'static str>,
    /// Why results that came by stdout were not saved.
    pub lost_output: Option<String>,
    /// The start of what a step printed.
    pub output: String,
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
        output: String::new(),
        interrupted_by: signals.received(),
    })
}

/// A step writes no report, so its output is kept, and shown as it comes.
pub(super) fn run_step(
    job: &Job,
    cwd: &Path,
    signals: &mut Signals,
    spare_stdout: bool,
) -> Result<Finished> {
    // A file, since a pipe would stay open for as long as a server that the step starts.
    let log =
        tempfile::NamedTempFile::with_prefix("knockon-step-").map_err(|it| no_scratch(&it))?;
    let append = || File::options().append(true).open(log.path()).map_err(|it| no_scratch(&it));
    let (mut command, mut unseen) =
        (command(&job.command, cwd)?, log.reopen().map_err(|it| no_scratch(&it))?);
    let mut child = start(command.stdin(Stdio::null()).stdout(append()?).stderr(append()?))?;
    let (running, has_ended) = mpsc::channel::<()>();
    let status = std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut is_running = !job.is_quiet();
            while is_running {
                is_running = has_ended.recv_timeout(SHOW_EVERY) == Err(RecvTimeoutError::Timeout);
                let _ = io::copy(&mut unseen, &mut shown(spare_stdout));
            }
        });
        let status = wait(&mut child, signals);
        drop(running);
        status
    });
    let mut output = Vec::new();
    let lost = log.as_file().take(MAX_OUTPUT_BYTES).read_to_end(&mut output).err();
    Ok(Finished {
        exit: status?,
        time: Timestamp::now(),
        failed_follow_up: None,
        lost_output: lost.map(|error| format!("its output could not be read: {error}")),
        output: text::decode(&output).into_owned(),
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
    let mut command = command(words, cwd)?;
    command.envs(launch.env.iter().cloned());
    if launch.stdout.is_some() {
        command.stdout(Stdio::piped());
    } else if spare_stdout {
        command.stdout(io::stderr());
    }
    let mut child = start(&mut command)?;
    let filter = launch.stdout.clone().zip(child.stdout.take()).map(|(filter, mut stdout)| {
        std::thread::spawn(move || filter.copy(&mut stdout, &mut shown(spare_stdout)))
    });
    let exit = wait(&mut child, signals)?;
    let copied = filter.map(|it| it.join().unwrap_or_else(|_| Err(io::Error::other("a fault"))));
    Ok((exit, copied.and_then(io::Result::err)))
}

fn command(words: &[OsString], cwd: &Path) -> Result<Command> {
    let (program, arguments) = words.split_first().ok_or_else(|| {
        Error::new("INVALID_ARGUMENTS", "the command is empty", "name one after `--`")
    })?;
    let mut command = Command::new(locate(program, cwd));
    command.args(arguments);
    if std::env::current_dir().ok().and_then(knockon_repo::resolve).as_deref() != Some(cwd) {
        // Some tools ask PWD where they are.
        command.current_dir(cwd).env("PWD", cwd);
    }
    Ok(command)
}

fn start(command: &mut Command) -> Result<Child> {
    command.spawn().map_err(|error| not_started(command.get_program(), &error))
}

fn wait(child: &mut Child, signals: &mut Signals) -> Result<Exit> {
    signals.wait(child).map(Exit::of).map_err(|error| {
        let message = format!("the command's end could not be seen: {error}");
        Error::new("COMMAND_LOST", message, "run it again")
    })
}

fn shown(spare_stdout: bool) -> Box<dyn Write> {
    if spare_stdout { Box::new(io::stderr()) } else { Box::new(io::stdout()) }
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
