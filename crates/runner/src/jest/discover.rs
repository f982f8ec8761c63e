//! Jest, on its own or as Create React App starts it.

use std::collections::BTreeSet;

use knockon_model::{Ecosystem, Language, RepoPath, Runner};
use serde_json::{Value, json};

use crate::command::options::Options;
use crate::findings::words;
use crate::javascript::config;
use crate::javascript::evaluate::Module;
use crate::javascript::inputs;
use crate::javascript::names::{has_test_name, is_script};
use crate::javascript::package::{self, Package};
use crate::javascript::pattern::{Pattern, Patterns};
use crate::javascript::plan::{Plan, Planner, Selector, looks_like_test, negated};
use crate::javascript::scripts::Invocation;
use crate::layout::last_name;

pub const JEST: Runner = Runner { name: "jest", ecosystem: Ecosystem::Node };
/// Programs that start Jest with a configuration of their own, when given `test`.
pub const WRAPPERS: [&str; 4] = ["react-scripts", "craco", "react-app-rewired", "rescripts"];
pub const CONFIG_STEMS: &[&str] = &["jest.config"];

const FLAGS: [&str; 4] = ["--runInBand", "-i", "--forceExit", "--no-cache"];
const OPTIONS: [&[&str]; 5] = [
    &["--config", "-c"],
    &["--rootDir"],
    &["--env", "--testEnvironment"],
    &["--testTimeout"],
    &["--maxWorkers", "-w"],
];
const SETUP_KEYS: [&str; 4] = ["setupFiles", "setupFilesAfterEnv", "globalSetup", "globalTeardown"];

pub fn plan(
    planner: &mut Planner,
    package: &Package,
    invocation: &Invocation,
    known: &Options,
) -> Plan {
    let cwd = &package.folder;
    let mut plan = Plan::new("jest", JEST, cwd, invocation.start(package));
    let path = |names: &[&str]| cwd.join(invocation.option(names)?);
    let (file, mut module) = read(planner, cwd, path(&["--config", "-c"]));
    if invocation.program.last().is_some_and(|program| WRAPPERS.contains(&program.as_str())) {
        plan.launcher.extend(words("test --watchAll=false"));
        if let Some(settings) = module.value.as_object_mut() {
            settings.insert("roots".to_owned(), json!(["src"]));
        }
    }
    plan.launcher.extend(invocation.kept(&FLAGS, &OPTIONS, known));
    plan.launcher
        .extend(invocation.coverage_check(module.value.get("coverageThreshold").is_some()));
    let root =
        path(&["--rootDir"]).unwrap_or_else(|| root_dir(&config::folder_of(&file), &module.value));
    match module.value.get("projects") {
        Some(projects) => add_projects(planner, &mut plan, &root, &file, projects),
        None => add_tests(planner, &mut plan, &root, &file, &module.value),
    }
    add_inputs(planner, &mut plan, &root, (&file, &module));
    plan.inputs.extend(config::named_by_command(planner.findings, cwd, &plan.launcher));
    plan
}

fn read(planner: &mut Planner, folder: &RepoPath, given: Option<RepoPath>) -> (RepoPath, Module) {
    let file = given.or_else(|| config::find(planner.findings, folder, CONFIG_STEMS));
    let (file, mut module) = match file.filter(|file| file.name() != "package.json") {
        Some(file) => (file.clone(), planner.load(&file)),
        None => {
            let value = package::manifest(planner.findings, folder).get("jest").cloned();
            let value = value.unwrap_or_else(|| json!({}));
            match value.as_str().and_then(|file| folder.join(file)) {
                Some(file) => (file.clone(), planner.load(&file)),
                None => {
                    let module = Module { strings: config::all_strings(&value), value };
                    (folder.join("package.json").unwrap_or_default(), module)
                }
            }
        }
    };
    let root = root_dir(&config::folder_of(&file), &module.value);
    let preset = module.value["preset"].as_str().and_then(|name| {
        let resolve = |name: &str| config::resolve(planner.findings, &root, name);
        resolve(&format!("{name}/jest-preset")).or_else(|| resolve(name))
    });
    if let Some(preset) = preset.map(|preset| planner.findings.tree.path(preset)) {
        let Module { value, strings } = config::load(planner.findings, preset);
        module.strings.extend(strings);
        module.strings.push(format!("/{preset}"));
        if let (Value::Object(settings), Value::Object(defaults)) = (&mut module.value, value) {
            for (key, value) in defaults {
                settings.entry(key).or_insert(value);
            }
        }
    }
    (file, module)
}

fn root_dir(folder: &RepoPath, settings: &Value) -> RepoPath {
    settings["rootDir"]
        .as_str()
        .and_then(|dir| in_root(folder, dir))
        .unwrap_or_else(|| folder.clone())
}

fn in_root(root: &RepoPath, path: &str) -> Option<RepoPath> {
    root.join(&path.replacen("<rootDir>", ".", 1))
}

fn add_projects(
    planner: &mut Planner,
    plan: &mut Plan,
    root: &RepoPath,
    file: &RepoPath,
    projects: &Value,
) {
    for (folder, given) in planner.projects(file, root, projects) {
        let (file, module) = read(planner, &folder, given);
        let root = root_dir(&folder, &module.value);
        let shared = plan.mark();
        add_tests(planner, plan, &root, &file, &module.value);
        add_inputs(planner, plan, &root, (&file, &module));
        plan.narrow_inputs(shared, &folder);
        plan.projects.push(folder);
    }
    for settings in config::entries(projects).iter().filter(|project| !project.is_string()) {
        // Jest reads a relative `rootDir` from where it was started, but it may be built on
        // `__dirname`. Without one, it takes the configuration's folder.
        let bases = [root, &plan.cwd.clone(), &config::folder_of(file)];
        let module = Module { strings: config::all_strings(settings), value: settings.clone() };
        for root in BTreeSet::from(bases.map(|base| root_dir(base, settings))) {
            add_tests(planner, plan, &root, file, settings);
            add_inputs(planner, plan, &root, (file, &module));
        }
    }
}

fn add_tests(
    planner: &mut Planner,
    plan: &mut Plan,
    root: &RepoPath,
    file: &RepoPath,
    settings: &Value,
) {
    // Globs match absolute paths, so one that starts with `**` may reach into any of the `roots`.
    let glob = |all: &mut Patterns, glob: &str| match glob.strip_prefix("<rootDir>/") {
        Some(rest) => all.glob(root, rest),
        None if glob.starts_with("**") => all.glob(&RepoPath::root(), glob),
        None => all.glob(root, glob),
    };
    let mut include = Vec::new();
    if let Some(setting) = settings.get("testMatch") {
        include.extend(planner.includes((file, "testMatch"), root, setting, glob));
    }
    if let Some(setting) = settings.get("testRegex") {
        let regex = |all: &mut Patterns, source: &str| all.regex(root, source);
        include.extend(planner.includes((file, "testRegex"), root, setting, regex));
    }
    if include.is_empty() {
        include.push(Pattern::Rule(RepoPath::root(), is_default_test));
        include.extend(settings.is_null().then(|| Pattern::Rule(root.clone(), looks_like_test)));
    }
    let patterns = &mut planner.patterns;
    let ignored = config::strings(&settings["testPathIgnorePatterns"]);
    let ignored = ignored.chain(config::strings(&settings["modulePathIgnorePatterns"]));
    let ignored = ignored.filter(|source| source.trim_matches('/') != "node_modules");
    let mut exclude: Vec<_> = ignored.filter_map(|source| patterns.regex(root, source)).collect();
    // A later glob takes back what an earlier one left out, so only the closing ones are certain.
    let globs = config::entries(&settings["testMatch"]);
    let closing = globs.iter().rev().take_while(|glob| negated(glob).next().is_some());
    exclude.extend(closing.flat_map(negated).filter_map(|it| glob(patterns, it)));
    // Jest sees only files with a module's extension, so a snapshot is never a test.
    exclude.push(Pattern::Rule(RepoPath::root(), |path| {
        Language::of(path).is_none_or(|it| it.ecosystem() != knockon_model::Ecosystem::Node)
    }));
    for root in roots(root, settings) {
        plan.selectors.push(Selector::new(root, include.clone(), exclude.clone()));
    }
}

fn roots(root: &RepoPath, settings: &Value) -> Vec<RepoPath> {
    let entries = config::entries(&settings["roots"]).iter();
    entries
        .map(|it| it.as_str().and_then(|it| in_root(root, it)).unwrap_or_else(|| root.clone()))
        .collect()
}

fn add_inputs(
    planner: &mut Planner,
    plan: &mut Plan,
    root: &RepoPath,
    (file, module): (&RepoPath, &Module),
) {
    let findings = &mut *planner.findings;
    let by_convention = json!("./src/setupTests");
    let setup = SETUP_KEYS.iter().map(|key| &module.value[key]).chain([&by_convention]);
    inputs::add_setup_files(findings, plan, root, &setup.collect::<Vec<_>>());
    for root in roots(root, &module.value) {
        inputs::add_mocks(findings, plan, &root);
    }
    inputs::add_inputs(findings, plan, (file, CONFIG_STEMS), &module.strings, &[root]);
}

fn is_default_test(path: &str) -> bool {
    let name = last_name(path);
    let is_bare = matches!(name.rsplit_once('.'), Some(("test" | "spec", _)));
    has_test_name(name)
        || (is_script(name) && (is_bare || path.split('/').any(|it| it == "__tests__")))
}
