//! Whether each client on this machine would start knockon for a project. It starts nothing.

use std::path::{Path, PathBuf};

use crate::clients::{CLIENTS, Client, Places};
use crate::config::{self, Declaration};
use crate::install::NAME;
use crate::machine::value_of;
use crate::{Declared, Launch, Problem, Target};

pub struct Presence {
    pub client: &'static Client,
    /// Empty if the client is installed, and has no entry for knockon.
    pub entries: Vec<(Declared, EntryStatus)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EntryStatus {
    Ready,
    Disabled,
    /// It is reached by a URL.
    Remote,
    /// With the command as it is written.
    NoCommand(String),
    /// It starts knockon without `mcp`.
    NoServer,
    /// Its `--root` or its working folder does not exist.
    NoFolder(PathBuf),
    OtherProject(PathBuf),
    /// It names no root, and the client may start it outside the project.
    NoRoot,
    /// With what is missing to tell.
    Unknown(String),
}

/// The clients that are installed or name knockon, and the files that could not be read.
pub fn survey(project: Option<&Path>) -> (Vec<Presence>, Vec<Problem>) {
    let places = Places::of_this_machine(project.map(Path::to_owned));
    let configs = config::read(&places, &[]);
    let applies = |it: &&Declaration| {
        it.kept_for.as_deref().is_none_or(|folder| is_project(folder, project)) && is_knockon(it)
    };
    let presence = |client: &'static Client| {
        let own = configs.declarations.iter().filter(|it| it.declared.client == client.id);
        let entries: Vec<_> = own
            .filter(applies)
            .map(|it| (it.declared.clone(), status(client, it, project)))
            .collect();
        (!entries.is_empty() || client.is_installed(&places))
            .then_some(Presence { client, entries })
    };
    (CLIENTS.iter().filter_map(presence).collect(), configs.problems)
}

fn is_knockon(declaration: &Declaration) -> bool {
    declaration.declared.name.eq_ignore_ascii_case(NAME)
        || matches!(&declaration.written, Target::Launch(launch) if starts_it(launch))
}

fn starts_it(launch: &Launch) -> bool {
    Path::new(&launch.command).file_stem().is_some_and(|it| it.eq_ignore_ascii_case(NAME))
}

fn status(client: &Client, declaration: &Declaration, project: Option<&Path>) -> EntryStatus {
    let (written, launch) = match (&declaration.written, &declaration.target) {
        _ if declaration.declared.disabled => return EntryStatus::Disabled,
        (Target::Launch(written), Ok(Target::Launch(launch))) => (written, launch),
        (Target::Launch(_), Err(why)) => return EntryStatus::Unknown(why.clone()),
        _ => return EntryStatus::Remote,
    };
    let here = project.unwrap_or(Path::new("."));
    let cwd = launch.cwd.as_ref().map_or(here.to_owned(), |cwd| here.join(cwd));
    let path = launch.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
    if which::which_in(&launch.command, path, &cwd).is_err() {
        return EntryStatus::NoCommand(written.command.clone());
    }
    if starts_it(launch) && !launch.args.iter().any(|word| word == "mcp") {
        return EntryStatus::NoServer;
    }
    let root = value_of("--root", &launch.args).map(|root| cwd.join(root));
    match root {
        _ if !cwd.is_dir() => EntryStatus::NoFolder(cwd),
        Some(root) if !root.is_dir() => EntryStatus::NoFolder(root),
        Some(root) if project.is_some() && !is_project(&root, project) => {
            EntryStatus::OtherProject(root)
        }
        None if written.cwd.is_none() && !client.starts_in_project => EntryStatus::NoRoot,
        None if written.cwd.is_some() && project.is_some() && !is_inside(&cwd, project) => {
            EntryStatus::OtherProject(cwd)
        }
        _ => EntryStatus::Ready,
    }
}

fn is_inside(folder: &Path, project: Option<&Path>) -> bool {
    folder.canonicalize().is_ok_and(|real| real.ancestors().any(|it| is_project(it, project)))
}

fn is_project(folder: &Path, project: Option<&Path>) -> bool {
    let real = |path: &Path| path.canonicalize().ok();
    project.and_then(real).is_some_and(|project| Some(project) == real(folder))
}
