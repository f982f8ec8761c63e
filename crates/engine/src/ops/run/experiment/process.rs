//! Runs a command that may hang, and leaves none of its processes behind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::{Duration, Instant};

use knockon_model::text;
use knockon_runner::Launch;

use crate::Result;
use crate::ops::run::Signals;
use crate::ops::run::execute::exit::Exit;
use crate::ops::run::execute::group::Processes;
use crate::ops::run::execute::no_scratch;
use crate::ops::run::execute::process::{Finished, command};

const LOOK_EVERY: Duration = Duration::from_millis(10);
const MAX_OUTPUT_BYTES: u64 = 1 << 20;

/// `launch.env` is the whole environment. `None` if the deadline or a signal came first.
pub(super) fn run(
    launch: &Launch,
    (cwd, scratch): (&Path, &Path),
    deadline: Option<Instant>,
    signals: &mut Signals,
) -> Result<Option<Finished>> {
    if launch.command.is_empty() {
        return Ok(Some(Finished::now(Exit::Status(0), String::new())));
    }
    let (out, errors) = (scratch.join("stdout"), scratch.join("stderr"));
    let is_apart = launch.filter.as_ref().is_some_and(|filter| !filter.takes_stderr());
    let open =
        |path| File::options().create(true).append(true).open(path).map_err(|it| no_scratch(&it));
    let mut command = command(&launch.command, cwd)?;
    command.env_clear().envs(launch.env.iter().cloned()).env("PWD", cwd).current_dir(cwd);
    command.stdout(open(&out)?).stderr(open(if is_apart { &errors } else { &out })?);
    let mut processes = Processes::start(&mut command)?;
    let status = loop {
        if let Ok(Some(status)) = processes.first.try_wait() {
            break status;
        }
        if signals.received().is_some() || deadline.is_some_and(|it| Instant::now() >= it) {
            return Ok(None);
        }
        std::thread::sleep(LOOK_EVERY);
    };
    drop(processes);
    let read = || {
        if let Some(filter) = &launch.filter {
            filter.copy(&mut File::open(&out)?, &mut io::sink(), &mut io::sink())?;
        }
        end_of(if is_apart { &errors } else { &out })
    };
    Ok(Some(Finished::now(Exit::of(status), read().map_err(|it| no_scratch(&it))?)))
}

fn end_of(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_OUTPUT_BYTES)))?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(text::decode(&bytes).into_owned())
}
