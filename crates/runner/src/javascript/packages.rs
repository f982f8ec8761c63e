//! JavaScript and TypeScript: the suites of each package, and which of them runs a file.

use std::collections::BTreeMap;

use knockon_model::{Ecosystem, FileId, RepoPath, Suite};
use rustc_hash::FxHashSet;

use super::names::has_test_name;
use super::package::Package;
use super::pattern::Patterns;
use super::plan::{Plan, Planner};
use super::scripts::{PackageScripts, Recognise};
use super::steps;
use crate::findings::{Findings, words};
use crate::layout;
use crate::script::SCRIPT;
use crate::test_runner::TestRunner;

pub fn discover(findings: &mut Findings, runners: &[&dyn TestRunner]) {
    let runners: Vec<_> =
        runners.iter().filter(|it| it.id().ecosystem == Ecosystem::Node).collect();
    let recognise =
        |words: &[String]| Some(runners.iter().find(|it| it.is_started_by(words))?.id());
    let tree = findings.tree;
    let mut folders = Vec::new();
    for (file, path) in tree.iter().filter(|&(file, _)| !tree.is_ghost(file)) {
        let name = path.name();
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        if name == "package.json" || runners.iter().any(|it| it.config_stems().contains(&stem)) {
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
    let (mut plans, mut packages) = (BTreeMap::<RepoPath, Vec<Plan>>::new(), Vec::new());
    for folder in folders {
        let package = Package::read(planner.findings, RepoPath::from_normal(folder));
        let above: Vec<_> =
            package.folder.folders().filter_map(|f| plans.get(f)).flatten().collect();
        let scripts = PackageScripts::read(&package, &above, &recognise);
        let own =
            runners.iter().flat_map(|it| it.discover_in_package(&mut planner, &scripts)).collect();
        plans.insert(package.folder.clone(), own);
        packages.push(package);
    }
    // The innermost package that runs a file keeps it.
    let specs = std::mem::take(&mut findings.browser_specs);
    let mut taken = specs.certain;
    for plans in plans.into_values().rev() {
        claim(findings, plans, &mut taken, &specs.all);
    }
    packages.iter().for_each(|it| add_steps(findings, it, &recognise));
}

/// Gives a package's steps to its suites. If its script only hands on to other packages, they get
/// a suite of their own.
fn add_steps(findings: &mut Findings, package: &Package, recognise: Recognise<'_>) {
    let Some((steps, hands_on)) = steps::of_test_script(findings, package, recognise) else {
        return;
    };
    let is_own = |suite: &&mut Suite| {
        suite.cwd == package.folder
            && suite.runner.ecosystem == Ecosystem::Node
            && !suite.tests.is_empty()
            && !suite.blind
    };
    let own: Vec<_> = findings.suites.iter_mut().filter(is_own).collect();
    if own.is_empty() && hands_on {
        let suite = Suite::new(SCRIPT, package.folder.clone(), words(package.manager.test));
        findings.suites.push(Suite { steps: Some(steps), ..suite });
    } else {
        // A suite that is the whole script does its steps itself.
        let runners = own.into_iter().filter(|suite| suite.runner != SCRIPT);
        runners.for_each(|suite| suite.steps = Some(steps.clone()));
    }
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
                !(taken.contains(file) || (plan.takes_the_rest && is_known))
            };
            let found: Vec<_> = selector.select(findings).filter(is_free).collect();
            if !selector.in_source {
                findings.test_code.extend(&found);
            }
            tests.extend(found);
        }
        claimed.extend(tests.iter().copied());
        findings.suites.push(plan.into_suite(tests));
    }
    taken.extend(claimed);
}
