//! What runs on this machine: processes, listening sockets and containers.

use std::net::SocketAddr;
use std::path::PathBuf;

use crate::{Evidence, Launch, Problem, Target};

/// One thing that runs. With no evidence, it is a server only if it matches a declaration.
#[derive(Clone, Default)]
pub struct Sighting {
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
    pub id: String,
    pub name: String,
    pub image: String,
}

#[derive(Default)]
pub struct Sightings {
    pub sightings: Vec<Sighting>,
    pub problems: Vec<Problem>,
    pub processes: usize,
    pub sockets: usize,
    pub containers: usize,
}

/// Blocks, and may be called on any thread.
pub fn look(_processes: bool, _network: bool, _containers: bool) -> Sightings {
    Sightings::default()
}

impl Sighting {
    pub fn runs(&self, launch: &Launch) -> bool {
        let declared = (&launch.command, launch.args.as_slice());
        self.command_lines.iter().any(|line| line.split_first() == Some(declared))
    }

    pub fn serves(&self, url: &str) -> bool {
        matches!(&self.target, Some(Target::Endpoint(seen)) if seen.url == url)
    }
}
