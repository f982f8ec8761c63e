//! The files that a `go:embed` pattern names.

use globset::{GlobBuilder, GlobSet};
use knockon_model::{FileId, RepoPath, Tree};

/// Below a folder that the pattern matches, names that start with `.` or `_` count only after
/// `all:`.
pub fn files(tree: &Tree, folder: &str, pattern: &str) -> Vec<FileId> {
    let (all, pattern) = pattern.strip_prefix("all:").map_or((false, pattern), |it| (true, it));
    let special = pattern.find(['*', '?', '[', '\\']);
    let fixed = special.map_or(pattern, |at| pattern[..at].rsplit_once('/').map_or("", |it| it.0));
    let Some(base) = RepoPath::from_normal(folder).join(fixed) else { return Vec::new() };
    let is_shown = |rest: &str| all || !rest.split('/').any(|name| name.starts_with(['.', '_']));
    if special.is_none() {
        let below = tree.below(&base);
        let below = below.filter(|(_, path)| path.relative_to(&base).is_some_and(is_shown));
        return below.map(|(file, _)| file).chain(tree.find(&base)).collect();
    }
    // Go has no `{a,b}`, and its `**` is a `*`.
    let glob = pattern.replace('{', "[{]").replace('}', "[}]").replace("**", "*");
    let glob = GlobBuilder::new(&glob).literal_separator(true).backslash_escape(true).build();
    let Ok(glob) = glob.and_then(|glob| GlobSet::new([glob])) else { return Vec::new() };
    let depth = pattern.matches('/').count();
    let is_named = |path: &str| match path.match_indices('/').nth(depth) {
        Some((at, _)) => glob.is_match(&path[..at]) && is_shown(&path[at + 1..]),
        None => glob.is_match(path),
    };
    let named =
        tree.below(&base).filter(|(_, path)| path.relative_to(folder).is_some_and(is_named));
    named.map(|(file, _)| file).collect()
}
