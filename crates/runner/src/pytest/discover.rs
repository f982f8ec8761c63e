//! pytest: one suite for each Python project.

use std::collections::BTreeMap;
use std::rc::Rc;

use knockon_model::{Ecosystem, RepoPath, Runner, Suite};

use super::collection::{Collection, Kind, has_default_name};
use super::config::Config;
use super::project::Project;
use super::{browser, config, django, inputs, launcher};
use crate::command::line;
use crate::findings::Findings;
use crate::{declared, layout};

pub const PYTEST: Runner = Runner { name: "pytest", ecosystem: Ecosystem::Python };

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
            suite.launcher.extend(paths.map(|path| line::argument(&path)));
            findings.suites.push(suite);
        }
    }
}

fn take_suite(findings: &mut Findings, project: &mut Project, name: &str) -> Suite {
    let suite = Suite::new(PYTEST, project.cwd.clone(), launcher::launcher(findings, project));
    Suite {
        name: name.to_owned(),
        inputs: inputs::inputs(findings, project),
        tests: std::mem::take(&mut project.tests),
        prunes_snapshots: crate::snapshots::any_prunes(project.config.list("addopts")),
        ..suite
    }
}

const MANIFESTS: [&str; 3] = ["pyproject.toml", "setup.py", "manage.py"];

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
        if !is_file(path) || !can_name(path) || path.folders().any(is_collected) {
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

/// Whether a word of a launcher is a file, as opposed to an option or its value.
pub fn is_file(word: &str) -> bool {
    word.ends_with(".py") && !word.contains('=')
}

/// pytest reads these as the start of a test's name or parameters, however they are quoted.
pub fn can_name(path: &str) -> bool {
    !path.contains('[') && !path.contains("::") && !path.contains(char::is_control)
}
