//! Asks one target whether it is an MCP server, and what it offers. No tool is ever called.

mod child;
mod connector;
mod descendants;
mod events;
mod failure;
mod handshake;
mod http;
mod items;
mod lists;
mod login;
mod rpc;
mod session;
mod sse;
mod stderr;
mod stdio;
mod web;

use std::time::{Duration, Instant};

use self::connector::Connector;
use self::failure::Failure;
use crate::{Description, Evidence, Target, Transport, evidence};

#[derive(Clone, Debug)]
pub struct ProbeOptions {
    /// For the handshake, over all eras and transports together.
    pub timeout: Duration,
    pub interrogation: Option<Interrogation>,
}

/// How many items of each list to keep. `None` for a list that is not asked for.
#[derive(Clone, Debug)]
pub struct Interrogation {
    pub tools: Option<usize>,
    pub resources: Option<usize>,
    pub templates: Option<usize>,
    pub prompts: Option<usize>,
    /// For all the lists together.
    pub timeout: Duration,
}

/// What a probe learned. Its texts come from the server and are not yet redacted.
#[derive(Clone, Debug, Default)]
pub struct Probed {
    pub confirmed: bool,
    pub needs_login: bool,
    pub transport: Transport,
    pub description: Description,
    pub evidence: Vec<Evidence>,
    /// At most one.
    pub errors: Vec<String>,
    pub elapsed: Duration,
}

/// Starts or contacts `target`. Dropping the future kills every process that it started.
pub async fn probe(target: &Target, options: &ProbeOptions) -> Probed {
    let started = Instant::now();
    let transport = match target {
        Target::Launch(_) => Transport::Stdio,
        Target::Endpoint(endpoint) if endpoint.sse => Transport::Sse,
        Target::Endpoint(_) => Transport::Http,
    };
    let mut probed = Probed { transport, ..Probed::default() };
    let mut connector = Connector::new(target, options.timeout);
    match connector.open().await {
        Ok((session, description)) => {
            let version = description.protocol_version.as_deref().unwrap_or_default();
            probed.confirm(format!("answered an MCP handshake, in protocol {version}"));
            probed.transport = session.transport();
            probed.description = description;
            if let Some(wanted) = &options.interrogation {
                probed.errors.extend(lists::read(session, wanted, &mut probed.description).await);
            }
        }
        Err(Failure::Login { names_metadata }) => {
            probed.needs_login = true;
            let left = options.timeout.saturating_sub(started.elapsed());
            login::describe(target, names_metadata, left, &mut probed).await;
        }
        Err(failure) => {
            probed.errors.push(failure.to_string());
            if connector.refused_as_mcp {
                probed.confirm("refused the handshake with an error that only MCP defines".into());
            }
        }
    }
    probed.elapsed = started.elapsed();
    connector.close().await;
    probed
}

impl Probed {
    fn confirm(&mut self, description: String) {
        self.confirmed = true;
        self.evidence.push(evidence::HANDSHAKE.seen(description));
    }
}
