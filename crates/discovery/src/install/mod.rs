//! Adds knockon to a client's file, and keeps every other byte of it.

mod destination;
mod diff;
mod entry;
mod file;
mod splice;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use self::entry::{Plan, WantedEntry};
use self::file::ConfigFile;
use crate::Scope;
use crate::clients::{Client, Format, Key, Places};

/// The name of the entry.
pub const NAME: &str = "knockon";

pub struct Request<'a> {
    pub places: &'a Places,
    /// The absolute path of the binary.
    pub command: &'a str,
    /// The absolute path of the project.
    pub root: &'a str,
    /// A server that is started in `root` takes it for the project.
    pub root_is_found: bool,
    /// Write the user's file even where the client has one for the project.
    pub user: bool,
    pub dry_run: bool,
}

/// What was done to one client's file, or would be.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Change {
    pub client: &'static str,
    pub path: String,
    pub status: Status,
    /// Unified, with secrets redacted. Empty if nothing changes.
    pub diff: String,
    /// Why it was skipped or failed, or what the entry is tied to.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Updated,
    Unchanged,
    /// The user has an entry of this name that is not a plain start of knockon.
    Skipped,
    Failed,
}

/// The file that gets the entry.
struct Destination {
    path: PathBuf,
    scope: Scope,
    format: Format,
    keys: Vec<Key>,
}

pub fn install(client: &'static Client, request: &Request) -> Change {
    let to = destination::of(client, request);
    let path = to.as_ref().map(|to| to.path.display().to_string()).unwrap_or_default();
    let (status, diff, note) = to
        .and_then(|to| edit(client, &to, request))
        .unwrap_or_else(|cause| (Status::Failed, String::new(), Some(cause)));
    Change { client: client.id, path, status, diff, note }
}

/// The name under which this program is on `PATH`, if it is. A package manager keeps such a link
/// across upgrades, and removes the folder that it leads to.
pub fn lasting_path(program: PathBuf) -> PathBuf {
    let real = program.canonicalize().ok();
    let same = |path: &PathBuf| path.is_absolute() && path.canonicalize().ok() == real;
    which::which_all(NAME).into_iter().flatten().find(same).unwrap_or(program)
}

fn edit(
    client: &'static Client,
    to: &Destination,
    request: &Request,
) -> Result<(Status, String, Option<String>), String> {
    let fence = (to.scope == Scope::Project).then(|| Path::new(request.root));
    let file = ConfigFile::at(&to.path, fence)?;
    let before = splice::parse(&file.text, to.format)?;
    let wanted = WantedEntry::new(client, to.scope, request)?;
    let Plan { status, edits, note } = wanted.plan(&before, to)?;
    if edits.is_empty() {
        return Ok((status, String::new(), note));
    }
    let mut text = file.text.clone();
    for (path, value) in &edits {
        text = splice::put(&text, to.format, path, value).ok_or_else(|| {
            let entry = wanted.fields();
            format!("its layout allows no safe edit; give `{NAME}` these fields yourself: {entry}")
        })?;
    }
    file.check_writable()?;
    if !request.dry_run {
        file.replace(&text, to.scope)?;
    }
    let own = [request.command, request.root];
    Ok((status, diff::redacted(&to.path, &file.text, &text, &before, &own), note))
}
