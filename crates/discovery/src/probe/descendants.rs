//! Finds what a child started outside its process group, where the group's signals do not reach.
//!
//! Windows needs none of this: a job holds every descendant.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use tokio::process::Command;

const MARK: &str = "KNOCKON_PROBE";

pub struct Descendants {
    /// `NAME=value`, which a daemon still carries when no parent leads back to the child.
    mark: OsString,
    /// With their start times, since an id can be given out again.
    known: HashSet<(Pid, u64)>,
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
        if cfg!(windows) {
            return;
        }
        let mut table = System::new();
        table.refresh_processes_specifics(ProcessesToUpdate::All, true, bare());
        let own = table.process(Pid::from_u32(std::process::id()));
        let began = own.map_or(0, sysinfo::Process::start_time);
        let mut children: HashMap<_, Vec<_>> = HashMap::new();
        let mut younger = Vec::new();
        for (pid, process) in table.processes().iter().filter(|(_, it)| it.start_time() >= began) {
            children.entry(process.parent()).or_default().push(*pid);
            younger.push(*pid);
        }
        let environ = bare().with_environ(UpdateKind::Always);
        table.refresh_processes_specifics(ProcessesToUpdate::Some(&younger), false, environ);
        let is_marked =
            |pid: &Pid| table.process(*pid).is_some_and(|it| it.environ().contains(&self.mark));
        let mut found: Vec<_> =
            younger.into_iter().filter(is_marked).chain(child.map(Pid::from_u32)).collect();
        while let Some(pid) = found.pop() {
            found.extend(children.remove(&Some(pid)).unwrap_or_default());
            self.known.extend(table.process(pid).map(|process| (pid, process.start_time())));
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

fn bare() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}
