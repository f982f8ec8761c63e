//! Progress for work that lasts.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::ProgressBar;
use knockon_model::Progress;

const QUIET: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(80);

/// Runs `work`. If it lasts over a second, a terminal gets a spinner, and a log one line a stage.
pub fn with_spinner<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let lasts = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if lasts(QUIET) {
                watch(progress, || lasts(TICK));
            }
        });
        let _running = running;
        work()
    })
}

fn watch(progress: &Progress, lasts: impl Fn() -> bool) {
    let spinner = io::stderr().is_terminal().then(ProgressBar::new_spinner);
    let mut logged = "";
    while lasts() {
        let (stage, done, total) = progress.now();
        if let Some(spinner) = &spinner {
            let share =
                (done.min(total) * 100).checked_div(total).map(|share| format!(" {share}%"));
            spinner.set_message(format!("{stage}{}", share.unwrap_or_default()));
            spinner.tick();
        } else if std::mem::replace(&mut logged, stage) != stage {
            let _ = writeln!(io::stderr(), "{stage}…");
        }
    }
    if let Some(spinner) = spinner {
        spinner.finish_and_clear();
    }
}
