//! The system's process table.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

pub struct Process {
    pub parent: Option<u32>,
    pub line: Vec<String>,
    pub cwd: Option<PathBuf>,
}

pub type Table = BTreeMap<u32, Process>;

/// Leaves out threads and zombies. No environment is read.
pub fn read() -> Table {
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cmd(UpdateKind::Always)
        .with_exe(UpdateKind::Always)
        .with_cwd(UpdateKind::Always);
    // Otherwise sysinfo keeps a file open for each process.
    sysinfo::set_open_files_limit(0);
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);

    let living = system.processes().values().filter(|process| {
        process.thread_kind().is_none() && process.status() != ProcessStatus::Zombie
    });
    living
        .map(|process| {
            let mut line: Vec<String> =
                process.cmd().iter().map(|arg| arg.to_string_lossy().into_owned()).collect();
            if line.is_empty() {
                line.push(process.name().to_string_lossy().into_owned());
            }
            // Electron starts the parts of an application by this name.
            if let (Some(rest), Some(exe)) = (line[0].strip_prefix("/proc/self/exe"), process.exe())
            {
                line[0] = format!("{}{rest}", exe.display());
            }
            let parent = process.parent().map(|parent| parent.as_u32());
            let cwd = process.cwd().map(Path::to_path_buf);
            (process.pid().as_u32(), Process { parent, line, cwd })
        })
        .collect()
}

/// The nearest first, and only those in the table.
pub fn ancestors(table: &Table, pid: u32) -> impl Iterator<Item = u32> {
    let parent = |pid: &u32| table.get(pid)?.parent.filter(|parent| table.contains_key(parent));
    // Windows reuses the pid of a parent that has ended, which can close a loop.
    std::iter::successors(parent(&pid), parent).take(64)
}
