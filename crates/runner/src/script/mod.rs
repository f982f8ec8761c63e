//! A package's `test` script, with a runner that knockon cannot give a list of files.

use std::path::Path;

use knockon_model::{Ecosystem, Runner, Suite};

use crate::browser::{self, BROWSER};
use crate::findings::{suite_wide, words};
use crate::installation::{Problem, Severity, node_problem};
use crate::javascript::config;
use crate::javascript::package::Package;
use crate::javascript::pattern::Pattern;
use crate::javascript::plan::{Plan, Planner, Selector, looks_like_test};
use crate::javascript::scripts::{PackageScripts, commands};
use crate::javascript::steps::hands_on;
use crate::shell;
use crate::test_runner::TestRunner;

pub const SCRIPT: Runner = Runner { name: "script", ecosystem: Ecosystem::Node };
/// Programs that run no tests.
const CHECKERS: [&str; 9] =
    ["eslint", "tsc", "prettier", "biome", "xo", "echo", "exit", "true", ":"];

pub struct Script;

impl TestRunner for Script {
    fn id(&self) -> Runner {
        SCRIPT
    }

    fn discover_in_package(&self, planner: &mut Planner, scripts: &PackageScripts) -> Vec<Plan> {
        let folder = &scripts.package.folder;
        let mut suites = planner.findings.suites.iter();
        let has_browser =
            suites.any(|it| it.runner == BROWSER && it.cwd.is_in(folder) && !it.tests.is_empty());
        let may_run_tests = |command: &Vec<String>| {
            let is_browser = has_browser && command.iter().any(|word| browser::is_program(word));
            !is_browser
                && !hands_on(command)
                && command.first().is_some_and(|program| !CHECKERS.contains(&program.as_str()))
        };
        let is_suite = scripts.package.has_test_script()
            && !scripts.above.iter().any(|plan| plan.projects.contains(folder))
            && scripts.unknown.iter().any(may_run_tests);
        Vec::from_iter(is_suite.then(|| plan(planner, scripts.package)))
    }

    fn problems(&self, suite: &Suite, _: &Path, cwd: &Path) -> Vec<Problem> {
        let what =
            "knockon does not know its runner, so without a report it records only its exit status";
        let measured = self.coverage_command(suite).unwrap_or_default();
        let fix = format!("have it write JUnit XML; `{measured}` measures lines");
        node_problem(suite, cwd, None)
            .into_iter()
            .chain([Problem::new(Severity::Note, what, fix)])
            .collect()
    }

    fn takes_selection(&self) -> bool {
        false
    }

    fn goes_by_status(&self) -> bool {
        true
    }

    fn coverage_command(&self, suite: &Suite) -> Option<String> {
        Some(format!("npx c8 --reporter=lcov {}", shell::line(&suite.launcher)))
    }
}

/// The suite that is the whole `test` script.
fn plan(planner: &mut Planner, package: &Package) -> Plan {
    let folder = &package.folder;
    let mut plan = Plan::new("script", SCRIPT, folder, words(package.manager.test));
    plan.takes_the_rest = true;
    let include = vec![Pattern::Rule(folder.clone(), looks_like_test)];
    let mut named: Vec<String> = commands(package, "test").concat();
    plan.blind = named.iter().flat_map(|word| word.split(' ')).any(browser::is_program);
    for stem in [".mocharc", "ava.config", "karma.conf", "playwright.config", "cypress.config"] {
        if let Some(file) = config::find(planner.findings, folder, &[stem]) {
            plan.inputs
                .extend(planner.findings.tree.find(&file).map(|f| suite_wide(f, config::ROLE)));
            named.extend(config::load(planner.findings, &file).strings);
        }
    }
    named.extend(
        ["mocha", "ava"].iter().flat_map(|key| config::all_strings(&package.manifest[key])),
    );
    plan.inputs.extend(config::named_by_command(planner.findings, folder, &named));
    plan.selectors.push(Selector::new(folder.clone(), include, Vec::new()));
    plan
}
