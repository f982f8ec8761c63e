//! A command and all the processes that it starts, of which none is left behind.

use std::process::{Child, Command};

use super::process::start;
use crate::Result;

/// They end when this is dropped. They cannot read from the terminal.
pub(in crate::ops::run) struct Processes {
    pub first: Child,
    /// A shell that leads their process group and kills it once its input ends, which it also
    /// does if knockon is killed.
    #[cfg(unix)]
    guard: Child,
}

#[cfg(unix)]
impl Processes {
    pub fn start(command: &mut Command) -> Result<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"]).process_group(0);
        let guard = start(shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()))?;
        command.stdin(Stdio::null()).process_group(guard.id().cast_signed());
        Ok(Self { first: start(command)?, guard })
    }

    /// As Ctrl-C would, so that they can clean up.
    #[expect(unsafe_code, reason = "the standard library sends only SIGKILL")]
    pub fn interrupt(&self) {
        // SAFETY: no memory is involved, and the guard is not reaped, so the group is still its own.
        unsafe { libc::killpg(self.guard.id().cast_signed(), libc::SIGINT) };
    }

    fn end_others(&mut self) {
        // Waiting closes its input first.
        let _ = self.guard.wait();
    }
}

#[cfg(not(unix))]
impl Processes {
    pub fn start(command: &mut Command) -> Result<Self> {
        Ok(Self { first: start(command.stdin(std::process::Stdio::null()))? })
    }

    pub fn interrupt(&self) {}

    fn end_others(&mut self) {
        if matches!(self.first.try_wait(), Ok(None)) {
            let id = self.first.id().to_string();
            let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &id]).output();
        }
    }
}

impl Drop for Processes {
    fn drop(&mut self) {
        self.end_others();
        let _ = self.first.kill();
        let _ = self.first.wait();
    }
}
