//! `node --test` runs the files that it is given, so its patterns are spelled out.

use std::collections::BTreeSet;

use globset::GlobBuilder;
use knockon_model::RepoPath;

use super::arguments::{SPECIAL, is_path};
use crate::command::line::argument;
use crate::command::narrow::{LeftOut, Narrowed, replaced};
use crate::command::request::{Request, Start};

pub fn narrow(request: &Request, start: &Start, left_out: &LeftOut) -> Narrowed {
    if start.begin.is_none() || start.end < request.command.len() {
        return Narrowed::OutOfReach("`node --test` is given its files by a script, or after `--`");
    }
    let (words, tree) = (&start.arguments.0, request.files.tree());
    let named: Vec<_> = (0..words.len()).filter(|&at| is_path(words, at)).collect();
    let tests = request.suites.suites.iter().flat_map(|suite| &suite.tests);
    let tests: Vec<_> = tests.map(|&test| tree.path(test)).collect();
    let mut files = BTreeSet::new();
    if named.is_empty() {
        files.extend(tests.iter().copied().filter(|path| path.is_in(&start.folder)));
    }
    for &at in &named {
        let found = matches(request, start, &words[at], &tests);
        if found.is_empty() {
            return Narrowed::OutOfReach("knockon cannot tell which files `node --test` is given");
        }
        files.extend(found);
    }
    files.retain(|path| !left_out.files.contains(*path));
    let paths = files.iter().map(|path| {
        let path = path
            .relative_to(&start.folder)
            .filter(|it| !it.contains(SPECIAL) && !it.contains(char::is_control))?;
        Some(argument(&path))
    });
    match paths.collect::<Option<Vec<_>>>() {
        None => Narrowed::OutOfReach("a selected file cannot be named to `node --test`"),
        Some(paths) if paths.is_empty() => Narrowed::Nothing,
        Some(paths) => replaced(request, start, &named, paths),
    }
}

/// The files that a path, a folder or a glob stands for.
fn matches<'a>(
    request: &Request<'a>,
    start: &Start,
    word: &str,
    tests: &[&'a RepoPath],
) -> Vec<&'a RepoPath> {
    let tree = request.files.tree();
    let Some(path) = start.folder.join(word) else { return Vec::new() };
    if let Some(file) = tree.id(&path) {
        return vec![tree.path(file)];
    }
    if path.is_root() || tree.is_folder(&path) {
        return tests.iter().copied().filter(|test| test.is_in(&path)).collect();
    }
    let glob = GlobBuilder::new(&path).literal_separator(true).build();
    let Ok(glob) = glob.and_then(|glob| globset::GlobSet::new([glob])) else { return Vec::new() };
    tree.paths().iter().filter(|path| glob.is_match(path.as_str())).collect()
}
