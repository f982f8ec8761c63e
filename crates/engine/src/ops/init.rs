//! Adding knockon to MCP clients. It writes outside the root, so it is for the command line alone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use knockon_discovery::clients::Client;
use knockon_discovery::clients::{CLIENTS, Places};
use knockon_discovery::install::{self, Request};
pub use knockon_discovery::install::{Change, Part, Status};
use knockon_repo::Root;
use serde::Serialize;

use crate::{Answer, Call, Error, Result};

pub struct InitInput {
    /// With `remove`, none stands for all.
    pub clients: Vec<&'static Client>,
    /// This binary, if `None`.
    pub command: Option<PathBuf>,
    pub user: bool,
    pub dry_run: bool,
    pub hooks: bool,
    pub remove: bool,
}

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Changes {
    pub changes: Vec<Change>,
}

impl Answer for Changes {}

pub fn init(call: Call<'_>, input: InitInput) -> Result<Changes> {
    let InitInput { mut clients, command, user, dry_run, hooks, remove } = input;
    let root = call.workspace.root();
    let command = binary(command)?;
    let request = Request {
        places: &Places::of_this_machine(Some(root.to_owned())),
        command: text(&command)?,
        root: text(root)?,
        root_is_found: Root::discover(None, root).is_ok_and(|found| found.path() == root),
        user,
        dry_run,
        variables: &knockon_artifacts::provider::Provider::VARIABLES,
    };
    let mut seen = BTreeSet::new();
    clients.retain(|client| seen.insert(client.id));
    if remove {
        let are_named = !clients.is_empty();
        let clients = if are_named { clients } else { CLIENTS.iter().collect() };
        let mut changes = install::uninstall(&clients, &request, are_named);
        // A file that cannot be read is worth telling only if knockon may be in it.
        let mentions = |path: &str| {
            std::fs::read(path).is_ok_and(|it| String::from_utf8_lossy(&it).contains(install::NAME))
        };
        changes.retain(|it| {
            it.status != Status::Unchanged
                && (are_named || it.status != Status::Failed || mentions(&it.path))
        });
        return Ok(Changes { changes });
    }
    if hooks && clients.iter().all(|it| it.hooks.is_none()) && !clients.is_empty() {
        let help =
            format!("--hooks is for {}", ids(CLIENTS.iter().filter(|it| it.hooks.is_some())));
        return Err(Error::invalid_arguments(
            format!("knockon has no hook for {}", ids(clients)),
            help,
        ));
    }
    let mut changes = Vec::new();
    for client in clients {
        changes.push(install::install(client, &request));
        changes
            .extend(hooks.then(|| install::install_hook(client, &request)).into_iter().flatten());
    }
    Ok(Changes { changes })
}

/// The installed clients, of which there is at least one.
pub fn installed() -> Result<Vec<&'static Client>> {
    let places = Places::of_this_machine(None);
    let found: Vec<_> = CLIENTS.iter().filter(|client| client.is_installed(&places)).collect();
    if found.is_empty() {
        let help = format!("name one with --client: {}", ids(&CLIENTS));
        return Err(Error::new("NO_CLIENT", "no installed MCP client was found", help));
    }
    Ok(found)
}

/// The client with this id or name, in any letter case.
pub fn client(typed: &str) -> Result<&'static Client> {
    let wanted = typed.trim().to_lowercase();
    let named = |client: &&Client| client.id == wanted || client.name.to_lowercase() == wanted;
    CLIENTS.iter().find(named).ok_or_else(|| {
        let is_near = |client: &&Client| {
            wanted.len() > 2
                && (client.id.contains(&wanted) || strsim::osa_distance(client.id, &wanted) <= 2)
        };
        let help = match Vec::from_iter(CLIENTS.iter().filter(is_near).map(|it| it.id)).as_slice() {
            [] => format!("the clients are {}", ids(&CLIENTS)),
            near => format!("did you mean {}?", near.join(" or ")),
        };
        Error::new("UNKNOWN_CLIENT", format!("there is no client `{typed}`"), help)
    })
}

pub fn ids<'a>(clients: impl IntoIterator<Item = &'a Client>) -> String {
    Vec::from_iter(clients.into_iter().map(|client| client.id)).join(", ")
}

/// Absolute, since an app that is started from the desktop has a short `PATH`.
fn binary(named: Option<PathBuf>) -> Result<PathBuf> {
    let refuse = |message: String| {
        Error::new("BAD_COMMAND", message, "give the path of knockon's binary with --command")
    };
    let path = match named {
        Some(path) => std::path::absolute(path),
        None => std::env::current_exe().map(install::lasting_path),
    };
    let path = path.map_err(|error| refuse(format!("the binary's path is not known: {error}")))?;
    if !path.is_file() {
        return Err(refuse(format!("{} is not a file", path.display())));
    }
    Ok(path)
}

fn text(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| {
        let message = format!("{} is not UTF-8, so no client's file can hold it", path.display());
        Error::invalid_arguments(message, "rename it")
    })
}
