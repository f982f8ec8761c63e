//! The errors and warnings that a Python compiler may give for a file that parses.
//!
//! One such line keeps the whole module from being imported, whether or not any test would run it.
//! That goes for syntax newer than the interpreter, and for a warning under `-W error`.

use std::cell::RefCell;
use std::collections::BTreeSet;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{CmpOp, Comprehension, Expr, ModModule, PythonVersion, Stmt};
use ruff_python_parser::Parsed;
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_text_size::{Ranged, TextRange};
use xxhash_rust::xxh3::xxh3_64;

use super::frame;
use super::module::OLDEST;

/// 0 if there are none. It stays the same when lines move. `parsed` is for [`OLDEST`].
pub(super) fn hash(source: &str, parsed: &Parsed<ModModule>) -> u64 {
    let mut walk = Walk { source, ..Walk::default() };
    walk.within(Scope::default(), |walk| walk.visit_body(parsed.suite()));
    let mut found = walk.found.into_inner();
    // An interpreter that took one use of a newer syntax takes the next.
    let newer = parsed.unsupported_syntax_errors().iter().map(|it| format!("{:?}", it.kind));
    found.extend(newer.collect::<BTreeSet<_>>());
    for token in parsed.tokens() {
        let is_text = matches!(token.kind(), TokenKind::String | TokenKind::FStringMiddle);
        if is_text && !token.unwrap_string_flags().is_raw_string() {
            let is_bytes = token.unwrap_string_flags().is_byte_string();
            found.extend(unknown_escapes(&source[token.range()], is_bytes).map(String::from));
        }
    }
    found.iter().fold(0, |sum, it| sum.wrapping_add(xxh3_64(it.as_bytes())))
}

fn unknown_escapes(text: &str, is_bytes: bool) -> impl Iterator<Item = char> {
    let mut letters = text.chars();
    let escaped = std::iter::from_fn(move || {
        letters.find(|it| *it == '\\')?;
        Some(letters.next().unwrap_or('{'))
    });
    escaped.filter(move |&it| {
        !"\n\\'\"abfnrtvx01234567".contains(it) && (is_bytes || !"NuU".contains(it))
    })
}

#[derive(Default)]
struct Walk<'a> {
    source: &'a str,
    checker: SemanticSyntaxChecker,
    scopes: Vec<Scope<'a>>,
    depth: u32,
    found: RefCell<Vec<String>>,
}

#[derive(Default)]
struct Scope<'a> {
    kind: ScopeKind,
    is_async: bool,
    is_in_loop: bool,
    parameters: Vec<&'a str>,
    locals: BTreeSet<&'a str>,
    /// The names that it has used so far.
    used: BTreeSet<&'a str>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum ScopeKind {
    #[default]
    Module,
    Class,
    Function,
    Comprehension,
    Generator,
}

impl<'a> Visitor<'a> for Walk<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.check(|checker, walk| checker.visit_stmt(statement, walk));
        match statement {
            Stmt::FunctionDef(it) => {
                it.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                self.visit_parameters(&it.parameters);
                let scope = Scope {
                    is_async: it.is_async,
                    parameters: it.parameters.iter().map(|it| it.name().as_str()).collect(),
                    locals: frame::locals(it),
                    ..ScopeKind::Function.scope()
                };
                self.within(scope, |walk| walk.visit_body(&it.body));
            }
            Stmt::ClassDef(it) => {
                self.within(ScopeKind::Class.scope(), |walk| walk.visit_body(&it.body))
            }
            Stmt::For(it) => {
                self.visit_expr(&it.target);
                self.visit_loop(&it.iter, &it.body, &it.orelse);
            }
            Stmt::While(it) => self.visit_loop(&it.test, &it.body, &it.orelse),
            Stmt::Global(it) => it.names.iter().for_each(|name| self.declare(name)),
            Stmt::Nonlocal(it) => it.names.iter().for_each(|name| self.declare(name)),
            _ => {
                if matches!(statement, Stmt::Assert(it) if it.test.is_tuple_expr()) {
                    self.report("asserts a tuple");
                }
                visitor::walk_stmt(self, statement);
            }
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        if self.depth == frame::MAX_DEPTH {
            return;
        }
        self.depth += 1;
        self.check(|checker, walk| checker.visit_expr(expression, walk));
        if draws_a_warning(expression) {
            self.report("misuses a literal");
        }
        let inside = |walk: &mut Self| visitor::walk_expr(walk, expression);
        let comprehension = |kind: ScopeKind, parts: &[Comprehension]| Scope {
            is_async: parts.iter().any(|it| it.is_async),
            ..kind.scope()
        };
        let scope = match expression {
            Expr::Lambda(_) => Some(ScopeKind::Function.scope()),
            Expr::ListComp(it) => Some(comprehension(ScopeKind::Comprehension, &it.generators)),
            Expr::SetComp(it) => Some(comprehension(ScopeKind::Comprehension, &it.generators)),
            Expr::DictComp(it) => Some(comprehension(ScopeKind::Comprehension, &it.generators)),
            Expr::Generator(it) => Some(comprehension(ScopeKind::Generator, &it.generators)),
            _ => None,
        };
        if let (Expr::Name(it), Some(scope)) = (expression, self.scopes.last_mut()) {
            scope.used.insert(&it.id);
        }
        // A generator's first iterable is evaluated outside it, where it may not await.
        if let Expr::Generator(it) = expression {
            for first in it.generators.iter().take(1) {
                self.check(|checker, walk| checker.visit_expr(&first.iter, walk));
            }
        }
        match scope {
            Some(scope) => self.within(scope, inside),
            None => inside(self),
        }
        self.depth -= 1;
    }
}

/// As in `x is "a"`, or a comma missing between two tuples.
fn draws_a_warning(expression: &Expr) -> bool {
    let is_value = |it: &Expr| {
        let it = it.as_unary_op_expr().map_or(it, |it| &it.operand);
        it.is_string_literal_expr()
            || it.is_bytes_literal_expr()
            || it.is_number_literal_expr()
            || it.is_tuple_expr()
    };
    match expression {
        Expr::Compare(it) => {
            it.ops.iter().any(|op| matches!(op, CmpOp::Is | CmpOp::IsNot))
                && (is_value(&it.left) || it.comparators.iter().any(is_value))
        }
        Expr::Call(it) => is_value(&it.func) || it.func.is_list_expr() || it.func.is_dict_expr(),
        Expr::Subscript(it) => it.value.is_list_expr() && is_value(&it.slice),
        _ => false,
    }
}

impl ScopeKind {
    fn scope<'a>(self) -> Scope<'a> {
        Scope { kind: self, ..Scope::default() }
    }
}

impl<'a> Walk<'a> {
    fn check(&mut self, visit: impl FnOnce(&mut SemanticSyntaxChecker, &Self)) {
        let mut checker = std::mem::take(&mut self.checker);
        visit(&mut checker, self);
        self.checker = checker;
    }

    fn within(&mut self, scope: Scope<'a>, visit: impl FnOnce(&mut Self)) {
        self.scopes.push(scope);
        visit(self);
        self.scopes.pop();
    }

    fn visit_loop(&mut self, header: &'a Expr, body: &'a [Stmt], orelse: &'a [Stmt]) {
        self.visit_expr(header);
        let outer = self.in_loop_context();
        for (is_in_loop, block) in [(true, body), (outer, orelse)] {
            self.scopes.last_mut().into_iter().for_each(|it| it.is_in_loop = is_in_loop);
            self.visit_body(block);
        }
    }

    fn declare(&self, name: &str) {
        if self.scopes.last().is_some_and(|it| it.used.contains(name)) {
            self.report("declares a name after its use");
        }
    }

    fn report(&self, message: &str) {
        self.found.borrow_mut().push(message.to_owned());
    }

    fn is_in(&self, kind: ScopeKind) -> bool {
        self.scopes.last().is_some_and(|it| it.kind == kind)
    }

    /// The innermost scope that is no comprehension.
    fn owner(&self) -> Option<&Scope<'a>> {
        self.scopes
            .iter()
            .rfind(|it| !matches!(it.kind, ScopeKind::Comprehension | ScopeKind::Generator))
    }
}

impl SemanticSyntaxContext for Walk<'_> {
    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        self.report(&error.to_string());
    }

    fn future_annotations_or_stub(&self) -> bool {
        false
    }

    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        (!self.in_module_scope()).then_some(LazyImportContext::Function)
    }

    fn python_version(&self) -> PythonVersion {
        OLDEST
    }

    fn source(&self) -> &str {
        self.source
    }

    /// `declare` finds these, for `nonlocal` too.
    fn global(&self, _name: &str) -> Option<TextRange> {
        None
    }

    fn has_nonlocal_binding(&self, name: &str) -> bool {
        self.scopes.iter().rev().skip(1).any(|it| it.locals.contains(name))
    }

    fn in_async_context(&self) -> bool {
        self.owner().is_some_and(|it| it.is_async)
    }

    fn in_await_allowed_context(&self) -> bool {
        self.in_generator_context() || self.owner().is_some_and(|it| it.kind == ScopeKind::Function)
    }

    fn in_yield_allowed_context(&self) -> bool {
        self.in_function_scope()
    }

    fn in_sync_comprehension(&self) -> bool {
        self.scopes.last().is_some_and(|it| it.kind == ScopeKind::Comprehension && !it.is_async)
    }

    fn in_class_body_comprehension(&self) -> bool {
        !self.is_in(ScopeKind::Class) && self.owner().is_some_and(|it| it.kind == ScopeKind::Class)
    }

    fn in_module_scope(&self) -> bool {
        self.is_in(ScopeKind::Module)
    }

    fn in_function_scope(&self) -> bool {
        self.is_in(ScopeKind::Function)
    }

    fn in_generator_context(&self) -> bool {
        self.is_in(ScopeKind::Generator)
    }

    fn in_notebook(&self) -> bool {
        false
    }

    fn in_loop_context(&self) -> bool {
        self.scopes.last().is_some_and(|it| it.is_in_loop)
    }

    fn is_bound_parameter(&self, name: &str) -> bool {
        self.scopes.last().is_some_and(|it| it.parameters.contains(&name))
    }
}
