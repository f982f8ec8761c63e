//! Reads the servers that clients' files declare. It runs nothing.

mod command_line;
mod disable_lists;
pub(crate) mod document;
pub(crate) mod entry;
mod env_file;
mod resolve;
pub(crate) mod secrets;
mod variables;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

pub(crate) use self::command_line::{assignment, launch_of};
use self::disable_lists::DisableLists;
use self::document::Documents;
use self::entry::Entry;
use self::resolve::Resolved;
pub(crate) use self::secrets::is_address;
use crate::clients::{CLIENTS, CUSTOM, Client, Key, PROJECT, Places, Switch};
use crate::{Declared, Problem, Scope, Target};

const MAX_SERVERS_IN_FILE: usize = 1000;

#[derive(Default)]
pub struct Configs {
    pub declarations: Vec<Declaration>,
    pub problems: Vec<Problem>,
    /// How many files were read.
    pub files: usize,
}

#[derive(Clone)]
pub struct Declaration {
    pub declared: Declared,
    /// As in the file, with its variables left alone. This is what reports show.
    pub written: Target,
    /// As the client would reach it, or what is missing for that.
    pub target: Result<Target, String>,
    /// The values that must show in no report.
    pub secrets: Vec<String>,
    /// It is the user's own, but takes a program, folder or variables from whatever project is open.
    pub draws_on_project: bool,
    /// The one project that a user's file keeps it for.
    pub kept_for: Option<PathBuf>,
}

/// Where an entry is written.
#[derive(Clone, Copy)]
struct Origin<'a> {
    places: &'a Places,
    client: &'static Client,
    scope: Scope,
    path: &'a Path,
    /// The project that a user's file keeps the entry for.
    kept_for: Option<&'a Path>,
}

/// Every declaration in the clients' own files, and then in the `named` ones.
pub fn read(places: &Places, named: &[PathBuf]) -> Configs {
    let mut reader = Reader::default();
    for client in &CLIENTS {
        for file in client.files {
            if file.superseded_by.is_some_and(|sign| !places.existing(&sign).is_empty()) {
                continue;
            }
            for path in &places.existing(&file.place) {
                let scope = file.place.scope();
                reader.file(Origin { places, client, scope, path, kept_for: None }, file.keys);
            }
        }
    }
    let files = CLIENTS.iter().flat_map(|client| client.files);
    let keys = Vec::from_iter(files.flat_map(|file| file.keys).copied().collect::<BTreeSet<_>>());
    for path in named {
        let path = &std::path::absolute(path).unwrap_or_else(|_| path.clone());
        let origin = Origin { places, client: &CUSTOM, scope: Scope::Named, path, kept_for: None };
        reader.file(origin, &keys);
    }
    let Reader { declarations, documents, .. } = reader;
    Configs { declarations, files: documents.count(), problems: documents.problems }
}

#[derive(Default)]
struct Reader {
    documents: Documents,
    disable_lists: DisableLists,
    declarations: Vec<Declaration>,
    /// Two places can be one file, and a named file can be a client's own.
    seen: HashSet<(&'static str, PathBuf)>,
}

impl Reader {
    fn file(&mut self, origin: Origin, keys: &[Key]) {
        let real = origin.path.canonicalize().unwrap_or_else(|_| origin.path.to_owned());
        let known = origin.scope == Scope::Named && self.seen.iter().any(|(_, seen)| *seen == real);
        if known || !self.seen.insert((origin.client.id, real)) {
            return;
        }
        let Some(document) = self.documents.get(origin.path, origin.fence()) else { return };
        let mut found = Vec::new();
        for (kept_for, servers) in keys.iter().flat_map(|key| sections(&document, key)) {
            let origin = Origin { kept_for, ..origin };
            let entries = entries(servers).into_iter();
            found.extend(entries.filter_map(|(name, value)| {
                Some((origin, name, Entry::read(value, origin.client, origin.places.os)?))
            }));
        }
        if found.len() > MAX_SERVERS_IN_FILE {
            let message = format!(
                "it declares over {MAX_SERVERS_IN_FILE} servers, so none is listed; split it"
            );
            return self.documents.complain(origin.path, message);
        }
        for (origin, name, entry) in found {
            let listed_off = self.disable_lists.turn_off(&name, origin, &mut self.documents);
            let disabled = entry.switched_off && origin.client.switch != Switch::Ignored
                || listed_off == Some(true);
            let Resolved { mut target, secrets, draws_on_project } =
                resolve::resolve(&entry, origin);
            if listed_off.is_none() {
                target =
                    Err("a file that may turn it off could not be read; correct that file".into());
            }
            let declared = Declared {
                client: origin.client.id.to_owned(),
                name,
                path: origin.path.display().to_string(),
                disabled,
                scope: origin.scope,
            };
            self.declarations.push(Declaration {
                declared,
                written: entry.target,
                target,
                secrets,
                draws_on_project,
                kept_for: origin.kept_for.map(Path::to_owned),
            });
        }
    }
}

/// The values at `key`, each with the project that it is kept for.
fn sections<'a>(value: &'a Value, key: &[&str]) -> Vec<(Option<&'a Path>, &'a Value)> {
    match key {
        [] => vec![(None, value)],
        [PROJECT, rest @ ..] => (value.as_object().into_iter().flatten())
            .flat_map(|(folder, value)| {
                sections(value, rest)
                    .into_iter()
                    .map(|(_, value)| (Some(Path::new(folder.as_str())), value))
            })
            .collect(),
        [first, rest @ ..] => sections(&value[first], rest),
    }
}

fn entries(servers: &Value) -> Vec<(String, &Value)> {
    match servers {
        Value::Object(map) => map.iter().map(|(name, value)| (name.clone(), value)).collect(),
        Value::Array(list) => (list.iter().zip(1..))
            .map(|(value, nth)| {
                (entry::text(&value["name"]).unwrap_or_else(|| format!("server {nth}")), value)
            })
            .collect(),
        _ => Vec::new(),
    }
}

impl<'a> Origin<'a> {
    fn project(&self) -> Option<&'a Path> {
        self.kept_for.or(self.places.project.as_deref())
    }

    fn fence(&self) -> Option<&'a Path> {
        fence(self.places, self.scope)
    }
}

/// The folder that the files of an untrusted project must not lead out of.
fn fence(places: &Places, scope: Scope) -> Option<&Path> {
    places.project.as_deref().filter(|_| scope == Scope::Project && !places.trust_project)
}
