//! Decides what may be started or contacted, and probes it.

use std::cmp::Reverse;
use std::time::Instant;

use futures_util::{StreamExt, stream};
use knockon_model::Progress;
use url::{Host, Url};

use super::Active;
use super::candidate::{Candidate, Origin, Route, settings};
use crate::probe::{ProbeOptions, Probed, probe};
use crate::{Endpoint, Launch, Scope, Target};

/// Each takes a few file descriptors, of which macOS allows 256.
const AT_ONCE: usize = 32;
const USUAL_PATHS: [&str; 3] = ["/mcp", "/sse", "/"];
/// Programs that only pass their standard streams on to a URL.
const BRIDGES: [&str; 3] = ["mcp-remote", "mcp-proxy", "supergateway"];

pub async fn probe_all(all: &mut [Candidate], active: &Active, trust: bool, progress: &Progress) {
    progress.begin("Probing servers", all.len() as u64);
    let probes = stream::iter(all).for_each_concurrent(AT_ONCE, |candidate| async move {
        match choose(&candidate.routes, active.remote, trust) {
            Ok((Origin::Seen | Origin::Container, Target::Endpoint(socket))) => {
                let (url, probed) = probe_socket(socket, &active.probe).await;
                if probed.confirmed || probed.needs_login {
                    candidate.server.url = Some(url);
                }
                record(candidate, probed);
            }
            Ok((_, target)) => {
                let probed = probe(target, &active.probe).await;
                record(candidate, probed);
            }
            Err(why) => candidate.server.not_probed = Some(why.to_owned()),
        }
        progress.advance(1);
    });
    probes.await;
}

/// The best permitted route, or why there is none. Settings from the command line come first, and
/// an untrusted project's last. Among equals, the route with the most settings wins.
fn choose(routes: &[Route], remote: bool, trust: bool) -> Result<(Origin, &Target), &str> {
    let verdicts = routes.iter().map(|it| (it.origin, permit(it, remote, trust)));
    let permitted = verdicts.clone().filter_map(|(origin, it)| Some((origin, it.ok()?)));
    let best = permitted.min_by_key(|(origin, target)| {
        let count = settings(target).len();
        let rank = match origin {
            _ if count == 0 => 3,
            Origin::Given => 0,
            Origin::Declared { scope: Scope::Project, .. } if !trust => 2,
            _ => 1,
        };
        (rank, Reverse(count))
    });
    let refusals = verdicts.filter_map(|(origin, it)| Some((origin, it.err()?)));
    // The reason that a flag can lift is the useful one.
    let why = refusals.min_by_key(|it| matches!(it.0, Origin::Declared { disabled: true, .. }));
    best.ok_or(why.map_or("it has no published port and no declared command", |(_, why)| why))
}

fn permit(route: &Route, remote: bool, trust: bool) -> Result<&Target, &str> {
    if let Origin::Declared { disabled: true, .. } = route.origin {
        return Err("it is disabled in its client");
    }
    let target = route.target.as_ref().map_err(String::as_str)?;
    match (route.origin, target) {
        (Origin::Given, _) | (Origin::Seen, Target::Endpoint(_)) => Ok(target),
        (Origin::Seen | Origin::Container, Target::Launch(_)) => {
            Err("only declared commands are started; name it with --command to test it")
        }
        (Origin::Declared { scope: Scope::Project, .. }, Target::Launch(_)) if !trust => {
            Err("its command comes from the project's files; --trust-project starts it")
        }
        (Origin::Declared { draws_on_project: true, .. }, Target::Launch(_)) if !trust => {
            Err("it draws on the project's folder; --trust-project starts it")
        }
        (_, Target::Launch(launch)) if !remote && is_bridge_to_remote(launch) => {
            Err("it is a bridge to another machine; --remote starts it")
        }
        (_, Target::Endpoint(endpoint)) if !remote && !is_local(&endpoint.url) => {
            Err("it is on another machine; --remote contacts it")
        }
        _ => Ok(target),
    }
}

fn is_bridge_to_remote(launch: &Launch) -> bool {
    // Split again, for the script of `sh -c` and for `--sse=URL`.
    let words = || {
        let whole = [&launch.command].into_iter().chain(&launch.args);
        whole.flat_map(|word| word.split([' ', '=', '\'', '"']))
    };
    let is_url = |word: &str| {
        Url::parse(word).is_ok_and(|url| url.scheme().starts_with("http") && url.has_host())
    };
    let is_bridge =
        |word: &str| word.split(['/', '\\', '@', '.', ':']).any(|part| BRIDGES.contains(&part));
    words().any(|word| !is_url(word) && is_bridge(word))
        && words().any(|word| is_url(word) && !is_local(word))
}

/// No name is resolved, since the lookup would itself leave the machine.
pub fn is_local(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let address = match url.host() {
        Some(Host::Ipv4(address)) => address.into(),
        Some(Host::Ipv6(address)) => address.to_canonical(),
        host => return host == Some(Host::Domain("localhost")),
    };
    address.is_loopback() || address.is_unspecified()
}

/// The paths share one time limit. Each may use half of what is left, so a hang hides no other.
async fn probe_socket(socket: &Endpoint, options: &ProbeOptions) -> (String, Probed) {
    let started = Instant::now();
    let mut best = (socket.url.clone(), Probed::default());
    for (tried, path) in USUAL_PATHS.into_iter().enumerate() {
        let url = Url::parse(&socket.url).and_then(|url| url.join(path));
        let url = url.map_or_else(|_| socket.url.clone(), String::from);
        let left = options.timeout.saturating_sub(started.elapsed());
        let timeout = if tried + 1 == USUAL_PATHS.len() { left } else { left / 2 };
        let endpoint = Endpoint { url: url.clone(), sse: path == "/sse", ..Endpoint::default() };
        let options = ProbeOptions { timeout, ..options.clone() };
        let probed = probe(&Target::Endpoint(endpoint), &options).await;
        if tried == 0 || probed.confirmed || probed.needs_login && !best.1.needs_login {
            best = (url, probed);
        }
        if best.1.confirmed {
            break;
        }
    }
    best.1.elapsed = started.elapsed();
    best
}

fn record(candidate: &mut Candidate, probed: Probed) {
    candidate.add_evidence(probed.evidence);
    let is_unnamed = candidate.is_given() && candidate.server.declared.is_empty();
    let server = &mut candidate.server;
    if let Some(name) = probed.description.server_name.as_ref().filter(|it| !it.is_empty())
        && is_unnamed
    {
        server.name.clone_from(name);
    }
    server.confirmed = probed.confirmed;
    server.needs_login = probed.needs_login;
    server.transport = probed.transport;
    server.description = probed.description;
    server.errors = probed.errors;
    server.probe_ms = Some(probed.elapsed.as_millis() as u64);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_local() {
        for host in ["LOCALHOST:1", "127.0.0.2", "[::1]:80", "0.0.0.0", "[::ffff:127.0.0.1]"] {
            assert!(is_local(&format!("http://{host}/mcp")), "{host}");
        }
        for host in ["localhost.example", "localhost@a.example", "127.0.0.1.example", "192.0.2.1"] {
            assert!(!is_local(&format!("http://{host}/mcp")), "{host}");
        }
    }
}
