//! The command that starts pytest in a project.

use knockon_model::RepoPath;

use super::project::Project;
use crate::findings::{Findings, upwards, words};

pub const ENVIRONMENTS: [(&str, &str); 5] = [
    ("uv.lock", "uv run"),
    ("poetry.lock", "poetry run"),
    ("pdm.lock", "pdm run"),
    ("Pipfile.lock", "pipenv run"),
    ("pixi.lock", "pixi run"),
];

pub fn launcher(findings: &Findings, project: &Project) -> Vec<String> {
    let Project { cwd, config, .. } = project;
    let environment = upwards(cwd).find_map(|folder| environment(findings, &folder));
    let mut launcher = words(environment.unwrap_or_default());
    let program = if needs_cwd_on_path(findings, project) { "python -m pytest" } else { "pytest" };
    launcher.extend(words(program));
    if let Some(django) = &project.django {
        if !django.is_known_to_pytest {
            launcher.push(format!("--ds={}", django.settings));
        }
        let has_tests_py =
            project.tests.iter().any(|&t| findings.tree.path(t).name() == "tests.py");
        if has_tests_py && config.get("python_files").is_none() {
            launcher.extend(["-o", "python_files=test_*.py *_test.py tests.py"].map(str::to_owned));
        }
    }
    let nested = project.nested.iter().filter_map(|folder| folder.relative_to(cwd));
    launcher.extend(nested.map(|folder| format!("--ignore={folder}")));
    launcher
}

/// The prefix that runs a program in the environment that is locked in `folder`.
pub fn environment(findings: &Findings, folder: &RepoPath) -> Option<&'static str> {
    // Libraries often have git ignore their lockfile.
    let has = |name| folder.join(name).is_some_and(|path| findings.files.stamp(&path).is_ok());
    ENVIRONMENTS.iter().find(|(lockfile, _)| has(lockfile)).map(|(_, run)| *run)
}

/// Whether the project's code lies in `cwd`, and plain `pytest` would not put `cwd` on `sys.path`.
fn needs_cwd_on_path(findings: &Findings, project: &Project) -> bool {
    let Project { cwd, config, .. } = project;
    let tree = findings.tree;
    let mut added = config.list("pythonpath").iter().map(|entry| config.folder().join(entry));
    if added.any(|folder| folder.as_ref() == Some(cwd)) || findings.has(cwd, "__init__.py") {
        return false;
    }
    // pytest adds the first folder above a test or a conftest.py that is no package.
    let adds_cwd = |folder: &&str| {
        let is_package = |folder: &RepoPath| findings.has(folder, "__init__.py");
        upwards(&RepoPath::from_normal(folder)).find(|f| !is_package(f)).as_ref() == Some(cwd)
    };
    let mut folders: Vec<_> = project.tests.iter().map(|&test| tree.path(test).folder()).collect();
    folders.dedup();
    let imports_by_path = config.option("--import-mode").last() != Some(&"importlib");
    // `-p` plugins are imported before any test or conftest.py.
    let has_early_import = config.option("-p").iter().any(|name| !name.starts_with("no:"));
    if imports_by_path
        && !has_early_import
        && (findings.has(cwd, "conftest.py") || folders.iter().all(adds_cwd))
    {
        return false;
    }
    tree.below(cwd).any(|(file, path)| {
        let inner = path.relative_to(cwd).unwrap_or_default();
        let top = inner.split('/').next().unwrap_or_default();
        let is_tooling =
            ["setup.py", "conftest.py", "noxfile.py", "src", "docs", "doc"].contains(&top);
        inner.ends_with(".py")
            && !is_tooling
            && !crate::layout::may_be_test_folder(top)
            && !tree.is_ghost(file)
    })
}
