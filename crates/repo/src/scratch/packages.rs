//! A `node_modules` for the copy: a link for each package, so that those of the project's own
//! workspace can lead to the copy, and so that tools write their caches beside the links.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::copy::link;

/// `twin` gives the place in the copy of one in the project.
pub(super) fn link_all(
    from: &Path,
    to: &Path,
    twin: &dyn Fn(&Path) -> Option<PathBuf>,
) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)?.flatten() {
        let (name, from) = (entry.file_name(), entry.path());
        let (to, name) = (to.join(&name), name.to_string_lossy());
        let Ok(real) = dunce::canonicalize(&from) else { continue };
        let is_installed = real.iter().any(|part| part == "node_modules");
        if !real.is_dir() && !from.is_symlink() {
            // pnpm's launchers are scripts, and package managers write their state in place.
            fs::copy(&from, &to)?;
        } else if name.starts_with('@') || name == ".bin" {
            link_all(&from, &to, twin)?;
        } else if !is_cache(&name) {
            link(&twin(&real).filter(|_| !is_installed).unwrap_or(real), &to)?;
        }
    }
    Ok(())
}

fn is_cache(name: &str) -> bool {
    [".cache", ".tmp", ".vite"].iter().any(|start| name.starts_with(start))
}
