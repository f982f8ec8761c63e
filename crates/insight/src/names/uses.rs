//! Which mentions of a name may mean a definition that changed.

use knockon_model::{FileId, InputKind, text};
use knockon_syntax::python::{Mention, MentionKind, Place};

use super::{Cause, Follower, Step, When};
use crate::edits::Extent;
use crate::file_role::{is_only_a_test, module_name};
use crate::reason::Reason;

/// By these, code reads the docstring of something that it was handed.
pub(super) const INTO_DOCSTRINGS: [&str; 7] =
    ["__doc__", "doctest", "getdoc", "getmembers", "getsource", "help", "pydoc"];
/// And by these, the signature of a function.
pub(super) const INTO_SIGNATURES: [&str; 12] = [
    "__annotations__",
    "__defaults__",
    "__kwdefaults__",
    "create_autospec",
    "get_annotations",
    "get_overloads",
    "get_type_hints",
    "getfullargspec",
    "getsource",
    "help",
    "pydoc",
    "signature",
];
/// By these, code gets at the names of any module.
const INTO_MODULES: [&str; 7] =
    ["modules", "__import__", "__globals__", "f_globals", "getmodule", "eval", "exec"];
/// And by these, at those of its own.
const INTO_OWN_MODULE: [&str; 4] = ["globals", "locals", "vars", "dir"];

impl Follower<'_, '_> {
    /// `name` is at the top level of `file`.
    pub(super) fn uses_of_name(&mut self, file: FileId, name: &str, extent: Extent, cause: &Cause) {
        let tree = self.modules.project.tree();
        let (path, module) = (tree.path(file), module_name(tree.path(file)));
        let is_inside =
            |user: FileId| path.name() == "__init__.py" && tree.path(user).is_in(path.folder());
        if extent >= Extent::Annotations {
            self.impact.tests.entry((file, name.to_owned())).or_insert_with(|| cause.clone());
        }
        self.mentions_of(name, extent, cause, |user, kind| match kind {
            MentionKind::Variable => user == file,
            MentionKind::InModule(owner) => {
                owner == module || (owner.is_empty() && is_inside(user))
            }
            MentionKind::Text { .. } => user == file && extent >= Extent::Code,
            _ => false,
        });
        for (user, mention) in self.modules.mentions(name) {
            if let Some(Mention {
                kind: MentionKind::FieldType(owner),
                place: Place::Definition(at),
                ..
            }) = mention
                && (owner == module || (owner.is_empty() && is_inside(user)))
                && let Some(names) =
                    self.modules.names(user).filter(|it| !it.definitions[at].class.is_empty())
                && self.modules.may_be_registered(user, &names.definitions[at].class)
            {
                self.widen(user, cause);
            }
        }
        for data in self.modules.data_that_names(module, name) {
            self.impact.data.entry(data).or_insert_with(|| cause.clone());
        }
        let whole = self.modules.mentions(module).into_iter();
        let whole =
            whole.chain(self.modules.mentions("").into_iter().filter(|(user, _)| is_inside(*user)));
        for (user, mention) in whole.collect::<Vec<_>>() {
            match mention.filter(|it| it.kind == MentionKind::ImportedWhole) {
                None => {}
                Some(_) if name == "__all__" => self.widen(user, cause),
                Some(_) => {
                    // `__all__` may still list a name that is gone.
                    if extent == Extent::Existence {
                        self.later(Step::Loaded(user), Extent::Code, cause);
                    }
                    self.impact.to_collect.entry(user).or_insert(Reason::MayHaveOtherTests);
                    self.later(Step::Name(user, name.to_owned()), extent, cause);
                }
            }
        }
        self.later(Step::Namespace(file), extent.min(Extent::Code), cause);
    }

    pub(super) fn uses_of_attribute(&mut self, name: &str, extent: Extent, cause: &Cause) {
        self.mentions_of(name, extent, cause, |_, kind| {
            *kind == MentionKind::Attribute
                || (extent >= Extent::Code && matches!(kind, MentionKind::Text { .. }))
        });
    }

    /// Code that looks at a module as a whole uses all its names.
    pub(super) fn uses_of_namespace(&mut self, file: FileId, extent: Extent, cause: &Cause) {
        let tree = self.modules.project.tree();
        self.impact.namespaces.entry(file).or_insert_with(|| cause.clone());
        let path = tree.path(file);
        let packages =
            path.folders().filter_map(|folder| tree.id(&format!("{folder}/__init__.py")));
        for name in packages.map(|it| module_name(tree.path(it))).chain([module_name(path)]) {
            let is_own = name == module_name(path);
            self.mentions_of(name, extent, cause, |_, kind| {
                *kind == MentionKind::Namespace || (is_own && *kind == MentionKind::RenamedModule)
            });
        }
        // To read a docstring or an annotation takes one of the other ways of looking, too.
        let Some(names) = self.modules.names(file).filter(|_| extent >= Extent::Code) else {
            return;
        };
        for name in INTO_OWN_MODULE.into_iter().chain(INTO_MODULES) {
            for it in
                names.mentions.get(name).into_iter().flatten().filter(|it| is_reflection(name, it))
            {
                self.mention(file, it.place, Extent::Code, cause);
            }
        }
        if !is_only_a_test(self.modules.project, file) {
            self.reflection(&INTO_MODULES, cause);
        }
    }

    pub(super) fn uses_of_reflection(&mut self, name: &str, cause: &Cause) {
        // A new class is given to no function, so only this shows who looks for it.
        let is_global = name == "__subclasses__";
        for (user, mention) in self.modules.mentions(name) {
            match mention.filter(|it| is_reflection(name, it)).map(|it| it.place) {
                Some(place) if is_global => self.mention(user, place, Extent::Code, cause),
                Some(Place::Statement(span)) => {
                    self.touch(user, span, When::UnlessImporting, cause)
                }
                Some(Place::Definition(at)) => self.touch_header(user, at, cause),
                _ => {}
            }
        }
    }

    pub(super) fn mentions_at_top_level(
        &mut self,
        file: FileId,
        name: &str,
        extent: Extent,
        cause: &Cause,
    ) {
        let Some(names) = self.modules.names(file) else { return };
        for it in names.mentions.get(name).into_iter().flatten() {
            let is_in_class = matches!(it.place, Place::Definition(at) if !names.definitions[at].class.is_empty());
            if it.kind == MentionKind::Variable && is_in_class {
                self.mention(file, it.place, extent, cause);
            }
        }
    }

    /// To call a function tells nothing of its docstring or its annotations.
    pub(super) fn mentions_of(
        &mut self,
        name: &str,
        extent: Extent,
        cause: &Cause,
        may_mean: impl Fn(FileId, &MentionKind) -> bool,
    ) {
        for (user, mention) in self.modules.mentions(name) {
            match mention {
                None => self.widen(user, cause),
                Some(it) if !may_mean(user, &it.kind) => {}
                Some(it) if extent >= Extent::Code => self.mention(user, it.place, extent, cause),
                Some(
                    Mention { is_value: false, .. } | Mention { place: Place::Annotation(_), .. },
                ) => {}
                Some(it) => self.mention(user, it.place, extent, cause),
            }
        }
        let files = self.modules.project.files;
        for input in self
            .evidence
            .inputs
            .keys()
            .filter(|it| it.kind == InputKind::File && it.name.ends_with(".py"))
        {
            if files.text(&input.name).is_some_and(|code| text::holds_name(&code, name)) {
                self.impact.ignored_code.entry(input.clone()).or_insert_with(|| cause.clone());
            }
        }
    }

    /// For a mention in a lambda, or in a function of one line.
    fn touch_header(&mut self, file: FileId, definition: usize, cause: &Cause) {
        if let Some(names) = self.modules.names(file) {
            self.touch(file, names.definitions[definition].span, When::UnlessImporting, cause);
        }
    }
}

/// `help`, `dir` and `signature` are also common names of variables, which are not called.
fn is_reflection(name: &str, mention: &Mention) -> bool {
    match &mention.kind {
        MentionKind::InModule(owner) if name == "modules" => owner == "sys",
        _ if name == "modules" => false,
        kind if INTO_OWN_MODULE.contains(&name) || name == "help" => {
            *kind == MentionKind::Variable && !mention.is_value
        }
        MentionKind::Attribute | MentionKind::Text { .. } => name.contains('_'),
        MentionKind::Variable | MentionKind::InModule(_) | MentionKind::TopLevelModule => true,
        _ => false,
    }
}
