//! Command lines that name test files, for a user to paste into a shell.

use knockon_model::{FileId, Suite, Tree};

use crate::shell;

/// cmd.exe takes 8,191 characters, and a launcher such as `npx` adds some of its own.
pub const MAX_LENGTH: usize = 7_500;

/// The files' paths from the suite's folder, sorted. `None` if one has a `special` character.
pub fn paths<'a>(
    suite: &Suite,
    tree: &'a Tree,
    files: &[FileId],
    special: &[char],
) -> Option<Vec<&'a str>> {
    let is_plain = |path: &&str| !path.contains(special) && !path.contains(char::is_control);
    let paths = files.iter().map(|&file| tree.path(file).relative_to(&suite.cwd).filter(is_plain));
    let mut paths: Vec<_> = paths.collect::<Option<_>>()?;
    paths.sort_unstable();
    paths.dedup();
    Some(paths)
}

/// `None` if it is too long.
pub fn line(program: &[String], arguments: impl IntoIterator<Item = String>) -> Option<String> {
    Some(shell::line(program.iter().cloned().chain(arguments))).filter(|it| it.len() <= MAX_LENGTH)
}

/// The line with the deepest folders that fits, where the paths themselves are too many. `fold`
/// gives the argument that stands for a path when the list is cut to so many folders.
pub fn folded(
    program: &[String],
    paths: &[&str],
    fold: impl Fn(&str, usize) -> String,
) -> Option<String> {
    let deepest = paths.iter().map(|path| path.matches('/').count()).max()?;
    (1..=deepest).rev().find_map(|depth| {
        let mut folded: Vec<_> = paths.iter().map(|path| fold(path, depth)).collect();
        folded.sort_unstable();
        folded.dedup();
        line(program, folded)
    })
}

/// The start of `path` that has `depth` folders, with its `/`.
pub fn first_folders(path: &str, depth: usize) -> &str {
    path.match_indices('/').nth(depth - 1).map_or(path, |(end, _)| &path[..=end])
}

/// A path that cannot be taken for an option or, by pytest, for a file of arguments.
pub fn argument(path: &&str) -> String {
    if path.starts_with(['-', '@']) { format!("./{path}") } else { (*path).to_owned() }
}

/// A regular expression for a path. Jest rewrites backslashes on Windows, so a wildcard replaces what would need an escape.
pub fn pattern(path: &&str) -> String {
    let is_literal =
        |at, c: char| !c.is_ascii_punctuation() || "/_".contains(c) || (c == '-' && at > 0);
    path.char_indices().map(|(at, c)| if is_literal(at, c) { c } else { '.' }).collect()
}
