//! Weighs each container, and joins it with its `docker run` and its ports on the host.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use super::command::{Command, SubjectKind, is_among, value_of};
use super::engine::ContainerSummary;
use super::matching::is_container_of;
use super::role::{self, Role, mentions_mcp};
use super::table::{Table, ancestors};
use super::{Container, Instance, sockets};
use crate::Evidence;
use crate::evidence::{
    COMMAND_LINE, CONTAINER_IMAGE, CONTAINER_LABEL, CONTAINER_NAME, PUBLISHED_PORT,
};

pub fn attach(instances: &mut Vec<Instance>, containers: &[ContainerSummary], table: &Table) {
    for listed in containers {
        let names = listed.names.iter().flatten();
        let name = names.map(|name| name.trim_start_matches('/')).next().unwrap_or(&listed.id);
        let image = listed.image.clone().unwrap_or_default();
        let container = Container { name: name.to_owned(), image };
        // The engine joins the words with spaces, and quotes those that hold one.
        let text = listed.command.as_deref().unwrap_or_default();
        let line = shlex::split(text).unwrap_or_else(|| text.split(' ').map(Into::into).collect());

        let starter = instances.iter().position(|seen| started(seen, &container, &line));
        let mut instance = starter.map(|at| instances.remove(at)).unwrap_or_default();
        instance.evidence.extend(evidence(listed, &container, &line));
        instance.name = container.name.clone();
        instance.command_lines.push(line);
        instance.container = Some(container);

        let mut has_port = false;
        let within =
            |seen: &mut Instance| seen.container.is_none() && is_within(seen, listed, table);
        for inner in instances.extract_if(.., within).collect::<Vec<_>>() {
            instance.pid = instance.pid.or(inner.pid);
            // Its sockets show here only if the container is on the host's network.
            if !inner.sockets.is_empty() {
                has_port = true;
                let evidence = [instance.evidence.clone(), inner.evidence].concat();
                instances.push(Instance { sockets: inner.sockets, evidence, ..instance.clone() });
            }
        }
        let ports = published(listed);
        if ports.is_empty() && !has_port {
            instances.push(instance.clone());
        }
        for sockets in ports.into_values() {
            let mut one = instance.clone();
            let publishes = format!("container {name} publishes {}", sockets::listed(&sockets));
            one.evidence.push(PUBLISHED_PORT.seen(publishes));
            // What listens there is the engine's proxy.
            instances.retain(|seen| {
                seen.container.is_some() || !seen.sockets.iter().any(|at| forwards(&sockets, at))
            });
            instances.push(Instance { sockets, ..one });
        }
    }
}

fn started(seen: &Instance, container: &Container, inside: &[String]) -> bool {
    let starts = |line: &Vec<String>| {
        Command::parse(line).filter(|run| run.kind == SubjectKind::Image).is_some_and(|run| {
            let options = &line[..line.len().saturating_sub(run.args.len())];
            value_of("--name", options).is_none_or(|name| name == container.name)
                && is_container_of(&run, container, inside)
        })
    };
    seen.container.is_none() && seen.command_lines.last().is_some_and(starts)
}

/// On Linux a container's processes are in the host's table, below a monitor that is given its id.
fn is_within(seen: &Instance, listed: &ContainerSummary, table: &Table) -> bool {
    let is_monitor = |pid| {
        let Some(command) = Command::parse(&table[&pid].line) else { return false };
        let name = role::name(&command);
        (name == "conmon" || name.starts_with("containerd-shim"))
            && command.args.contains(&listed.id)
    };
    seen.pid.is_some_and(|pid| ancestors(table, pid).any(is_monitor))
}

fn evidence(listed: &ContainerSummary, container: &Container, line: &[String]) -> Vec<Evidence> {
    let Container { name, image } = container;
    let mut evidence = Vec::new();
    let telling = |(key, value): &(&String, &String)| {
        (mentions_mcp(key) || is_among("toolhive toolhive-name", key)) && *value != "false"
    };
    if let Some((key, _)) = listed.labels.iter().flatten().find(telling) {
        evidence.push(CONTAINER_LABEL.seen(format!("container {name} has the label {key}")));
    }
    if mentions_mcp(image) {
        evidence.push(CONTAINER_IMAGE.seen(format!("container {name} runs {image}")));
    }
    if mentions_mcp(name) {
        evidence.push(CONTAINER_NAME.seen(format!("a container is named {name}")));
    }
    if let Some(command) = Command::parse(line)
        && matches!(role::of(&command), Role::Server | Role::McpMode)
    {
        let runs = format!("container {name} runs {}", role::name(&command));
        evidence.push(COMMAND_LINE.seen(runs));
    }
    evidence
}

fn published(listed: &ContainerSummary) -> BTreeMap<u16, Vec<SocketAddr>> {
    let mut ports: BTreeMap<u16, Vec<SocketAddr>> = BTreeMap::new();
    for port in listed.ports.iter().flatten() {
        if let (Some(public @ 1..), Some("tcp")) = (port.public_port, port.protocol.as_deref()) {
            // Podman leaves the address empty for a port on all of them.
            let ip = port.ip.as_deref().and_then(|ip| ip.parse().ok());
            let ip = ip.unwrap_or(IpAddr::V4(Ipv4Addr::UNSPECIFIED));
            ports.entry(public).or_default().push(SocketAddr::new(ip, public));
        }
    }
    ports
}

fn forwards(published: &[SocketAddr], socket: &SocketAddr) -> bool {
    published.iter().any(|at| {
        at.port() == socket.port() && (at.ip().is_unspecified() || at.ip() == socket.ip())
    })
}
