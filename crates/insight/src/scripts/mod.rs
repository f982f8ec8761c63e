//! What an edit to a JavaScript or TypeScript module touches: the functions that mention a changed
//! name, here and behind any chain of imports and re-exports.

mod loading;
mod modules;

use std::sync::Arc;

use knockon_graph::EdgeKind;
use knockon_model::{Definition, DefinitionKind, Effect, Evidence, FileId, RunNumber, Span};
use knockon_syntax::js::{ALL, Binding, JSX, Names, Place, exported};
pub(crate) use modules::Scripts;
use rustc_hash::FxHashSet;

use crate::differences::Diff;
use crate::edits::{Edits, Extent, bodies_of};
use crate::names::{Cause, NameImpact, qualified};
use crate::reason::Reason;

/// The names under which JSX uses an import without naming it.
const JSX_FACTORIES: [&str; 6] = ["Fragment", "React", "createElement", "h", "jsx", "m"];

/// Adds to a [`NameImpact`].
pub(crate) struct ScriptFollower<'f, 'a> {
    scripts: &'f Scripts<'a>,
    evidence: &'a Evidence,
    run: RunNumber,
    /// How today differs from what the run saw.
    since_run: &'f Diff,
    impact: &'f mut NameImpact,
    waiting: Vec<(Changed, Cause)>,
    done: FxHashSet<Changed>,
    /// Whether an export is gone, without which an importer may fail to load.
    has_lost_export: bool,
}

/// A name at the top level of a file.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Changed {
    file: FileId,
    name: String,
    /// Only the inside of its function differs, which shows in nothing but a call and its text.
    is_text: bool,
}

impl<'f, 'a> ScriptFollower<'f, 'a> {
    pub fn new(
        scripts: &'f Scripts<'a>,
        (evidence, run): (&'a Evidence, RunNumber),
        since_run: &'f Diff,
        impact: &'f mut NameImpact,
    ) -> Self {
        let (waiting, done) = Default::default();
        Self { scripts, evidence, run, since_run, impact, waiting, done, has_lost_export: false }
    }

    pub fn edits(&mut self, file: FileId, edits: &Edits) {
        let Some(names) = self.scripts.names(file) else { return self.reload(file, None) };
        self.load(file);
        let adds_effects =
            |(specifier, today): &(String, _)| self.scripts.may_import_act(file, specifier, *today);
        if edits.module.acts || edits.module.imports.iter().any(adds_effects) {
            // Whatever has used one of its names has loaded it.
            return self.reload(file, None);
        }
        self.has_lost_export = edits.definitions.iter().any(|it| {
            let is_exported = it.definition.names.iter().any(|name| name.starts_with("export:"));
            is_exported && it.today.is_none() && it.extent == Extent::Existence
        });
        self.load_where_imports_differ(file, &names, edits);
        for it in &edits.definitions {
            let cause = self.cause(file, &it.definition);
            if it.extent == Extent::Annotations && !it.definition.class.is_empty() {
                self.method_as_value(it.definition.name(), &cause);
            } else {
                self.definition(file, &names, &it.definition, (false, &cause));
            }
        }
        let definitions = names.shape.definitions.iter().flatten();
        let edited = definitions.enumerate().filter(|(at, _)| edits.module.with_edits.contains(at));
        for (_, it) in edited.filter(|(_, it)| it.class.is_empty()) {
            self.definition(file, &names, it, (true, &self.cause(file, it)));
        }
        self.finish();
    }

    /// Code may use a file without a trace of it, by one of these parts of its path.
    pub fn file(&mut self, file: FileId, parts: &[&str]) {
        let cause = Arc::new(Reason::NamesFile(self.scripts.project.path(file)));
        for part in parts {
            for (user, names) in self.scripts.holders(part) {
                let places = names.strings.get(*part).into_iter().flatten();
                places.for_each(|place| self.mention(user, &names, *place, (false, &cause)));
            }
        }
        self.finish();
    }

    /// Code that reads a property of this name, such as a variable of the environment.
    pub fn member(&mut self, name: &str, cause: &Cause) {
        for (user, names) in self.scripts.holders(name) {
            let places = names.members.get(name).into_iter().flatten();
            places.for_each(|(place, _)| self.mention(user, &names, *place, (false, cause)));
        }
        self.finish();
    }

    /// Anything may differ for those that have loaded the module.
    pub fn reload(&mut self, file: FileId, cause: Option<&Cause>) {
        let cause = cause.cloned().unwrap_or_else(|| Arc::new(Reason::Changed));
        self.impact.reloaded.entry(file).or_insert(cause);
    }

    fn finish(&mut self) {
        while let Some((changed, cause)) = self.waiting.pop() {
            match changed.name.strip_prefix("export:") {
                Some(name) => self.importers(changed.file, name, (changed.is_text, &cause)),
                None => self.mentions(changed.file, &changed.name, None, (changed.is_text, &cause)),
            }
        }
    }

    fn definition(
        &mut self,
        file: FileId,
        names: &Names,
        definition: &Definition,
        (is_text, cause): (bool, &Cause),
    ) {
        let (name, class) = (definition.name(), &definition.class);
        if name.starts_with('#') {
            let places = names.members.get(name).into_iter().flatten();
            return places
                .for_each(|(place, _)| self.mention(file, names, *place, (is_text, cause)));
        }
        let all = names.shape.definitions.as_deref().unwrap_or_default();
        let is_class = |it: &&Definition| matches!(it.kind, DefinitionKind::Class(_));
        let owner = all.iter().filter(is_class).find(|it| it.name() == class && !class.is_empty());
        let changed = owner.unwrap_or(definition);
        if is_class(&changed) && !is_text {
            // An instance may have been made by code that does not name the class.
            for (at, _) in all.iter().enumerate().filter(|(_, it)| it.class == changed.name()) {
                self.touch_bodies(file, names, at, cause);
            }
        }
        for name in changed.names.iter().filter(|_| class.is_empty() || owner.is_some()) {
            let changed = Changed { file, name: name.clone(), is_text };
            if self.done.insert(changed.clone()) {
                self.waiting.push((changed, cause.clone()));
            }
        }
        // One export may reach another through `this`.
        if changed.names.iter().any(|it| it == "exports" || it.starts_with("export:")) && !is_text {
            let places =
                names.members.get(name.trim_start_matches("export:")).into_iter().flatten();
            let in_functions = places.filter(|(place, _)| matches!(place, Place::Lines(_)));
            in_functions.for_each(|(place, _)| self.mention(file, names, *place, (false, cause)));
        }
    }

    /// With a `member`, the name stands for a module, and only that export of it has changed.
    fn mentions(&mut self, file: FileId, name: &str, member: Option<&str>, how: (bool, &Cause)) {
        let Some(names) = self.scripts.names(file) else { return };
        let own = names.variables.get(name);
        let is_factory = own.is_none() || JSX_FACTORIES.contains(&name);
        let is_import = |it: &Definition| matches!(it.kind, DefinitionKind::Import(_));
        let mut definitions = names.shape.definitions.iter().flatten();
        let by_jsx = is_factory && definitions.any(|it| is_import(it) && it.name() == name);
        let unnamed = ["eval"].into_iter().chain(by_jsx.then_some(JSX));
        let unnamed = unnamed.filter_map(|it| names.variables.get(it));
        for it in own.into_iter().chain(unnamed).flatten() {
            let is_meant = match (member, it.member.as_deref()) {
                (Some(changed), Some(taken)) => changed == taken || taken == "default",
                _ => true,
            };
            let is_call = matches!(it.place, Place::Lines(_)) && !it.is_text;
            if is_meant && !(how.0 && is_call) {
                self.mention(file, &names, it.place, how);
            }
        }
    }

    fn mention(
        &mut self,
        file: FileId,
        names: &Names,
        place: Place,
        (is_text, cause): (bool, &Cause),
    ) {
        let at = match place {
            Place::Lines(span) => return self.touch(file, span, cause),
            Place::Definition(at) => at,
        };
        let Some(definition) = names.shape.definitions.as_ref().and_then(|it| it.get(at)) else {
            return;
        };
        let is_import = matches!(definition.kind, DefinitionKind::Import(_));
        if definition.effect != Effect::None && !is_import {
            // If it calls an edited function, the trace shows that.
            if !is_text {
                self.reload(file, Some(cause));
            }
            return;
        }
        if !is_text && (!is_import || self.has_lost_export) {
            self.load(file);
            self.touch_bodies(file, names, at, cause);
        }
        // A private field that is computed from another may be computed from it in turn.
        let step = Changed { file, name: at.to_string(), is_text };
        if self.done.insert(step) {
            self.definition(file, names, definition, (is_text, cause));
        }
    }

    fn importers(&mut self, module: FileId, export: &str, how: (bool, &Cause)) {
        let (graph, (is_text, cause)) = (self.scripts.project.graph, how);
        let member = Some(export).filter(|it| *it != ALL);
        for user in graph.dependents(module).iter().map(|edge| edge.file) {
            let edges =
                graph.imports(user).filter(|it| it.file == module && it.kind != EdgeKind::Type);
            for line in edges.map(|edge| edge.line) {
                let names = self.scripts.names(user);
                let all = names.iter().flat_map(|it| &it.imports);
                let imports: Vec<_> = all.filter(|it| it.span.contains(line)).collect();
                let Some(names) = names.as_ref().filter(|_| !imports.is_empty()) else {
                    (!is_text).then(|| self.reload(user, Some(cause)));
                    continue;
                };
                imports.iter().for_each(|it| self.binding(user, names, &it.binding, member, how));
            }
        }
        if !is_text {
            self.loaders_without_an_import(module, cause);
        }
    }

    /// `export` is `None` if all of them may have changed.
    fn binding(
        &mut self,
        user: FileId,
        names: &Names,
        binding: &Binding,
        export: Option<&str>,
        how: (bool, &Cause),
    ) {
        let definition = |at: usize| &names.shape.definitions.as_deref().unwrap_or_default()[at];
        match *binding {
            Binding::Nothing => {}
            Binding::Call(_) if how.0 => {}
            Binding::Call(place) => self.mention(user, names, place, how),
            Binding::Name { ref imported, .. } if export.is_some_and(|it| it != imported) => {}
            Binding::Name { definition, .. } => {
                self.mention(user, names, Place::Definition(definition), how)
            }
            Binding::Namespace { definition: at } => match (definition(at).name(), export) {
                ("export:*", Some(export)) => {
                    let changed = Changed { file: user, name: exported(export), is_text: how.0 };
                    if self.done.insert(changed.clone()) {
                        self.waiting.push((changed, how.1.clone()));
                    }
                }
                (name, Some(_)) if !name.starts_with("export:") => {
                    self.mentions(user, name, export, how)
                }
                _ => self.mention(user, names, Place::Definition(at), how),
            },
        }
    }

    /// Its number of parameters has changed, which code that is handed the method may look at.
    fn method_as_value(&mut self, name: &str, cause: &Cause) {
        for (user, names) in self.scripts.holders(name) {
            let places = names.members.get(name).into_iter().flatten();
            let as_value = places.filter(|(_, is_called)| !is_called);
            as_value.for_each(|(place, _)| self.mention(user, &names, *place, (false, cause)));
        }
    }

    fn touch_bodies(&mut self, file: FileId, names: &Names, definition: usize, cause: &Cause) {
        let outermost = bodies_of(&names.shape, definition).iter().filter(|it| it.depth == 0);
        outermost.for_each(|it| self.touch(file, it.span, cause));
    }

    fn touch(&mut self, file: FileId, today: Span, cause: &Cause) {
        self.impact.touch_always((self.scripts.project, self.since_run), file, today, cause);
    }

    fn cause(&self, file: FileId, definition: &Definition) -> Cause {
        let name = match qualified(definition).replace("export:", "") {
            name if name == ALL || name.is_empty() => "an export".to_owned(),
            name => name,
        };
        Arc::new(Reason::UsesDefinition { file: self.scripts.project.path(file), name })
    }
}
