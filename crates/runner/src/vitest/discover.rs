//! Vitest.

use knockon_model::{Ecosystem, RepoPath, Runner};
use serde_json::{Value, json};

use crate::command::options::Options;
use crate::findings::upwards;
use crate::javascript::config;
use crate::javascript::evaluate::{Module, merge};
use crate::javascript::inputs;
use crate::javascript::names::has_test_name;
use crate::javascript::package::{self, Package};
use crate::javascript::pattern::Pattern;
use crate::javascript::plan::{Plan, Planner, Selector, looks_like_test, negated};
use crate::javascript::scripts::Invocation;

pub const VITEST: Runner = Runner { name: "vitest", ecosystem: Ecosystem::Node };
/// Files that declare a suite, without their extensions and in order of precedence.
pub const CONFIG_STEMS: &[&str] = &["vitest.config", "vitest.workspace", "vitest.projects"];

const CONFIGS: [&str; 2] = ["vitest.config", "vite.config"];
const FLAGS: [&str; 5] =
    ["--globals", "--dom", "--typecheck", "--no-file-parallelism", "--no-isolate"];
const OPTIONS: [&[&str]; 8] = [
    &["--config", "-c"],
    &["--root", "-r"],
    &["--dir"],
    &["--workspace"],
    &["--environment"],
    &["--mode"],
    &["--pool"],
    &["--testTimeout", "--test-timeout"],
];

/// One configuration file, or the lack of one.
struct Config {
    file: RepoPath,
    module: Module,
}

pub fn plan(
    planner: &mut Planner,
    package: &Package,
    invocation: &Invocation,
    known: &Options,
) -> Plan {
    let cwd = &package.folder;
    let launcher = [
        invocation.start(package),
        vec!["run".to_owned()],
        invocation.kept(&FLAGS, &OPTIONS, known),
    ];
    let mut plan = Plan::new("vitest", VITEST, cwd, launcher.concat());
    let path = |base: &RepoPath, names: &[&str]| base.join(invocation.option(names)?);
    let root = path(cwd, &["--root", "-r"]).unwrap_or_else(|| cwd.clone());
    let mut main = read(planner, &root, path(&root, &["--config", "-c"]));
    let thresholds = main.module.value["test"]["coverage"].get("thresholds");
    plan.launcher.extend(invocation.coverage_check(thresholds.is_some()));
    if let Some(dir) = invocation.option(&["--dir"]) {
        main.module.value = merge(main.module.value, json!({"test": {"dir": dir}}));
    }
    let test = &main.module.value["test"];
    let inline = test.get("projects").or(test.get("workspace"));
    let workspace = path(&root, &["--workspace"])
        .or_else(|| root.join(inline?.as_str()?))
        .or_else(|| config::find(planner.findings, &root, &CONFIG_STEMS[1..]));
    let workspace = workspace.map(|file| Config { module: planner.load(&file), file });
    match (&workspace, inline) {
        (Some(list), _) => add_projects(planner, &mut plan, &root, &main, list, &list.module.value),
        (None, Some(projects)) => add_projects(planner, &mut plan, &root, &main, &main, projects),
        (None, None) => add_project(planner, &mut plan, &root, &main, &main.module.value),
    }
    plan.inputs.extend(config::named_by_command(planner.findings, cwd, &plan.launcher));
    plan
}

fn read(planner: &mut Planner, folder: &RepoPath, given: Option<RepoPath>) -> Config {
    match given.or_else(|| config::find(planner.findings, folder, &CONFIGS)) {
        Some(file) => Config { module: planner.load(&file), file },
        None => Config {
            file: folder.join("vitest.config").unwrap_or_default(),
            module: Module { value: json!({}), strings: Vec::new() },
        },
    }
}

fn add_projects(
    planner: &mut Planner,
    plan: &mut Plan,
    root: &RepoPath,
    main: &Config,
    list: &Config,
    projects: &Value,
) {
    inputs::add_setup_files(
        planner.findings,
        plan,
        root,
        &[&main.module.value["test"]["globalSetup"]],
    );
    for Config { file, module } in [main, list] {
        inputs::add_inputs(planner.findings, plan, (file, &CONFIGS), &module.strings, &[root]);
    }
    for (folder, file) in planner.projects(&list.file, root, projects) {
        let config = read(planner, &folder, file);
        let shared = plan.mark();
        add_project(planner, plan, &folder, &config, &config.module.value);
        // From Vitest 5, a project may hold further ones.
        let is_new = config.file != main.file && !plan.projects.contains(&folder);
        plan.projects.push(folder.clone());
        if let Some(nested) = config.module.value["test"].get("projects").filter(|_| is_new) {
            add_projects(planner, plan, &folder, &config, &config, nested);
        }
        plan.narrow_inputs(shared, &folder);
    }
    for project in config::entries(projects) {
        let base = match &project["extends"] {
            Value::Bool(true) => main.module.value.clone(),
            Value::String(file) => {
                let base = read(planner, root, root.join(file));
                inputs::add_inputs(
                    planner.findings,
                    plan,
                    (&base.file, &[]),
                    &base.module.strings,
                    &[root],
                );
                base.module.value
            }
            _ => json!({}),
        };
        match project {
            Value::Object(settings) => {
                // From Vitest 5, a project extends the configuration around it unless it says no.
                if !settings.contains_key("extends") && inherits(planner, root) {
                    let extended = merge(main.module.value.clone(), project.clone());
                    add_project(planner, plan, root, list, &extended);
                }
                add_project(planner, plan, root, list, &merge(base, project.clone()))
            }
            Value::Null => add_project(planner, plan, root, list, project),
            _ => {}
        }
    }
}

/// Whether Vitest may be of version 5 or later, by the nearest manifest that names it.
fn inherits(planner: &mut Planner, folder: &RepoPath) -> bool {
    let major = upwards(folder).find_map(|folder| {
        let manifest = package::manifest(planner.findings, &folder);
        let mut lists = ["devDependencies", "dependencies"].iter();
        let range = lists.find_map(|key| manifest[key]["vitest"].as_str())?;
        range.trim_start_matches(['^', '~']).split('.').next()?.parse::<u32>().ok()
    });
    major.is_none_or(|major| major >= 5)
}

fn add_project(
    planner: &mut Planner,
    plan: &mut Plan,
    folder: &RepoPath,
    config: &Config,
    settings: &Value,
) {
    let test = &settings["test"];
    let within = |base: &RepoPath, setting: &Value| base.join(setting.as_str()?);
    let root = within(folder, test.get("root").unwrap_or(&settings["root"]));
    let root = root.unwrap_or_else(|| folder.clone());
    // Vitest reads a relative `dir` from where it was started, but it may be built on `__dirname`.
    let mut dirs: Vec<_> =
        [&plan.cwd, &root].iter().filter_map(|it| within(it, &test["dir"])).collect();
    dirs.dedup();
    if dirs.is_empty() {
        dirs.push(root.clone());
    }
    for dir in &dirs {
        add_tests(planner, plan, dir, &config.file, settings);
    }
    let findings = &mut *planner.findings;
    inputs::add_setup_files(findings, plan, &root, &[&test["setupFiles"], &test["globalSetup"]]);
    inputs::add_mocks(findings, plan, &root);
    inputs::add_inputs(findings, plan, (&config.file, &CONFIGS), &config.module.strings, &[&root]);
}

fn add_tests(
    planner: &mut Planner,
    plan: &mut Plan,
    dir: &RepoPath,
    file: &RepoPath,
    settings: &Value,
) {
    let test = &settings["test"];
    let skipped = config::strings(&test["exclude"]).chain(negated(&test["include"]));
    // An excluded folder takes its content with it.
    let skipped =
        skipped.flat_map(|glob| [glob.to_owned(), format!("{}/**", glob.trim_end_matches('/'))]);
    let skipped = skipped.filter(|glob| !glob.contains("node_modules/"));
    let exclude: Vec<_> = skipped.filter_map(|glob| planner.patterns.glob(dir, &glob)).collect();
    let mut globs =
        |key, setting| planner.includes((file, key), dir, setting, |all, glob| all.glob(dir, glob));
    let is_unknown = settings.is_null() || settings.get("test").is_some_and(Value::is_null);
    let include = match test.get("include") {
        Some(setting) => globs("include", setting),
        None if is_unknown => vec![Pattern::Rule(dir.clone(), looks_like_test)],
        None => vec![Pattern::Rule(dir.clone(), has_test_name)],
    };
    plan.selectors.extend(Selector::covering(include, &exclude));
    if let Some(setting) = test.get("includeSource") {
        let selector = Selector::covering(globs("includeSource", setting), &exclude);
        plan.selectors.extend(selector.map(|it| Selector { in_source: true, ..it }));
    }
}
