//! Cargo's command lines. It selects by package and target, never by file.

use std::collections::BTreeSet;

use knockon_model::{FileId, Suite, Tree};

use crate::command::MAX_LENGTH;
use crate::shell;

pub fn partial_command(suite: &Suite, _: &Tree, selected: &[FileId]) -> Option<String> {
    let part = |file: &FileId| {
        suite.parts.get(suite.parts.binary_search_by_key(file, |part| part.test).ok()?)
    };
    let parts: Vec<_> = selected.iter().map(part).collect::<Option<_>>()?;
    let packages: BTreeSet<_> = parts.iter().map(|part| part.package.as_str()).collect();
    // A target option applies to every package, and leaves out all else, doctests included.
    let targets: Option<BTreeSet<_>> =
        parts.iter().map(|part| part.target.as_deref().filter(|it| !it.starts_with('-'))).collect();
    let packages = packages.into_iter().flat_map(|package| ["-p", package]);
    let targets = targets.into_iter().flatten().flat_map(|target| ["--test", target]);
    let line = shell::line(["cargo", "test"].into_iter().chain(packages).chain(targets));
    (!parts.is_empty() && line.len() <= MAX_LENGTH).then_some(line)
}

pub fn coverage_command(suite: &Suite) -> Option<String> {
    let scope = suite.launcher.iter().skip(2).map(String::as_str);
    let report = ["--lcov", "--output-path", "lcov.info"];
    Some(shell::line(["cargo", "llvm-cov"].into_iter().chain(scope).chain(report)))
}
