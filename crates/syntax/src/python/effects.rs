//! Whether a piece of top-level code can do anything but compute a value.

use knockon_model::Effect;
use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Alias, Decorator, Expr, ExprCall, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::frame::MAX_DEPTH;

/// Functions and classes that only compute a value, and modules in which all do.
const PURE: &str = "abc collections contextvars dataclasses datetime decimal enum fractions \
    functools itertools math operator pathlib re string textwrap types typing typing_extensions \
    logging.getLogger os.environ.get os.getenv os.path pytest.mark pytest.param struct.Struct \
    threading.Lock threading.RLock threading.local weakref attr.ib attrs.field";
const PURE_BUILTINS: &str = "abs bool bytes chr classmethod dict enumerate float frozenset int len \
    list max min object ord property range reversed round set slice sorted staticmethod str sum \
    tuple zip";
/// Decorators that change only what they decorate.
const PLAIN_DECORATORS: &str = "contextlib.asynccontextmanager contextlib.contextmanager \
    warnings.deprecated attr.define attr.frozen attr.s attrs.define attrs.frozen";

/// What the names of one file stand for.
#[derive(Default)]
pub(super) struct Bindings<'a> {
    /// The dotted paths that each name is imported from, anywhere in the file.
    pub imports: FxHashMap<&'a str, Vec<String>>,
    /// The names that it defines or assigns.
    defined: FxHashSet<&'a str>,
}

impl<'a> Bindings<'a> {
    pub fn of(body: &'a [Stmt]) -> Self {
        let mut bindings = Self::default();
        StatementVisitor::visit_body(&mut bindings, body);
        bindings
    }

    /// `None` if it nests too deeply to follow.
    pub fn of_expression(&self, expression: &Expr) -> Option<Effect> {
        let mut calls =
            Calls { bindings: self, effect: Effect::None, depth: 0, is_too_deep: false };
        calls.visit_expr(expression);
        (!calls.is_too_deep).then_some(calls.effect)
    }

    pub fn of_decorator(&self, decorator: &Decorator) -> Option<Effect> {
        let function =
            decorator.expression.as_call_expr().map_or(&decorator.expression, |it| &it.func);
        let is_accessor = matches!(dotted(function)[..], [_, "setter" | "getter" | "deleter"]);
        if !(is_accessor || self.is_pure(function) || self.is_from(function, PLAIN_DECORATORS)) {
            return Some(Effect::Likely);
        }
        let arguments = decorator.expression.as_call_expr().into_iter().flat_map(|call| {
            call.arguments.args.iter().chain(call.arguments.keywords.iter().map(|it| &it.value))
        });
        self.of_all(arguments)
    }

    pub fn of_all<'e>(&self, expressions: impl IntoIterator<Item = &'e Expr>) -> Option<Effect> {
        let mut all = expressions.into_iter();
        all.try_fold(Effect::None, |known, it| Some(known.max(self.of_expression(it)?)))
    }

    /// Whether it is a bare name that the file neither imports nor defines.
    pub fn is_built_in(&self, expression: &Expr) -> bool {
        let name = expression.as_name_expr().map(|it| it.id.as_str());
        name.is_some_and(|name| !self.imports.contains_key(name) && !self.defined.contains(name))
            && !self.imports.contains_key("*")
    }

    pub fn is_pure(&self, function: &Expr) -> bool {
        let is_listed = |name| PURE_BUILTINS.split(' ').any(|it| it == name);
        self.is_from(function, PURE)
            || (self.is_built_in(function) && dotted(function).into_iter().all(is_listed))
    }

    /// As in `map(str, parts)`.
    fn maps_purely(&self, call: &ExprCall) -> bool {
        self.is_built_in(&call.func)
            && matches!(dotted(&call.func)[..], ["map" | "filter"])
            && call.arguments.args.first().is_some_and(|function| self.is_pure(function))
    }

    /// Whether it is imported, and is one of `paths` or lies in one.
    fn is_from(&self, expression: &Expr, paths: &str) -> bool {
        let names = dotted(expression);
        let Some(origins) = names.first().and_then(|first| self.imports.get(first)) else {
            return false;
        };
        origins.iter().all(|origin| {
            let whole: Vec<_> = origin.split('.').chain(names[1..].iter().copied()).collect();
            paths.split(' ').any(|it| whole.starts_with(&it.split('.').collect::<Vec<_>>()))
        })
    }
}

impl<'a> StatementVisitor<'a> for Bindings<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(it) => _ = self.defined.insert(&it.name),
            Stmt::ClassDef(it) => _ = self.defined.insert(&it.name),
            Stmt::Assign(it) => self.defined.extend(it.targets.iter().flat_map(assigned)),
            Stmt::AnnAssign(it) => self.defined.extend(assigned(&it.target)),
            _ => {}
        }
        for (alias, path) in imported(statement) {
            let name = bound_name(alias);
            // `import a.b` binds `a`.
            let is_package = statement.is_import_stmt() && alias.asname.is_none();
            let origin = if is_package { name.to_owned() } else { path };
            self.imports.entry(name).or_default().push(origin);
        }
        statement_visitor::walk_stmt(self, statement);
    }
}

struct Calls<'b, 'a> {
    bindings: &'b Bindings<'a>,
    effect: Effect,
    depth: u32,
    is_too_deep: bool,
}

impl<'e> Visitor<'e> for Calls<'_, '_> {
    fn visit_expr(&mut self, expression: &'e Expr) {
        self.is_too_deep |= self.depth == MAX_DEPTH;
        if self.is_too_deep || expression.is_lambda_expr() {
            return;
        }
        let effect = match expression {
            Expr::Call(call) if self.bindings.is_pure(&call.func) => Effect::None,
            Expr::Call(call) if self.bindings.maps_purely(call) => Effect::None,
            Expr::Call(call)
                if call
                    .func
                    .as_attribute_expr()
                    .is_some_and(|it| it.value.is_string_literal_expr()) =>
            {
                Effect::None
            }
            // A class is called for its instance, and a function may be called for what it does.
            Expr::Call(call) => match dotted(&call.func).last() {
                Some(name) if !self.bindings.is_built_in(&call.func) && !is_capitalised(name) => {
                    Effect::Likely
                }
                _ => Effect::Possible,
            },
            Expr::Named(_) | Expr::Await(_) => Effect::Possible,
            _ => Effect::None,
        };
        self.effect = self.effect.max(effect);
        self.depth += 1;
        visitor::walk_expr(self, expression);
        self.depth -= 1;
    }
}

fn assigned(target: &Expr) -> impl Iterator<Item = &str> {
    let all = target.as_tuple_expr().map_or(std::slice::from_ref(target), |it| &it.elts);
    all.iter().filter_map(|it| Some(it.as_name_expr()?.id.as_str()))
}

fn is_capitalised(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}

/// The parts of `a.b.c`. Empty for an expression that does not begin with a name.
pub(super) fn dotted(mut expression: &Expr) -> Vec<&str> {
    let mut names = Vec::new();
    while let Expr::Attribute(it) = expression {
        names.push(it.attr.as_str());
        expression = &it.value;
    }
    let Expr::Name(first) = expression else { return Vec::new() };
    names.push(first.id.as_str());
    names.reverse();
    names
}

/// Each name of an import statement, with the dotted path of what it imports.
pub(super) fn imported(statement: &Stmt) -> Vec<(&Alias, String)> {
    match statement {
        Stmt::Import(it) => it.names.iter().map(|alias| (alias, alias.name.to_string())).collect(),
        Stmt::ImportFrom(it) => {
            let module = it.module.as_ref().map(|name| format!("{name}.")).unwrap_or_default();
            let dots = ".".repeat(it.level as usize);
            it.names.iter().map(|alias| (alias, format!("{dots}{module}{}", alias.name))).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn bound_name(alias: &Alias) -> &str {
    let name = alias.asname.as_ref().unwrap_or(&alias.name).as_str();
    name.split_once('.').map_or(name, |(package, _)| package)
}
