//! Paths as a user or an agent types them.

use knockon_model::{FileId, RepoPath, Tree};

use crate::{Call, Door, Error, Result};

impl Call<'_> {
    /// A path inside the root. On the command line, one that names nothing from the root but
    /// something from the current folder is taken from there.
    pub(crate) fn path(&self, typed: &str) -> Result<RepoPath> {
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

    pub(crate) fn not_in_project(&self, tree: &Tree, path: &RepoPath) -> Error {
        let (message, help) = if self.workspace.root.absolute(path).exists() {
            (
                format!("{path} is ignored or empty, so it is not part of the project"),
                "check the ignore files".to_owned(),
            )
        } else {
            let help = match nearest(tree, path) {
                Some(near) => format!("did you mean {near}?"),
                None => format!("paths are relative to {}", self.workspace.root().display()),
            };
            (format!("{path} is not a file of the project"), help)
        };
        Error::new("FILE_NOT_FOUND", message, help)
    }
}

/// The file whose path is most like `typed`, among those with nearly its name.
fn nearest<'a>(tree: &'a Tree, typed: &RepoPath) -> Option<&'a RepoPath> {
    let name = typed.name().to_lowercase();
    let slack = name.len().div_ceil(5).min(3);
    let name_distance = |path: &RepoPath| {
        let known = path.name().to_lowercase();
        let has_stem = known.rsplit_once('.').is_some_and(|(stem, _)| stem == name);
        let distance = (known.len().abs_diff(name.len()) <= slack)
            .then(|| strsim::osa_distance(&known, &name));
        if has_stem { Some(1) } else { distance.filter(|distance| *distance <= slack) }
    };
    let near = tree.paths().iter().filter_map(|path| Some((name_distance(path)?, path)));
    let shared_folders = |path: &RepoPath| {
        path.folder()
            .split('/')
            .filter(|part| typed.folder().split('/').any(|it| it == *part))
            .count()
    };
    let same_folder = |path: &RepoPath| path.folder() == typed.folder();
    near.min_by_key(|&(distance, path)| {
        (!same_folder(path), distance, std::cmp::Reverse(shared_folders(path)), path.len())
    })
    .map(|(_, path)| path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistyped_path_finds_its_file() {
        let tree = Tree::new(
            ["src/cart.py", "src/tax.py", "web/cart.py"].map(RepoPath::from_normal).to_vec(),
        );
        let guess = |typed| nearest(&tree, &RepoPath::from_normal(typed)).map(RepoPath::as_str);
        assert_eq!(guess("web/crat.py"), Some("web/cart.py"));
        assert_eq!(guess("Tax.py"), Some("src/tax.py"));
        assert_eq!(guess("src/cart"), Some("src/cart.py"));
        assert_eq!(guess("inventory.py"), None);
    }
}
