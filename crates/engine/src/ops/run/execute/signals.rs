//! Lets knockon outlive a signal that is meant for the command, so that the run is recorded.
//!
//! The command stays in knockon's process group. It can then use the terminal, and Ctrl-C, Ctrl-Z
//! and a kill of the whole group reach it directly.

use std::io;
use std::process::{Child, ExitStatus};

use signal_hook::consts::signal::*;

use super::exit::Exit;
use crate::{Error, Result};

pub struct Signals {
    #[cfg(unix)]
    incoming: signal_hook::iterator::SignalsInfo<signal_hook::iterator::exfiltrator::WithOrigin>,
    #[cfg(not(unix))]
    incoming: std::sync::Arc<std::sync::atomic::AtomicBool>,
    received: Option<i32>,
    cutoff: Option<Cutoff>,
    is_cut_off: bool,
}

/// A reason of knockon's own to end the tests early.
pub struct Cutoff {
    pub is_due: Box<dyn FnMut() -> bool>,
    /// The tests' output is not shown.
    pub is_quiet: bool,
    /// A run that is cut off is still recorded if a test has failed.
    pub keeps_failures: bool,
}

impl Signals {
    pub fn cut_off_by(&mut self, cutoff: Option<Cutoff>) {
        (self.cutoff, self.is_cut_off) = (cutoff, false);
    }

    pub fn is_cut_off(&self) -> bool {
        self.is_cut_off
    }

    /// Whether a run with so many failures is to be left unrecorded. To record one that was ended
    /// would put earlier passes in doubt.
    pub fn drops_run(&self, failed: u32) -> bool {
        self.is_cut_off
            && (failed == 0 || !self.cutoff.as_ref().is_some_and(|it| it.keeps_failures))
    }

    /// The last signal that asked knockon to stop. A cut-off counts as Ctrl-C.
    pub fn received(&mut self) -> Option<i32> {
        self.is_cut_off = self.is_cut_off || self.cutoff.as_mut().is_some_and(|it| (it.is_due)());
        self.last_signal().or(self.is_cut_off.then_some(SIGINT))
    }

    pub(super) fn has_cutoff(&self) -> bool {
        self.cutoff.is_some()
    }

    pub(super) fn hides_output(&self) -> bool {
        self.cutoff.as_ref().is_some_and(|it| it.is_quiet)
    }

    pub fn listen() -> Result<Self> {
        Self::register().map_err(|error| {
            let message = format!("signals cannot be passed on: {error}");
            Error::new("COMMAND_NOT_STARTED", message, "raise the limit on open files")
        })
    }

    /// Ends this process as the command ended. A shell stops a script after Ctrl-C only if the
    /// program died of the signal. Signals that dump core become a status.
    pub fn end_like(exit: Exit) -> ! {
        if let Exit::Signal(signal @ (SIGINT | SIGTERM)) = exit
            && cfg!(unix)
        {
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        std::process::exit(exit.status())
    }
}

#[cfg(unix)]
impl Signals {
    const STOPS: [i32; 4] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];
    /// A signal to the whole group has reached the command too, and a second one would cut its
    /// clean-up short. The sender cannot be asked, so the command gets this long to end.
    const GRACE: std::time::Duration = std::time::Duration::from_millis(500);

    fn register() -> io::Result<Self> {
        // What `nohup` ignores must stay ignored, which the command inherits.
        let passed =
            Self::STOPS.into_iter().chain([SIGUSR1, SIGUSR2]).filter(|it| !is_ignored(*it));
        let incoming = signal_hook::iterator::SignalsInfo::new(passed.chain([SIGCHLD]))?;
        Ok(Self { incoming, received: None, cutoff: None, is_cut_off: false })
    }

    pub(super) fn wait(&mut self, child: &mut Child) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            for origin in self.incoming.wait().filter(|origin| origin.signal != SIGCHLD) {
                let signal = origin.signal;
                if Self::STOPS.contains(&signal) {
                    self.received = Some(signal);
                    // With no sender it is a key, which the terminal sends to the whole group.
                    if origin.process.is_none() && matches!(signal, SIGINT | SIGQUIT) {
                        continue;
                    }
                    std::thread::sleep(Self::GRACE);
                }
                send(child, signal)?;
            }
        }
    }

    fn last_signal(&mut self) -> Option<i32> {
        let pending = self.incoming.pending().map(|origin| origin.signal);
        self.received = pending.filter(|it| Self::STOPS.contains(it)).last().or(self.received);
        self.received
    }
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library sends only SIGKILL")]
fn send(child: &mut Child, signal: i32) -> io::Result<()> {
    if child.try_wait()?.is_none() {
        // SAFETY: no memory is involved, and a child that is not reaped still owns its id.
        unsafe { libc::kill(child.id().cast_signed(), signal) };
    }
    Ok(())
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library cannot read a signal's action")]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and with a null new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// The console sends Ctrl-C to every process that is attached to it.
#[cfg(not(unix))]
impl Signals {
    fn register() -> io::Result<Self> {
        let incoming = std::sync::Arc::default();
        signal_hook::flag::register(SIGINT, std::sync::Arc::clone(&incoming))?;
        Ok(Self { incoming, received: None, cutoff: None, is_cut_off: false })
    }

    pub(super) fn wait(&mut self, child: &mut Child) -> io::Result<ExitStatus> {
        child.wait()
    }

    fn last_signal(&mut self) -> Option<i32> {
        if self.incoming.load(std::sync::atomic::Ordering::SeqCst) {
            self.received = Some(SIGINT);
        }
        self.received
    }
}
