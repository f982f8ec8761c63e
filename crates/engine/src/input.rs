//! Paths as a user or an agent types them.

use knockon_model::{FileId, RepoPath, Tree};

use crate::{Call, Door, Error, Result};

const SUGGESTIONS: usize = 3;

impl Call<'_> {
    /// A path inside the root. On the command line, one that names nothing from the root but
    /// something from the current folder is taken from there.
    pub fn path(&self, typed: &str) -> Result<RepoPath> {
        if typed.trim().is_empty() {
            return Err(Error::new(
                "EMPTY_PATH",
                "a path is empty",
                "name a file or a folder, or `.` for the whole project",
            ));
        }
        let root = &self.workspace.root;
        let from_root = root.confine(typed);
        let exists = |path: &RepoPath| root.absolute(path).exists();
        if self.door == Door::CommandLine
            && !from_root.as_ref().is_ok_and(exists)
            && let Ok(absolute) = std::path::absolute(typed)
            && let Some(nearby) = root.confine(&absolute.to_string_lossy()).ok().filter(exists)
        {
            return Ok(nearby);
        }
        Ok(from_root?)
    }

    /// The file that `path` names, or all the files below it.
    pub(crate) fn files_at(&self, tree: &Tree, path: &RepoPath) -> Result<Vec<FileId>> {
        let files: Vec<_> =
            tree.id(path).into_iter().chain(tree.below(path).map(|(file, _)| file)).collect();
        if files.is_empty() { Err(self.not_in_project(tree, path)) } else { Ok(files) }
    }

    /// The one file that `path` names.
    pub(crate) fn file_at(&self, tree: &Tree, path: &RepoPath) -> Result<FileId> {
        tree.find(path).ok_or_else(|| {
            match tree.below(path).min_by_key(|(_, it)| {
                let stem = it.name().split('.').next().unwrap_or_default();
                (it.matches('/').count(), !["__init__", "index", "mod", "lib"].contains(&stem))
            }) {
                Some((_, inside)) => Error::new(
                    "FILE_NOT_FOUND",
                    format!("{} is a folder", if path.is_root() { "." } else { path.as_str() }),
                    format!("name one file, such as {inside}"),
                ),
                None => self.not_in_project(tree, path),
            }
        })
    }

    pub(crate) fn not_in_project(&self, tree: &Tree, path: &RepoPath) -> Error {
        let (message, help) = if self.workspace.root.absolute(path).exists() {
            (
                format!("{path} is ignored, excluded or empty, so it is not part of the project"),
                "check the ignore files and knockon.toml".to_owned(),
            )
        } else {
            let help = match nearest(tree, path).as_slice() {
                [] => format!("paths are relative to {}", self.workspace.root().display()),
                near if near.len() <= SUGGESTIONS => format!("did you mean {}?", near.join(" or ")),
                near => format!(
                    "did you mean {}, or one of {} more? `knockon graph search` finds files",
                    near[..SUGGESTIONS].join(", "),
                    near.len() - SUGGESTIONS
                ),
            };
            (format!("the project has no file or folder {path}"), help)
        };
        Error::new("FILE_NOT_FOUND", message, help)
    }
}

/// The files whose path ends as `typed` does, else the one that it is likeliest a slip for.
fn nearest<'a>(tree: &'a Tree, typed: &RepoPath) -> Vec<&'a str> {
    let ending = format!("/{}", typed.to_lowercase());
    let module = ending.replace('.', "/");
    let ends_so = |path: &&str| {
        let path = format!("/{}", path.to_lowercase());
        let bare = path.rsplit_once('.').map_or(path.as_str(), |(bare, _)| bare);
        path.ends_with(&ending)
            || bare.ends_with(&ending)
            || (path.ends_with(".py") && bare.trim_end_matches("/__init__").ends_with(&module))
    };
    let mut same: Vec<_> = tree.paths().iter().map(RepoPath::as_str).filter(ends_so).collect();
    same.sort_by_key(|path| path.len());
    if same.is_empty() { misspelt(tree, typed).into_iter().collect() } else { same }
}

fn misspelt<'a>(tree: &'a Tree, typed: &RepoPath) -> Option<&'a str> {
    let stem = |name: &str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    let name = typed.name().to_lowercase();
    let typed_stem = stem(&name);
    // The extension is the same for most files, so it earns no slack.
    let slack = ((typed_stem.chars().count() + 2) / 5).min(3);
    let near = tree.paths().iter().filter_map(|path| {
        let known = path.name().to_lowercase();
        let distance = (known.len().abs_diff(name.len()) <= slack)
            .then(|| strsim::osa_distance(&known, &name))
            .filter(|distance| *distance <= slack)
            .or_else(|| (stem(&known) == typed_stem).then_some(1))?;
        let folders = strsim::osa_distance(path.folder(), typed.folder());
        Some((folders > 0, distance, folders, path.as_str()))
    });
    near.min().map(|(.., path)| path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistyped_path_finds_its_file() {
        let paths = ["core.py", "lib/src/cart.py", "src/tax.py", "web/cart.py"];
        let tree = Tree::new(paths.map(RepoPath::from_normal).to_vec());
        let guess = |typed| nearest(&tree, &RepoPath::from_normal(typed)).join(" ");
        assert_eq!(guess("web/crat.py"), "web/cart.py");
        assert_eq!(guess("wbe/cart.py"), "web/cart.py");
        assert_eq!(guess("Tax.py"), "src/tax.py");
        assert_eq!(guess("src/tax.ts"), "src/tax.py");
        assert_eq!(guess("src/cart"), "lib/src/cart.py");
        assert_eq!(guess("web.cart"), "web/cart.py");
        assert_eq!(guess("cart.py"), "web/cart.py lib/src/cart.py");
        assert_eq!(guess("nope.py"), "");
        assert_eq!(guess("inventory.py"), "");
    }
}
