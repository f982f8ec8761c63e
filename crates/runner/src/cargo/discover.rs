//! Cargo: one suite for each workspace, and one for each package outside any.

use std::collections::{BTreeMap, BTreeSet};

use globset::GlobBuilder;
use knockon_model::{Ecosystem, FileId, RepoPath, Runner, Suite, SuitePart, Tree};
use knockon_syntax::rust::cargo::{Manifest, Manifests, Target, TargetKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::markers;
use crate::findings::{Findings, building, suite_wide, words};
use crate::layout;

pub const CARGO: Runner = Runner { name: "cargo", ecosystem: Ecosystem::Cargo };

pub fn find(findings: &mut Findings<'_>) {
    let (tree, manifests) = (findings.tree, Manifests::read(findings.files));
    let mut sources = vec![Vec::new(); manifests.all.len()];
    for (file, path) in tree.iter().filter(|(_, path)| path.ends_with(".rs")) {
        if let Some(package) = manifests.above(path).filter(|_| !tree.is_ghost(file)) {
            sources[package].push(file);
        }
    }
    let mut workspaces = BTreeMap::<_, Vec<_>>::new();
    for (index, package) in manifests.all.iter().enumerate() {
        workspaces.entry(package.root).or_default().push(index);
    }
    for (root, packages) in workspaces {
        let workspace = &manifests.all[root];
        if layout::is_sample(&workspace.folder) {
            continue;
        }
        if let Some(cause) = &workspace.error {
            findings.unclear(tree.path(workspace.file), cause);
        }
        let (members, twins) = (members(&manifests, root, &packages), twins(findings, workspace));
        let scope = if workspace.members.is_some() { "--workspace" } else { "" };
        let mut suite =
            Suite::new(CARGO, workspace.folder.clone(), words(&format!("cargo test {scope}")));
        suite.inputs.push(suite_wide(workspace.file, "the workspace's manifest"));
        let (mut unbuilt, mut to_build) = (Vec::new(), Vec::new());
        for index in packages {
            let package = &manifests.all[index];
            let tests = tests(findings, package, &sources[index]);
            if !members.contains(&index) {
                findings.expected.extend(tests.keys());
                continue;
            }
            suite.tests.extend(tests.keys());
            // A selection builds no package that has no test to run, and with `--test`, no example.
            let targets = package.targets.iter().filter(|it| !tree.is_ghost(it.file));
            let roots = targets.filter(|it| tests.is_empty() || it.kind == TargetKind::Example);
            let known = unbuilt.len();
            unbuilt.extend(roots.map(|target| target.file));
            to_build.extend(package.name.as_ref().filter(|_| unbuilt.len() > known));
            if let Some(name) = package.name.as_ref().filter(|name| !twins.contains(*name)) {
                let part = |(test, target)| SuitePart { test, package: name.clone(), target };
                suite.parts.extend(tests.into_iter().map(part));
            }
        }
        if !to_build.is_empty() {
            let mut command = words("cargo test --no-run");
            match to_build.iter().any(|name| twins.contains(*name)) {
                true => command.push("--workspace".to_owned()),
                false => command.extend(to_build.iter().map(|name| format!("--package={name}"))),
            }
            suite.steps = Some(building(tree, workspace.file, unbuilt, command));
        }
        suite.parts.sort_by_key(|part| part.test);
        findings.suites.push(suite);
    }
}

/// The packages that a workspace lists, and those of its own that they depend on.
fn members(manifests: &Manifests, root: usize, packages: &[usize]) -> BTreeSet<usize> {
    let workspace = &manifests.all[root];
    let folder = RepoPath::from_normal(&globset::escape(&workspace.folder));
    let patterns = workspace.members.iter().flatten().filter_map(|it| folder.join(it));
    // To Cargo, braces are plain characters.
    let patterns = patterns.map(|it| it.replace("[{]", "{").replace("[}]", "}"));
    let patterns = patterns.map(|it| it.replace('{', "[{]").replace('}', "[}]"));
    let globs =
        patterns.filter_map(|it| GlobBuilder::new(&it).literal_separator(true).build().ok());
    let globs: Vec<_> = globs.filter_map(|glob| globset::GlobSet::new([glob]).ok()).collect();
    let is_listed = |at: &usize| globs.iter().any(|it| it.is_match(&*manifests.all[*at].folder));
    let mut pending: Vec<_> = packages.iter().copied().filter(is_listed).chain([root]).collect();
    let mut members = BTreeSet::new();
    while let Some(at) = pending.pop() {
        let package = &manifests.all[at];
        if package.root == root && members.insert(at) {
            let used = package.dependencies.iter().filter_map(|dependency| dependency.package);
            pending.extend(used.filter(|used| !workspace.patches.contains(used)));
        }
    }
    members
}

/// The names that two packages of the lockfile share, which `-p` refuses as ambiguous.
fn twins(findings: &Findings<'_>, workspace: &Manifest) -> FxHashSet<String> {
    let lockfile = workspace.folder.join("Cargo.lock").and_then(|path| findings.files.text(&path));
    let names = lockfile.iter().flat_map(|text| text.lines());
    let names = names.filter_map(|line| line.strip_prefix("name = "));
    let mut seen = FxHashSet::default();
    names.filter(|name| !seen.insert(*name)).map(|name| name.trim_matches('"').to_owned()).collect()
}

/// A package's test files, each with the one integration test that holds it, if there is one.
fn tests(
    findings: &mut Findings<'_>,
    package: &Manifest,
    sources: &[FileId],
) -> BTreeMap<FileId, Option<String>> {
    let tree = findings.tree;
    let targets = || package.targets.iter().filter(|target| !tree.is_ghost(target.file));
    let integration = || targets().filter(|it| it.kind == TargetKind::Test && it.is_tested);
    let by_root: FxHashMap<_, _> = targets().map(|target| (target.file, target)).collect();
    let by_folder: FxHashMap<_, _> =
        targets().filter_map(|target| Some((own_folder(tree, target)?, target))).collect();
    let has_doctests = package.library().is_some_and(|library| library.has_doctests);
    let has_unit_tests = targets().any(|it| it.is_tested && it.kind != TargetKind::Test);
    let option = |target: &Target| {
        (target.kind == TargetKind::Test && !target.needs_features).then(|| target.name.clone())
    };

    let (mut tests, mut gated) = (BTreeMap::new(), Vec::new());
    let (mut served, mut found_unit_test) = (FxHashSet::default(), false);
    for &file in sources.iter().filter(|_| !package.targets.is_empty()) {
        let path = tree.path(file);
        let top = path.relative_to(&package.folder).and_then(|rest| rest.split('/').next());
        let in_folder = || path.folders().find_map(|folder| by_folder.get(folder));
        let target = by_root.get(&file).or_else(in_folder).copied();
        let (is_tested, in_library) = match (target, top) {
            (Some(target), _) => (target.is_tested, target.kind == TargetKind::Library),
            (None, Some("tests")) => (true, false),
            (None, Some("benches" | "examples")) => (false, false),
            (None, _) => (has_unit_tests, true),
        };
        let text = findings.files.text(path).unwrap_or_default();
        let has_tests = is_tested && markers::has_tests(&text);
        if has_tests || (in_library && has_doctests && markers::has_doctests(&text)) {
            tests.insert(file, target.and_then(option));
            served.extend(target.map(|target| target.file));
            found_unit_test |= has_tests && in_library;
        } else if is_tested && text.contains("cfg(test)") {
            gated.push((file, None));
        }
        // A folder such as `src/spec` would become test code along with its `tests.rs`.
        let is_test_module = has_tests
            && path.name() == "tests.rs"
            && !path.folder().split('/').any(layout::may_be_test_folder);
        if matches!(top, Some("tests" | "benches")) || is_test_module {
            findings.test_code.push(file);
        }
    }
    // Macros and custom harnesses make tests that no attribute marks.
    if !found_unit_test {
        tests.extend(gated);
    }
    for target in integration() {
        findings.test_code.push(target.file);
        if !served.contains(&target.file) {
            tests.insert(target.file, option(target));
        }
    }
    tests
}

/// The folder that holds this target alone, as `tests/api` does for `tests/api/main.rs`.
fn own_folder<'a>(tree: &'a Tree, target: &Target) -> Option<&'a str> {
    let path = tree.path(target.file);
    let (parent, _) = path.folder().rsplit_once('/')?;
    let is_usual = matches!(layout::last_name(parent), "tests" | "examples" | "benches" | "bin");
    (is_usual && path.name() == "main.rs" && layout::last_name(path.folder()) == target.name)
        .then(|| path.folder())
}
