//! Where a file's code mentions each name.

use knockon_model::{Definition, DefinitionKind, Effect, Span};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{
    Alias, Expr, ExprCall, InterpolatedStringElement, Pattern, Stmt, StmtFunctionDef,
};
use ruff_text_size::{Ranged, TextRange, TextSize};
use rustc_hash::FxHashMap;

use super::clauses::{clauses, is_type_checking, split_docstring};
use super::definitions::Defined;
use super::effects::{Bindings, dotted, imported};
use super::frame::MAX_DEPTH;
use super::module::Module;

/// A longer string is prose or data, and names nothing.
const LONGEST_NAME: usize = 200;
/// Each takes an object and then the name of one of its attributes, as `patch.object` does.
const TAKE_A_NAME: [&str; 5] = ["getattr", "hasattr", "setattr", "delattr", "object"];
/// To read one of these says nothing of what else its owner holds.
const PLAIN_ATTRIBUTES: [&str; 7] =
    ["__new__", "__file__", "__name__", "__path__", "__package__", "__version__", "__init__"];

/// What a file defines, and what it uses.
#[derive(Debug, Default)]
pub struct Names {
    pub definitions: Vec<Definition>,
    /// For each definition that is a function: the lines after its header, if there are any.
    pub bodies: Vec<Option<Span>>,
    /// The names that begin as an empty list, dict or set, which other code must then fill.
    pub registries: Vec<String>,
    pub mentions: FxHashMap<String, Vec<Mention>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub kind: MentionKind,
    pub place: Place,
    /// What it names is handed on or looked into, and not only called.
    pub is_value: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MentionKind {
    /// A bare name.
    Variable,
    /// It is imported from, or looked up in, a module whose name ends so, perhaps in a string. That
    /// is empty for a package that only dots name.
    InModule(String),
    /// The annotation of a field names it, by an import from such a module that may never run.
    FieldType(String),
    /// It is the first name of an absolute import.
    TopLevelModule,
    /// All the names of the module so named are imported.
    ImportedWhole,
    /// What was imported under this name is used as a value, which may be a module.
    Namespace,
    /// It is imported under another name, by which other files may reach it.
    RenamedModule,
    /// Of any object.
    Attribute,
    /// Of a function, for which pytest may look up a fixture.
    Parameter,
    /// A word of a string, which may have dots between it and others.
    Text { is_dotted: bool },
    /// What stands between the slashes of a string.
    PathPart,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A statement that does not run as the module loads.
    Statement(Span),
    /// By index into [`Names::definitions`].
    Definition(usize),
    /// In the annotations of a function, by the same index.
    Annotation(usize),
}

impl Module<'_> {
    /// `None` if an expression nests too deeply to follow.
    pub fn names(&self) -> Option<Names> {
        let bindings = Bindings::of(self.parsed.suite());
        let mut walk = Walk {
            module: self,
            bindings: &bindings,
            clauses: clauses(self).into_iter().map(|it| it.range).collect(),
            place: None,
            depth: 0,
            is_too_deep: false,
            names: Names::default(),
        };
        self.defined(&bindings)?.into_iter().for_each(|it| walk.definition(it));
        (!walk.is_too_deep).then_some(walk.names)
    }
}

struct Walk<'w, 'a> {
    module: &'a Module<'a>,
    bindings: &'w Bindings<'a>,
    clauses: Vec<TextRange>,
    /// `None` in the body of a function.
    place: Option<Place>,
    depth: u32,
    is_too_deep: bool,
    names: Names,
}

impl<'a> Walk<'_, 'a> {
    fn definition(&mut self, Defined { definition, statement, alias }: Defined<'a>) {
        self.place = (definition.kind != DefinitionKind::Main)
            .then_some(Place::Definition(self.names.definitions.len()));
        let function = statement.and_then(Stmt::as_function_def_stmt);
        let body = function.and_then(|it| self.module.own_lines(it)).map(|it| self.module.span(it));
        match statement {
            // It only lists names, and a change to one of those is no change to it.
            _ if definition.names == ["__all__"] && definition.effect == Effect::None => {
                let value = statement.and_then(Stmt::as_assign_stmt).map(|it| &*it.value);
                let is_plain = value.is_some_and(|it| it.is_list_expr() || it.is_tuple_expr());
                statement.filter(|_| !is_plain).into_iter().for_each(|it| self.visit_stmt(it));
            }
            Some(Stmt::ClassDef(it)) => {
                it.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                it.arguments.iter().for_each(|it| self.visit_arguments(it));
                it.type_params.iter().for_each(|it| self.visit_type_params(it));
            }
            Some(statement) if alias.is_some() => self.import(statement, alias),
            Some(statement) => self.visit_stmt(statement),
            None => {}
        }
        if statement.is_some_and(assigns_empty_container) {
            self.names.registries.extend_from_slice(&definition.names);
        }
        self.names.bodies.push(body.map(|it| Span { first: it.first + 1, ..it }));
        self.names.definitions.push(definition);
    }

    fn function(&mut self, function: &'a StmtFunctionDef) {
        let outer = self.place;
        function.decorator_list.iter().for_each(|it| self.visit_decorator(it));
        function.type_params.iter().for_each(|it| self.visit_type_params(it));
        for parameter in function.parameters.iter() {
            self.add(parameter.name(), MentionKind::Parameter, parameter.start(), false);
            parameter.default().into_iter().for_each(|it| self.visit_expr(it));
        }
        if let Some(Place::Definition(at)) = outer {
            self.place = Some(Place::Annotation(at));
        }
        let annotations = function.parameters.iter().filter_map(|it| it.annotation());
        annotations.chain(function.returns.as_deref()).for_each(|it| self.expression(it, false));
        self.place = outer.filter(|_| self.module.own_lines(function).is_none());
        self.visit_body(split_docstring(&function.body).1);
        self.place = outer;
    }

    /// With `only`, just that name of the statement.
    fn import(&mut self, statement: &Stmt, only: Option<&Alias>) {
        let wanted = |(alias, _): &(&Alias, _)| only.is_none_or(|only| std::ptr::eq(only, *alias));
        for (alias, path) in imported(statement).into_iter().filter(wanted) {
            let mut owner = path.starts_with('.').then_some("");
            for name in path.trim_start_matches('.').split('.') {
                match owner.replace(name) {
                    Some(owner) if name == "*" => {
                        self.add(owner, MentionKind::ImportedWhole, alias.start(), true)
                    }
                    Some(owner) => {
                        self.add(name, MentionKind::InModule(owner.to_owned()), alias.start(), true)
                    }
                    None => self.add(name, MentionKind::TopLevelModule, alias.start(), true),
                }
            }
            // Other files may reach a module under its new name.
            let last = owner.unwrap_or_default();
            if alias.asname.as_ref().is_some_and(|it| it.as_str() != last) {
                self.add(last, MentionKind::RenamedModule, alias.start(), true);
            }
        }
    }

    /// `a.b.c`, perhaps with one more name that a call such as `getattr` adds.
    fn path(&mut self, names: &[&str], at: TextSize, is_value: bool) {
        // `a.__doc__` and `a.__dict__` look into `a`.
        let is_looked_into = |index: usize| match names.get(index + 1) {
            Some(next) => next.starts_with("__") && !PLAIN_ATTRIBUTES.contains(next),
            None => is_value,
        };
        for (index, name) in names.iter().enumerate() {
            let kind = if index == 0 { MentionKind::Variable } else { MentionKind::Attribute };
            self.add(name, kind, at, is_looked_into(index));
        }
        self.members(names, at, is_looked_into, true);
    }

    /// The names of `a.b.c` as members of modules, if `a` is imported.
    fn members(
        &mut self,
        names: &[&str],
        at: TextSize,
        is_whole: impl Fn(usize) -> bool,
        is_handed_on: bool,
    ) {
        let imports = &self.bindings.imports;
        let origins = imports.get(names[0]).into_iter().flatten().map(String::as_str);
        for origin in origins.chain(imports.contains_key("*").then_some(names[0])) {
            let mut owner = origin.rsplit('.').next().unwrap_or_default();
            for (index, name) in names.iter().enumerate() {
                if index > 0 {
                    let kind = MentionKind::InModule(owner.to_owned());
                    self.add(name, kind, at, is_handed_on && is_whole(index));
                    owner = name;
                }
                if is_whole(index) {
                    self.add(owner, MentionKind::Namespace, at, true);
                }
            }
        }
    }

    /// Libraries look up a field's type late, and may find what `if TYPE_CHECKING:` only promises.
    fn field_types(&mut self, annotation: &Expr) {
        let (module, bindings) = (self.module, self.bindings);
        let words =
            module.source[annotation.range()].split(|it: char| !it.is_alphanumeric() && it != '_');
        for origin in words.filter_map(|word| bindings.imports.get(word)).flatten() {
            let mut names = origin.rsplit('.');
            if let Some((name, owner)) = names.next().zip(names.next()) {
                self.add(name, MentionKind::FieldType(owner.to_owned()), annotation.start(), true);
            }
        }
    }

    fn call(&mut self, call: &'a ExprCall) {
        self.expression(&call.func, false);
        let (function, arguments) = (dotted(&call.func), &call.arguments.args);
        let function = function.last().copied().unwrap_or_default();
        let mut rest = &arguments[..];
        match &arguments[..] {
            [owner, Expr::StringLiteral(name), ..]
                if TAKE_A_NAME.contains(&function) && !dotted(owner).is_empty() =>
            {
                self.path(
                    &[&dotted(owner)[..], &[name.value.to_str()]].concat(),
                    owner.start(),
                    true,
                );
                rest = &arguments[2..];
            }
            // As `importorskip` and `__import__` do, it may give the module that is named.
            [Expr::StringLiteral(name), ..] if function.contains("import") => {
                let last = name.value.to_str().rsplit('.').next().unwrap_or_default();
                self.add(last, MentionKind::Namespace, name.start(), true);
            }
            [value, class] if matches!(function, "isinstance" | "issubclass") => {
                self.visit_expr(value);
                self.expression(class, false);
                rest = &[];
            }
            _ => {}
        }
        rest.iter().for_each(|it| self.visit_expr(it));
        call.arguments.keywords.iter().for_each(|it| self.visit_keyword(it));
    }

    fn expression(&mut self, expression: &'a Expr, is_value: bool) {
        self.is_too_deep |= self.depth == MAX_DEPTH;
        if self.is_too_deep {
            return;
        }
        self.depth += 1;
        match (expression, &dotted(expression)[..]) {
            (Expr::Call(call), _) => self.call(call),
            (Expr::Attribute(it), []) => {
                self.add(&it.attr, MentionKind::Attribute, it.start(), is_value);
                self.visit_expr(&it.value);
            }
            // As in `isinstance(value, (A, B))` and `list[A]`.
            (Expr::Tuple(it), _) if !is_value => {
                it.elts.iter().for_each(|it| self.expression(it, false))
            }
            (Expr::Subscript(it), _) if !is_value => {
                self.expression(&it.value, false);
                self.expression(&it.slice, false);
            }
            (Expr::Compare(it), _) => {
                self.expression(&it.left, false);
                it.comparators.iter().for_each(|it| self.expression(it, false));
            }
            (Expr::StringLiteral(it), _) => self.text(it.value.to_str(), it.start()),
            (_, []) => visitor::walk_expr(self, expression),
            (_, names) => self.path(names, expression.start(), is_value),
        }
        self.depth -= 1;
    }

    fn text(&mut self, text: &str, at: TextSize) {
        let text = text.replace(", ", ",").replace(" | ", "|");
        if text.len() > LONGEST_NAME || text.contains(char::is_whitespace) || text.contains("://") {
            return;
        }
        let kind = MentionKind::Text { is_dotted: text.contains(['.', ':']) };
        for word in text.split(|it: char| !it.is_alphanumeric() && it != '_') {
            self.add(word, kind.clone(), at, true);
        }
        let names: Vec<_> = text.split(['.', ':']).collect();
        for pair in names.windows(2).filter(|pair| !pair[0].is_empty()) {
            self.add(pair[1], MentionKind::InModule(pair[0].to_owned()), at, true);
        }
        text.split(['/', '\\']).for_each(|part| self.add(part, MentionKind::PathPart, at, true));
    }

    fn add(&mut self, name: &str, kind: MentionKind, at: TextSize, is_value: bool) {
        let place = self.place.unwrap_or_else(|| {
            let clause = self.clauses[..self.clauses.partition_point(|it| it.start() <= at)].last();
            Place::Statement(self.module.span(clause.copied().unwrap_or(TextRange::empty(at))))
        });
        let mention = Mention { kind, place, is_value };
        match self.names.mentions.get_mut(name) {
            Some(known) if known.last() == Some(&mention) => {}
            Some(known) => known.push(mention),
            None => _ = self.names.mentions.insert(name.to_owned(), vec![mention]),
        }
    }
}

fn assigns_empty_container(statement: &Stmt) -> bool {
    let value = match statement {
        Stmt::Assign(it) => Some(&*it.value),
        Stmt::AnnAssign(it) => it.value.as_deref(),
        _ => None,
    };
    match value {
        Some(Expr::List(it)) => it.elts.is_empty(),
        Some(Expr::Dict(it)) => it.items.is_empty(),
        Some(Expr::Call(call)) => {
            let name = dotted(&call.func).last().map(|it| it.to_lowercase()).unwrap_or_default();
            let is_container =
                ["dict", "dictionary", "list", "set"].iter().any(|it| name.ends_with(it));
            name == "defaultdict" || (is_container && call.arguments.is_empty())
        }
        _ => false,
    }
}

impl<'a> Visitor<'a> for Walk<'_, 'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(it) => self.function(it),
            Stmt::Import(_) | Stmt::ImportFrom(_) => self.import(statement, None),
            Stmt::If(it) if is_type_checking(&it.test) => {
                it.elif_else_clauses.iter().for_each(|it| self.visit_elif_else_clause(it));
            }
            // A shorter name for a function or a class hands it to nobody. A module's members may
            // be reached by it, though.
            Stmt::Assign(it)
                if self.place.is_none()
                    && it.targets.iter().all(Expr::is_name_expr)
                    && !dotted(&it.value).is_empty() =>
            {
                let (names, at) = (dotted(&it.value), it.value.start());
                self.path(&names, at, false);
                self.members(&names, at, |index| index + 1 == names.len(), false);
                it.targets.iter().for_each(|it| self.visit_expr(it));
            }
            Stmt::AnnAssign(it) if self.place.is_some() => {
                self.field_types(&it.annotation);
                visitor::walk_stmt(self, statement);
            }
            // In a function, Python does not evaluate the annotation.
            Stmt::AnnAssign(it) => {
                self.expression(&it.annotation, false);
                it.value.iter().chain([&it.target]).for_each(|it| self.visit_expr(it));
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.expression(expression, true);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        let keywords = pattern.as_match_class().into_iter().flat_map(|it| &it.arguments.keywords);
        keywords.for_each(|it| self.add(&it.attr, MentionKind::Attribute, it.start(), true));
        visitor::walk_pattern(self, pattern);
    }

    fn visit_interpolated_string_element(&mut self, element: &'a InterpolatedStringElement) {
        element.as_literal().into_iter().for_each(|it| self.text(&it.value, it.start()));
        visitor::walk_interpolated_string_element(self, element);
    }
}
