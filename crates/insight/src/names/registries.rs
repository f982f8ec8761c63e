//! Lists and dicts that other modules fill as they load. A test that reads one may have another
//! outcome in a run that imports only some of the test files.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use knockon_model::{
    ContextKind, DefinitionKind, Effect, Evidence, FileId, RecordedTrace, RunNumber,
};
use knockon_syntax::python::Place;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Modules;
use crate::differences::{Diff, lines_in_run};
use crate::reason::Reason;

pub(crate) struct Registries<'a> {
    evidence: &'a Evidence,
    /// For each file, the modules whose import has run its functions.
    callers: OnceCell<FxHashMap<FileId, FxHashSet<FileId>>>,
    /// The modules that a whole run loads before its first test.
    collected: OnceCell<FxHashSet<FileId>>,
    imported: RefCell<FxHashMap<RunNumber, FxHashSet<FileId>>>,
    /// For a run and a file, each registry that it mentions and that lacked a module's entries.
    unfilled: RefCell<FxHashMap<(RunNumber, FileId), Unfilled>>,
}

type Unfilled = Rc<[(String, FileId)]>;

impl<'a> Registries<'a> {
    pub fn new(evidence: &'a Evidence) -> Self {
        let (callers, collected, imported, unfilled) = Default::default();
        Self { evidence, callers, collected, imported, unfilled }
    }

    /// The modules whose import has run code in a file with a registry.
    pub fn fillers(&self, modules: &Modules<'_>) -> FxHashSet<FileId> {
        let has_registry =
            |file: FileId| modules.names(file).is_some_and(|it| !it.registries.is_empty());
        let callers = self.callers(modules).iter().filter(|(file, _)| has_registry(**file));
        callers.flat_map(|(_, callers)| callers).copied().collect()
    }

    /// Why a test of `run` may have seen a registry otherwise than a whole run has it. `since_run`
    /// is how today differs from what the run saw.
    pub fn why_incomplete(
        &self,
        modules: &Modules<'_>,
        (run, since_run): (RunNumber, &Diff),
        trace: &RecordedTrace,
    ) -> Option<Reason> {
        let tree = modules.project.tree();
        let mut ran = self.evidence.contexts_of(trace).flat_map(|it| &it.lines);
        ran.find_map(|(at, lines)| {
            let file = tree.id(&self.evidence.files[*at as usize])?;
            let (unfilled, names) = (self.unfilled(modules, run, file), modules.names(file)?);
            let (name, filler) = unfilled.iter().find(|(name, _)| {
                let spans = names.mentions[name].iter().map(|it| match it.place {
                    Place::Statement(span) => span,
                    Place::Definition(at) | Place::Annotation(at) => names.definitions[at].span,
                });
                spans
                    .flat_map(|it| lines_in_run(since_run, file, it))
                    .any(|it| lines.touches(it.first, it.last))
            })?;
            Some(Reason::RanWithout { module: tree.path(*filler).clone(), registry: name.clone() })
        })
    }

    fn unfilled(&self, modules: &Modules<'_>, run: RunNumber, file: FileId) -> Unfilled {
        let find = || {
            let own = modules.names(file).unwrap_or_default();
            let mut found = Vec::new();
            for home in modules.eager_imports(file).chain([file]) {
                let names = modules.names(home).unwrap_or_default();
                for name in names.registries.iter().filter(|it| own.mentions.contains_key(*it)) {
                    found.extend(
                        self.missing_filler(modules, run, home, name).map(|it| (name.clone(), it)),
                    );
                }
            }
            found.into()
        };
        self.unfilled.borrow_mut().entry((run, file)).or_insert_with(find).clone()
    }

    /// A module that `run` did not import, and that calls into `home` or itself acts on `name`.
    fn missing_filler(
        &self,
        modules: &Modules<'_>,
        run: RunNumber,
        home: FileId,
        name: &str,
    ) -> Option<FileId> {
        let (project, evidence) = (modules.project, self.evidence);
        let acts_on_it = modules.mentions(name).into_iter().filter_map(|(file, mention)| {
            let (Place::Definition(at), names) = (mention?.place, modules.names(file)?) else {
                return None;
            };
            let definition = &names.definitions[at];
            (definition.effect == Effect::Likely
                && !matches!(definition.kind, DefinitionKind::Import(_)))
            .then_some(file)
        });
        let collected = self.collected.get_or_init(|| {
            let mut loaded = FxHashSet::default();
            project
                .suites
                .suites
                .iter()
                .for_each(|it| modules.load(it.tests.iter().copied(), &mut loaded));
            loaded
        });
        let load = || {
            // `--lf` has pytest begin to collect a file, and then pass over it.
            let ran = evidence.shared_contexts(run).filter(|it| !it.lines.is_empty());
            let seen = ran.filter_map(|it| match it.kind {
                ContextKind::Import(at) => project.tree().id(&evidence.files[at as usize]),
                _ => None,
            });
            // With all that they would import, since a module for another system never is.
            let mut loaded = FxHashSet::default();
            modules.load(seen, &mut loaded);
            loaded
        };
        let mut by_run = self.imported.borrow_mut();
        let imported = by_run.entry(run).or_insert_with(load);
        let fillers =
            self.callers(modules).get(&home).into_iter().flatten().copied().chain(acts_on_it);
        fillers.filter(|it| collected.contains(it) && !imported.contains(it)).min()
    }

    fn callers(&self, modules: &Modules<'_>) -> &FxHashMap<FileId, FxHashSet<FileId>> {
        self.callers.get_or_init(|| {
            let id = |at: u32| modules.project.tree().id(&self.evidence.files[at as usize]);
            let mut callers = FxHashMap::<_, FxHashSet<_>>::default();
            for context in &self.evidence.contexts {
                let ContextKind::Import(module) = context.kind else { continue };
                let called = context
                    .lines
                    .iter()
                    .filter(|(at, _)| *at != module)
                    .filter_map(|(at, _)| id(*at));
                called.for_each(|file| callers.entry(file).or_default().extend(id(module)));
            }
            callers
        })
    }
}
