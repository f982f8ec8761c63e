//! Starts the command with the user's own input, output and terminal, and waits for it.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use knockon_model::text;
use knockon_runner::Launch;

use super::before::no_scratch;
use super::exit::Exit;
use super::group::Processes;
use super::signals::Signals;
use crate::{Error, Result};

const MAX_OUTPUT_BYTES: u64 = 1 << 20;
const TIME_TO_CLEAN_UP: Duration = Duration::from_millis(1500);
const SHOW_EVERY: Duration = Duration::from_millis(20);

/// How a command ended.
pub struct Finished {
    pub exit: Exit,
    pub time: Timestamp,
    /// Why results that came by stdout were not saved.
    pub lost_output: Option<String>,
    /// The start of what it printed, if that was to be kept.
    pub output: String,
    interrupted_by: Option<i32>,
}

/// What becomes of a command's output.
#[derive(Clone, Copy)]
pub(super) struct Streams {
    /// Its stdout goes to stderr.
    pub spare_stdout: bool,
    /// It writes no report, so the output is all that tells why it failed.
    pub is_kept: bool,
    /// Nothing is shown.
    pub is_quiet: bool,
}

pub(super) fn run(
    launch: &Launch,
    cwd: &Path,
    signals: &mut Signals,
    streams: Streams,
) -> Result<Finished> {
    let (mut exit, mut output) = (Exit::Status(0), Ok(String::new()));
    if !launch.command.is_empty() {
        let mut command = command(&launch.command, cwd)?;
        command.envs(launch.env.iter().cloned());
        if launch.filter.is_some() || streams.is_kept || streams.is_quiet {
            (exit, output) = run_logged(command, launch, signals, streams)?;
        } else {
            if streams.spare_stdout {
                command.stdout(io::stderr());
            }
            exit = Running::start(&mut command, signals)?.wait(signals)?;
        }
    }
    Ok(Finished {
        exit,
        time: Timestamp::now(),
        lost_output: output.as_ref().err().map(|it| format!("its output could not be saved: {it}")),
        output: output.unwrap_or_default(),
        interrupted_by: signals.received(),
    })
}

/// The output goes to a file, and is shown as it comes. A pipe would stay open for as long as a
/// server that the command starts.
fn run_logged(
    mut command: Command,
    launch: &Launch,
    signals: &mut Signals,
    Streams { spare_stdout, is_kept, is_quiet }: Streams,
) -> Result<(Exit, io::Result<String>)> {
    let log = tempfile::NamedTempFile::with_prefix("knockon-").map_err(|it| no_scratch(&it))?;
    let append = || File::options().append(true).open(log.path()).map_err(|it| no_scratch(&it));
    command.stdout(append()?);
    if is_kept || is_quiet {
        command.stdin(Stdio::null()).stderr(append()?);
    } else if launch.filter.as_ref().is_some_and(|filter| filter.takes_stderr()) {
        command.stderr(append()?);
    }
    let (running, has_ended) = mpsc::channel();
    let file = log.reopen().map_err(|it| no_scratch(&it))?;
    let mut tail = Tail { file, has_ended, left: None };
    let shown = move |is_stdout: bool| -> Box<dyn Write> {
        match (is_quiet, is_stdout && !spare_stdout) {
            (true, _) => Box::new(io::sink()),
            (false, true) => Box::new(io::stdout()),
            (false, false) => Box::new(io::stderr()),
        }
    };
    let (running_command, filter) = (Running::start(&mut command, signals)?, launch.filter.clone());
    let showing = std::thread::spawn(move || match filter {
        Some(filter) => filter.copy(&mut tail, &mut shown(true), &mut shown(false)),
        None => io::copy(&mut tail, &mut shown(true)).map(drop).or(Ok(())),
    });
    let exit = running_command.wait(signals);
    drop(running);
    let saved = showing.join().unwrap_or_else(|_| Err(io::Error::other("a fault")));
    let (mut bytes, limit) = (Vec::new(), if is_kept { MAX_OUTPUT_BYTES } else { 0 });
    let read = saved.and_then(|()| log.as_file().take(limit).read_to_end(&mut bytes));
    Ok((exit?, read.map(|_| text::decode(&bytes).into_owned())))
}

/// A file that grows until its writer has ended.
struct Tail {
    file: File,
    has_ended: Receiver<()>,
    /// Once it has: how much is left to read. A server may go on writing.
    left: Option<u64>,
}

impl Read for Tail {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut patience = Duration::ZERO;
        while self.left.is_none() {
            if self.has_ended.recv_timeout(patience) == Err(RecvTimeoutError::Disconnected) {
                let read = self.file.stream_position()?;
                self.left = Some(self.file.metadata()?.len().saturating_sub(read));
            } else if let length @ 1.. = self.file.read(buffer)? {
                return Ok(length);
            }
            patience = SHOW_EVERY;
        }
        let length = (&self.file).take(self.left.unwrap_or(0)).read(buffer)?;
        self.left = self.left.map(|left| left - length as u64);
        Ok(length)
    }
}

pub(in crate::ops::run) fn command(words: &[OsString], cwd: &Path) -> Result<Command> {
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

pub(in crate::ops::run) fn start(command: &mut Command) -> Result<Child> {
    command.spawn().map_err(|error| not_started(command.get_program(), &error))
}

enum Running {
    /// It shares the terminal with knockon.
    InFront(Child),
    /// knockon may have to end it.
    Apart(Processes),
}

impl Running {
    fn start(command: &mut Command, signals: &Signals) -> Result<Self> {
        Ok(match signals.has_cutoff() {
            true => Self::Apart(Processes::start(command)?),
            false => Self::InFront(start(command)?),
        })
    }

    fn wait(self, signals: &mut Signals) -> Result<Exit> {
        let status = match self {
            Self::InFront(mut child) => signals.wait(&mut child),
            Self::Apart(processes) => wait_apart(processes, signals),
        };
        status.map(Exit::of).map_err(|error| {
            let message = format!("the command's end could not be seen: {error}");
            Error::new("COMMAND_LOST", message, "run it again")
        })
    }
}

fn wait_apart(mut processes: Processes, signals: &mut Signals) -> io::Result<ExitStatus> {
    let mut interrupted: Option<Instant> = None;
    loop {
        if let Some(status) = processes.first.try_wait()? {
            return Ok(status);
        }
        match interrupted {
            None if signals.received().is_some() => {
                processes.interrupt();
                interrupted = Some(Instant::now());
            }
            Some(since) if since.elapsed() > TIME_TO_CLEAN_UP => processes.first.kill()?,
            _ => {}
        }
        std::thread::sleep(SHOW_EVERY);
    }
}

impl Finished {
    pub(in crate::ops::run) fn now(exit: Exit, output: String) -> Self {
        Self { exit, time: Timestamp::now(), lost_output: None, output, interrupted_by: None }
    }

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
