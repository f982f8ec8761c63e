//! The files that a runner loads for tests that do not import them.

use knockon_model::RepoPath;
use serde_json::Value;

use super::config::{ROLE, candidates, folder_of, resolve, strings};
use super::names::has_test_name;
use super::plan::Plan;
use crate::findings::{Findings, suite_wide};

/// Adds the inputs that come with a configuration: its file, a deleted one that may have been in
/// force, and each file that one of its strings names when read from one of `bases`.
pub fn add_inputs(
    findings: &mut Findings,
    plan: &mut Plan,
    (file, stems): (&RepoPath, &[&str]),
    strings: &[String],
    bases: &[&RepoPath],
) {
    let tree = findings.tree;
    let folder = folder_of(file);
    let deleted = candidates(findings, &folder, stems).filter(|&file| tree.is_ghost(file));
    for file in deleted.chain(tree.find(file)).collect::<Vec<_>>() {
        plan.inputs.push(suite_wide(file, ROLE));
        if tree.path(file).name().contains(plan.name) {
            findings.test_code.push(file);
        }
    }
    for base in bases.iter().copied().chain([&folder]) {
        let named = strings.iter().filter_map(|name| resolve(findings, base, name));
        let named = named.filter(|&file| !has_test_name(tree.path(file)));
        plan.inputs
            .extend(named.map(|file| suite_wide(file, "named in the test runner's configuration")));
    }
}

/// Adds the setup files that these settings name. They serve only the tests.
pub fn add_setup_files(
    findings: &mut Findings,
    plan: &mut Plan,
    root: &RepoPath,
    settings: &[&Value],
) {
    let names = settings.iter().flat_map(|setting| strings(setting));
    for file in names.filter_map(|name| resolve(findings, root, name)).collect::<Vec<_>>() {
        plan.inputs.push(suite_wide(file, "a setup file"));
        // A polyfill of the product may be loaded as one too.
        let path = findings.tree.path(file).relative_to(root).unwrap_or(findings.tree.path(file));
        let path = path.to_lowercase();
        if ["test", "jest", "setup", "teardown", "mock"].iter().any(|word| path.contains(word)) {
            findings.test_code.push(file);
        }
    }
}

/// Adds the `__mocks__` folder in `root`, whose modules stand in for packages.
pub fn add_mocks(findings: &Findings, plan: &mut Plan, root: &RepoPath) {
    let mocks = root.join("__mocks__").into_iter().flat_map(|folder| findings.tree.below(&folder));
    plan.inputs.extend(mocks.map(|(file, _)| suite_wide(file, "a mock of a package")));
}
