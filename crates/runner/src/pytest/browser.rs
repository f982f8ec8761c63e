//! The test files that drive a browser, and so import nothing that they test.

use knockon_model::{FileId, RepoPath};

use crate::findings::Findings;

const LIBRARIES: [&str; 3] = ["playwright", "selenium", "splinter"];
/// The fixtures of their pytest plugins, which a test takes with no import.
const FIXTURES: [&str; 6] = ["page", "browser", "context", "new_context", "driver", "sb"];

/// Reading every test is costly, so it is done only where a manifest names such a library.
pub fn is_declared(findings: &Findings) -> bool {
    let is_manifest = |path: &&RepoPath| match path.extension() {
        Some("txt" | "in") => path.contains("requirements"),
        _ => ["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "Pipfile", "environment.yml"]
            .contains(&path.name()),
    };
    let manifests = findings.tree.paths().iter().filter(is_manifest);
    manifests.filter_map(|path| findings.files.text(path)).any(|text| names_library(&text))
}

/// Those of `tests` that name a library, take one of its fixtures, or lie below a `conftest.py`
/// that uses one.
pub fn tests(findings: &Findings, tests: &[FileId], conftests: &[FileId]) -> Vec<FileId> {
    let tree = findings.tree;
    let drives = |file: FileId, has_library: fn(&str) -> bool| {
        let text = findings.files.text(tree.path(file));
        text.is_some_and(|text| has_library(&text) || takes_fixture(&text))
    };
    let folders: Vec<_> = conftests.iter().filter(|it| drives(**it, uses_library)).collect();
    let is_served = |test| folders.iter().any(|it| tree.path(test).is_in(tree.path(**it).folder()));
    tests.iter().copied().filter(|test| is_served(*test) || drives(*test, names_library)).collect()
}

fn names_library(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    LIBRARIES.iter().any(|library| text.contains(library))
}

/// A comment, a marker's description or an option's help says nothing of the tests below.
fn uses_library(text: &str) -> bool {
    text.lines().any(|line| {
        let mut pieces = line.split('#').next().unwrap_or_default().split(['"', '\'']);
        let is_dotted_name = |piece: &str| !piece.contains([' ', '-']);
        pieces.next().is_some_and(names_library)
            || pieces.any(|piece| is_dotted_name(piece) && names_library(piece))
    })
}

fn takes_fixture(text: &str) -> bool {
    let lists = text.split("def ").skip(1).filter_map(|it| it.split(['(', ')']).nth(1));
    let mut names = lists.flat_map(|list| list.split(',')).filter_map(|it| it.split(':').next());
    names.any(|name| FIXTURES.contains(&name.trim()))
}
