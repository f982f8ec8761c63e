//! Ctrl-C as a request to stop, so that the answers that have come are saved whole.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::thread;
use std::time::Duration;

use knockon_engine::{Error, Result};
use knockon_model::Progress;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

const POLL: Duration = Duration::from_millis(50);

/// Holds the signal that came, or 0.
pub struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    /// A second signal ends the process at once.
    pub fn listen() -> Result<Self> {
        let (received, is_second) =
            (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicBool::new(false)));
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, is_second.clone())
                .and_then(|_| flag::register(signal, is_second.clone()))
                .and_then(|_| flag::register_usize(signal, received.clone(), signal as usize))
                .map_err(|error| Error::internal(format!("Ctrl-C cannot be caught: {error}")))?;
        }
        Ok(Self(received))
    }

    /// Cancels `progress` if a signal comes while it is in use.
    pub fn watch(&self, progress: &Arc<Progress>) {
        let (received, progress) = (self.0.clone(), Arc::downgrade(progress));
        thread::spawn(move || {
            while let Some(progress) = progress.upgrade() {
                if received.load(SeqCst) != 0 {
                    return progress.cancel();
                }
                thread::sleep(POLL);
            }
        });
    }

    /// Dies of the signal, if one came: only then does a shell stop the script that it runs.
    pub fn pass_on(self) {
        if let signal @ 1.. = self.0.load(SeqCst) {
            let _ = low_level::emulate_default_handler(signal as i32);
        }
    }
}
