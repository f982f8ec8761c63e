//! The variables through which one test can leave something for another.
//!
//! Tests of one process can only meet at a variable that outlives a call: a module's, a global, or
//! one that a function captures. Where a value may be changed unseen, each use counts as a change.

use knockon_model::text::LineIndex;
use knockon_model::{LineSet, Span};
use oxc_ast::AstKind;
use oxc_ast::ast::{
    BindingPattern, CallExpression, Class, ClassElement, Expression, ImportDeclaration,
    ImportDeclarationSpecifier, Program, Statement,
};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span as Bytes};
use oxc_syntax::operator::UnaryOperator;
use rustc_hash::FxHashMap;

use super::definitions::{common_export, lines_of, required_module};
use super::effects;

const THIS: &str = "this";
const GLOBAL_OBJECTS: [&str; 4] = ["globalThis", "global", "window", "self"];
/// Globals that a library changes when they are used.
const STATEFUL_GLOBALS: [&str; 6] =
    ["customElements", "document", "history", "localStorage", "location", "sessionStorage"];
/// The methods of arrays, maps, sets and objects that change nothing.
const READING: &str = "at concat entries every filter find findIndex flatMap forEach get has \
    hasOwnProperty includes indexOf join keys map reduce slice some toString values";
/// How the methods of `vi`, `jest` and `mock` begin that change what any code may meet.
const REPLACING: [&str; 8] =
    ["doMock", "method", "mock", "replace", "setSystemTime", "spyOn", "stub", "use"];

#[derive(Debug, Default)]
pub struct State {
    pub variables: Vec<Variable>,
    /// The lines that replace a global, a timer or a module.
    pub replacements: LineSet,
}

/// A variable that a function uses and does not declare.
#[derive(Debug)]
pub struct Variable {
    /// Its name in this file.
    pub local: String,
    /// A module's variables go by these names in all files. Empty for a function's.
    pub names: Vec<String>,
    /// The function that declares it.
    pub function: Option<Span>,
    pub value: Value,
    pub uses: LineSet,
    /// The uses that pass it on, or call a method that may change it.
    pub exposures: LineSet,
    /// The uses that assign to it or to a part of it.
    pub assignments: LineSet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    /// A primitive, a function or a class. Also an import, of which its own module knows more.
    Fixed,
    /// An object, an array or a collection.
    Container,
    /// Any use may change it, as with an instance of a class.
    Opaque,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Reads,
    Exposes,
    Assigns,
}

struct Scope {
    parent: Option<usize>,
    span: Option<Span>,
    declared: FxHashMap<String, Value>,
    /// What `this` stands for, in a static method or an object's.
    this: Option<String>,
}

/// `module` is the path of the file.
pub(super) fn read(program: &Program<'_>, module: &str) -> State {
    let top = Scope { parent: None, span: None, declared: FxHashMap::default(), this: None };
    let mut reader = Reader {
        lines: LineIndex::new(program.source_text),
        scopes: vec![top],
        current: 0,
        uses: Vec::new(),
        roles: FxHashMap::default(),
        aliases: FxHashMap::default(),
        replacements: Vec::new(),
        pattern_end: 0,
        receivers: FxHashMap::default(),
    };
    reader.visit_program(program);
    let mut variables: Vec<_> =
        program.body.iter().filter_map(|it| export(it, module, program.source_text)).collect();
    for statement in &program.body {
        if let Some((name, Expression::Identifier(local))) = exported_value(statement) {
            reader.aliases.entry(local.name.to_string()).or_default().push(key(name, module));
        }
    }
    let replacements = reader.replacements.iter().copied().collect();
    variables.extend(reader.finish());
    State { variables, replacements }
}

/// An instance that is exported without a variable of its own.
fn export(statement: &Statement<'_>, module: &str, source: &str) -> Option<Variable> {
    let (name, value) = exported_value(statement)?;
    (!value.is_identifier_reference() && !is_list_of_functions(value, source)).then_some(())?;
    let (uses, exposures, assignments) = Default::default();
    let (names, value) = (vec![key(name, module)], value_of(value));
    Some(Variable {
        local: name.to_owned(),
        names,
        function: None,
        value,
        uses,
        exposures,
        assignments,
    })
}

/// As in `module.exports = { add, remove() {} }`.
fn is_list_of_functions(value: &Expression<'_>, source: &str) -> bool {
    let Expression::ObjectExpression(object) = value else { return false };
    let mut values = object.properties.iter().map(|it| Some(&it.as_property()?.value));
    !object.properties.is_empty()
        && values.all(|it| it.is_some_and(|it| it.is_function() || it.is_identifier_reference()))
        && !object.span.source_text(source).contains("this")
}

fn exported_value<'s, 'a>(statement: &'s Statement<'a>) -> Option<(&'s str, &'s Expression<'a>)> {
    match statement {
        Statement::ExportDefaultDeclaration(it) => {
            Some(("default", it.declaration.as_expression()?))
        }
        Statement::ExpressionStatement(it) => common_export(&it.expression),
        _ => None,
    }
}

/// What a module exports as a whole goes by the module's name.
fn key(export: &str, module: &str) -> String {
    let mut stems = module.rsplit('/').filter_map(|it| it.split('.').next());
    match export {
        "default" | "*" => {
            format!("module:{}", stems.find(|it| *it != "index").unwrap_or_default())
        }
        name => name.to_owned(),
    }
}

fn value_of(expression: &Expression<'_>) -> Value {
    match expression.get_inner_expression() {
        Expression::RegExpLiteral(it) if it.regex.flags.to_string().contains(['g', 'y']) => {
            Value::Container
        }
        // To take a member of it is to get hold of another object.
        it if holds_objects(it) => Value::Opaque,
        Expression::ObjectExpression(_) | Expression::ArrayExpression(_) => Value::Container,
        Expression::NewExpression(it) if effects::is_pure(&it.callee) => Value::Container,
        Expression::CallExpression(it) if effects::is_pure(&it.callee) => match it.callee_name() {
            Some("Symbol" | "for" | "freeze" | "join") => Value::Fixed,
            _ => Value::Container,
        },
        it if it.is_literal() || it.is_function() || required_module(it).is_some() => Value::Fixed,
        Expression::ClassExpression(_)
        | Expression::TemplateLiteral(_)
        | Expression::UnaryExpression(_)
        | Expression::BinaryExpression(_) => Value::Fixed,
        _ => Value::Opaque,
    }
}

/// Whether it is a literal or a collection that is made with other objects in it.
fn holds_objects(expression: &Expression<'_>) -> bool {
    let is_object = |it: &Expression<'_>| {
        let it = it.get_inner_expression();
        value_of(it) != Value::Fixed && !it.is_identifier_reference() && !it.is_member_expression()
    };
    match expression.get_inner_expression() {
        Expression::ObjectExpression(it) => {
            it.properties.iter().filter_map(|it| it.as_property()).any(|it| is_object(&it.value))
        }
        Expression::ArrayExpression(it) => {
            it.elements.iter().filter_map(|it| it.as_expression()).any(is_object)
        }
        // The entries of a map are arrays themselves.
        Expression::NewExpression(it) if it.callee.is_specific_id("Map") => {
            let Some(Expression::ArrayExpression(entries)) =
                it.arguments.first().and_then(|it| it.as_expression())
            else {
                return false;
            };
            entries.elements.iter().filter_map(|it| it.as_expression()).any(holds_objects)
        }
        _ => false,
    }
}

struct Reader {
    lines: LineIndex,
    scopes: Vec<Scope>,
    current: usize,
    /// Each name with its scope, its line and its use.
    uses: Vec<(String, usize, u32, Use)>,
    /// What is done with the variable at each offset, and the property that is taken from it.
    roles: FxHashMap<u32, (Use, Option<String>)>,
    /// The other names of the module's variables.
    aliases: FxHashMap<String, Vec<String>>,
    replacements: Vec<u32>,
    /// Where the last pattern ends that is assigned to, as in `[a, b] = [b, a]`.
    pattern_end: u32,
    /// The variable that `this` stands for in the method at each offset.
    receivers: FxHashMap<u32, String>,
}

impl<'a> Visit<'a> for Reader {
    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::ImportDeclaration(it) => self.import(it),
            AstKind::VariableDeclarator(it) => {
                let value = it.init.as_ref().map_or(Value::Opaque, value_of);
                self.bind(&it.id, value);
                let name = it.id.get_identifier_name().map(|it| it.to_string());
                let (Some(name), Some(value)) = (name, &it.init) else { return };
                if let Some(module) = required_module(value) {
                    self.aliases.entry(name).or_default().push(key("*", module));
                } else if let (0, Expression::Identifier(other)) = (self.current, root(value)) {
                    self.aliases.entry(name).or_default().push(other.name.to_string());
                } else if let Expression::ObjectExpression(it) = value.get_inner_expression() {
                    let values = it.properties.iter().filter_map(|it| it.as_property());
                    self.receivers.extend(values.map(|it| (it.value.span().start, name.clone())));
                }
            }
            // The methods of an object with no name, such as a default export, share it as `this`.
            AstKind::ObjectExpression(it) if self.current == 0 => {
                for property in it.properties.iter().filter_map(|it| it.as_property()) {
                    self.receivers
                        .entry(property.value.span().start)
                        .or_insert_with(|| THIS.to_owned());
                }
            }
            AstKind::FormalParameter(it) => self.bind(&it.pattern, Value::Opaque),
            AstKind::BindingRestElement(it) => self.bind(&it.argument, Value::Opaque),
            AstKind::Class(it) => self.class(it),
            AstKind::Function(it) => {
                it.id.iter().for_each(|id| self.declare(&id.name, Value::Fixed));
                self.open(it.span, self.receivers.get(&it.span.start).cloned());
            }
            AstKind::ArrowFunctionExpression(it) => {
                self.open(it.span, self.scopes[self.current].this.clone())
            }
            AstKind::AssignmentExpression(it) => {
                let owner = it.left.as_member_expression().map(|it| it.object());
                self.assign(it.left.span(), owner.or(it.left.get_expression()));
            }
            AstKind::ArrayAssignmentTarget(_) | AstKind::ObjectAssignmentTarget(_) => {
                self.pattern_end = self.pattern_end.max(node.span().end);
            }
            AstKind::UpdateExpression(it) => self.assign(
                it.argument.span(),
                it.argument.as_member_expression().map(|it| it.object()),
            ),
            AstKind::UnaryExpression(it) if it.operator == UnaryOperator::Delete => {
                self.assign(it.argument.span(), Some(&it.argument))
            }
            AstKind::CallExpression(it) => self.call(it),
            AstKind::StaticMemberExpression(it) => self.take(&it.object, Some(&it.property.name)),
            AstKind::ComputedMemberExpression(it) => self.take(&it.object, None),
            AstKind::PrivateFieldExpression(it) => self.take(&it.object, None),
            AstKind::IdentifierReference(it) => self.note(&it.name, it.span),
            AstKind::ThisExpression(it) => self.scopes[self.current]
                .this
                .clone()
                .iter()
                .for_each(|name| self.note(name, it.span)),
            _ => {}
        }
    }

    fn leave_node(&mut self, node: AstKind<'a>) {
        if matches!(node, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_)) {
            self.current = self.scopes[self.current].parent.unwrap_or_default();
        }
    }
}

impl Reader {
    fn import(&mut self, declaration: &ImportDeclaration<'_>) {
        for specifier in declaration.specifiers.iter().flatten() {
            let imported = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => it.imported.name(),
                _ => "*".into(),
            };
            let (local, module) = (&specifier.local().name, &declaration.source.value);
            self.declare(local, Value::Fixed);
            self.aliases.entry(local.to_string()).or_default().push(key(&imported, module));
        }
    }

    fn class(&mut self, class: &Class<'_>) {
        let Some(name) = class.id.as_ref().map(|id| id.name.to_string()) else { return };
        let statics = class.body.body.iter().filter(|it| it.r#static());
        let has_state = statics.clone().any(|member| match member {
            ClassElement::PropertyDefinition(it) => {
                it.value.as_ref().is_some_and(|it| value_of(it) != Value::Fixed)
            }
            _ => false,
        });
        self.declare(&name, if has_state { Value::Container } else { Value::Fixed });
        for member in statics {
            if let ClassElement::MethodDefinition(it) = member {
                self.receivers.insert(it.value.span.start, name.clone());
            }
        }
    }

    fn bind(&mut self, pattern: &BindingPattern<'_>, value: Value) {
        pattern.get_binding_identifiers().iter().for_each(|it| self.declare(&it.name, value));
    }

    fn declare(&mut self, name: &str, value: Value) {
        let known = self.scopes[self.current].declared.entry(name.to_owned()).or_insert(value);
        *known = value.max(*known);
    }

    fn open(&mut self, bytes: Bytes, this: Option<String>) {
        let (parent, span) = (Some(self.current), Some(lines_of(&self.lines, bytes)));
        self.current = self.scopes.len();
        self.scopes.push(Scope { parent, span, declared: FxHashMap::default(), this });
    }

    /// `owner` is the object whose property is assigned, if it is one.
    fn assign(&mut self, target: Bytes, owner: Option<&Expression<'_>>) {
        let start = owner.map_or(target.start, |it| root(it).span().start);
        self.roles.insert(start, (Use::Assigns, None));
    }

    fn call(&mut self, call: &CallExpression<'_>) {
        let Some(callee) = call.callee.get_member_expr() else { return };
        let (method, owner) =
            (callee.static_property_name().unwrap_or_default(), root(callee.object()));
        if !READING.split_whitespace().any(|it| it == method) {
            self.roles.entry(owner.span().start).or_insert((Use::Exposes, None));
        }
        let is_runner = ["vi", "jest", "mock", "sinon"].iter().any(|it| owner.is_specific_id(it));
        if is_runner && REPLACING.iter().any(|it| method.starts_with(it)) {
            self.replacements.push(self.lines.line(call.span.start as usize));
        }
    }

    fn take(&mut self, object: &Expression<'_>, property: Option<&str>) {
        let object = object.get_inner_expression();
        if matches!(object, Expression::Identifier(_) | Expression::ThisExpression(_)) {
            let role = self.roles.entry(object.span().start).or_insert((Use::Reads, None));
            role.1 = property.map(str::to_owned);
        }
    }

    fn note(&mut self, name: &str, at: Bytes) {
        let (how, property) = self.roles.remove(&at.start).unwrap_or((Use::Exposes, None));
        let how = if at.start < self.pattern_end { Use::Assigns } else { how };
        let line = self.lines.line(at.start as usize);
        // `globalThis.cache` and `store.cache` may be another file's `cache`.
        let is_holder = GLOBAL_OBJECTS.contains(&name)
            || self.aliases.get(name).is_some_and(|it| it[0].starts_with("module:"));
        if let Some(property) = property.filter(|_| is_holder) {
            self.uses.push((property, 0, line, how));
        }
        self.uses.push((name.to_owned(), self.current, line, how));
    }

    fn finish(self) -> impl Iterator<Item = Variable> {
        let mut found = FxHashMap::<_, Vec<_>>::default();
        for (name, scope, line, how) in &self.uses {
            let mut around = std::iter::successors(Some(*scope), |at| self.scopes[*at].parent);
            let home = around.find(|at| self.scopes[*at].declared.contains_key(name));
            if home != Some(*scope) || *scope == 0 {
                found.entry((home, name.as_str())).or_default().push((*line, *how));
            }
        }
        // An importer may be the only one to use it.
        let top = self.scopes[0].declared.iter().filter(|(_, value)| **value != Value::Fixed);
        top.for_each(|(name, _)| _ = found.entry((Some(0), name)).or_default());
        let variable = |home: Option<usize>, name: &str, uses: Vec<(u32, Use)>| {
            let value = match home {
                Some(at) => self.scopes[at].declared[name],
                None if STATEFUL_GLOBALS.contains(&name) || name == THIS => Value::Opaque,
                None => Value::Fixed,
            };
            let lines = |least| uses.iter().filter(|it| it.1 >= least).map(|it| it.0).collect();
            let function = home.and_then(|at| self.scopes[at].span);
            let aliases = self.aliases.get(name).into_iter().flatten().cloned();
            let names = [name.to_owned()].into_iter().chain(aliases);
            Variable {
                local: name.to_owned(),
                names: names.filter(|_| function.is_none()).collect(),
                function,
                value,
                uses: lines(Use::Reads),
                exposures: lines(Use::Exposes),
                assignments: lines(Use::Assigns),
            }
        };
        let all = found.into_iter().map(|((home, name), uses)| variable(home, name, uses));
        all.collect::<Vec<_>>().into_iter()
    }
}

/// `a` in `a.b[c].d`.
pub(super) fn root<'e, 'a>(expression: &'e Expression<'a>) -> &'e Expression<'a> {
    let mut expression = expression.get_inner_expression();
    while let Some(member) = expression.get_member_expr() {
        expression = member.object().get_inner_expression();
    }
    expression
}
