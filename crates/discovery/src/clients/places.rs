//! Turns the table's places into paths, for any system on any system.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::Scope;

/// The folders under `APP` of VS Code and its forks.
const EDITORS: [&str; 4] = ["Code", "Code - Insiders", "Code - OSS", "VSCodium"];

/// All that reading the clients' files knows of the machine.
#[derive(Clone)]
pub struct Places {
    pub os: Os,
    /// Empty if the user has none.
    pub home: PathBuf,
    pub project: Option<PathBuf>,
    /// The project's files may refer to the user's variables, and to files outside the project.
    pub trust_project: bool,
    pub env: BTreeMap<String, String>,
    /// What machine-wide files are under: `/`, or the system drive.
    pub root: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    MacOs,
    Windows,
}

/// Where a file or folder is.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub base: Base,
    /// Parted by `/`. Each part may hold one `*`.
    pub path: &'static str,
    pub systems: &'static [Os],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Home,
    /// `$XDG_CONFIG_HOME` or `~/.config`, on every system.
    Xdg,
    /// As `Xdg` on Linux, `~/Library/Application Support` on macOS, `%APPDATA%` on Windows.
    App,
    /// `%LOCALAPPDATA%`
    LocalApp,
    /// The `User` folder of VS Code and of each fork.
    Code,
    /// The path in a variable, or else this one under the home folder.
    Variable(&'static str, Option<&'static str>),
    Project,
    Machine,
}

impl Places {
    pub fn of_this_machine(project: Option<PathBuf>) -> Places {
        let os = match std::env::consts::OS {
            "windows" => Os::Windows,
            "macos" => Os::MacOs,
            _ => Os::Linux,
        };
        let env = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect();
        let home = etcetera::home_dir().unwrap_or_default();
        let mut places = Places { os, home, project, trust_project: false, env, root: "/".into() };
        if os == Os::Windows {
            places.root = format!("{}\\", places.variable("SystemDrive").unwrap_or("C:")).into();
        }
        places
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        let any_case = || self.env.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        let found =
            self.env.get_key_value(name).or_else(|| (self.os == Os::Windows).then(any_case)?);
        found.map(|(_, value)| value.as_str())
    }

    /// The usual path of `place`, which need not exist. A pattern has none.
    pub fn path(&self, place: &Place) -> Option<PathBuf> {
        let base = self.bases(place).into_iter().next()?;
        (!place.path.contains('*')).then(|| join(base, place.path))
    }

    /// Each path of `place` that has something at it, in order.
    pub fn existing(&self, place: &Place) -> Vec<PathBuf> {
        let mut paths = self.bases(place);
        for part in place.path.split_terminator('/') {
            paths = paths.iter().flat_map(|folder| matching(folder, part)).collect();
        }
        paths.retain(|path| path.symlink_metadata().is_ok());
        paths
    }

    fn bases(&self, place: &Place) -> Vec<PathBuf> {
        if !place.systems.contains(&self.os) {
            return Vec::new();
        }
        let folder = self.folder(place.base);
        match (place.base, folder) {
            (Base::Code, Some(app)) => EDITORS.map(|name| app.join(name).join("User")).into(),
            (_, folder) => folder.into_iter().collect(),
        }
    }

    fn folder(&self, base: Base) -> Option<PathBuf> {
        let home = |path| self.home.is_absolute().then(|| join(self.home.clone(), path));
        // A relative path would let the current folder pass for the user's own files.
        let set = |name| self.variable(name).map(PathBuf::from).filter(|path| path.is_absolute());
        match (base, self.os) {
            (Base::Home, _) => home(""),
            (Base::Xdg, _) | (Base::App | Base::Code, Os::Linux) => {
                set("XDG_CONFIG_HOME").or_else(|| home(".config"))
            }
            (Base::App | Base::Code, Os::MacOs) => home("Library/Application Support"),
            (Base::App | Base::Code, Os::Windows) => {
                set("APPDATA").or_else(|| home("AppData/Roaming"))
            }
            (Base::LocalApp, _) => set("LOCALAPPDATA").or_else(|| home("AppData/Local")),
            (Base::Variable(name, otherwise), _) => set(name).or_else(|| home(otherwise?)),
            (Base::Project, _) => self.project.clone(),
            (Base::Machine, _) => Some(self.root.clone()),
        }
    }
}

impl Place {
    pub const fn on(self, systems: &'static [Os]) -> Place {
        Place { systems, ..self }
    }

    pub fn scope(&self) -> Scope {
        match self.base {
            Base::Project => Scope::Project,
            Base::Machine => Scope::Machine,
            _ => Scope::User,
        }
    }
}

fn join(mut base: PathBuf, path: &str) -> PathBuf {
    base.extend(path.split_terminator('/'));
    base
}

fn matching(folder: &Path, part: &str) -> Vec<PathBuf> {
    let Some((start, end)) = part.split_once('*') else { return vec![folder.join(part)] };
    let fits = |name: &str| name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end));
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries
        .filter(|entry| fits(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}
