//! One entry of the report, with the ways to reach it that the report must not show.

use std::collections::BTreeMap;

use crate::evidence::confidence;
use crate::{Evidence, Scope, Server, Target, Transport};

pub struct Candidate {
    pub server: Server,
    /// A probe takes one of them whole, so the settings of two are never mixed.
    pub routes: Vec<Route>,
}

pub struct Route {
    pub origin: Origin,
    /// Or what is missing to reach it.
    pub target: Result<Target, String>,
    /// As it was declared, given or seen.
    pub written: Target,
}

impl Route {
    /// What to compare it by. One that lacks a token is still the same server.
    pub fn known(&self) -> &Target {
        self.target.as_ref().unwrap_or(&self.written)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Given,
    Declared {
        scope: Scope,
        disabled: bool,
        draws_on_project: bool,
    },
    /// A process, or a socket of this machine.
    Seen,
    /// A container, whose engine may be on another machine.
    Container,
}

impl Candidate {
    pub fn new(name: String, shown: Option<&Target>) -> Self {
        let mut server = Server { name, ..Server::default() };
        match shown {
            Some(Target::Launch(launch)) => {
                server.command = Some(launch.command.clone());
                server.args.clone_from(&launch.args);
            }
            Some(Target::Endpoint(endpoint)) => {
                server.url = Some(endpoint.url.clone());
                server.transport = if endpoint.sse { Transport::Sse } else { Transport::Http };
            }
            None => {}
        }
        Self { server, routes: Vec::new() }
    }

    pub fn add_evidence(&mut self, evidence: impl IntoIterator<Item = Evidence>) {
        for evidence in evidence {
            if !self.server.evidence.contains(&evidence) {
                self.server.evidence.push(evidence);
            }
        }
        self.server.confidence = confidence(&self.server.evidence);
    }

    pub fn is_given(&self) -> bool {
        self.routes.iter().any(|route| route.origin == Origin::Given)
    }
}

/// A command's variables, or a URL's headers.
pub fn settings(target: &Target) -> &BTreeMap<String, String> {
    match target {
        Target::Launch(launch) => &launch.env,
        Target::Endpoint(endpoint) => &endpoint.headers,
    }
}
