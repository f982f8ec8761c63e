//! What a project holds: source in each language, manifests and the runners' configuration.
#![no_main]

use std::collections::BTreeMap;

use knockon_graph::Cache;
use knockon_model::{Files, MemoryFiles, Progress, RepoPath, text};
use knockon_runner::pytest::Omitted;

const SOURCES: [&str; 7] =
    ["pkg/test_a.py", "a.test.js", "a.tsx", "a.vue", "a.svelte", "src/lib.rs", "a_test.go"];
const CONFIGURATION: [&str; 10] = [
    "pyproject.toml",
    "setup.cfg",
    "requirements.txt",
    "package.json",
    "tsconfig.json",
    "pnpm-workspace.yaml",
    "vitest.config.ts",
    "Cargo.toml",
    "go.mod",
    "go.work",
];
/// Gives imports something to find, and manifests something to describe.
const NEIGHBOURS: [(&str, &str); 8] = [
    ("pkg/__init__.py", ""),
    ("pkg/test_b.py", "import pkg"),
    ("b.test.ts", "import 'b'"),
    ("src/lib.rs", "mod b;"),
    ("src/b.rs", ""),
    ("b/b.go", "package b"),
    ("Cargo.toml", "[package]\nname = 'a'"),
    ("go.mod", "module a"),
];

const MANIFESTS: [&str; 8] = [
    "pyproject.toml",
    "uv.lock",
    "tox.ini",
    "requirements.txt",
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
];

libfuzzer_sys::fuzz_target!(init: start_workers(), |bytes: &[u8]| {
    let text = text::decode(bytes);
    if let Some(listing) = text.strip_prefix("--- ") {
        return read(listed(listing));
    }
    for names in [&SOURCES[..], &CONFIGURATION] {
        let neighbours = NEIGHBOURS.iter().map(|(path, text)| (*path, text.as_bytes()));
        read(MemoryFiles::new(neighbours.chain(names.iter().map(|name| (*name, bytes)))));
    }
    for name in SOURCES {
        let outline = knockon_syntax::outline(&RepoPath::from_normal(name), &text);
        for function in outline.iter().flat_map(|outline| &outline.functions) {
            assert!(1 <= function.span.first && function.span.first <= function.span.last);
        }
    }
    knockon_syntax::python_names(bytes);
    for path in SOURCES.iter().chain(&MANIFESTS) {
        knockon_syntax::shape(path, bytes);
        knockon_syntax::flow(path, &text);
    }
});

/// With the stack that the binary gives its own.
fn start_workers() {
    let workers = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(256 << 20);
    workers.build_global().unwrap();
}

/// A whole project, in which `--- PATH` starts each file.
fn listed(listing: &str) -> MemoryFiles {
    let mut files = BTreeMap::<RepoPath, &str>::new();
    for (path, text) in listing.split("\n--- ").filter_map(|file| file.split_once('\n')) {
        let Some(path) = RepoPath::parse(path).filter(|path| !path.is_empty()) else { continue };
        // On a disk, no file is also a folder.
        if !files.keys().any(|other| other.is_in(&path) || path.is_in(other)) {
            files.insert(path, text);
        }
    }
    MemoryFiles::new(files.iter().map(|(path, text)| (path.as_str(), text)))
}

fn read(files: MemoryFiles) {
    rayon::scope(|_| {
        let graph = knockon_graph::build(&files, &mut Cache::default(), &Progress::default());
        assert!(graph.edges().all(|(_, edge)| edge.file.index() < files.tree().len()));
        let found = knockon_runner::find_suites(&files);
        Omitted::read(&files, &found);
        for suite in &found.suites {
            knockon_runner::command(suite, files.tree(), Some(&suite.tests));
        }
    });
}
