//! Asks Docker and Podman for their running containers.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::join_all;
use reqwest::{Client, ClientBuilder, redirect};
use serde::Deserialize;
use url::{Host, Url};

use crate::Problem;

const TIME_LIMIT: Duration = Duration::from_secs(3);
const MAX_BYTES: usize = 16 << 20;

/// An entry of `GET /containers/json`. Engines write `null` for what is empty.
#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct ContainerSummary {
    pub id: String,
    pub names: Option<Vec<String>>,
    pub image: Option<String>,
    pub command: Option<String>,
    pub labels: Option<BTreeMap<String, String>>,
    pub ports: Option<Vec<Port>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Port {
    #[serde(rename = "IP")]
    pub ip: Option<String>,
    pub public_port: Option<u16>,
    #[serde(rename = "Type")]
    pub protocol: Option<String>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Address {
    /// A Unix socket, or a named pipe on Windows.
    Local(PathBuf),
    Tcp(String),
}

type Failure = Box<dyn Error>;

pub fn ask_all() -> (Vec<ContainerSummary>, Vec<Problem>) {
    let mut problems = Vec::new();
    // With each, the variable that named it. Only such an engine is missed if it is not there.
    let mut engines: BTreeMap<Address, Option<&str>> =
        usual_paths().iter().map(|path| (local(path), None)).collect();
    for variable in ["DOCKER_HOST", "CONTAINER_HOST"] {
        let Some(value) = std::env::var(variable).ok().filter(|v| !v.is_empty()) else { continue };
        if let Some(address) = address(&value) {
            engines.insert(address, Some(variable));
        } else {
            let message = format!(
                "{variable} names no engine on this machine, so it was not asked; \
                 use unix://, npipe://, or tcp:// with a loopback address"
            );
            problems.push(Problem { path: None, message });
        }
    }

    let answers = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime.block_on(join_all(engines.keys().map(ask))),
        Err(error) => {
            let message = format!("cannot ask for containers: {error}");
            return (Vec::new(), vec![Problem { path: None, message }]);
        }
    };
    let (mut containers, mut ids) = (Vec::new(), BTreeSet::new());
    for ((address, variable), answer) in engines.into_iter().zip(answers) {
        match answer {
            Ok(all) => containers.extend(all.into_iter().filter(|one| ids.insert(one.id.clone()))),
            Err(failure) => problems.extend(problem(address, variable, &*failure)),
        }
    }
    (containers, problems)
}

fn usual_paths() -> Vec<PathBuf> {
    if cfg!(windows) {
        let pipes = [r"\\.\pipe\docker_engine", r"\\.\pipe\podman-machine-default"];
        return pipes.map(PathBuf::from).into();
    }
    let folder = |variable| std::env::var_os(variable).map(PathBuf::from);
    let places: [(Option<PathBuf>, &[&str]); 4] = [
        (Some("/var/run".into()), &["docker.sock", "podman/podman.sock"]),
        (folder("XDG_RUNTIME_DIR"), &["docker.sock", "podman/podman.sock"]),
        (folder("TMPDIR"), &["podman/podman-machine-default-api.sock"]),
        (
            folder("HOME"),
            &[
                ".docker/run/docker.sock",
                ".docker/desktop/docker.sock",
                ".colima/default/docker.sock",
                ".orbstack/run/docker.sock",
                ".rd/docker.sock",
            ],
        ),
    ];
    let known = places.into_iter().filter_map(|(folder, names)| Some((folder?, names)));
    let paths = known.flat_map(|(folder, names)| names.iter().map(move |name| folder.join(name)));
    paths.filter(|path| path.exists()).collect()
}

fn local(path: &Path) -> Address {
    // One engine often has several names, which are links. Resolving a pipe would open it.
    let real = if cfg!(unix) { path.canonicalize().ok() } else { None };
    Address::Local(real.unwrap_or_else(|| path.to_owned()))
}

fn address(value: &str) -> Option<Address> {
    match value.split_once("://")? {
        ("unix", path) => Some(local(Path::new(path))),
        ("npipe", path) if path.starts_with("//./") => {
            Some(Address::Local(path.replace('/', "\\").into()))
        }
        ("tcp" | "http", rest) => {
            let url = Url::parse(&format!("tcp://{rest}")).ok()?;
            let (host, port) = (Host::parse(url.host_str()?).ok()?, url.port().unwrap_or(2375));
            let is_here = match &host {
                Host::Domain(name) => name == "localhost",
                Host::Ipv4(ip) => ip.is_loopback(),
                Host::Ipv6(ip) => ip.is_loopback(),
            };
            is_here.then(|| Address::Tcp(format!("{host}:{port}")))
        }
        _ => None,
    }
}

async fn ask(address: &Address) -> Result<Vec<ContainerSummary>, Failure> {
    // reqwest wants a provider even for plain HTTP. This fails only when there is one already.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, and no TLS is spoken here"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder().no_proxy().redirect(redirect::Policy::none());
    let builder = builder.tls_certs_only([]).timeout(TIME_LIMIT);
    let (builder, host) = match address {
        Address::Local(path) => (through(builder, path), "localhost"),
        Address::Tcp(host) => (builder, host.as_str()),
    };
    let mut answer = builder.build()?.get(format!("http://{host}/containers/json")).send().await?;
    if !answer.status().is_success() {
        return Err(format!("it answered {}", answer.status()).into());
    }
    let mut body = Vec::new();
    while let Some(chunk) = answer.chunk().await? {
        if body.len() + chunk.len() > MAX_BYTES {
            return Err(format!("its answer is over {} MiB", MAX_BYTES >> 20).into());
        }
        body.extend_from_slice(&chunk);
    }
    // The parser's own message could quote a label's value.
    serde_json::from_slice(&body).map_err(|_| "its answer is not a list of containers".into())
}

#[cfg(unix)]
fn through(builder: ClientBuilder, path: &Path) -> ClientBuilder {
    builder.unix_socket(path)
}

#[cfg(windows)]
fn through(builder: ClientBuilder, path: &Path) -> ClientBuilder {
    builder.windows_named_pipe(path.as_os_str())
}

fn problem(
    address: Address,
    variable: Option<&str>,
    failure: &(dyn Error + 'static),
) -> Option<Problem> {
    let cause = std::iter::successors(Some(failure), |&error| error.source()).last()?;
    let reason = match cause.downcast_ref::<io::Error>().map(io::Error::kind) {
        Some(ErrorKind::NotFound | ErrorKind::ConnectionRefused) => {
            format!("no engine is there; start it, or unset {}", variable?)
        }
        Some(ErrorKind::PermissionDenied) => {
            "this user may not use the engine; get access, or leave `container` out of --sources"
                .to_owned()
        }
        _ if failure.downcast_ref().is_some_and(reqwest::Error::is_timeout) => {
            format!("it did not answer within {} seconds", TIME_LIMIT.as_secs())
        }
        _ => cause.to_string(),
    };
    let path = match address {
        Address::Local(path) => path.display().to_string(),
        Address::Tcp(host) => host,
    };
    Some(Problem { path: Some(path), message: format!("cannot list containers: {reason}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_engine_on_this_machine_has_an_address() {
        assert_eq!(address("tcp://127.0.0.1"), Some(Address::Tcp("127.0.0.1:2375".into())));
        assert_eq!(address("tcp://[::1]:80/"), Some(Address::Tcp("[::1]:80".into())));
        assert_eq!(address("npipe:////./pipe/a"), Some(Address::Local(r"\\.\pipe\a".into())));
        for value in
            ["tcp://192.0.2.1:2375", "ssh://localhost", "npipe:////far/pipe/a", "a", "tcp://"]
        {
            assert_eq!(address(value), None, "{value}");
        }
    }
}
