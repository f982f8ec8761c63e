//! What a change touches in the traces of one run.

use std::rc::Rc;
use std::sync::Arc;

use knockon_graph::EdgeKind;
use knockon_model::{
    Context, ContextKind, Evidence, FileId, InputKind, LineSet, ManifestFormat, RecordedTrace,
    RepoPath, RunNumber, Span,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Project;
use crate::differences::{Diff, Difference, Differences, Since};
use crate::file_role::{FileRole, is_only_a_test, is_tool_setting, is_workflow};
use crate::imports::{ChangedFiles, HiddenUses, ImportImpact};
use crate::inputs::{InputChanges, Spelling};
use crate::loaded_files::LoadedRun;
use crate::names::{Modules, NameImpact};
use crate::other_files::{is_only_used_by_name, users_of_keys};
use crate::reason::{Reason, Use};
use crate::scripts::Scripts;

/// What the traces of all runs are read with.
pub(crate) struct TraceReader<'a> {
    project: Project<'a>,
    evidence: &'a Evidence,
    /// Today's id of each of the evidence's files.
    ids: Vec<Option<FileId>>,
    /// The files that tracing has seen run, by the packages that it ran with.
    seen_run: FxHashSet<(Option<u64>, FileId)>,
    seen_opened: FxHashSet<(Option<u64>, FileId)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Changes<'c, 'a> {
    pub differences: &'c Differences<'a>,
    pub inputs: &'c InputChanges<'a>,
    pub uses: &'c HiddenUses<'a>,
    pub modules: &'c Modules<'a>,
    pub scripts: &'c Scripts<'a>,
}

pub(crate) struct TraceImpact<'a> {
    /// The run whose inputs today's are compared with. The base has none.
    inputs_of: Option<RunNumber>,
    /// Of the changed files whose reach no trace can tell, and of the modules whose import is touched.
    pub by_imports: Rc<ImportImpact<'a>>,
    pub by_names: NameImpact,
    /// Why every test is touched, if it is.
    on_everyone: Option<Reason>,
    change: Rc<Diff>,
    /// How today differs from what the run saw, which numbers the lines of its traces.
    since_run: Rc<Diff>,
    /// The folders above files that were added or removed, with one such file.
    folders: FxHashMap<&'a str, FileId>,
    /// A changed file that another process might use.
    for_processes: Option<FileId>,
    /// Changed settings of a tool or of CI, which only a program from `PATH` would look for.
    for_programs: Option<FileId>,
    is_python: bool,
}

impl<'a> TraceReader<'a> {
    pub fn new(project: Project<'a>, evidence: &'a Evidence) -> Self {
        let ids: Vec<_> = evidence.files.iter().map(|path| project.tree().id(path)).collect();
        let mut used = FxHashMap::<_, Vec<bool>>::default();
        let mut mark = |run: &RunNumber, contexts: &mut dyn Iterator<Item = u32>| {
            let packages = evidence.runs[run].tracing.as_ref().and_then(|it| it.packages);
            let used = used.entry(packages).or_insert_with(|| vec![false; evidence.contexts.len()]);
            contexts.for_each(|at| used[at as usize] = true);
        };
        for (number, run) in &evidence.runs {
            run.tracing.iter().for_each(|tracing| mark(number, &mut tracing.shared.iter()));
        }
        for result in evidence.tests.values().flat_map(|test| &test.results) {
            result.trace.iter().for_each(|it| mark(&result.run, &mut it.contexts.iter().copied()));
        }
        let (mut seen_run, mut seen_opened) = (FxHashSet::default(), FxHashSet::default());
        for (packages, used) in used {
            let key = |at: &u32| Some((packages, ids[*at as usize]?));
            for (context, _) in evidence.contexts.iter().zip(used).filter(|(_, is_used)| *is_used) {
                seen_run.extend(context.lines.iter().filter_map(|(at, _)| key(at)));
                // An empty module runs no line.
                if let ContextKind::Import(module) = &context.kind {
                    seen_run.extend(key(module));
                }
                seen_opened.extend(context.opened.iter().filter_map(key));
            }
        }
        Self { project, evidence, ids, seen_run, seen_opened }
    }

    /// What changed `since` an earlier state, as it bears on the traces of `run`.
    pub fn impact(
        &self,
        changes: Changes<'_, 'a>,
        since: Since,
        run: RunNumber,
        follow: impl Fn(&ChangedFiles) -> Rc<ImportImpact<'a>>,
    ) -> TraceImpact<'a> {
        let Changes { differences, inputs, uses, modules, .. } = changes;
        let mut impact = TraceImpact {
            inputs_of: match since {
                Since::Base => None,
                Since::Run(run) => Some(run),
            },
            by_imports: follow(&ChangedFiles::new()),
            by_names: NameImpact::default(),
            on_everyone: None,
            change: differences.diff(since),
            since_run: differences.diff(Since::Run(run)),
            folders: FxHashMap::default(),
            for_processes: None,
            for_programs: None,
            is_python: self.evidence.saw_all_reads(run),
        };
        let mut unexplained = self.take_in(changes, &mut impact, run);
        for (file, cause) in
            impact.inputs_of.iter().flat_map(|it| inputs.as_changed_files(*it, impact.is_python))
        {
            impact.for_processes.get_or_insert(file);
            unexplained.entry(file).or_insert(cause);
        }
        // A module whose import is touched may define other things, and so touch further imports.
        loop {
            for (file, cause) in std::mem::take(&mut impact.by_names.whole) {
                unexplained.entry(file).or_insert(cause);
            }
            impact.by_imports = follow(&unexplained);
            let count = (unexplained.len(), impact.by_names.size());
            for context in self.evidence.shared_contexts(run) {
                let Some(cause) = self.on_context(changes, &impact, context) else { continue };
                let (ContextKind::Import(module) | ContextKind::Cached(module)) = context.kind
                else {
                    impact.on_everyone = Some(Reason::SharedCode(cause.into()));
                    continue;
                };
                let Some(file) = self.ids[module as usize] else {
                    impact.on_everyone = Some(Reason::SharedCode(cause.into()));
                    continue;
                };
                // To load a template only compiles it, and those that render it run its code.
                let is_template = !self.project.tree().path(file).ends_with(".py")
                    && !self.project.is_in_a_suite(file);
                if is_template && cause == Reason::Opens(self.project.path(file)) {
                    continue;
                }
                let (module, cause) = (self.project.path(file), cause.into());
                let reason = match (impact.by_imports.on_file(file), &context.kind) {
                    // Its importers are reached already.
                    (Some(_), _) if uses.loaded.contains(file) => continue,
                    (Some(reason), _) => reason,
                    (None, ContextKind::Import(_)) => Reason::TopLevelCode { module, cause },
                    (None, _) => {
                        let own = context
                            .lines
                            .iter()
                            .find(|(at, _)| self.ids[*at as usize] == Some(file));
                        let ran = own.map(|(_, lines)| lines.clone()).unwrap_or_default();
                        let mut names = impact.by_names.follower(
                            modules,
                            (self.evidence, run),
                            &impact.since_run,
                        );
                        names.cached(file, &ran, cause);
                        continue;
                    }
                };
                unexplained.entry(file).or_insert(Some(reason.into()));
            }
            let is_widened = impact.by_names.whole.keys().any(|it| !unexplained.contains_key(it));
            if (unexplained.len(), impact.by_names.size()) == count && !is_widened {
                return impact;
            }
        }
    }

    /// Also gives the files in which more than comments changed.
    fn take_in_python(
        &self,
        changes: Changes<'_, 'a>,
        impact: &mut TraceImpact<'a>,
        run: RunNumber,
    ) -> (ChangedFiles, Vec<FileId>) {
        let (project, tree) = (self.project, self.project.tree());
        let packages = self.evidence.runs[&run].tracing.as_ref().and_then(|it| it.packages);
        let (mut unexplained, mut edited) = (ChangedFiles::new(), Vec::new());
        let mut names =
            impact.by_names.follower(changes.modules, (self.evidence, run), &impact.since_run);
        let mut changed: Vec<_> = impact.change.iter().collect();
        changed.sort_unstable_by_key(|(file, _)| **file);
        for (&file, difference) in changed {
            let (path, has_run) = (tree.path(file), self.seen_run.contains(&(packages, file)));
            let is_plain = || is_only_used_by_name(project, (self.evidence, run), file);
            // Its package was loaded from here while the tracer ran, so it would have been seen.
            let is_never_loaded = || {
                let package = tree.id(&format!("{}/__init__.py", path.folder()));
                package.is_some_and(|it| self.seen_run.contains(&(packages, it))) && is_plain()
            };
            let is_data = FileRole::of(path, tree) == FileRole::Data;
            let is_python = path.ends_with(".py")
                || ManifestFormat::of(path).is_some_and(|it| !it.is_for_node());
            let difference = match &**difference {
                Difference::Within(_) | Difference::Keys(_) if !is_python => &Difference::Rewritten,
                difference => difference,
            };
            let is_explained = match difference {
                Difference::Within(edits) if edits.is_empty() => continue,
                Difference::Within(edits) if has_run || is_never_loaded() => {
                    names.edits(file, edits);
                    impact
                        .since_run
                        .get(&file)
                        .is_none_or(|it| matches!(**it, Difference::Within(_)))
                }
                Difference::Keys(keys) => {
                    let process = self.evidence.process(run);
                    let users =
                        process.and_then(|it| users_of_keys(changes.modules, it, file, keys));
                    let imports = users.iter().flatten();
                    imports.for_each(|(user, place, cause)| {
                        names.package_import(*user, *place, cause)
                    });
                    users.is_some()
                }
                Difference::Rewritten
                    if is_data && (has_run || self.seen_opened.contains(&(packages, file))) =>
                {
                    // A library may have kept it for other code that names it.
                    names.file(file, &[path.name()]);
                    true
                }
                Difference::AddedOrRemoved if path.ends_with(".py") => {
                    names.module(file);
                    !(has_run && tree.is_ghost(file)) && is_plain()
                }
                // A module that a test imports may have run untraced, as an installed copy does.
                _ if has_run || changes.uses.loaded.contains(file) || !is_plain() => false,
                _ if path.ends_with(".py") => true,
                _ => {
                    let stem = path.name().split('.').next().filter(|_| !is_workflow(path));
                    names.file(file, &path.split('/').chain(stem).collect::<Vec<_>>());
                    true
                }
            };
            edited.push(file);
            unexplained.extend((!is_explained).then_some((file, None)));
        }
        (unexplained, edited)
    }

    /// Notes what the traces can tell about the change, and gives the files that they cannot.
    fn take_in(
        &self,
        changes: Changes<'_, 'a>,
        impact: &mut TraceImpact<'a>,
        run: RunNumber,
    ) -> ChangedFiles {
        let (project, tree, evidence) = (self.project, self.project.tree(), self.evidence);
        let mut changed: Vec<_> = impact.change.keys().copied().collect();
        changed.sort_unstable();
        for &file in
            changed.iter().filter(|it| matches!(*impact.change[it], Difference::AddedOrRemoved))
        {
            impact.folders.extend(tree.path(file).folders().map(|folder| (folder, file)));
        }
        let (mut unexplained, edited) = match evidence.process(run).filter(|_| !impact.is_python) {
            None => self.take_in_python(changes, impact, run),
            Some(process) => {
                let (Changes { scripts, uses, .. }, TraceImpact { change, since_run, .. }) =
                    (changes, &*impact);
                let was_opened = &|file| self.seen_opened.contains(&(None, file));
                let (change, since_run) = (&change.clone(), &since_run.clone());
                let run = LoadedRun {
                    scripts,
                    uses,
                    evidence,
                    run,
                    process,
                    change,
                    since_run,
                    was_opened,
                };
                (run.take_in(&mut impact.by_names), changed)
            }
        };
        let is_setting = |file| is_workflow(tree.path(file)) || is_tool_setting(tree.path(file));
        impact.for_programs = edited.iter().copied().find(|&file| is_setting(file));
        impact.for_processes = edited.iter().copied().find(|&file| {
            FileRole::of(tree.path(file), tree) != FileRole::Documentation
                && !is_setting(file)
                && !is_only_a_test(project, file)
        });
        // An edge in `knockon.toml` stands for a use that no trace shows.
        if !project.files.settings().edges.is_empty() {
            for (file, _) in project.graph.reach_dependents(edited).iter() {
                let (via, origin) = (project.path(file), project.path(file));
                let cause = Arc::new(Reason::Uses { how: Use::Declared, via, origin, cause: None });
                let users = project.graph.dependents(file).iter();
                for user in users.filter(|edge| edge.kind == EdgeKind::Declared) {
                    unexplained.entry(user.file).or_insert(Some(cause.clone()));
                }
            }
        }
        unexplained
    }

    /// Why a test is touched by what it did, or by what it shares with all others. `apart` gives its
    /// file, if no import leads from there to the change, and `is_reached` tells that of any file.
    pub fn on_trace(
        &self,
        changes: Changes<'_, 'a>,
        impact: &TraceImpact<'a>,
        trace: &RecordedTrace,
        (apart, is_reached): (impl Fn() -> Option<FileId>, impl Fn(FileId) -> bool),
    ) -> Option<Reason> {
        // What a library has called once counts for all later tests, but for those that stay out of
        // the project's code altogether.
        let is_out_of_reach = || {
            let used = self.evidence.contexts_of(trace).filter(|it| !it.is_called_once());
            let mut ran = used.flat_map(|it| &it.lines).map(|(at, _)| self.ids[*at as usize]);
            apart().is_some_and(|own| ran.all(|file| file == Some(own)))
        };
        let own = self.evidence.contexts_of(trace).find_map(|context| {
            let reason = self.on_context(changes, impact, context)?;
            Some(match &context.kind {
                ContextKind::Fixture(name) => {
                    Reason::UsesFixture { name: name.clone(), cause: reason.into() }
                }
                _ if context.is_called_once()
                    && matches!(reason, Reason::RunsEdit { .. })
                    && is_out_of_reach() =>
                {
                    return None;
                }
                ContextKind::Memo(_) => Reason::UsesLazyValue(reason.into()),
                ContextKind::Siblings => Reason::SharesState(reason.into()),
                ContextKind::Process => {
                    let is_code = matches!(
                        reason,
                        Reason::RunsEdit { .. }
                            | Reason::RanRemovedFunction(_)
                            | Reason::RunsMention { .. }
                            | Reason::RunsCodeIn { .. }
                    );
                    let own = self.evidence.contexts_of(trace).filter(|it| it.kind != context.kind);
                    let mut ran =
                        own.flat_map(|it| &it.lines).filter_map(|(at, _)| self.ids[*at as usize]);
                    if is_code && apart().is_some() && !ran.any(&is_reached) {
                        // What it loaded or read counts all the same.
                        let rest = Context { lines: Vec::new(), ..context.clone() };
                        return Some(Reason::SharedCode(
                            self.on_context(changes, impact, &rest)?.into(),
                        ));
                    }
                    Reason::UsesLazyValue(reason.into())
                }
                _ => reason,
            })
        });
        own.or_else(|| impact.on_everyone.clone())
    }

    fn on_context(
        &self,
        changes: Changes<'_, 'a>,
        impact: &TraceImpact<'a>,
        context: &Context,
    ) -> Option<Reason> {
        let (project, id) = (self.project, |at: &u32| self.ids[*at as usize]);
        let ran = || context.lines.iter().filter_map(|(at, lines)| Some((id(at)?, lines)));
        let edit = ran().find_map(|(file, lines)| Some((file, impact.edited_line(file, lines)?)));
        if let Some((file, line)) = edit {
            let function = changes.differences.function_at(file, line);
            return Some(Reason::RunsEdit { file: project.path(file), line, function });
        }
        if let Some((file, _)) =
            ran().find(|(file, lines)| impact.ran_removed_function(*file, lines))
        {
            return Some(Reason::RanRemovedFunction(project.path(file)));
        }
        // A template runs as code that bears its name.
        let is_template =
            |file: &FileId| impact.is_python && !project.tree().path(*file).ends_with(".py");
        let templates = ran().map(|(file, _)| file).filter(is_template);
        let mut opened = context.opened.iter().filter_map(id).chain(templates);
        if let Some(file) = opened.find(|file| impact.change.contains_key(file)) {
            return Some(Reason::Opens(project.path(file)));
        }
        let importing = match context.kind {
            ContextKind::Import(module) => id(&module),
            _ => None,
        };
        let by_name =
            ran().find_map(|(file, lines)| impact.by_names.on_lines(file, lines, importing));
        let by_file = || impact.by_names.on_files(context, id);
        let by_loading = || impact.by_names.on_loaded(project, context, id);
        if let Some(reason) = by_name.or_else(by_file).or_else(by_loading) {
            return Some(reason);
        }
        let loaded = context.loaded.iter().filter(|_| importing.is_some()).filter_map(id);
        let mut used = ran().map(|(file, _)| file).chain(loaded);
        let reached = used.find_map(|file| Some((file, impact.by_imports.on_file(file)?)));
        if let Some((file, cause)) = reached {
            return Some(Reason::RunsCodeIn { file: project.path(file), cause: cause.into() });
        }
        // pytest itself lists every folder, to find the tests.
        let listed = context.listed.iter().filter(|_| context.kind != ContextKind::Everyone);
        for folder in listed.map(RepoPath::as_str) {
            if let Some(file) = impact.folders.get(folder) {
                return Some(Reason::ListsFolderOf(project.path(*file)));
            }
            let package = project.tree().id(&format!("{folder}/__init__.py"));
            let modules = package.iter().flat_map(|_| project.tree().below(folder));
            let mut reached =
                modules.filter_map(|(file, path)| Some((path, impact.by_imports.on_file(file)?)));
            if let Some((module, cause)) =
                reached.find(|(path, _)| path.ends_with(".py") && path.folder() == folder)
            {
                return Some(Reason::MayLoad { module: module.clone(), cause: cause.into() });
            }
        }
        let starts_program = || context.inputs.iter().any(|it| it.kind == InputKind::Program);
        let by_process = impact.for_processes.or(impact.for_programs.filter(|_| starts_program()));
        let by_process = by_process.filter(|_| context.subprocess);
        let by_process = by_process.map(|file| Reason::StartsProcess(project.path(file)));
        by_process.or_else(|| on_inputs(changes.inputs, impact.inputs_of?, context))
    }
}

fn on_inputs(inputs: &InputChanges<'_>, run: RunNumber, context: &Context) -> Option<Reason> {
    let changed = inputs.since(run);
    if let Some(input) = context.inputs.iter().find(|it| changed.binary_search(it).is_ok()) {
        return Some(Reason::UsesInput(input.clone()));
    }
    let named = |kinds, spelling| inputs.named(run, kinds, spelling);
    let by_process =
        context.subprocess.then(|| named(&[InputKind::Variable, InputKind::File], Spelling::Exact));
    let by_listing =
        || context.reads_environment.then(|| named(&[InputKind::Variable], Spelling::Words))?;
    Some(Reason::MayUseInput(by_process.flatten().or_else(by_listing)?.clone()))
}

impl TraceImpact<'_> {
    fn ran_removed_function(&self, file: FileId, ran: &LineSet) -> bool {
        let Some((change, since_run)) = self.change.get(&file).zip(self.since_run.get(&file))
        else {
            return false;
        };
        matches!(&**change, Difference::Within(edits)
            if Rc::ptr_eq(change, since_run) && edits.gone.iter().any(|it| ran.touches(it.first, it.last)))
    }

    /// Today's line of an edit that lies among the lines that `ran`.
    fn edited_line(&self, file: FileId, ran: &LineSet) -> Option<u32> {
        let change = self.change.get(&file)?;
        let Difference::Within(edits) = &**change else { return None };
        let has_run = |span: Span| ran.touches(span.first, span.last);
        let edit = edits.edited.iter().find(|edit| match self.since_run.get(&file) {
            Some(since_run) if Rc::ptr_eq(since_run, change) => has_run(edit.old),
            Some(since_run) => {
                matches!(&**since_run, Difference::Within(it) if it.old_spans(edit.new).any(has_run))
            }
            None => has_run(edit.new),
        });
        Some(edit?.new.first)
    }
}
