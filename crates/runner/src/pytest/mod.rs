//! pytest: one suite for each Python project.

mod browser;
mod collection;
mod config;
mod django;
mod ini;
mod inputs;
mod launcher;
mod omit;

use std::collections::BTreeMap;
use std::rc::Rc;

use knockon_model::{FileId, RepoPath, Runner, Suite};

use crate::findings::Findings;
use crate::{command, declared, layout};
use collection::{Collection, Kind};
use config::Config;
pub use omit::Omitted;

/// A folder that pytest is run from.
struct Project {
    cwd: RepoPath,
    /// Its own configuration, or that of a folder above.
    config: Rc<Config>,
    collection: Collection,
    django: Option<django::Django>,
    tests: Vec<FileId>,
    /// Tests by `knockon.toml`, which pytest collects only when it is given their paths.
    named: Vec<FileId>,
    conftests: Vec<FileId>,
    /// Projects below it, which a plain `pytest` would run as well.
    nested: Vec<RepoPath>,
}

type Projects<'a> = BTreeMap<&'a str, Project>;

pub fn find(findings: &mut Findings) {
    let tree = findings.tree;
    let mut folders = vec![""];
    let mut conftests = Vec::new();
    for (file, path) in tree.iter() {
        match path.name() {
            "conftest.py" => conftests.push(file),
            _ if tree.is_ghost(file) => {}
            name if has_default_name(name) => findings.expected.push(file),
            name if config::NAMES.contains(&name) || MANIFESTS.contains(&name) => {
                folders.push(path.folder());
            }
            _ => {}
        }
    }
    folders.retain(|folder| !layout::is_sample(folder));
    folders.sort_unstable();
    folders.dedup();
    let mut projects = find_projects(findings, &folders);
    assign_tests(findings, &mut projects);
    assign_named(findings, &mut projects);
    for &file in &conftests {
        let path = tree.path(file);
        if let Some(project) = projects.get_mut(owner(&projects, path)) {
            project.conftests.push(file);
        }
    }
    findings.test_code.extend(conftests);
    let with_tests = projects.values().filter(|project| !project.tests.is_empty());
    for cwd in with_tests.map(|project| project.cwd.clone()).collect::<Vec<_>>() {
        for project in cwd.folders() {
            if let Some(above) = projects.get_mut(project).filter(|p| p.collection.enters(&cwd)) {
                above.nested.push(cwd.clone());
            }
        }
    }
    let has_tests = |project: &Project| !project.tests.is_empty() || !project.named.is_empty();
    let has_browser = projects.values().any(has_tests) && browser::is_declared(findings);
    for mut project in projects.into_values().filter(has_tests) {
        if project.django.as_ref().is_some_and(|django| !django.is_known_to_pytest) {
            django::warn_without_plugin(findings, &project.cwd);
        }
        if has_browser {
            let tests = [&project.tests[..], &project.named].concat();
            let blind = browser::tests(findings, &tests, &project.conftests);
            findings.blind_tests.extend(blind);
        }
        let usual = take_suite(findings, &mut project, "pytest");
        findings.suites.push(usual);
        if !project.named.is_empty() {
            project.tests = std::mem::take(&mut project.named);
            let mut suite = take_suite(findings, &mut project, "pytest-patterns");
            let paths =
                suite.tests.iter().filter_map(|&test| tree.path(test).relative_to(&project.cwd));
            suite.launcher.extend(paths.map(|path| command::argument(&path)));
            findings.suites.push(suite);
        }
    }
}

fn take_suite(findings: &mut Findings, project: &mut Project, name: &str) -> Suite {
    Suite {
        name: name.to_owned(),
        runner: Runner::Pytest,
        launcher: launcher::launcher(findings, project),
        inputs: inputs::inputs(findings, project),
        cwd: project.cwd.clone(),
        tests: std::mem::take(&mut project.tests),
        blind: false,
        prunes_snapshots: crate::snapshots::any_prunes(project.config.list("addopts")),
        parts: Vec::new(),
    }
}

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "manage.py"];

/// Whether pytest collects a file of this name when `python_files` is not set.
pub fn has_default_name(path: &str) -> bool {
    let stem = layout::last_name(path).strip_suffix(".py");
    stem.is_some_and(|stem| stem.starts_with("test_") || stem.ends_with("_test"))
}

/// `folders` are sorted, so each is judged after those above it.
fn find_projects<'a>(findings: &mut Findings, folders: &[&'a str]) -> Projects<'a> {
    let mut projects = Projects::new();
    for &folder in folders {
        let cwd = RepoPath::from_normal(folder);
        let above = projects.get(owner(&projects, &cwd));
        let config = match (Config::read(findings, &cwd), above) {
            (Some(config), _) => Rc::new(config),
            (None, None) => Rc::default(),
            (None, Some(above)) if stands_alone(findings, &cwd, above) => above.config.clone(),
            (None, Some(_)) => continue,
        };
        let django = django::detect(findings, &cwd, &config);
        let collection = Collection::new(findings, &cwd, &config, django.is_some());
        let (tests, named, conftests, nested) = Default::default();
        projects.insert(
            folder,
            Project { cwd, config, collection, django, tests, named, conftests, nested },
        );
    }
    projects
}

/// Whether a folder with no pytest configuration has tests that `above` is not meant to run.
fn stands_alone(findings: &Findings, cwd: &RepoPath, above: &Project) -> bool {
    let inner = cwd.relative_to(&above.cwd).unwrap_or(cwd);
    let is_built = ["pyproject.toml", "manage.py"].iter().any(|name| findings.has(cwd, name))
        // In a package, `setup.py` is a module like any other.
        || (findings.has(cwd, "setup.py") && !findings.has(cwd, "__init__.py"));
    let is_covered = above.config.file.is_some() && above.collection.enters(cwd);
    is_built
        && !inner.split('/').any(layout::may_be_test_folder)
        && !above.collection.skips(cwd)
        && (!is_covered || launcher::environment(findings, cwd).is_some())
}

fn owner<'a>(projects: &Projects<'a>, path: &RepoPath) -> &'a str {
    path.folders().find_map(|folder| projects.get_key_value(folder)).map_or("", |(&key, _)| key)
}

fn assign_tests(findings: &mut Findings, projects: &mut Projects) {
    let tree = findings.tree;
    let has_documents = projects.values().any(|project| project.collection.has_documents());
    // Neighbours in the tree mostly share a folder, and with it their projects.
    let mut above: (Option<&str>, Vec<&str>) = (None, Vec::new());
    for (file, path) in tree.iter() {
        if !(has_documents || path.ends_with(".py")) || tree.is_ghost(file) {
            continue;
        }
        if above.0 != Some(path.folder()) {
            let found = path.folders().filter_map(|folder| projects.get_key_value(folder));
            above = (Some(path.folder()), found.map(|(&folder, _)| folder).collect());
        }
        for folder in &above.1 {
            let Some(project) = projects.get_mut(folder) else { continue };
            let Some(kind) = project.collection.kind(path) else { continue };
            // pytest reports nothing for a file without examples, and alone it exits with 5.
            let is_empty = |text: String| !text.contains(">>>") && !text.contains("def test");
            if kind == Kind::Doctest && findings.files.text(path).is_some_and(is_empty) {
                break;
            }
            project.tests.push(file);
            if kind == Kind::Test {
                findings.test_code.push(file);
            }
            break;
        }
    }
}

fn assign_named(findings: &Findings, projects: &mut Projects) {
    for file in declared::named_tests(findings) {
        let path = findings.tree.path(file);
        let is_collected =
            |folder| projects.get(folder).is_some_and(|it| it.tests.binary_search(&file).is_ok());
        if !command::is_pytest_file(path)
            || !command::can_name(Runner::Pytest, path)
            || path.folders().any(is_collected)
        {
            continue;
        }
        let Some(project) = projects.get_mut(owner(projects, path)) else { continue };
        let has_tests = |text: String| text.contains("def test") || text.contains("class Test");
        if project.config.get("python_functions").is_some()
            || findings.files.text(path).is_some_and(has_tests)
        {
            project.named.push(file);
        }
    }
}
