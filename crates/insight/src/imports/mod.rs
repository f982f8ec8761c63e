//! What a change reaches when only imports and the names of files are known.

mod by_name;
mod dependents;
mod exclusion;
mod loaded;
mod unread;
mod widening;

use dependents::Dependents;
pub(crate) use dependents::{ChangedFiles, HiddenUses};
use knockon_model::{FileId, RepoPath, SETTINGS_FILE, Warning};
use rustc_hash::FxHashMap;
use widening::Widening;

use crate::file_role::{is_only_a_test, is_tool_setting};
use crate::reason::{Reason, UnknownReach};

pub(crate) struct ImportImpact<'a> {
    /// Whether anything changed that a test could notice.
    pub matters: bool,
    /// Which files select nothing, and why.
    pub notes: Vec<Warning>,
    /// Why suites are selected whole.
    pub widenings: Vec<Warning>,
    dependents: Dependents<'a>,
    has_changes: bool,
    /// One for each suite, in the suites' order.
    suites: Vec<SuiteImpact<'a>>,
    /// A changed file that a test might reach through a browser.
    for_browsers: Option<RepoPath>,
}

#[derive(Clone, Default)]
struct SuiteImpact<'a> {
    whole: Option<Reason>,
    /// The folders whose tests are all reached through a file that the runner loads for them.
    folders: FxHashMap<&'a str, Reason>,
}

impl<'a> ImportImpact<'a> {
    /// With `is_traced`, the files that tests read are known, and need not be guessed.
    pub fn of(uses: &HiddenUses<'a>, changed: &ChangedFiles, is_traced: bool) -> Self {
        let mut impact = Self {
            matters: false,
            notes: Vec::new(),
            widenings: Vec::new(),
            dependents: uses.dependents(changed.clone(), is_traced),
            has_changes: !changed.is_empty(),
            suites: vec![SuiteImpact::default(); uses.loaded.project.suites.suites.len()],
            for_browsers: None,
        };
        for (&file, cause) in changed {
            if let Some(Widening { suites, why }) = impact.take_in(uses, file) {
                let file = uses.loaded.project.path(file);
                let reason = Reason::UnknownReach { file: file.clone(), why, cause: cause.clone() };
                for index in suites {
                    impact.suites[index].whole.get_or_insert_with(|| reason.clone());
                }
                impact
                    .widenings
                    .push(Warning::new("selection_widened", reason.to_string()).at(&file));
            }
        }
        impact.add_runner_inputs();
        impact.notes.extend(exclusion::of_tests(&impact.dependents));
        impact
    }

    /// Notes what one changed file means, and gives the suites that it selects whole.
    fn take_in(&mut self, uses: &HiddenUses<'a>, file: FileId) -> Option<Widening> {
        let project = uses.loaded.project;
        let path = project.tree().path(file);
        if *path == SETTINGS_FILE {
            self.matters = true;
            // The new settings may hide what the old ones would have selected.
            let suites = (0..self.suites.len()).collect();
            return Some(Widening { suites, why: UnknownReach::Settings });
        }
        if let Some((note, counts)) = exclusion::of_change(project, &uses.loaded, file) {
            self.notes.push(note);
            if !counts {
                // With every test excluded too, there is no suite, and that must not pass.
                self.matters |= self.suites.is_empty();
                return None;
            }
        }
        if uses.is_unused_document(file) {
            let what = if is_tool_setting(path) { "a tool's setting" } else { "documentation" };
            let message =
                format!("{path} is {what} that nothing imports or tests, so it selects no test");
            self.notes.push(Warning::new("documentation", message).at(path));
            return None;
        }
        self.matters = true;
        if self.for_browsers.is_none() && !is_only_a_test(project, file) {
            self.for_browsers = Some(path.clone());
            let suites = project.suites.suites.iter().zip(&mut self.suites);
            for (suite, impact) in suites.filter(|(suite, _)| suite.blind) {
                let (suite, changed) = (Some(suite.name.clone()), path.clone());
                impact.whole.get_or_insert(Reason::DrivesBrowser { suite, changed });
            }
        }
        uses.loaded.widening(file).filter(|widening| !widening.suites.is_empty())
    }

    fn add_runner_inputs(&mut self) {
        let project = self.dependents.project;
        for (suite, impact) in project.suites.suites.iter().zip(&mut self.suites) {
            for input in &suite.inputs {
                let Some(cause) = self.dependents.reason(input.file) else { continue };
                let file = project.path(input.file);
                let reason = Reason::RunnerLoads { file, role: input.role, cause: cause.into() };
                if suite.tests.iter().all(|&test| project.tree().path(test).is_in(&input.scope)) {
                    impact.whole.get_or_insert(reason);
                } else {
                    impact.folders.entry(input.scope.as_str()).or_insert(reason);
                }
            }
        }
    }

    /// How the change reaches any file through imports and the like.
    pub fn on_file(&self, file: FileId) -> Option<Reason> {
        self.dependents.reason(file)
    }

    /// Why a test file of the suite with this index is selected.
    pub fn on_test_file(&self, suite: usize, file: FileId) -> Option<Reason> {
        let (project, suite) = (self.dependents.project, &self.suites[suite]);
        let by_input = || project.tree().path(file).folders().find_map(|it| suite.folders.get(it));
        let by_browser = || {
            let changed = self.for_browsers.clone().filter(|_| project.drives_browser(file))?;
            Some(Reason::DrivesBrowser { suite: None, changed })
        };
        self.on_file(file)
            .or_else(|| by_input().cloned())
            .or_else(|| {
                (self.has_changes && project.always_runs(file)).then_some(Reason::AlwaysRuns)
            })
            .or_else(|| suite.whole.clone())
            .or_else(by_browser)
    }

    /// Why all of a suite is selected.
    pub fn on_suite(&self, suite: usize) -> Option<&Reason> {
        self.suites[suite].whole.as_ref()
    }
}
