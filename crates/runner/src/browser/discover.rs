//! The suites that the configuration files of Playwright, Cypress and WebdriverIO declare.

use knockon_model::{Ecosystem, RepoPath, Runner};
use serde_json::{Value, json};

use crate::findings::{suite_wide, upwards, words};
use crate::javascript::config;
use crate::javascript::inputs;
use crate::javascript::names::{has_test_name, is_script};
use crate::javascript::package::Package;
use crate::javascript::pattern::Pattern;
use crate::javascript::plan::{Plan, Planner, Selector, looks_like_test};
use crate::layout;

pub const BROWSER: Runner = Runner { name: "browser", ecosystem: Ecosystem::Node };

struct Tool {
    program: &'static str,
    /// How its configuration file's stem ends.
    suffix: &'static str,
    /// Text that marks a spec as one that no other runner can run.
    marks: &'static [&'static str],
    plans: fn(&mut Planner, &Package, &RepoPath, &Value) -> Vec<Plan>,
}

const TOOLS: [Tool; 3] = [
    Tool { program: "playwright", suffix: ".config", marks: &["@playwright/"], plans: playwright },
    Tool { program: "cypress", suffix: ".config", marks: &[" cy.", "\tcy."], plans: cypress },
    Tool { program: "wdio", suffix: ".conf", marks: &["@wdio/", "browser.url("], plans: wdio },
];
const SETUP: &str = "a setup file";
const UNIT_RUNNERS: [&str; 3] = ["vitest", "node:test", "@jest/globals"];

pub fn find(planner: &mut Planner) {
    let tree = planner.findings.tree;
    for (file, path) in tree.iter() {
        let name = path.name();
        let Some(tool) = TOOLS.iter().find(|tool| name.starts_with(tool.program)) else { continue };
        let stem = name.rsplit_once('.').and_then(|(stem, _)| stem.strip_suffix(tool.suffix));
        if stem.is_none() || !is_script(name) || tree.is_ghost(file) || layout::is_sample(path) {
            continue;
        }
        let folder = config::folder_of(path);
        let home = upwards(&folder).find(|it| planner.findings.has(it, "package.json"));
        let package = Package::read(planner.findings, home.unwrap_or(folder.clone()));
        // A file such as `playwright.base.config.ts` is a suite only if a script runs it.
        let scripts = config::all_strings(&package.manifest["scripts"]);
        if stem != Some(tool.program) && !scripts.iter().any(|script| script.contains(name)) {
            continue;
        }
        let module = planner.load(path);
        for mut plan in (tool.plans)(planner, &package, path, &module.value) {
            inputs::add_inputs(planner.findings, &mut plan, (path, &[]), &module.strings, &[]);
            planner.findings.test_code.push(file);
            claim(planner, tool, plan);
        }
    }
}

/// Whether a word of a script starts one of these tools.
pub fn is_program(word: &str) -> bool {
    TOOLS.iter().any(|tool| layout::last_name(word) == tool.program)
}

fn claim(planner: &mut Planner, tool: &Tool, mut plan: Plan) {
    let findings = &mut *planner.findings;
    let mut tests: Vec<_> = plan.selectors.iter().flat_map(|it| it.select(findings)).collect();
    tests.sort_unstable();
    tests.dedup();
    tests.retain(|&file| {
        let text = findings.files.text(findings.tree.path(file)).unwrap_or_default();
        let imports = |name| ['"', '\''].iter().any(|it| text.contains(&format!("{it}{name}{it}")));
        let is_unit_test = UNIT_RUNNERS.iter().any(imports);
        if !is_unit_test && tool.marks.iter().any(|mark| text.contains(mark)) {
            findings.browser_specs.certain.insert(file);
        }
        !is_unit_test
    });
    // Naming a spec in the configuration does not make the others depend on it.
    plan.inputs.retain(|it| it.role == SETUP || tests.binary_search(&it.file).is_err());
    findings.browser_specs.all.extend(&tests);
    findings.test_code.extend(&tests);
    plan.blind = true;
    findings.suites.push(plan.into_suite(tests));
}

fn playwright(planner: &mut Planner, package: &Package, file: &RepoPath, all: &Value) -> Vec<Plan> {
    let mut plan = start("playwright", package, &package.folder, "playwright test");
    let relative = file.relative_to(&package.folder).unwrap_or(file);
    if !relative.starts_with("playwright.config.") {
        plan.launcher.push(format!("--config={relative}"));
    }
    let (folder, projects) = (config::folder_of(file), config::entries(&all["projects"]));
    let needed = projects.iter().flat_map(|it| [&it["dependencies"], &it["teardown"]]);
    let needed: Vec<_> = needed.flat_map(config::strings).collect();
    for project in if projects.is_empty() { &[Value::Null][..] } else { projects } {
        let setting = |key| project.get(key).or(all.get(key));
        let dir =
            setting("testDir").map_or(Some("."), Value::as_str).and_then(|it| folder.join(it));
        let dir = dir.unwrap_or_else(|| {
            planner.findings.unclear(file, "`testDir` is computed");
            folder.clone()
        });
        let mut compile = |entry: &Value| match (entry.as_str(), entry["regex"].as_str()) {
            (Some(glob), _) => planner.patterns.ending(glob),
            (_, regex) => planner.patterns.regex(&dir, regex?),
        };
        let ignored = setting("testIgnore").map_or(&[][..], config::entries);
        let exclude = ignored.iter().filter_map(&mut compile).collect();
        let usual = || vec![Pattern::Rule(dir.clone(), |it| has_test_name(&it.to_lowercase()))];
        let include =
            setting("testMatch").map(|it| config::entries(it).iter().map(compile).collect());
        let include = include.unwrap_or_else(|| Some(usual())).unwrap_or_else(|| {
            planner.findings.unclear(file, "part of `testMatch` is computed or not understood");
            vec![Pattern::Rule(dir.clone(), looks_like_test)]
        });
        let selector = Selector::new(dir, include, exclude);
        if project["name"].as_str().is_some_and(|name| needed.contains(&name)) {
            plan.inputs.extend(selector.select(planner.findings).map(|it| suite_wide(it, SETUP)));
        }
        plan.selectors.push(selector);
    }
    vec![plan]
}

fn cypress(planner: &mut Planner, package: &Package, file: &RepoPath, all: &Value) -> Vec<Plan> {
    const KINDS: [(&str, &str, &str, &str); 2] = [
        ("e2e", "cypress", "cypress run", "cypress/e2e/**/*.cy.{js,jsx,ts,tsx}"),
        ("component", "cypress-component", "cypress run --component", "**/*.cy.{js,jsx,ts,tsx}"),
    ];
    let (folder, tree) = (config::folder_of(file), planner.findings.tree);
    let (mut plans, mut e2e) = (Vec::new(), Vec::new());
    for (kind, name, command, usual) in KINDS {
        if kind == "component" && all.get(kind).is_none() {
            continue;
        }
        let mut plan = start(name, package, &folder, command);
        if !file.name().starts_with("cypress.config.") {
            plan.launcher.push(format!("--config-file={}", file.name()));
        }
        let specs = all[kind].get("specPattern").cloned().unwrap_or_else(|| json!(usual));
        let include = globs(planner, (file, "specPattern"), &specs);
        let mut exclude = exclusions(planner, &folder, &all[kind]["excludeSpecPattern"]);
        // Component tests leave out whatever is an end-to-end test.
        exclude.append(&mut e2e);
        e2e.clone_from(&include);
        plan.selectors.extend(Selector::covering(include, &exclude));
        for support in
            ["cypress/support", "cypress/fixtures"].iter().filter_map(|it| folder.join(it))
        {
            plan.inputs
                .extend(tree.below(&support).map(|(it, _)| suite_wide(it, "a support file")));
            planner.findings.test_code.extend(tree.below(&support).map(|(it, _)| it));
        }
        plans.push(plan);
    }
    plans
}

fn wdio(planner: &mut Planner, package: &Package, file: &RepoPath, all: &Value) -> Vec<Plan> {
    let mut plan = start("wdio", package, &package.folder, "wdio run");
    plan.launcher.push(format!("./{}", file.relative_to(&package.folder).unwrap_or(file)));
    // A nested list is a group of specs that share a worker.
    let specs = config::entries(&all["specs"]).iter().flat_map(config::entries).cloned().collect();
    let include = globs(planner, (file, "specs"), &specs);
    let exclude = exclusions(planner, &config::folder_of(file), &all["exclude"]);
    plan.selectors.extend(Selector::covering(include, &exclude));
    vec![plan]
}

fn start(name: &'static str, package: &Package, cwd: &RepoPath, command: &str) -> Plan {
    Plan::new(name, BROWSER, cwd, words(&format!("{} {command}", package.manager.exec)))
}

fn globs(planner: &mut Planner, (file, key): (&RepoPath, &str), setting: &Value) -> Vec<Pattern> {
    let folder = config::folder_of(file);
    planner.includes((file, key), &folder, setting, |all, glob| all.glob(&folder, glob))
}

fn exclusions(planner: &mut Planner, folder: &RepoPath, setting: &Value) -> Vec<Pattern> {
    config::strings(setting).filter_map(|glob| planner.patterns.glob(folder, glob)).collect()
}
