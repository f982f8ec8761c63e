//! Whether a JavaScript suite loads the project's code as it is: not an old build of it, and not
//! another checkout's. pytest's plugin tells that from inside.

use std::collections::BTreeMap;
use std::path::PathBuf;

use knockon_graph::{BuiltImport, Reach};
use knockon_insight::Project;
use knockon_model::{Ecosystem, FileId, RepoPath, Suite, Tree};
use knockon_repo::Root;

use super::advice::how_to_run;
use crate::inputs::last_change;
use crate::{Call, Result};

/// What tests import in place of a package's sources.
pub(super) struct OldBuild {
    pub package: RepoPath,
    /// The folder that the build writes, or else its one file.
    pub output: RepoPath,
    /// A source that was edited since. `None` if nothing was built yet.
    pub newer: Option<RepoPath>,
}

/// Why a run of the suite with this name says nothing of the code here, and what to do about it.
/// The packages in `built` were built just before it.
pub(super) fn other_code(call: Call<'_>, name: &str, built: &[RepoPath]) -> Result<Option<String>> {
    let snapshot = call.whole_snapshot()?;
    let (project, root) = (snapshot.project(), &call.workspace.root);
    let Some(suite) = project.suites.suites.iter().find(|it| it.name == name) else {
        return Ok(None);
    };
    let (loaded, tree) = (loaded(project, suite), project.tree());
    let mut packages: Vec<_> =
        loaded.iter().map(|(file, _)| package_of(tree, tree.path(file))).collect();
    packages.sort_unstable();
    packages.dedup();
    let places = (root.path(), &*root.absolute(&suite.cwd));
    let elsewhere = packages.iter().filter(|it| !suite.cwd.is_in(it)).find_map(|package| {
        let real = knockon_runner::other_checkout(project.files, places, package)?;
        Some(format!(
            "the tests load {package} from {}, which is another checkout; install the project's packages in this one, as with `npm install`",
            real.display()
        ))
    });
    let mut old =
        old_builds(project, root, suite, &[]).into_iter().filter(|it| !built.contains(&it.package));
    let old = old.find_map(|OldBuild { output, newer, .. }| {
        let help = match knockon_runner::build_step(project.files, &output) {
            Some(_) => format!("`{}` builds it first", how_to_run(project.suites, suite)),
            None => "build it, and run the tests again".to_owned(),
        };
        Some(format!("the tests load {output}, which is older than {}; {help}", newer?))
    });
    Ok(elsewhere.or(old))
}

/// In the order to build them in. The packages in `failed` are among them however new they are.
pub(super) fn old_builds(
    project: Project<'_>,
    root: &Root,
    suite: &Suite,
    failed: &[RepoPath],
) -> Vec<OldBuild> {
    let (tree, graph) = (project.tree(), project.graph);
    if suite.runner.ecosystem != Ecosystem::Node || graph.built.is_empty() {
        return Vec::new();
    }
    let loaded = loaded(project, suite);
    let mut packages = BTreeMap::<_, (Vec<RepoPath>, Vec<FileId>)>::new();
    let mut stubs = BTreeMap::new();
    for import in
        graph.built.iter().filter(|it| tree.id(&it.from).is_some_and(|it| loaded.contains(it)))
    {
        if *stubs.entry(&import.output).or_insert_with(|| is_stub(root, import)) {
            continue;
        }
        let package = package_of(tree, &import.output);
        let outermost =
            import.output.folders().filter(|it| !it.is_empty() && !tree.is_folder(it)).last();
        let (outputs, sources) = packages.entry(package).or_default();
        outputs.push(outermost.map_or(import.output.clone(), RepoPath::from_normal));
        sources.extend(tree.id(&import.source));
    }
    let old = packages.into_iter().filter_map(|(package, (mut outputs, sources))| {
        outputs.sort_unstable();
        outputs.dedup();
        let reach = graph.reach_dependencies(sources);
        // A build may also copy files that nothing imports.
        let others = tree.below(&package).filter(|&(file, path)| {
            package_of(tree, path) == package && knockon_insight::may_be_built(project, file)
        });
        let own = reach.iter().map(|(file, _)| file).chain(others.map(|(file, _)| file));
        let own = own.map(|file| tree.path(file)).filter(|it| it.is_in(&package));
        let (edited, newest) =
            own.filter_map(|it| Some((project.files.stamp(it).ok()?.modified, it))).max()?;
        let written =
            outputs.iter().filter_map(|it| Some((last_change(&root.absolute(it))?, it))).max();
        let (output, newer) = match written {
            Some((at, _)) if at >= edited && !failed.contains(&package) => return None,
            Some((_, output)) => (output.clone(), Some(newest.clone())),
            None => (outputs[0].clone(), None),
        };
        // A package reaches all that the packages which it needs do, and more.
        Some((reach.iter().count(), OldBuild { package, output, newer }))
    });
    let mut old: Vec<_> = old.collect();
    old.sort_by_key(|(size, _)| *size);
    old.into_iter().map(|(_, build)| build).collect()
}

/// Whether the output only leads to the source, as after `preconstruct dev` or `unbuild --stub`.
fn is_stub(root: &Root, import: &BuiltImport) -> bool {
    const MAX_BYTES: u64 = 8 << 10;
    let (output, source) = (root.absolute(&import.output), root.absolute(&import.source));
    let is_source = |path: PathBuf| {
        knockon_repo::resolve(path)
            .is_some_and(|it| it == source || it == source.with_extension(""))
    };
    let is_small = output.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_BYTES);
    let text =
        is_small.then(|| std::fs::read_to_string(&output).ok()).flatten().unwrap_or_default();
    let loading = text
        .lines()
        .filter(|line| ["require(", "import", "from "].iter().any(|it| line.contains(it)));
    let mut strings = loading.flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
    is_source(output.clone()) || strings.any(|it| is_source(output.with_file_name(it)))
}

fn loaded(project: Project<'_>, suite: &Suite) -> Reach {
    let inputs = suite.inputs.iter().map(|input| input.file);
    project.graph.reach_dependencies(suite.tests.iter().copied().chain(inputs))
}

fn package_of(tree: &Tree, path: &RepoPath) -> RepoPath {
    let has_manifest = |folder: &&str| tree.id(&format!("{folder}/package.json")).is_some();
    RepoPath::from_normal(path.folders().find(has_manifest).unwrap_or_default())
}
