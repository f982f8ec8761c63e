//! Finds what a child started outside its process group, where the group's signals do not reach.
//!
//! Windows needs none of this: a job holds every descendant.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use tokio::process::Command;

const MARK: &str = "KNOCKON_PROBE";

pub struct Descendants {
    /// `NAME=value`, which a daemon still carries when no parent leads back to the child.
    mark: OsString,
    /// With their start times, since an id can be given out again.
    known: HashSet<(Pid, u64)>,
}

/// A process that started after knockon did.
struct YoungerProcess {
    pid: Pid,
    parent: Option<Pid>,
    started: u64,
    mark: Option<OsString>,
}

impl Descendants {
    pub fn of(command: &mut Command) -> Self {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let value = format!("{}-{now}-{}", std::process::id(), STARTED.fetch_add(1, Relaxed));
        command.env(MARK, &value);
        Self { mark: format!("{MARK}={value}").into(), known: HashSet::new() }
    }

    /// `child` is `None` once it has exited, which leaves only the mark to go by.
    pub fn note(&mut self, child: Option<u32>) {
        self.note_since(Instant::now(), child);
    }

    /// Lets other probes ask too before the table is read, so that one reading serves them all.
    pub async fn note_with_others(&mut self, child: Option<u32>) {
        let asked = Instant::now();
        tokio::task::yield_now().await;
        self.note_since(asked, child);
    }

    fn note_since(&mut self, asked: Instant, child: Option<u32>) {
        static LATEST: Mutex<Option<(Instant, Vec<YoungerProcess>)>> = Mutex::new(None);
        if cfg!(windows) {
            return;
        }
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|(read, _)| *read <= asked);
        let (_, table) = latest.get_or_insert_with(|| (Instant::now(), younger_processes()));

        let mut children: HashMap<_, Vec<_>> = HashMap::new();
        for process in table.iter() {
            children.entry(process.parent).or_default().push(process);
        }
        let is_own = |it: &&YoungerProcess| {
            Some(it.pid.as_u32()) == child || it.mark.as_ref() == Some(&self.mark)
        };
        let mut found: Vec<_> = table.iter().filter(is_own).collect();
        while let Some(process) = found.pop() {
            found.extend(children.remove(&Some(process.pid)).unwrap_or_default());
            self.known.insert((process.pid, process.started));
        }
    }

    pub fn kill(&self) {
        for (pid, started) in &self.known {
            let mut table = System::new();
            table.refresh_processes_specifics(ProcessesToUpdate::Some(&[*pid]), true, bare());
            if let Some(process) = table.process(*pid).filter(|now| now.start_time() == *started) {
                process.kill();
            }
        }
    }
}

/// No older process can be a descendant, so the environment of none is read.
fn younger_processes() -> Vec<YoungerProcess> {
    let mut table = System::new();
    table.refresh_processes_specifics(ProcessesToUpdate::All, true, bare());
    let own = table.process(Pid::from_u32(std::process::id()));
    let began = own.map_or(0, Process::start_time);
    let younger = table.processes().values().filter(|process| process.start_time() >= began);
    let pids: Vec<_> = younger.map(Process::pid).collect();
    let environ = bare().with_environ(UpdateKind::Always);
    table.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), false, environ);

    let start = format!("{MARK}=");
    let is_mark = |it: &&OsString| it.as_encoded_bytes().starts_with(start.as_bytes());
    let describe = |process: &Process| YoungerProcess {
        pid: process.pid(),
        parent: process.parent(),
        started: process.start_time(),
        mark: process.environ().iter().find(is_mark).cloned(),
    };
    pids.into_iter().filter_map(|pid| table.process(pid)).map(describe).collect()
}

fn bare() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}
