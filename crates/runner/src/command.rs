//! The command lines that run a suite, or part of one.

use knockon_model::{FileId, Runner, Suite, Tree};

use crate::node::browser;
use crate::{cargo, go, shell, snapshots};

/// cmd.exe takes 8,191 characters, and a launcher such as `npx` adds some of its own.
pub const MAX_LENGTH: usize = 7_500;

/// A command to paste into a shell in `suite.cwd`. It runs at least the `selected` test files.
///
/// It is the whole suite for `None`, for an empty list, where the runner cannot be given these
/// files, and where the others' snapshots would be deleted. A list that is too long folds into folders.
pub fn command(suite: &Suite, tree: &Tree, selected: Option<&[FileId]>) -> String {
    let selected = selected.filter(|_| !suite.prunes_snapshots && !snapshots::environment_prunes());
    let partial = selected.and_then(|selected| match suite.runner {
        Runner::Cargo => cargo::partial_command(suite, tree, selected),
        Runner::Go => go::partial_command(suite, tree, selected),
        Runner::Browser => browser::partial_command(suite, tree, selected),
        _ => partial_command(suite, tree, selected),
    });
    partial.unwrap_or_else(|| shell::line(&suite.launcher))
}

/// The command that makes a suite write LCOV, where its usual one may measure nothing under `run`.
pub fn coverage_command(suite: &Suite) -> Option<String> {
    match suite.runner {
        Runner::Cargo => cargo::coverage_command(suite),
        Runner::Script => Some(format!("npx c8 --reporter=lcov {}", shell::line(&suite.launcher))),
        _ => None,
    }
}

/// The launcher's program with its options, and the files that it names: Node has no
/// configuration file, so its launcher lists them after `--test`. pytest's ends with those that
/// only `knockon.toml` calls tests.
fn split_launcher(suite: &Suite) -> (&[String], &[String]) {
    if suite.runner == Runner::Pytest {
        let files = suite.launcher.iter().rev().take_while(|word| is_pytest_file(word)).count();
        return suite.launcher.split_at(suite.launcher.len() - files);
    }
    let test = suite.launcher.iter().position(|word| word == "--test");
    let test = test.filter(|_| suite.runner == Runner::Node);
    suite.launcher.split_at(test.map_or(suite.launcher.len(), |at| at + 1))
}

/// Whether a word of a launcher is a file, as opposed to an option or its value.
pub fn is_pytest_file(word: &str) -> bool {
    word.ends_with(".py") && !word.contains('=')
}

fn partial_command(suite: &Suite, tree: &Tree, selected: &[FileId]) -> Option<String> {
    let paths = selected.iter().map(|&file| tree.path(file).relative_to(&suite.cwd));
    let mut paths: Vec<&str> = paths.collect::<Option<_>>()?;
    if paths.is_empty() || !paths.iter().all(|path| can_name(suite.runner, path)) {
        return None;
    }
    paths.sort_unstable();
    paths.dedup();
    let program = shell::line(split_launcher(suite).0);
    let fitting = |arguments: Vec<String>| {
        Some(format!("{program} {}", shell::line(arguments))).filter(|l| l.len() <= MAX_LENGTH)
    };
    let by_path = (suite.runner == Runner::Jest).then(|| "--runTestsByPath".to_owned());
    if let Some(line) = fitting(by_path.into_iter().chain(paths.iter().map(argument)).collect()) {
        return Some(line);
    }
    let deepest = paths.iter().map(|path| path.matches('/').count()).max()?;
    (1..=deepest).rev().find_map(|depth| {
        let mut folded: Vec<_> = paths.iter().map(|path| fold(suite.runner, path, depth)).collect();
        folded.sort_unstable();
        folded.dedup();
        fitting(match suite.runner {
            Runner::Jest => folded.iter().map(jest_pattern).collect(),
            _ => folded.iter().map(argument).collect(),
        })
    })
}

pub fn can_name(runner: Runner, path: &str) -> bool {
    let is_special = match runner {
        // pytest reads these as the start of a test's name or parameters, however they are quoted.
        Runner::Pytest => path.contains('[') || path.contains("::"),
        // Node takes globs from version 21 and plain paths before, so no escape suits both.
        Runner::Node => path.contains(['[', '{', '(', '*', '?', '\\']),
        Runner::Vitest | Runner::Jest => path.contains('\\'),
        Runner::Script | Runner::Cargo | Runner::Go | Runner::Browser => true,
    };
    !is_special && !path.contains(char::is_control)
}

/// The folder, with its `/`, that stands for `path` when the list is cut to `depth` folders.
fn fold(runner: Runner, path: &str, depth: usize) -> &str {
    let mut ends = path.match_indices('/').map(|(at, _)| at).skip(depth - 1);
    let end = match runner {
        // These only filter the runner's own list of tests.
        Runner::Vitest | Runner::Jest => ends.next(),
        // pytest searches a folder anew. `testpaths` may have led it to a file or a subfolder that
        // such a search skips, so only a usual name folds, and only into its own folder.
        Runner::Pytest if crate::pytest::has_default_name(path) => ends.last(),
        _ => None,
    };
    end.map_or(path, |end| &path[..=end])
}

/// A path that cannot be taken for an option or, by pytest, for a file of arguments.
pub fn argument(path: &&str) -> String {
    if path.starts_with(['-', '@']) { format!("./{path}") } else { (*path).to_owned() }
}

/// Jest rewrites backslashes on Windows, so a wildcard replaces what would need an escape.
pub fn jest_pattern(path: &&str) -> String {
    let is_literal =
        |at, c: char| !c.is_ascii_punctuation() || "/_".contains(c) || (c == '-' && at > 0);
    path.char_indices().map(|(at, c)| if is_literal(at, c) { c } else { '.' }).collect()
}
