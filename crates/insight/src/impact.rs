//! Whether what changed since an earlier state touches a test: by its trace, or else by imports.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;

use knockon_model::{FileId, RecordedResult, RunNumber, TestId};
use rustc_hash::FxHashMap;

use crate::differences::{ChangeContext, Difference, Differences, Since};
use crate::file_role::FileRole;
use crate::imports::{ChangedFiles, HiddenUses, ImportImpact};
use crate::inputs::InputChanges;
use crate::names::{Modules, Registries};
use crate::reason::Reason;
use crate::scripts::Scripts;
use crate::traces::{Changes, TraceImpact, TraceReader};

/// Works out each impact when it is first asked for, since most older runs are never asked about.
pub(crate) struct Impacts<'a> {
    pub context: ChangeContext<'a>,
    pub differences: Differences<'a>,
    pub inputs: InputChanges<'a>,
    uses: HiddenUses<'a>,
    modules: Modules<'a>,
    scripts: Scripts<'a>,
    registries: Registries<'a>,
    reader: TraceReader<'a>,
    of_files: Memo<(ChangedFiles, bool), ImportImpact<'a>>,
    by_imports: Memo<Since, ImportImpact<'a>>,
    by_traces: Memo<(Since, RunNumber), TraceImpact<'a>>,
}

impl<'a> Impacts<'a> {
    pub fn new(context: ChangeContext<'a>) -> Self {
        Self {
            context,
            differences: Differences::new(context),
            inputs: InputChanges::new(context),
            uses: HiddenUses::new(context.project),
            modules: Modules::new(context.project, &context.evidence.files),
            scripts: Scripts::new(context.project, context.evidence),
            registries: Registries::new(context.evidence),
            reader: TraceReader::new(context.project, context.evidence),
            of_files: Memo::default(),
            by_imports: Memo::default(),
            by_traces: Memo::default(),
        }
    }

    /// Why the test that had this result is touched. `file` is its own, if that is known.
    pub fn on_result(
        &self,
        since: Since,
        (file, test): (Option<FileId>, &TestId),
        result: &RecordedResult,
    ) -> Option<Reason> {
        let by_trace = result.trace.as_ref().and_then(|trace| {
            let impact = self.by_traces(since, result.run);
            let whole = file.and_then(|file| self.in_any_suite(&impact.by_imports, file));
            let by_name = || impact.by_names.on_test(&self.modules, file?, test);
            let apart = || {
                file.filter(|it| {
                    self.context.project.is_in_a_suite(*it)
                        && self.in_any_suite(&self.by_imports(since), *it).is_none()
                })
            };
            let is_reached = |file| self.by_imports(since).on_file(file).is_some();
            whole.or_else(by_name).or_else(|| {
                self.reader.on_trace(self.changes(), &impact, trace, (apart, is_reached))
            })
        });
        if by_trace.is_some() || self.goes_by_trace(file, result) {
            return by_trace;
        }
        if let Some(suite) = file.and_then(|file| self.context.project.suite_with_steps_in(file)) {
            return self.on_steps(since, suite);
        }
        let impact = self.by_imports(since);
        match file.filter(|file| self.context.project.is_in_a_suite(*file)) {
            Some(file) => self.in_any_suite(&impact, file),
            // What loads it is not known.
            None => impact.matters.then_some(Reason::Changed),
        }
    }

    /// Why the steps of the suite with this index are touched.
    pub fn on_steps(&self, since: Since, suite: usize) -> Option<Reason> {
        let (project, impact) = (self.context.project, self.by_imports(since));
        let steps = project.suites.suites[suite].steps.as_ref()?;
        let reached = steps.sources.iter().find_map(|&file| {
            let (cause, path) = (impact.on_file(file)?, project.tree().path(file));
            (steps.reads_documents || FileRole::of(path, project.tree()) != FileRole::Documentation)
                .then(|| Reason::Checks { file: path.clone(), cause: cause.into() })
        });
        reached.or_else(|| impact.on_suite(suite).cloned())
    }

    /// Whether the result's trace shows all that can touch its test.
    pub fn goes_by_trace(&self, file: Option<FileId>, result: &RecordedResult) -> bool {
        result.trace.as_ref().is_some_and(|trace| trace.trusted)
            && file.is_none_or(|file| self.can_be_traced(file))
    }

    /// A browser reaches the code through a server, which no trace follows.
    fn can_be_traced(&self, file: FileId) -> bool {
        !self.context.project.drives_browser(file) && !self.context.project.always_runs(file)
    }

    /// Why a test file is touched as a whole, so that it may have other tests than `run` found.
    pub fn on_test_file(
        &self,
        since: Since,
        file: FileId,
        run: Option<RunNumber>,
    ) -> Option<Reason> {
        let impact = self.for_files(since, run.filter(|_| self.can_be_traced(file)));
        match self.context.project.is_in_a_suite(file) {
            true => self.in_any_suite(&impact, file),
            false => impact.on_file(file),
        }
    }

    /// Why a test file must be collected again, though the results that `run` gave may hold.
    pub fn why_collect(&self, file: FileId, run: RunNumber) -> Option<Reason> {
        self.context.evidence.runs[&run].tracing.as_ref()?;
        self.by_traces(Since::Run(run), run).by_names.to_collect.get(&file).cloned()
    }

    /// Whether a test file reaches a module whose top level has changed since a run.
    pub fn imports_other_definitions(&self, file: FileId, run: RunNumber) -> bool {
        let diff = self.differences.diff(Since::Run(run));
        let changed = diff
            .iter()
            .filter(|(_, it)| matches!(&***it, Difference::Within(it) if it.is_top_level));
        let impact = self.of_files(&changed.map(|(file, _)| (*file, None)).collect(), true);
        self.in_any_suite(&impact, file).is_some()
    }

    /// Why a result may be due to the test files that its run did not import.
    pub fn on_missing_imports(&self, result: &RecordedResult) -> Option<Reason> {
        self.context.evidence.saw_all_reads(result.run).then_some(())?;
        let (trace, since_run) =
            (result.trace.as_ref()?, self.differences.diff(Since::Run(result.run)));
        self.registries.why_incomplete(&self.modules, (result.run, &since_run), trace)
    }

    /// Less is reached where the traces of `run` account for some of the changed files.
    pub fn for_files(&self, since: Since, run: Option<RunNumber>) -> Rc<ImportImpact<'a>> {
        match run.filter(|run| self.context.evidence.runs[run].tracing.is_some()) {
            Some(run) => self.by_traces(since, run).by_imports.clone(),
            None => self.by_imports(since),
        }
    }

    pub fn by_imports(&self, since: Since) -> Rc<ImportImpact<'a>> {
        self.by_imports.get(&since, || {
            let mut changed = match since {
                Since::Base => ChangedFiles::new(),
                Since::Run(run) => self.inputs.as_changed_files(run, false),
            };
            changed.extend(self.differences.files(since).into_iter().map(|it| (it, None)));
            self.of_files(&changed, false)
        })
    }

    fn by_traces(&self, since: Since, run: RunNumber) -> Rc<TraceImpact<'a>> {
        self.by_traces.get(&(since, run), || {
            Rc::new(
                self.reader.impact(self.changes(), since, run, |files| self.of_files(files, true)),
            )
        })
    }

    fn changes(&self) -> Changes<'_, 'a> {
        Changes {
            differences: &self.differences,
            inputs: &self.inputs,
            uses: &self.uses,
            modules: &self.modules,
            scripts: &self.scripts,
        }
    }

    fn of_files(&self, changed: &ChangedFiles, is_traced: bool) -> Rc<ImportImpact<'a>> {
        let find = || Rc::new(ImportImpact::of(&self.uses, changed, is_traced));
        self.of_files.get(&(changed.clone(), is_traced), find)
    }

    fn in_any_suite(&self, impact: &ImportImpact<'a>, file: FileId) -> Option<Reason> {
        self.context.project.suites_of(file).find_map(|suite| impact.on_test_file(suite, file))
    }
}

struct Memo<K, V>(RefCell<FxHashMap<K, Rc<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Clone + Eq + Hash, V> Memo<K, V> {
    fn get(&self, key: &K, make: impl FnOnce() -> Rc<V>) -> Rc<V> {
        let known = self.0.borrow().get(key).cloned();
        known.unwrap_or_else(|| {
            let value = make();
            self.0.borrow_mut().insert(key.clone(), value.clone());
            value
        })
    }
}
