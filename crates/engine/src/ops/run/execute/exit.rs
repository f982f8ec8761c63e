//! How a process ended.

use std::process::ExitStatus;

/// A shell reports a program that signal N ended as 128 + N.
const SIGNALLED: i32 = 128;
/// SIGINT, SIGABRT, SIGKILL, SIGSEGV and SIGTERM, whose numbers are the same everywhere.
const USUAL_DEATHS: [i32; 5] = [2, 6, 9, 11, 15];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
    Signal(i32),
}

impl Exit {
    pub(in crate::ops::run) fn of(status: ExitStatus) -> Self {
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

    /// The signal that ended it, even if a shell stood in between.
    pub(super) fn signal(self) -> Option<i32> {
        match self {
            Self::Signal(signal) => Some(signal),
            Self::Status(status) => USUAL_DEATHS.into_iter().find(|it| SIGNALLED + it == status),
        }
    }
}
