//! Noticing that the project has changed, for as long as someone listens.
//!
//! The system's notices only say when to look. Whether anything changed is decided by the engine's
//! [`Pulse`], which knows what is ignored and what knockon itself writes.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use knockon_engine::{Pulse, Workspace};
use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::sync::watch;

use super::log::Log;

/// A burst of notices ends with this much quiet, or is cut off.
const QUIET: Duration = Duration::from_millis(150);
const LONGEST_BURST: Duration = Duration::from_secs(2);
/// The time between looks with no notice. Some changes bring none, such as those on a network drive.
const WHILE_WATCHING: Duration = Duration::from_secs(5);
const WHILE_POLLING: Duration = Duration::from_secs(1);
/// How long watches outlast the last listener. A tab listens only while it is in front, and setting
/// them up costs a walk.
const LINGER: Duration = Duration::from_secs(60);
/// Looks with no notice take at most one part in this many of the time.
const IDLE_SHARE: u32 = 50;

#[derive(Clone, Copy)]
pub struct Observation {
    pub pulse: Pulse,
    pub polling: bool,
}

type Observations = watch::Sender<Option<Observation>>;

#[derive(Clone)]
pub struct Watcher {
    workspace: Arc<Workspace>,
    log: Log,
    /// Set while the watching thread runs.
    running: Arc<Mutex<Option<Observations>>>,
}

/// Gives a function whose value changes when a file of the project does.
pub fn changes_of(workspace: Arc<Workspace>) -> io::Result<impl Fn() -> Option<u64> + Clone> {
    let observations = Watcher::new(workspace, Log::start(None)?).listen();
    Ok(move || observations.borrow().map(|it| it.pulse.files))
}

impl Watcher {
    pub fn new(workspace: Arc<Workspace>, log: Log) -> Self {
        Self { workspace, log, running: Arc::default() }
    }

    /// Holds `None` until the first look.
    pub fn listen(&self) -> watch::Receiver<Option<Observation>> {
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(observations) = &*running {
            return observations.subscribe();
        }
        let (observations, listener) = watch::channel(None);
        let (watcher, shared) = (self.clone(), observations.clone());
        let thread = thread::Builder::new().stack_size(crate::STACK_BYTES);
        match thread.spawn(move || watcher.run(&shared)) {
            Ok(_) => *running = Some(observations),
            // The stream then ends, and its client connects again.
            Err(error) => self.log.line(format_args!("changes cannot be watched: {error}")),
        }
        listener
    }

    fn run(&self, observations: &Observations) {
        let (notify, notices) = mpsc::sync_channel(1);
        let mut watches = self.or_poll(Watches::new(notify.clone()));
        let mut heard = Instant::now();
        loop {
            let start = Instant::now();
            let (pulse, folders) = self.workspace.pulse();
            let cost = start.elapsed();
            if let Some(mut known) = watches.take() {
                watches = self.or_poll(known.cover(folders).map(|()| known));
            }
            let polling = watches.is_none();
            observations.send_replace(Some(Observation { pulse, polling }));

            let idle = if polling { WHILE_POLLING } else { WHILE_WATCHING }.max(cost * IDLE_SHARE);
            while notices.recv_timeout(WHILE_POLLING).is_err() && start.elapsed() < idle {
                if self.retires(observations, &mut heard) {
                    return;
                }
            }
            // A busy ignored file, such as a log, must not keep a large project's walk going.
            thread::sleep(cost * 2);
            let burst = Instant::now();
            while notices.recv_timeout(QUIET).is_ok() && burst.elapsed() < LONGEST_BURST {}
            if self.retires(observations, &mut heard) {
                return;
            }
        }
    }

    /// Decided under the lock, so that a new listener either keeps this thread or starts another.
    fn retires(&self, observations: &Observations, heard: &mut Instant) -> bool {
        if !observations.is_closed() {
            *heard = Instant::now();
        }
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        running.take_if(|_| observations.is_closed() && heard.elapsed() > LINGER).is_some()
    }

    fn or_poll(&self, watches: notify::Result<Watches>) -> Option<Watches> {
        let note = |error: &_| self.log.line(format_args!("polling for changes, since: {error}"));
        watches.inspect_err(note).ok()
    }
}

struct Watches {
    system: RecommendedWatcher,
    folders: HashSet<PathBuf>,
    /// What was removed or renamed. A new folder of the same name needs a new watch.
    lost: Receiver<Vec<PathBuf>>,
    notify: SyncSender<()>,
}

impl Watches {
    fn new(notify: SyncSender<()>) -> notify::Result<Self> {
        let (sender, (lose, lost)) = (notify.clone(), mpsc::channel());
        let system = notify::recommended_watcher(move |event: notify::Result<Event>| {
            match event.map(|event| (event.kind, event.paths)) {
                Ok((EventKind::Access(_), _)) => return,
                Ok((EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)), paths)) => {
                    let _ = lose.send(paths);
                }
                _ => {}
            }
            let _ = sender.try_send(());
        })?;
        Ok(Self { system, folders: HashSet::new(), lost, notify })
    }

    /// Linux pays for each watched folder, so ignored ones are left out. Elsewhere a whole tree
    /// costs one watch.
    fn cover(&mut self, mut folders: HashSet<PathBuf>) -> notify::Result<()> {
        let mode = if cfg!(target_os = "linux") {
            RecursiveMode::NonRecursive
        } else {
            let all = folders.clone();
            folders.retain(|folder| !folder.ancestors().skip(1).any(|above| all.contains(above)));
            RecursiveMode::Recursive
        };
        for gone in self.folders.difference(&folders) {
            let _ = self.system.unwatch(gone);
        }
        for lost in self.lost.try_iter().flatten() {
            self.folders.remove(&lost);
        }
        for new in folders.difference(&self.folders) {
            match self.system.watch(new, mode) {
                Err(error) if new.exists() => return Err(error),
                // It may have changed between the look and the watch.
                _ => drop(self.notify.try_send(())),
            }
        }
        self.folders = folders;
        Ok(())
    }
}
