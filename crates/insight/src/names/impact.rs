//! What changed definitions have been found to touch, and whether a trace is among it.

use std::sync::Arc;

use knockon_model::{Context, FileId, Input, InputKind, LineSet, Span, TestId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Modules, Step};
use crate::Project;
use crate::differences::{Diff, lines_in_run};
use crate::edits::Extent;
use crate::imports::ChangedFiles;
use crate::reason::Reason;

pub(crate) type Cause = Arc<Reason>;

/// What changed definitions touch in the traces of one run.
#[derive(Default)]
pub(crate) struct NameImpact {
    /// The modules that may do anything else as they load.
    pub whole: ChangedFiles,
    /// The files that must be collected again: to list their tests, or to load a module.
    pub to_collect: FxHashMap<FileId, Reason>,
    /// The scripts of which anything may differ for those that have loaded them.
    pub reloaded: FxHashMap<FileId, Cause>,
    /// By name, the JavaScript packages that a manifest or a lockfile has otherwise.
    pub packages: FxHashMap<String, Cause>,
    /// In the lines of the run.
    statements: FxHashMap<FileId, Vec<Touched>>,
    /// The modules in which a top-level name has changed.
    pub(super) namespaces: FxHashMap<FileId, Cause>,
    /// By file and name: tests, and classes of tests.
    pub(super) tests: FxHashMap<(FileId, String), Cause>,
    /// Code that git ignores, and that holds a changed name.
    pub(super) ignored_code: FxHashMap<Input, Cause>,
    /// Data, such as a logging configuration, that holds one after the name of its module.
    pub(super) data: FxHashMap<FileId, Cause>,
    /// The names of changed methods, which may be tests of a class in any file.
    pub(super) methods: FxHashMap<String, Cause>,
    /// One of the definitions that changed.
    pub(super) first: Option<Cause>,
    /// What has been followed already.
    pub(super) done: FxHashSet<(Step, Extent)>,
    touched: FxHashSet<(FileId, Span, When)>,
}

struct Touched {
    span: Span,
    when: When,
    cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum When {
    Always,
    /// What a module does with a definition as it loads is followed by name.
    UnlessImporting,
}

impl NameImpact {
    /// Notes that code which ran some of today's lines is touched.
    pub fn touch_always(
        &mut self,
        at: (Project<'_>, &Diff),
        file: FileId,
        today: Span,
        cause: &Cause,
    ) {
        self.touch(at, (file, today, When::Always), cause);
    }

    pub(super) fn touch(
        &mut self,
        (project, since_run): (Project<'_>, &Diff),
        (file, today, when): (FileId, Span, When),
        cause: &Cause,
    ) {
        if self.touched.insert((file, today, when)) {
            let spans = lines_in_run(since_run, file, today).into_iter();
            let (path, line) = (project.path(file), today.first);
            let cause = Arc::new(Reason::RunsMention { file: path, line, cause: cause.clone() });
            let touched = spans.map(|span| Touched { span, when, cause: cause.clone() });
            self.statements.entry(file).or_default().extend(touched);
        }
    }

    pub fn collect_dependents(&mut self, project: Project<'_>, module: FileId, reason: &Reason) {
        let reach = project.graph.reach_dependents([module]);
        for (file, _) in reach.iter().filter(|(file, _)| project.is_in_a_suite(*file)) {
            self.to_collect.entry(file).or_insert_with(|| reason.clone());
        }
    }

    /// Why a context is touched by a script or a package that it loaded. `id` is as for [`Self::on_files`].
    pub fn on_loaded(
        &self,
        project: Project<'_>,
        context: &Context,
        id: impl Fn(&u32) -> Option<FileId>,
    ) -> Option<Reason> {
        let mut loaded = context.loaded.iter().filter_map(id);
        let by_script = loaded.find_map(|file| Some((file, self.reloaded.get(&file)?.clone())));
        let by_script =
            by_script.map(|(file, cause)| Reason::Loads { module: project.path(file), cause });
        let mut packages = context.inputs.iter().filter(|it| it.kind == InputKind::Package);
        by_script.or_else(|| {
            packages.find_map(|it| self.packages.get(&it.name)).map(|it| Reason::clone(it))
        })
    }

    /// Grows with all that is found.
    pub fn size(&self) -> usize {
        self.done.len()
    }

    /// Why code that ran these lines of a file is touched. `importing` is the module whose import
    /// ran them, if one did.
    pub fn on_lines(
        &self,
        file: FileId,
        ran: &LineSet,
        importing: Option<FileId>,
    ) -> Option<Reason> {
        let counts = |it: &&Touched| it.when == When::Always || importing.is_none();
        let mut touched = self.statements.get(&file).into_iter().flatten().filter(counts);
        let cause = touched.find(|it| ran.touches(it.span.first, it.span.last)).map(|it| &it.cause);
        // The first line stands for a module that was imported by a computed name.
        let by_name =
            || self.namespaces.get(&file).filter(|_| importing != Some(file) && ran.contains(1));
        cause.or_else(by_name).map(|it| Reason::clone(it))
    }

    /// Why a context is touched through a file that it used, and that holds a changed name. `id`
    /// gives today's file for one of the evidence's.
    pub fn on_files(
        &self,
        context: &Context,
        id: impl Fn(&u32) -> Option<FileId>,
    ) -> Option<Reason> {
        let mut inputs = context.inputs.iter().filter(|_| !self.ignored_code.is_empty());
        let by_data = || context.opened.iter().find_map(|at| self.data.get(&id(at)?));
        inputs.find_map(|it| self.ignored_code.get(it)).or_else(by_data).map(|it| Reason::clone(it))
    }

    /// Why a test is touched whatever it ran, as one that was skipped may be.
    pub fn on_test(&self, modules: &Modules<'_>, file: FileId, test: &TestId) -> Option<Reason> {
        let first = self.first.as_ref()?;
        let outermost = test.without_parameters().split("::").nth(1).unwrap_or_default();
        let named = [outermost, test.name()]
            .into_iter()
            .find_map(|it| self.tests.get(&(file, it.to_owned())));
        let named =
            named.or_else(|| self.methods.get(test.name()).filter(|_| outermost != test.name()));
        // Which names the examples of a doctest use is not known.
        let is_doctest = || {
            !test.file().ends_with(".py")
                || (!test.name().starts_with("test") && modules.holders(">>>").contains(&file))
        };
        let reason = Reason::clone(named.or_else(|| is_doctest().then_some(first))?);
        Some(match reason {
            Reason::UsesDefinition { name, .. } if name.ends_with(test.name()) => Reason::Changed,
            reason => reason,
        })
    }
}
