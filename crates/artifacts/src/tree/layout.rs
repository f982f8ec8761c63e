//! Where in the tree a source's documents go, and the way back.

use knockon_model::RepoPath;

pub const INDEX: &str = ".index.json";
pub const BACKUPS: &str = ".backups";
pub const DRAFTS: &str = ".drafts";
const WORKSPACE: &str = "_workspace";

/// The path, below the root, of the document `name` about `source`.
pub fn place(source: &RepoPath, name: &str) -> String {
    if source.is_root() {
        return format!("{WORKSPACE}/{name}");
    }
    let mirror = |(depth, part)| format!("{}{part}/", if is_taken(depth, part) { "_" } else { "" });
    source.split('/').enumerate().map(mirror).collect::<String>() + name
}

/// The source that [`place`] leads here from, if any does.
pub fn source_of(path: &str) -> Option<RepoPath> {
    let (folder, name) = path.rsplit_once('/')?;
    if folder == WORKSPACE {
        return Some(RepoPath::root());
    }
    let parts = folder.split('/').enumerate().map(|(depth, part)| {
        part.strip_prefix('_').filter(|bare| is_taken(depth, bare)).unwrap_or(part)
    });
    let source = RepoPath::from_normal(&parts.collect::<Vec<_>>().join("/"));
    (place(&source, name) == path).then_some(source)
}

/// Whether a folder of this name would mean something to the tree, to git or to Windows. Such a
/// name gains an underscore, and so does each that could be mistaken for the result.
fn is_taken(depth: usize, part: &str) -> bool {
    let part = part.to_lowercase();
    let bare = part.trim_start_matches('_');
    let is_ours = [INDEX, BACKUPS, DRAFTS].contains(&bare) || (bare == "workspace" && bare != part);
    (depth == 0 && is_ours)
        || [".git", ".gitignore", ".gitattributes", ".gitmodules"].contains(&bare)
        || is_device(bare)
}

/// Windows keeps these names for devices, with any extension.
pub fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().to_ascii_lowercase();
    matches!(
        stem.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PART: &str =
        r"_{0,3}(workspace|Workspace|\.index\.json|\.backups|\.drafts|\.git|NUL|aux\.c|a|é b)";

    proptest! {
        #[test]
        fn every_source_has_a_folder_of_its_own(parts in prop::collection::vec(PART, 0..4)) {
            let source = RepoPath::from_normal(&parts.join("/"));
            let path = place(&source, "x.md");
            prop_assert_eq!(source_of(&path), Some(source.clone()));
            let lower = path.to_lowercase();
            let top = lower.split('/').next().unwrap();
            prop_assert!(![INDEX, BACKUPS, DRAFTS].contains(&top));
            prop_assert_eq!(top == WORKSPACE, source.is_root());
            prop_assert!(lower.split('/').all(|part| part != ".git" && !is_device(part)));
        }
    }
}
