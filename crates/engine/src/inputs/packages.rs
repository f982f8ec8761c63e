//! What is installed in a folder, told without starting an interpreter.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::files;

/// Where npm, pnpm and Yarn note all that they have installed, nested packages included.
const INVENTORIES: [&str; 4] =
    [".package-lock.json", ".pnpm/lock.yaml", ".yarn-integrity", ".yarn-state.yml"];

/// `None` if there is no such folder.
pub(super) fn digest(root: &Path, folder: &Path) -> Option<u64> {
    // Node.js looks further up, as from a worktree that is kept inside the first.
    let above = root.ancestors().map(|it| it.join("node_modules"));
    let folder = &match folder == root.join("node_modules") {
        true => above.into_iter().find(|it| it.is_dir())?,
        false => folder.to_owned(),
    };
    let mut all = entries(folder)?;
    let mut facts: Vec<_> = if folder.ends_with("node_modules") {
        let scopes: Vec<_> = all.extract_if(.., |it| name(it).starts_with('@')).collect();
        all.extend(scopes.iter().filter_map(|scope| entries(scope)).flatten());
        let inventories =
            INVENTORIES.map(|it| Some((it.to_owned(), files::file(&folder.join(it))?)));
        all.par_iter()
            .filter_map(|package| node_package(root, package))
            .chain(inventories.into_par_iter().flatten())
            .collect()
    } else {
        all.iter().filter_map(|it| distribution(it)).collect()
    };
    facts.sort_unstable();
    Some(xxh3_64(format!("{facts:?}").as_bytes()))
}

/// Of the environment that the shell has activated, if it has one.
pub(super) fn of_active_python(root: &Path) -> Option<u64> {
    let python = which::which("python").ok()?;
    let is_environment =
        |folder: &&Path| folder.join("pyvenv.cfg").is_file() || folder.join("conda-meta").is_dir();
    let home = python.ancestors().take(3).find(is_environment)?;
    // Windows has no folder for the version.
    let mut folders = entries(&home.join("lib")).unwrap_or_default();
    folders.sort_unstable();
    folders
        .into_iter()
        .chain([home.join("Lib")])
        .find_map(|it| digest(root, &it.join("site-packages")))
}

fn node_package(root: &Path, package: &Path) -> Option<(String, u64)> {
    // The manifest of one of the project's own packages is a file like any other.
    let real = package.is_symlink().then(|| knockon_repo::resolve(package.to_owned())).flatten();
    let inside = real.as_ref().and_then(|it| it.strip_prefix(root).ok());
    let hash = match inside.filter(|it| it.iter().all(|part| part != "node_modules")) {
        Some(own) => xxh3_64(own.as_os_str().as_encoded_bytes()),
        None => files::file(&package.join("package.json"))?,
    };
    Some((name(package), hash))
}

/// Its name holds its version. One from a repository or a file also says which. An editable one is
/// the same from each worktree, since pytest's plugin loads the one that it runs in.
fn distribution(folder: &Path) -> Option<(String, u64)> {
    let name = name(folder);
    [".dist-info", ".egg-info", ".egg"].iter().any(|end| name.ends_with(end)).then_some(())?;
    let origin = fs::read(folder.join("direct_url.json")).unwrap_or_default();
    let about: serde_json::Value = serde_json::from_slice(&origin).unwrap_or_default();
    let is_editable = about["dir_info"]["editable"] == true;
    Some((
        name,
        if is_editable {
            1
        } else {
            files::file(&folder.join("direct_url.json")).unwrap_or_default()
        },
    ))
}

fn entries(folder: &Path) -> Option<Vec<PathBuf>> {
    Some(fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect())
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
