//! Go: one suite for each module, and one more for each set of build tags that its tests need.

use std::collections::{BTreeMap, BTreeSet};

use knockon_model::{Ecosystem, FileId, RepoPath, Runner, Steps, Suite, SuiteInput, path};
use knockon_syntax::go::go_mod::directives;

use super::constraints;
use crate::findings::{Findings, building, upwards, words};
use crate::layout;

pub const GO: Runner = Runner { name: "go", ecosystem: Ecosystem::Go };

#[derive(Default)]
struct Module {
    /// The folders of its `ignore` directives.
    ignored: Vec<String>,
    /// By the build tags that they need.
    tests: BTreeMap<String, Vec<FileId>>,
    inputs: Vec<SuiteInput>,
    /// Its Go files that hold no test.
    sources: Vec<FileId>,
}

pub fn find(findings: &mut Findings) {
    let tree = findings.tree;
    let mut modules = BTreeMap::<&str, Module>::new();
    for (file, path) in tree.iter() {
        if path.name() == "go.mod" && !tree.is_ghost(file) && !is_data(path) {
            let ignored = arguments(findings, path, "ignore");
            modules.insert(path.folder(), Module { ignored, ..Module::default() });
        }
    }
    for (file, path) in tree.iter() {
        let is_test = path.ends_with("_test.go");
        if !path.ends_with(".go") && !path.contains("testdata/") {
            continue;
        }
        let folder = path.folders().find(|folder| modules.contains_key(folder));
        let Some((folder, module)) = folder.and_then(|it| Some((it, modules.get_mut(it)?))) else {
            findings.expected.extend((is_test && !tree.is_ghost(file)).then_some(file));
            continue;
        };
        let data = path.folders().filter(|it| it.rsplit('/').next() == Some("testdata")).last();
        if let Some(data) = data {
            let scope = RepoPath::from_normal(RepoPath::from_normal(data).folder());
            module.inputs.push(SuiteInput { file, scope, role: "test data" });
        } else if !is_test {
            let is_built = !module.skips(path.relative_to(folder).unwrap_or(path));
            module.sources.extend(is_built.then_some(file));
            continue;
        } else if !tree.is_ghost(file) && !module.skips(path.relative_to(folder).unwrap_or(path)) {
            let text = findings.files.text(path);
            if !text.as_deref().is_none_or(has_tests) {
                module.sources.push(file);
            } else {
                findings.expected.push(file);
                if let Some(tags) = constraints::tags(path.name(), &text.unwrap_or_default()) {
                    module.tests.entry(tags).or_default().push(file);
                }
            }
        }
        findings.test_code.push(file);
    }
    for (folder, mut module) in modules {
        let cwd = RepoPath::from_normal(folder);
        let start = if is_left_out(findings, &cwd) { "env GOWORK=off go test" } else { "go test" };
        let mut steps = untested_packages(findings, &cwd, &module, start);
        module.tests.entry(String::new()).or_default();
        for (tags, tests) in module.tests {
            let (name, option) = match tags.as_str() {
                "" => ("go".to_owned(), String::new()),
                _ => (format!("go-{}", tags.replace(',', "-")), format!("-tags={tags}")),
            };
            let suite = Suite::new(GO, cwd.clone(), words(&format!("{start} {option} ./...")));
            let (inputs, steps) = (module.inputs.clone(), steps.take());
            findings.suites.push(Suite { name, tests, inputs, steps, ..suite });
        }
    }
}

/// `go test ./...` also builds and vets the packages that have no test.
fn untested_packages(
    findings: &Findings,
    cwd: &RepoPath,
    module: &Module,
    start: &str,
) -> Option<Steps> {
    let tree = findings.tree;
    let tests = module.tests.get("").into_iter().flatten();
    let tested: BTreeSet<_> = tests.map(|&test| tree.path(test).folder()).collect();
    let mut sources = module.sources.clone();
    sources.retain(|&file| !tested.contains(tree.path(file).folder()));
    // Named alone, a package of which nothing is for this machine is an error.
    let mut packages = BTreeSet::new();
    for path in sources.iter().map(|&file| tree.path(file)) {
        let tags = || constraints::tags(path.name(), &findings.files.text(path)?);
        if !packages.contains(path.folder()) && tags().is_some_and(|tags| tags.is_empty()) {
            packages.insert(path.folder());
        }
    }
    let argument = |folder| format!("./{}", path::below(folder, cwd).unwrap_or_default());
    let command = words(start).into_iter().chain(packages.iter().copied().map(argument)).collect();
    let is_wanted = !packages.is_empty() && !layout::is_sample(cwd);
    Some(building(tree, findings.file(cwd, "go.mod")?, sources, command)).filter(|_| is_wanted)
}

impl Module {
    /// Whether `./...` passes over the file, given from the module's folder.
    fn skips(&self, path: &str) -> bool {
        let rooted = format!("/{path}");
        let is_ignored = |folder: &String| match folder.trim_end_matches('/').strip_prefix("./") {
            Some(folder) => path.starts_with(&format!("{folder}/")),
            None => rooted.contains(&format!("/{}/", folder.trim_matches('/'))),
        };
        let is_vendored = rooted.split_once("/vendor/").is_some_and(|(_, rest)| rest.contains('/'));
        is_vendored
            || rooted.contains("/_")
            || rooted.contains("/.")
            || self.ignored.iter().any(is_ignored)
    }
}

/// Whether a `go.mod` belongs to a sample or to a vendored copy.
fn is_data(path: &RepoPath) -> bool {
    path.folder().split('/').any(|name| name == "testdata" || name == "vendor")
}

/// A file of helpers or benchmarks gives `go test` nothing to report.
fn has_tests(text: &str) -> bool {
    let functions = text.lines().filter_map(|line| line.trim_start().strip_prefix("func "));
    functions.map(str::trim_start).any(|name| {
        (name.starts_with("Test") && !name.contains("testing.M)"))
            || name.starts_with("Fuzz")
            || (name.starts_with("Example")
                && ["utput:", "UTPUT:"].iter().any(|it| text.contains(it)))
    })
}

/// The go tool refuses to work in a module that the nearest `go.work` does not use.
fn is_left_out(findings: &mut Findings, module: &RepoPath) -> bool {
    let Some(folder) = upwards(module).find(|it| findings.has(it, "go.work")) else { return false };
    let used = folder.join("go.work").map(|path| arguments(findings, &path, "use"));
    !used.iter().flatten().any(|it| folder.join(&it.replace('\\', "/")).as_ref() == Some(module))
}

fn arguments(findings: &mut Findings, file: &RepoPath, verb: &str) -> Vec<String> {
    let text = findings.read(file).unwrap_or_default();
    let found = directives(&text).into_iter().filter(|it| it.verb == verb);
    found.flat_map(|it| it.arguments).map(str::to_owned).collect()
}
