//! Source files that nothing imports.

use knockon_model::{Files, Language, RepoPath, Warning};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::NoInput;
use super::gaps::gaps;
use crate::{Answer, Call, Result};

const ENTRY_STEMS: &[&str] =
    &["__main__", "main", "setup", "manage", "wsgi", "asgi", "conf", "noxfile", "gulpfile"];
const ENTRY_FOLDERS: &[&str] =
    &["bin", "scripts", "script", "examples", "benches", "benchmark", "benchmarks", "migrations"];
const BUILD_FOLDERS: &[&str] = &["dist", "lib", "build", "out"];
const MANIFESTS: &[&str] = &["package.json", "pyproject.toml", "setup.cfg", "Cargo.toml"];

#[derive(Debug, Serialize, JsonSchema)]
pub struct Orphans {
    pub orphans: Vec<RepoPath>,
    pub total: usize,
    /// Files that nothing imports either, but that are evidently used in another way.
    pub entry_points: Vec<EntryPoint>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct EntryPoint {
    pub path: RepoPath,
    pub reason: &'static str,
}

impl Answer for Orphans {
    const LISTS: &'static [&'static str] = &["orphans", "entry_points"];
}

pub fn find_orphans(call: Call<'_>, _: NoInput) -> Result<Orphans> {
    let snapshot = call.snapshot()?;
    let (files, graph, suites) = (&*snapshot.files, &snapshot.graph, &snapshot.suites);
    let inputs = suites.suites.iter().flat_map(|suite| &suite.inputs);
    let inputs: FxHashSet<_> = inputs.map(|input| input.file).collect();
    let mut manifests = FxHashMap::default();
    let (mut orphans, mut entry_points) = (Vec::new(), Vec::new());
    for (file, path) in files.tree().iter() {
        let serves_tests = suites.is_test_code(file) || inputs.contains(&file);
        if Language::of(path).is_none() || serves_tests || !graph.dependents(file).is_empty() {
            continue;
        }
        let reason = by_name(path)
            .or_else(|| is_declared(files, path, &mut manifests).then_some("named in a manifest"))
            .or_else(|| by_content(path, &files.text(path)?));
        match reason {
            Some(reason) => entry_points.push(EntryPoint { path: path.clone(), reason }),
            None => orphans.push(path.clone()),
        }
    }
    let mut warnings = gaps(graph, None, |_| true);
    for warning in &mut warnings {
        warning.message = warning.message.replacen("could hide more", "could hide a use", 1);
    }
    Ok(Orphans { total: orphans.len(), orphans, entry_points, warnings })
}

fn by_name(path: &RepoPath) -> Option<&'static str> {
    let name = path.name();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    if stem.ends_with(".d") || name.ends_with(".pyi") {
        Some("type declarations")
    } else if name.starts_with('.') || name.contains(".config.") || stem.ends_with(".conf") {
        Some("a tool's configuration")
    } else if ENTRY_STEMS.contains(&stem) || matches!(name, "lib.rs" | "build.rs") {
        Some("an entry point by its name")
    } else if path.folder().split('/').any(|folder| ENTRY_FOLDERS.contains(&folder))
        || path.folder().ends_with("management/commands")
    {
        Some("an entry point by its folder")
    } else {
        None
    }
}

fn by_content(path: &RepoPath, source: &str) -> Option<&'static str> {
    let is_main = |line: &str| {
        (line.starts_with("if __name__") && line.contains("__main__"))
            || line.trim_end() == "package main"
    };
    if (source.starts_with("#!") && !source.starts_with("#![")) || source.lines().any(is_main) {
        Some("a program")
    } else {
        (path.name() == "__init__.py" && source.trim().is_empty()).then_some("marks a package")
    }
}

/// Whether a manifest above `path` names it: by its path, by a pattern such as `./src/*.ts`, or as
/// the module of `shop.cli:main`. `words` remembers each folder's manifests.
fn is_declared<'a>(
    files: &dyn Files,
    path: &'a RepoPath,
    words: &mut FxHashMap<&'a str, FxHashSet<String>>,
) -> bool {
    path.folders().any(|folder| {
        let words = words.entry(folder).or_insert_with(|| manifest_words(files, folder));
        let Some(relative) = path.relative_to(folder) else { return false };
        let module = relative.strip_suffix(".py").map(|module| {
            module.trim_start_matches("src/").trim_end_matches("/__init__").replace('/', ".")
        });
        let bare = relative.rsplit_once('.').map_or(relative, |(bare, _)| bare);
        let pattern = bare.rsplit_once('/').map(|(folder, _)| format!("{folder}/*"));
        words.contains(relative)
            || words.contains(&format!("{bare}.js"))
            || module.is_some_and(|module| words.contains(&format!("{module}:")))
            || pattern.is_some_and(|pattern| {
                ["js", "ts"]
                    .iter()
                    .any(|extension| words.contains(&format!("{pattern}.{extension}")))
            })
    })
}

fn manifest_words(files: &dyn Files, folder: &str) -> FxHashSet<String> {
    let paths = MANIFESTS.iter().filter_map(|name| RepoPath::from_normal(folder).join(name));
    let present = paths.filter(|path| files.tree().id(path).is_some());
    let text = present.filter_map(|path| files.text(&path)).collect::<Vec<_>>().join("\n");
    let words = text.split(|letter: char| letter.is_whitespace() || "\"'=,".contains(letter));
    let words = words.flat_map(|word| word.split_inclusive(':'));
    let with_source = |word: &str| {
        // A package names its build, which as a rule mirrors `src/`.
        let built = word.split_once('/').filter(|(first, _)| BUILD_FOLDERS.contains(first));
        [Some(word.to_owned()), built.map(|(_, rest)| format!("src/{rest}"))]
    };
    words.flat_map(|word| with_source(word.trim_start_matches("./"))).flatten().collect()
}
