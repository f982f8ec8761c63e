//! What changed definitions touch in Python: the statements that mention them, and the definitions that are
//! computed from them.
//!
//! Only today's text is searched. A statement that mentioned a name and no longer does has itself
//! been edited.

mod fixtures;
mod impact;
mod imports;
mod loading;
mod modules;
mod registries;
mod uses;

use std::sync::Arc;

use impact::When;
pub(crate) use impact::{Cause, NameImpact};
use knockon_model::{
    Definition, DefinitionKind, Effect, Evidence, FileId, LineSet, RunNumber, Span,
};
use knockon_syntax::python::{MentionKind, Place};
pub use loading::files_to_import;
pub(crate) use loading::has_cycle;
pub(crate) use modules::Modules;
pub(crate) use registries::Registries;
use rustc_hash::FxHashSet;

use crate::differences::{Diff, lines_in_run};
use crate::edits::{ChangedDefinition, Edits, Extent};
use crate::reason::Reason;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// A top-level name of a file.
    Name(FileId, String),
    /// One of today's definitions, which mentions something that changed.
    Definition(FileId, usize),
    Attribute(String),
    Fixture(String),
    Namespace(FileId),
    Loaded(FileId),
    /// A name such as `__subclasses__`, by which code looks at what it does not name.
    Reflection(&'static str),
}

/// Adds to a [`NameImpact`].
pub(crate) struct Follower<'f, 'a> {
    modules: &'f Modules<'a>,
    evidence: &'a Evidence,
    run: RunNumber,
    /// How today differs from what the run saw.
    since_run: &'f Diff,
    impact: &'f mut NameImpact,
    waiting: Vec<(Step, Extent, Cause)>,
}

impl NameImpact {
    pub fn follower<'f, 'a>(
        &'f mut self,
        modules: &'f Modules<'a>,
        (evidence, run): (&'a Evidence, RunNumber),
        since_run: &'f Diff,
    ) -> Follower<'f, 'a> {
        Follower { modules, evidence, run, since_run, impact: self, waiting: Vec::new() }
    }
}

impl Follower<'_, '_> {
    pub fn edits(&mut self, file: FileId, edits: &Edits) {
        let new_classes = edits.definitions.iter().filter(|it| {
            matches!(it.definition.kind, DefinitionKind::Class(_))
                && it.definition.class.is_empty()
                && it.extent == Extent::Existence
        });
        let new_classes: FxHashSet<_> = new_classes.map(|it| it.definition.name()).collect();
        for changed in
            edits.definitions.iter().filter(|it| !new_classes.contains(&*it.definition.class))
        {
            let ChangedDefinition { definition, extent, today } = changed;
            let cause = self.cause(file, definition);
            if let DefinitionKind::Import(path) = &definition.kind {
                self.import(file, changed, path, edits);
            }
            if definition.kind != DefinitionKind::Test && *extent != Extent::Existence {
                if definition.docstring != 0 || *extent == Extent::Docstring {
                    self.reflection(&uses::INTO_DOCSTRINGS, &cause);
                }
                if definition.is_function() && *extent > Extent::Docstring {
                    self.reflection(&uses::INTO_SIGNATURES, &cause);
                }
            }
            if *extent >= Extent::Annotations {
                self.touch_body(file, *today, &cause);
                self.later(Step::Loaded(file), Extent::Code, &cause);
            }
            self.impact.first.get_or_insert_with(|| cause.clone());
            self.definition(file, definition, (*extent, today.is_some()), &cause);
        }
        if let Some(names) = self.modules.names(file).filter(|_| !edits.untraced.is_empty()) {
            let functions =
                names.definitions.iter().filter(|it| edits.untraced.contains(&it.span.first));
            functions.for_each(|it| self.all_users(file, it, &self.cause(file, it)));
        }
        self.finish();
    }

    /// Code that ran beneath a caching function of `module` is touched. Later calls left no trace,
    /// so it counts for all that name one of the functions that `ran`.
    pub fn cached(&mut self, module: FileId, ran: &LineSet, cause: Cause) {
        let names = self.modules.names(module);
        let mut functions = Vec::new();
        for (at, definition) in names.iter().flat_map(|it| it.definitions.iter().enumerate()) {
            let span = names.as_ref().and_then(|it| it.bodies[at]).unwrap_or(definition.span);
            if lines_in_run(self.since_run, module, span)
                .iter()
                .any(|it| ran.touches(it.first, it.last))
            {
                functions.push(definition);
            }
        }
        if functions.is_empty() || functions.iter().any(|it| it.effect != Effect::None) {
            let reason =
                Reason::CachedFunction { module: self.modules.project.path(module), cause };
            return self.widen(module, &Arc::new(reason));
        }
        self.impact.first.get_or_insert_with(|| cause.clone());
        for function in functions {
            let (file, name) = (self.modules.project.path(module), qualified(function));
            let cause = Reason::UsesCachedFunction { file, name, cause: cause.clone() };
            self.all_users(module, function, &Arc::new(cause));
        }
        self.finish();
    }

    /// A module that was added, or one that was removed and had never run.
    pub fn module(&mut self, file: FileId) {
        let path = self.modules.project.path(file);
        let name = crate::file_role::module_name(&path);
        let cause = Arc::new(Reason::UsesDefinition { file: path.clone(), name: name.to_owned() });
        self.mentions_of(name, Extent::Existence, &cause, |_, kind| {
            matches!(
                kind,
                MentionKind::InModule(_)
                    | MentionKind::TopLevelModule
                    | MentionKind::Text { is_dotted: true }
            )
        });
        self.reflection(&["find_spec", "__import__"], &cause);
        self.touch(file, Span { first: 1, last: u32::MAX }, When::UnlessImporting, &cause);
        self.finish();
    }

    /// Code may use a file without opening it, by one of these parts of its path.
    pub fn file(&mut self, file: FileId, parts: &[&str]) {
        let cause = Arc::new(Reason::NamesFile(self.modules.project.path(file)));
        for part in parts.iter().filter(|part| !part.is_empty()) {
            self.mentions_of(part, Extent::Code, &cause, |_, kind| *kind == MentionKind::PathPart);
        }
        self.finish();
    }

    /// `file` imports a package that has changed. `place` is `None` if the file does not parse.
    pub fn package_import(&mut self, file: FileId, place: Option<Place>, cause: &Cause) {
        match place {
            Some(Place::Statement(span)) => self.touch(file, span, When::Always, cause),
            _ => self.widen(file, cause),
        }
    }

    fn finish(&mut self) {
        while let Some((step, extent, cause)) = self.waiting.pop() {
            match step {
                Step::Name(file, name) => self.uses_of_name(file, &name, extent, &cause),
                Step::Definition(file, at) => self.computed(file, at, extent, &cause),
                Step::Attribute(name) => self.uses_of_attribute(&name, extent, &cause),
                Step::Fixture(name) => self.uses_of_fixture(&name, None, &cause),
                Step::Namespace(file) => self.uses_of_namespace(file, extent, &cause),
                Step::Loaded(file) => self.load(file, &cause),
                Step::Reflection(name) => self.uses_of_reflection(name, &cause),
            }
        }
    }

    fn later(&mut self, step: Step, extent: Extent, cause: &Cause) {
        if self.impact.done.insert((step.clone(), extent)) {
            self.waiting.push((step, extent, cause.clone()));
        }
    }

    fn reflection(&mut self, names: &[&'static str], cause: &Cause) {
        names.iter().for_each(|name| self.later(Step::Reflection(name), Extent::Code, cause));
    }

    /// One of today's definitions mentions something that changed.
    fn computed(&mut self, file: FileId, at: usize, extent: Extent, cause: &Cause) {
        let Some(names) = self.modules.names(file) else { return };
        let definition = &names.definitions[at];
        let is_import = matches!(definition.kind, DefinitionKind::Import(_));
        if definition.effect != Effect::None && !is_import {
            return self.touch(file, definition.span, When::Always, cause);
        }
        if extent >= if is_import { Extent::Existence } else { Extent::Annotations } {
            self.later(Step::Loaded(file), Extent::Code, cause);
        }
        if extent >= Extent::Code {
            self.touch_body(file, Some(at), cause);
        }
        if is_import && extent >= Extent::Code && self.modules.project.is_loaded_by_runner(file) {
            self.later(Step::Fixture(definition.name().to_owned()), Extent::Code, cause);
        }
        let extent = if is_import { extent } else { extent.min(Extent::Code) };
        self.definition(file, definition, (extent, true), cause);
    }

    /// As if it were new, which counts for all that use a method's class.
    fn all_users(&mut self, file: FileId, function: &Definition, cause: &Cause) {
        let extent = if function.class.is_empty() { Extent::Code } else { Extent::Existence };
        self.definition(file, function, (extent, true), cause);
    }

    /// Passes a change of a definition on to its names.
    fn definition(
        &mut self,
        file: FileId,
        it: &Definition,
        (extent, is_today): (Extent, bool),
        cause: &Cause,
    ) {
        let (is_class, is_member) =
            (matches!(it.kind, DefinitionKind::Class(_)), !it.class.is_empty());
        let is_import = matches!(it.kind, DefinitionKind::Import(_));
        if !is_import || extent >= Extent::Code {
            self.impact.to_collect.entry(file).or_insert(Reason::MayHaveOtherTests);
        }
        if it.kind == DefinitionKind::Fixture && extent >= Extent::Code {
            it.names.iter().for_each(|name| self.fixture(file, name, cause));
        }
        if is_member
            && it.kind == DefinitionKind::Test
            && self.modules.project.suites.is_test_code(file)
        {
            return self.test_method(file, it, extent, cause);
        }
        if is_member && it.is_function() && extent >= Extent::Code {
            self.impact.methods.entry(it.name().to_owned()).or_insert_with(|| cause.clone());
        }
        let class = if is_member { &it.class } else { it.name() };
        if (is_member || (is_class && is_today)) && self.modules.may_be_registered(file, class) {
            return self.widen(file, cause);
        }
        if !is_member {
            if is_class && extent >= Extent::Code {
                self.class(file, class, cause);
            }
            return it
                .names
                .iter()
                .for_each(|name| self.later(Step::Name(file, name.clone()), extent, cause));
        }
        // Python calls a special method, and any code may ask for a new one by a computed name.
        let is_special = it.name().starts_with("__") && it.name().ends_with("__");
        let changes_class = match extent {
            Extent::Docstring => false,
            Extent::Annotations => !it.is_function(),
            Extent::Code => !it.is_function() || is_special || it.kind == DefinitionKind::Fixture,
            Extent::Existence => true,
        };
        if changes_class {
            self.class(file, class, cause);
        }
        let of_class = if changes_class { Extent::Code } else { Extent::Docstring };
        self.later(Step::Name(file, class.to_owned()), of_class, cause);
        for name in it.names.iter().filter(|_| !is_special) {
            self.later(Step::Attribute(name.clone()), extent.min(Extent::Code), cause);
            // In the body of its class, it goes by its bare name.
            self.mentions_at_top_level(file, name, extent, cause);
        }
    }

    /// An instance may have been made by code that does not name the class, as by unpickling.
    fn class(&mut self, file: FileId, class: &str, cause: &Cause) {
        let Some(names) = self.modules.names(file) else { return };
        let members = names.definitions.iter().enumerate().filter(|(_, it)| it.class == class);
        members.for_each(|(at, _)| self.touch_body(file, Some(at), cause));
        self.reflection(&["__subclasses__"], cause);
    }

    /// Classes in other files may inherit it.
    fn test_method(&mut self, file: FileId, test: &Definition, extent: Extent, cause: &Cause) {
        for (heir, _) in self.modules.project.graph.reach_dependents([file]).iter() {
            self.impact.to_collect.entry(heir).or_insert(Reason::MayHaveOtherTests);
            self.impact
                .tests
                .entry((heir, test.name().to_owned()))
                .or_insert_with(|| cause.clone());
        }
        self.later(Step::Attribute(test.name().to_owned()), extent.min(Extent::Code), cause);
    }

    /// One test file must show that the module still loads.
    fn load(&mut self, module: FileId, cause: &Cause) {
        match self.modules.loader_of(module, self.evidence) {
            Some(test) if test == module => {}
            Some(test) => {
                let reason = Reason::LoadsModule(self.modules.project.path(module));
                self.impact.to_collect.entry(test).or_insert(reason);
            }
            None => self.widen(module, cause),
        }
    }

    fn widen(&mut self, file: FileId, cause: &Cause) {
        let path = self.modules.project.tree().path(file);
        let is_own = matches!(&**cause, Reason::UsesDefinition { file, .. } if file == path);
        self.impact.whole.entry(file).or_insert_with(|| (!is_own).then(|| cause.clone()));
    }

    /// A mention, in today's text, of something that changed.
    fn mention(&mut self, file: FileId, place: Place, extent: Extent, cause: &Cause) {
        match place {
            Place::Statement(span) => self.touch(file, span, When::Always, cause),
            Place::Definition(at) => self.later(Step::Definition(file, at), extent, cause),
            Place::Annotation(at) => {
                self.later(Step::Definition(file, at), extent.min(Extent::Annotations), cause)
            }
        }
    }

    /// Those that ran a function. A lambda's body, or a short one, is on the line that defines it.
    fn touch_body(&mut self, file: FileId, definition: Option<usize>, cause: &Cause) {
        let Some((names, at)) = self.modules.names(file).zip(definition) else { return };
        match names.bodies[at] {
            Some(body) => self.touch(file, body, When::Always, cause),
            None if matches!(names.definitions[at].kind, DefinitionKind::Import(_)) => {}
            None => self.touch(file, names.definitions[at].span, When::UnlessImporting, cause),
        }
    }

    fn touch(&mut self, file: FileId, today: Span, when: When, cause: &Cause) {
        self.impact.touch((self.modules.project, self.since_run), (file, today, when), cause);
    }

    fn cause(&self, file: FileId, definition: &Definition) -> Cause {
        Arc::new(Reason::UsesDefinition {
            file: self.modules.project.path(file),
            name: qualified(definition),
        })
    }
}

pub(crate) fn qualified(definition: &Definition) -> String {
    match &*definition.class {
        "" => definition.name().to_owned(),
        class => format!("{class}.{}", definition.name()),
    }
}
