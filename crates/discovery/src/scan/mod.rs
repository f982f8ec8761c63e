//! A whole scan: look, merge, probe, redact.

mod active;
mod candidate;
mod collisions;
mod credentials;
mod given;
mod merge;
mod redaction;
mod signals;

use std::path::PathBuf;
use std::time::Instant;

use knockon_model::Progress;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::credentials::Credentials;
pub use self::given::{given_command, given_url};
use crate::clients::Places;
use crate::config;
use crate::probe::ProbeOptions;
use crate::{Report, Stats, Target, machine};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "ScanSource")]
pub enum Source {
    Config,
    Process,
    Network,
    Container,
}

impl Source {
    pub const ALL: [Self; 4] = [Self::Config, Self::Process, Self::Network, Self::Container];

    pub fn name(self) -> &'static str {
        match self {
            Self::Config => "config",
            Self::Process => "process",
            Self::Network => "network",
            Self::Container => "container",
        }
    }
}

#[derive(Default)]
pub struct Options {
    /// Where to look. With none, only what is [given](Active::given) is reported.
    pub sources: Vec<Source>,
    pub project: Option<PathBuf>,
    pub trust_project: bool,
    pub config_files: Vec<PathBuf>,
    pub min_confidence: f64,
    /// Without it, nothing is started and no candidate is contacted.
    pub active: Option<Active>,
}

pub struct Active {
    /// What the user named, which needs no further permission.
    pub given: Vec<Target>,
    pub remote: bool,
    pub probe: ProbeOptions,
}

#[derive(Debug, thiserror::Error)]
pub enum ScanError {
    #[error("the scan was interrupted, and every server that it started was stopped")]
    Interrupted,
    #[error("the probes could not be started: {0}")]
    Runtime(#[from] std::io::Error),
}

/// Blocks until the scan ends. An active one takes over the signals that end a process.
pub fn scan(options: &Options, progress: &Progress) -> Result<Report, ScanError> {
    let started = Instant::now();
    progress.begin("Looking for servers", 0);
    let wanted = |source| options.sources.contains(&source);
    let places = wanted(Source::Config).then(|| places(options));
    let configs = places.as_ref().map(|it| config::read(it, &options.config_files));
    let configs = configs.unwrap_or_default();
    let seen =
        machine::look(wanted(Source::Process), wanted(Source::Network), wanted(Source::Container));
    let given = options.active.as_ref().map_or(&[][..], |active| &active.given);
    let credentials = Credentials::of(&configs.declarations, given, &seen.instances);

    let mut candidates = merge::merge(configs.declarations, given, &seen.instances);
    let found = candidates.len();
    candidates.retain(|it| it.is_given() || it.server.confidence >= options.min_confidence);
    let passive = started.elapsed();
    if let Some(active) = &options.active {
        let probes = active::probe_all(&mut candidates, active, options.trust_project, progress);
        signals::until_interrupted(probes)?;
    }
    let active = options.active.as_ref().map(|_| started.elapsed() - passive).unwrap_or_default();

    let mut servers: Vec<_> = candidates.into_iter().map(|it| it.server).collect();
    servers.sort_by(|a, b| b.confidence.total_cmp(&a.confidence).then_with(|| a.name.cmp(&b.name)));
    let stats = Stats {
        mode: match (&options.active, options.sources.is_empty()) {
            (None, _) => "passive",
            (Some(_), true) => "active",
            (Some(_), false) => "both",
        },
        sources: Source::ALL.into_iter().filter(|it| wanted(*it)).map(Source::name).collect(),
        project: places.and_then(|it| it.project).map(|it| it.display().to_string()),
        config_files: configs.files,
        processes: seen.processes,
        sockets: seen.sockets,
        containers: seen.containers,
        servers: servers.len(),
        below_min_confidence: found - servers.len(),
        probed: servers.iter().filter(|server| server.probe_ms.is_some()).count(),
        confirmed: servers.iter().filter(|server| server.confirmed).count(),
        passive_ms: passive.as_millis() as u64,
        active_ms: active.as_millis() as u64,
        total_ms: started.elapsed().as_millis() as u64,
    };
    let errors = configs.problems.into_iter().chain(seen.problems).collect();
    let mut report = Report { collisions: collisions::among(&servers), servers, errors, stats };
    redaction::redact_report(&mut report, &credentials);
    Ok(report)
}

fn places(options: &Options) -> Places {
    let mut places = Places::of_this_machine(options.project.clone());
    places.trust_project = options.trust_project;
    // As a project, the home folder would turn the user's own files into untrusted ones.
    let home = places.home.canonicalize().ok();
    places.project.take_if(|it| it.parent().is_none() || it.canonicalize().ok() == home);
    places
}
