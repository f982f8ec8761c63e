//! What runs on this machine: processes, listening sockets and containers.

mod command;
mod containers;
mod engine;
mod matching;
mod processes;
mod role;
mod secrets;
mod sockets;
mod streams;
mod table;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::thread;

pub(crate) use self::command::value_of;
use crate::{Evidence, Problem, Target};

/// One thing that runs. With no evidence, it is a server only if it matches a declaration.
#[derive(Clone, Default)]
pub struct Instance {
    pub name: String,
    /// A launch as it was seen, which must never be started, or the origin of a port.
    pub target: Option<Target>,
    /// The launcher's first, then its children's.
    pub command_lines: Vec<Vec<String>>,
    pub cwd: Option<PathBuf>,
    /// Of the server itself, not its launcher.
    pub pid: Option<u32>,
    pub pids: Vec<u32>,
    /// All on one port.
    pub sockets: Vec<SocketAddr>,
    pub container: Option<Container>,
    pub evidence: Vec<Evidence>,
    /// The credentials in its command lines.
    pub secrets: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Container {
    pub name: String,
    pub image: String,
}

#[derive(Default)]
pub struct Instances {
    pub instances: Vec<Instance>,
    pub problems: Vec<Problem>,
    pub processes: usize,
    pub sockets: usize,
    pub containers: usize,
}

/// Blocks, and may be called on any thread.
pub fn look(processes: bool, network: bool, containers: bool) -> Instances {
    // The engines are asked on a thread of their own, where no other runtime is current.
    let asking = containers.then(|| thread::spawn(engine::ask_all));
    let mut found = Instances::default();

    let table = if processes || network { table::read() } else { table::Table::new() };
    found.instances = processes::instances(&table, std::process::id(), streams::are_two_way);
    if processes {
        found.processes = table.len();
    } else {
        found.instances.iter_mut().for_each(|instance| instance.evidence.clear());
    }
    if network {
        match sockets::read() {
            Ok(listening) => {
                found.sockets = listening.len();
                sockets::attach(&mut found.instances, &listening);
            }
            Err(message) => found.problems.push(Problem { path: None, message }),
        }
    }
    if !processes {
        found.instances.retain(|instance| !instance.sockets.is_empty());
    }
    if let Some(asking) = asking {
        let (listed, problems) =
            asking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        found.containers = listed.len();
        found.problems.extend(problems);
        containers::attach(&mut found.instances, &listed, &table);
    }

    let has_ipv6 = (network || containers) && sockets::has_ipv6_loopback();
    for instance in &mut found.instances {
        if let Some(endpoint) = sockets::endpoint(&instance.sockets, has_ipv6) {
            instance.target = Some(Target::Endpoint(endpoint));
        }
        instance.secrets =
            instance.command_lines.iter().flat_map(|line| secrets::in_line(line)).collect();
    }
    found
}
