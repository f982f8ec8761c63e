//! The files that pytest loads although no test imports them.

use knockon_model::{FileId, RepoPath, SuiteInput};
use toml::{Table, Value};

use super::project::Project;
use super::{config, ini};
use crate::findings::{Findings, suite_wide, upwards};

pub fn inputs(findings: &mut Findings, project: &Project) -> Vec<SuiteInput> {
    let tree = findings.tree;
    let Project { cwd, config, .. } = project;
    // pytest looks no higher than its configuration. Old versions, given none, have no such limit.
    let top = config.folder();
    let above = upwards(cwd).skip(1).take_while(|folder| folder.is_in(&top));
    let above = above.filter_map(|folder| findings.file(&folder, "conftest.py"));
    let conftest = |file| {
        let scope = RepoPath::from_normal(tree.path(file).folder());
        SuiteInput { file, scope, role: "a conftest.py" }
    };
    let mut inputs: Vec<_> = above.chain(project.conftests.iter().copied()).map(conftest).collect();

    // A deleted file may be the one that was in force.
    let deleted = config::NAMES.iter().filter_map(|name| findings.file(cwd, name));
    let deleted = deleted.filter(|&file| tree.is_ghost(file));
    let in_force = config.file.as_ref().and_then(|file| tree.find(file));
    for file in deleted.chain(in_force).collect::<Vec<_>>() {
        inputs.push(suite_wide(file, "pytest's configuration"));
        if tree.path(file).name().contains("pytest") {
            findings.test_code.push(file);
        }
    }

    let mut plugins = entry_points(findings, cwd);
    plugins.extend(config.option("-p").into_iter().map(str::to_owned));
    let plugins = plugins.iter().flat_map(|name| modules(findings, project, name));
    inputs.extend(plugins.map(|file| suite_wide(file, "a pytest plugin")));
    let settings = project.django.iter().flat_map(|it| modules(findings, project, &it.settings));
    inputs.extend(settings.map(|file| suite_wide(file, "the Django settings")));
    inputs
}

/// The project's files that a dotted name may mean.
fn modules(findings: &Findings, project: &Project, name: &str) -> Vec<FileId> {
    let Project { cwd, config, .. } = project;
    let path = name.replace('.', "/");
    let usual = [".", "src", "lib", "tests"].iter().filter_map(|folder| cwd.join(folder));
    let added = config.list("pythonpath").iter().filter_map(|entry| config.folder().join(entry));
    let roots = usual.chain(added).chain([config.folder()]);
    let names = [format!("{path}.py"), format!("{path}/__init__.py")];
    let found: Vec<_> = roots
        .flat_map(|root| names.each_ref().map(|name| findings.file(&root, name)))
        .flatten()
        .collect();
    if !found.is_empty() || !name.contains('.') {
        return found;
    }
    // Some other folder is on `sys.path`. Two names in a row are unlikely to match by chance.
    let ends = names.map(|name| format!("/{name}"));
    let below = findings.tree.below(cwd);
    below
        .filter(|(_, path)| ends.iter().any(|end| path.ends_with(end)))
        .map(|(file, _)| file)
        .collect()
}

/// The modules that the project itself registers under `pytest11`.
fn entry_points(findings: &mut Findings, cwd: &RepoPath) -> Vec<String> {
    let mut read = |name| findings.read(&cwd.join(name)?).filter(|text| text.contains("pytest11"));
    let mut targets = Vec::new();
    if let Some(document) = read("pyproject.toml").and_then(|text| text.parse::<Table>().ok()) {
        let document = Value::Table(document);
        for keys in ["project.entry-points.pytest11", "tool.poetry.plugins.pytest11"] {
            let table = keys.split('.').try_fold(&document, |table, key| table.get(key));
            let values = table.and_then(Value::as_table).into_iter().flat_map(Table::values);
            targets.extend(values.filter_map(Value::as_str).map(str::to_owned));
        }
    }
    let from_cfg = read("setup.cfg").and_then(|text| ini::section(&text, "options.entry_points"));
    let from_cfg = from_cfg.into_iter().flatten().find(|(key, _)| key == "pytest11");
    let from_script = read("setup.py").and_then(|text| {
        let after = text.split_once("pytest11")?.1.trim_start_matches(']');
        Some(after.split(']').next()?.to_owned())
    });
    for list in from_cfg.map(|(_, list)| list).into_iter().chain(from_script) {
        targets.extend(list.split('=').skip(1).map(|target| target.trim_start().to_owned()));
    }
    for target in &mut targets {
        let end = target.find(|c: char| !c.is_alphanumeric() && !"._".contains(c));
        target.truncate(end.unwrap_or(target.len()));
    }
    targets.retain(|target| !target.is_empty());
    targets
}
