//! JavaScript and TypeScript: the suites of each package, and which of them runs a file.

pub mod browser;
mod builtin;
pub mod config;
pub mod evaluate;
mod jest;
pub mod package;
mod pattern;
pub mod plan;
pub mod script;
mod vitest;

use std::collections::BTreeMap;

use knockon_model::{FileId, Language, RepoPath, Runner, Suite};
use rustc_hash::FxHashSet;

use crate::findings::Findings;
use crate::layout;
use package::Package;
use pattern::Patterns;
use plan::{Plan, Planner};
use script::Invocation;

/// A runner that reads a configuration file.
struct Framework {
    runner: Runner,
    /// The name of its program and of its package.
    name: &'static str,
    /// Files that declare a suite, without their extensions and in order of precedence.
    config_stems: &'static [&'static str],
    plan: fn(&mut Planner, &Package, &Invocation) -> Plan,
}

const FRAMEWORKS: [Framework; 2] = [vitest::FRAMEWORK, jest::FRAMEWORK];

pub fn find(findings: &mut Findings) {
    let tree = findings.tree;
    let mut folders = Vec::new();
    for (file, path) in tree.iter().filter(|&(file, _)| !tree.is_ghost(file)) {
        let name = path.name();
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        if name == "package.json" || FRAMEWORKS.iter().any(|it| it.config_stems.contains(&stem)) {
            folders.push(path.folder());
        } else if has_test_name(name) {
            findings.expected.push(file);
            findings.test_code.push(file);
        }
    }
    folders.retain(|folder| !layout::is_sample(folder));
    folders.sort_unstable();
    folders.dedup();

    let mut planner = Planner { findings, patterns: Patterns::default() };
    let specs = browser::find(&mut planner);
    let mut plans = BTreeMap::<RepoPath, Vec<Plan>>::new();
    for folder in folders {
        let package = Package::read(planner.findings, RepoPath::from_normal(folder));
        let above: Vec<_> =
            package.folder.folders().filter_map(|f| plans.get(f)).flatten().collect();
        let own = plan_package(&mut planner, &package, &above);
        plans.insert(package.folder, own);
    }
    // The innermost package that runs a file keeps it.
    let mut taken = specs.certain;
    for plans in plans.into_values().rev() {
        claim(findings, plans, &mut taken, &specs.all);
    }
}

/// `a.test.ts` or `a.spec.js`.
fn has_test_name(name: &str) -> bool {
    let stem = name.rsplit_once('.').map_or("", |(stem, _)| stem);
    (stem.ends_with(".test") || stem.ends_with(".spec")) && is_script(name)
}

fn is_script(path: &str) -> bool {
    matches!(Language::of(path), Some(Language::JavaScript | Language::TypeScript))
}

fn plan_package(planner: &mut Planner, package: &Package, above: &[&Plan]) -> Vec<Plan> {
    let invocations = script::invocations(package);
    let has_script = package.has_test_script();
    let mut plans = Vec::new();
    for framework in &FRAMEWORKS {
        let mut outer = above.iter().filter(|plan| plan.runner == framework.runner).peekable();
        let is_nested = outer.peek().is_some();
        if outer.any(|plan| plan.projects.contains(&package.folder)) {
            continue;
        }
        let mut own: Vec<_> =
            invocations.iter().filter(|it| it.runner == framework.runner).collect();
        let is_configured = package.manifest.get(framework.name).is_some()
            || config::find(planner.findings, &package.folder, framework.config_stems).is_some();
        // A dependency alone is weak evidence, as it may serve other packages or be left over.
        let is_implied = package.depends_on(framework.name) && !has_script && !is_nested;
        let plain = Invocation::plain(framework.runner, framework.name);
        if own.is_empty() && (is_configured || is_implied) {
            own.push(&plain);
        }
        plans.extend(own.into_iter().map(|it| (framework.plan)(planner, package, it)));
    }
    let builtin = invocations.iter().filter(|it| it.runner == Runner::Node);
    plans.extend(builtin.map(|it| builtin::plan(planner, package, it)));
    let is_project = above.iter().any(|plan| plan.projects.contains(&package.folder));
    let mut suites = planner.findings.suites.iter();
    let has_browser = suites.any(|it| {
        it.runner == Runner::Browser && it.cwd.is_in(&package.folder) && !it.tests.is_empty()
    });
    if has_script && !is_project && script::runs_unknown_program(package, has_browser) {
        plans.push(script::plan(planner, package));
    }
    plans
}

fn claim(
    findings: &mut Findings,
    plans: Vec<Plan>,
    taken: &mut FxHashSet<FileId>,
    specs: &FxHashSet<FileId>,
) {
    let mut claimed = FxHashSet::default();
    for plan in plans {
        let mut tests = Vec::new();
        for selector in &plan.selectors {
            let is_free = |file: &FileId| {
                let is_known = claimed.contains(file) || specs.contains(file);
                !taken.contains(file) && (plan.runner != Runner::Script || !is_known)
            };
            let found: Vec<_> = selector.select(findings).filter(is_free).collect();
            if !selector.in_source {
                findings.test_code.extend(&found);
            }
            tests.extend(found);
        }
        claimed.extend(tests.iter().copied());
        findings.suites.push(Suite {
            name: plan.name.to_owned(),
            runner: plan.runner,
            cwd: plan.cwd,
            launcher: plan.launcher,
            tests,
            inputs: plan.inputs,
            blind: plan.blind,
            prunes_snapshots: false,
            parts: Vec::new(),
        });
    }
    taken.extend(claimed);
}
