//! Each file in `cases/` is a small project with the edges that it must give.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use knockon_graph::{Cache, EdgeKind, build};
use knockon_model::{Files, MemoryFiles, Progress, RepoPath};
use serde::Deserialize;

type Pair = (String, String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    about: String,
    edges: BTreeSet<Pair>,
    /// Edges that may be there or not. So may any edge of kind `package`.
    #[serde(default)]
    optional: BTreeSet<Pair>,
    /// Edges whose kind is fixed.
    #[serde(default)]
    kinds: Vec<(String, String, EdgeKind)>,
    /// Imports that must be reported, by file and specifier.
    #[serde(default)]
    unresolved: BTreeSet<Pair>,
    /// No other import may be reported.
    #[serde(default)]
    only_these_unresolved: bool,
    /// Files that are gone, but that imports must still resolve to.
    #[serde(default)]
    deleted: Vec<RepoPath>,
    files: BTreeMap<String, String>,
    #[serde(default)]
    links: BTreeMap<RepoPath, String>,
}

#[test]
fn every_case_gives_its_edges() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut report = Vec::new();
    let mut count = 0;
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let case: Case = toml::from_str(&fs::read_to_string(&path).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let faults = check(&case);
        if !faults.is_empty() {
            report.push(format!("{}: {}\n  {}", path.display(), case.about, faults.join("\n  ")));
        }
        count += 1;
    }
    assert!(count > 0, "no case was found");
    assert!(report.is_empty(), "{}", report.join("\n"));
}

fn check(case: &Case) -> Vec<String> {
    let links = case.links.iter().map(|(link, target)| {
        (link.clone(), RepoPath::from_normal(link.folder()).join(target).unwrap())
    });
    let files = MemoryFiles::new(&case.files).with_links(links).with_ghosts(&case.deleted);
    let graph = build(&files, &mut Cache::default(), &Progress::default());

    let name = |file| files.tree().path(file).to_string();
    let found: BTreeMap<Pair, EdgeKind> =
        graph.edges().map(|(from, edge)| ((name(from), name(edge.file)), edge.kind)).collect();
    let unresolved: BTreeSet<Pair> = graph
        .unresolved
        .iter()
        .map(|item| (item.from.to_string(), item.specifier.clone()))
        .collect();

    let mut faults = Vec::new();
    for edge in case.edges.iter().filter(|edge| !found.contains_key(edge)) {
        faults.push(format!("missing edge {edge:?}"));
    }
    for (edge, kind) in &found {
        if *kind != EdgeKind::Package && !case.edges.contains(edge) && !case.optional.contains(edge)
        {
            faults.push(format!("extra {kind:?} edge {edge:?}"));
        }
    }
    for (from, to, kind) in &case.kinds {
        let actual = found.get(&(from.clone(), to.clone()));
        if actual != Some(kind) {
            faults.push(format!("{from} -> {to} is {actual:?}, not {kind:?}"));
        }
    }
    for item in case.unresolved.difference(&unresolved) {
        faults.push(format!("not reported as unresolved: {item:?}"));
    }
    if case.only_these_unresolved {
        let extra = unresolved.difference(&case.unresolved);
        faults.extend(extra.map(|item| format!("wrongly unresolved: {item:?}")));
    }
    faults
}
