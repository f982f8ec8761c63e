//! Adds knockon to a client's files or takes it out, and keeps every other byte of them.

mod destination;
mod diff;
mod entry;
mod file;
mod hook;
mod instructions;
mod splice;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use self::entry::{Plan, WantedEntry};
use self::file::ConfigFile;
use crate::Scope;
use crate::clients::{CLIENTS, Client, Format, Key, Places};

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
    /// The names of the variables that the server reads.
    pub variables: &'a [&'static str],
}

/// What was done to one client's file, or would be.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Change {
    pub client: &'static str,
    pub part: Part,
    pub path: String,
    pub status: Status,
    /// Unified, with secrets redacted. Empty if nothing changes.
    pub diff: String,
    /// Why it was skipped or failed, or what the entry is tied to.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Server,
    Hook,
    Instructions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Updated,
    Removed,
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

/// What is to become of a file's text. If that stays the same, so does the file.
struct TextEdit {
    status: Status,
    text: String,
    note: Option<String>,
}

impl TextEdit {
    fn none(text: &str) -> Self {
        Self { status: Status::Unchanged, text: text.to_owned(), note: None }
    }
}

/// One thing of knockon's in one file.
struct Place<'a> {
    client: &'static Client,
    part: Part,
    path: &'a Path,
    scope: Scope,
}

pub fn install(client: &'static Client, request: &Request) -> Change {
    change_entry(client, request, |text, to| add_entry(text, client, to, request))
}

/// The stop hook and the instructions. Nothing for a client that has no such hook.
pub fn install_hook(client: &'static Client, request: &Request) -> Vec<Change> {
    let Some(hooks) = &client.hooks else { return Vec::new() };
    let change = |part, path: &Path| {
        change(Place { client, part, path, scope: scope(request) }, request, |text| match part {
            Part::Instructions => instructions::add(text, path),
            _ => hook::add(text, (client, hooks), request),
        })
    };
    let files = [
        (Part::Hook, hook::file(hooks, request)),
        (Part::Instructions, instructions::file(hooks, request)),
    ];
    files.into_iter().filter_map(|(part, path)| Some(change(part, &path?))).collect()
}

/// Takes out all that [`install`] and [`install_hook`] write for `clients`. Unless they `are_named`,
/// an entry in a file of the user's stays if it is for another project.
pub fn uninstall(clients: &[&'static Client], request: &Request, are_named: bool) -> Vec<Change> {
    let mut changes = Vec::new();
    for &client in clients {
        changes.push(change_entry(client, request, |text, to| {
            let is_shared = to.scope == Scope::User && !request.user && !are_named;
            entry::remove(text, client, to, request, is_shared.then_some(request.root))
        }));
        let Some(hooks) = &client.hooks else { continue };
        let place = |part, path| Place { client, part, path, scope: scope(request) };
        let (hook_file, instructions_file) =
            (hook::file(hooks, request), instructions::file(hooks, request));
        changes.extend(hook_file.as_ref().map(|path| {
            change(place(Part::Hook, path), request, |text| hook::remove(text, hooks))
        }));
        let path =
            instructions_file.as_ref().filter(|path| !is_needed_by_others(path, clients, request));
        changes.extend(
            path.map(|path| change(place(Part::Instructions, path), request, instructions::remove)),
        );
    }
    changes
}

/// Several clients read `AGENTS.md`, and one file may be a link to another.
fn is_needed_by_others(file: &Path, leaving: &[&Client], request: &Request) -> bool {
    let others = CLIENTS.iter().filter(|it| leaving.iter().all(|leaving| leaving.id != it.id));
    others.filter_map(|it| it.hooks.as_ref()).any(|hooks| {
        let text = hook::file(hooks, request).and_then(|it| ConfigFile::at(&it, None).ok());
        instructions::file(hooks, request)
            .is_some_and(|it| it.canonicalize().ok() == file.canonicalize().ok())
            && text.is_some_and(|it| hook::is_in(&it.text, hooks))
    })
}

/// The name under which this program is on `PATH`, if it is. A package manager keeps such a link
/// across upgrades, and removes the folder that it leads to.
pub fn lasting_path(program: PathBuf) -> PathBuf {
    let real = program.canonicalize().ok();
    let same = |path: &PathBuf| path.is_absolute() && path.canonicalize().ok() == real;
    which::which_all(NAME).into_iter().flatten().find(same).unwrap_or(program)
}

fn scope(request: &Request) -> Scope {
    if request.user { Scope::User } else { Scope::Project }
}

fn change_entry(
    client: &'static Client,
    request: &Request,
    edit: impl FnOnce(&str, &Destination) -> Result<TextEdit, String>,
) -> Change {
    let part = Part::Server;
    match destination::of(client, request) {
        Ok(to) => {
            change(Place { client, part, path: &to.path, scope: to.scope }, request, |text| {
                edit(text, &to)
            })
        }
        Err(cause) => {
            let (path, diff) = Default::default();
            Change {
                client: client.id,
                part,
                path,
                status: Status::Failed,
                diff,
                note: Some(cause),
            }
        }
    }
}

fn add_entry(
    text: &str,
    client: &Client,
    to: &Destination,
    request: &Request,
) -> Result<TextEdit, String> {
    let wanted = WantedEntry::new(client, to.scope, request)?;
    let Plan { status, edits, note } = wanted.plan(&splice::parse(text, to.format)?, to)?;
    let mut text = text.to_owned();
    for (path, value) in &edits {
        text = splice::put(&text, to.format, path, value).ok_or_else(|| {
            let entry = wanted.fields();
            format!("its layout allows no safe edit; give `{NAME}` these fields yourself: {entry}")
        })?;
    }
    Ok(TextEdit { status, text, note })
}

fn change(
    place: Place,
    request: &Request,
    edit: impl FnOnce(&str) -> Result<TextEdit, String>,
) -> Change {
    let Place { client, part, path, scope } = place;
    let write = || {
        let fence = (scope == Scope::Project).then(|| Path::new(request.root));
        let file = ConfigFile::at(path, fence)?;
        let TextEdit { status, mut text, note } = edit(&file.text)?;
        if text == file.text {
            let status = if status == Status::Skipped { status } else { Status::Unchanged };
            return Ok((status, String::new(), note));
        }
        file.check_writable()?;
        let is_empty = ["", "{}"].contains(&text.trim()) && !path.is_symlink();
        if is_empty {
            text.clear();
        }
        match (request.dry_run, is_empty) {
            (true, _) => {}
            (false, true) => file.delete(fence)?,
            (false, false) => file.replace(&text, scope)?,
        }
        let before = Format::of(path).and_then(|it| splice::parse(&file.text, it).ok());
        let own = [request.command, request.root];
        Ok((status, diff::redacted(path, (&file.text, &text), before.as_ref(), &own), note))
    };
    let (status, diff, note) =
        write().unwrap_or_else(|cause| (Status::Failed, String::new(), Some(cause)));
    Change { client: client.id, part, path: path.display().to_string(), status, diff, note }
}
