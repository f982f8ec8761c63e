//! The test files that a change calls for, each with its reason.

use knockon_model::{FileId, SETTINGS_FILE, Suite, Warning};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::kind::{is_named_as_test, is_tool_setting};
use crate::trail::{Causes, Trail};
use crate::widening::Loaded;
use crate::{Project, exclusion};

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
    Coverage,
    Imports,
    All,
}

pub fn select(project: Project<'_>, changed: &[FileId]) -> Selection {
    follow(project, changed, Causes::default()).0
}

/// `causes` explains those of `changed` that only behave as if they had changed.
pub(crate) fn follow<'a>(
    project: Project<'a>,
    changed: &[FileId],
    causes: Causes,
) -> (Selection, Trail<'a>) {
    let (tree, suites) = (project.tree(), &project.suites.suites);
    let loaded = Loaded::new(project);
    let trail = Trail::follow(project, &loaded, changed, causes);
    let mut whole: Vec<Option<String>> = vec![None; suites.len()];
    let (mut notes, mut matters) = (Vec::new(), false);

    let mut unseen = None;

    for &file in changed {
        let path = tree.path(file);
        if *path == SETTINGS_FILE {
            // The new settings may hide what the old ones would have selected.
            let reason = format!("{path} changed, and it decides which tests are selected");
            whole.fill(Some(reason.clone()));
            notes.push(Warning::new("selection_widened", reason).at(path));
            matters = true;
            continue;
        }
        if let Some((note, counts)) = exclusion::of_change(project, &loaded, file) {
            notes.push(note);
            if !counts {
                // With every test excluded too, there is no suite, and that must not pass.
                matters |= suites.is_empty();
                continue;
            }
        }
        if trail.is_idle_document(file) {
            let what = if is_tool_setting(path) { "a tool's setting" } else { "documentation" };
            let message =
                format!("{path} is {what} that nothing imports or tests, so it selects no test");
            notes.push(Warning::new("documentation", message).at(path));
            continue;
        }
        matters = true;
        if unseen.is_none() && !is_only_a_test(project, file) {
            let reason = format!("does not import what it tests, and {path} changed");
            for (suite, whole) in suites.iter().zip(&mut whole).filter(|(suite, _)| suite.blind) {
                whole.get_or_insert_with(|| format!("{} {reason}", suite.name));
            }
            unseen = Some(reason);
        }
        if let Some(widening) = loaded.widening(file).filter(|widening| !widening.suites.is_empty())
        {
            let cause = trail.cause(file).map(|it| format!("{it}, and ")).unwrap_or_default();
            let reason = format!("{path} {cause}{}", widening.why);
            for index in widening.suites {
                whole[index].get_or_insert_with(|| reason.clone());
            }
            notes.push(Warning::new("selection_widened", reason).at(path));
        }
    }
    notes.extend(exclusion::of_tests(&trail));
    let picks = suites
        .iter()
        .zip(whole)
        .map(|(suite, whole)| pick(suite, whole, unseen.as_deref(), &trail, !changed.is_empty()))
        .collect();
    (Selection { picks, notes, matters }, trail)
}

/// Whether the file is a test and no part of the product, which a module with doctests is.
pub(crate) fn is_only_a_test(project: Project<'_>, file: FileId) -> bool {
    let (tree, suites) = (project.tree(), project.suites);
    let is_run = || suites.suites.iter().any(|suite| suite.tests.binary_search(&file).is_ok());
    (suites.is_test_code(file) && is_run())
        || (tree.is_ghost(file) && is_named_as_test(tree.path(file)))
}

/// `unseen` is the reason for the tests that import nothing of what they test, if they must run.
fn pick(
    suite: &Suite,
    mut whole: Option<String>,
    unseen: Option<&str>,
    trail: &Trail<'_>,
    any_change: bool,
) -> Pick {
    let tree = trail.project.tree();
    let mut scopes = FxHashMap::default();
    for input in &suite.inputs {
        let Some(how) = trail.reason(input.file) else { continue };
        let path = tree.path(input.file);
        let reason = match input.role.ends_with(path.name()) {
            true => format!("{path} {how}"),
            false => format!("{path}, {}, {how}", input.role),
        };
        if suite.tests.iter().all(|&test| tree.path(test).is_in(&input.scope)) {
            whole.get_or_insert(reason);
        } else {
            scopes.entry(input.scope.as_str()).or_insert(reason);
        }
    }
    let reason = |test: FileId| {
        let by_input = || tree.path(test).folders().find_map(|folder| scopes.get(folder).cloned());
        let always = || {
            let is_listed = trail.project.files.settings().tests.always.matches(tree.path(test));
            (any_change && is_listed)
                .then(|| format!("always runs, by `tests.always` in {SETTINGS_FILE}"))
        };
        let is_blind = trail.project.suites.blind_tests.binary_search(&test).is_ok();
        let by_browser = || unseen.filter(|_| is_blind).map(str::to_owned);
        trail
            .reason(test)
            .or_else(by_input)
            .or_else(always)
            .or_else(|| whole.clone())
            .or_else(by_browser)
    };
    let tests = suite.tests.iter().filter_map(|&test| Some((test, reason(test)?))).collect();
    Pick { basis: if whole.is_some() { Basis::All } else { Basis::Imports }, reason: whole, tests }
}
