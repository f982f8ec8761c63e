//! The test files that a change calls for, each with its reason.

use knockon_model::{FileId, Suite, Warning};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Project;
use crate::kind::is_tool_setting;
use crate::trail::Trail;
use crate::widening::Loaded;

#[derive(Debug)]
pub struct Selection {
    /// One for each suite, in the suites' order.
    pub picks: Vec<Pick>,
    /// Why suites were widened, and which files select nothing.
    pub notes: Vec<Warning>,
    /// Whether anything changed that a test could notice.
    pub matters: bool,
}

/// What is selected in one suite.
#[derive(Debug)]
pub struct Pick {
    pub basis: Basis,
    /// Why the whole suite must run, when it must.
    pub reason: Option<String>,
    /// In path order.
    pub tests: Vec<(FileId, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Imports,
    All,
}

pub fn select(project: Project<'_>, changed: &[FileId]) -> Selection {
    let (tree, suites) = (project.tree(), &project.suites.suites);
    let loaded = Loaded::new(project);
    let trail = Trail::follow(project, &loaded, changed);
    let mut whole: Vec<Option<String>> = vec![None; suites.len()];
    let (mut notes, mut matters) = (Vec::new(), false);

    for &file in changed {
        let path = tree.path(file);
        if trail.is_idle_document(file) {
            let what = if is_tool_setting(path) { "a tool's setting" } else { "documentation" };
            let message =
                format!("{path} is {what} that nothing imports or tests, so it selects no test");
            notes.push(Warning::new("documentation", message).at(path));
            continue;
        }
        matters = true;
        for (suite, whole) in suites.iter().zip(&mut whole).filter(|(suite, _)| suite.blind) {
            whole.get_or_insert_with(|| {
                format!("{} does not import what it tests, and {path} changed", suite.name)
            });
        }
        if let Some(widening) = loaded.widening(file).filter(|widening| !widening.suites.is_empty())
        {
            let reason = format!("{path} {}", widening.why);
            for index in widening.suites {
                whole[index].get_or_insert_with(|| reason.clone());
            }
            notes.push(Warning::new("selection_widened", reason).at(path));
        }
    }
    let picks = suites.iter().zip(whole).map(|(suite, whole)| pick(suite, whole, &trail)).collect();
    Selection { picks, notes, matters }
}

fn pick(suite: &Suite, mut whole: Option<String>, trail: &Trail<'_>) -> Pick {
    let tree = trail.project.tree();
    let mut scopes = FxHashMap::default();
    for input in &suite.inputs {
        let Some(how) = trail.reason(input.file) else { continue };
        let reason = format!("{}, {}, {how}", tree.path(input.file), input.role);
        if suite.tests.iter().all(|&test| tree.path(test).is_in(&input.scope)) {
            whole.get_or_insert(reason);
        } else {
            scopes.entry(input.scope.as_str()).or_insert(reason);
        }
    }
    let reason = |test: FileId| {
        let by_input = || tree.path(test).folders().find_map(|folder| scopes.get(folder).cloned());
        trail.reason(test).or_else(by_input).or_else(|| whole.clone())
    };
    let tests = suite.tests.iter().filter_map(|&test| Some((test, reason(test)?))).collect();
    Pick { basis: if whole.is_some() { Basis::All } else { Basis::Imports }, reason: whole, tests }
}
