//! What compiling fixes for a whole function, whichever of its lines run.
//!
//! A `yield` that is never reached still makes a generator, and an assignment that is never
//! reached still makes its name local.

use std::collections::BTreeSet;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Alias, Comprehension, ExceptHandler, Expr, Pattern, Stmt, StmtFunctionDef};
use xxhash_rust::xxh3::Xxh3Default;

pub(super) const MAX_DEPTH: u32 = 200;

/// `None` if an expression nests too deeply to follow.
pub(super) fn hash(function: &StmtFunctionDef) -> Option<u64> {
    let frame = Frame::of(function);
    let mut hasher = Xxh3Default::new();
    for (fact, name) in frame.facts {
        hasher.update(&[fact as u8]);
        hasher.update(name.as_bytes());
    }
    (!frame.is_too_deep).then(|| hasher.digest())
}

/// The names that a `nonlocal` in a function inside it can mean.
pub(super) fn locals(function: &StmtFunctionDef) -> BTreeSet<&str> {
    let facts = Frame::of(function).facts;
    let bound = facts.iter().filter(|(fact, _)| *fact == Fact::Binds).map(|(_, name)| *name);
    bound.filter(|name| !facts.contains(&(Fact::Global, name))).collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    Binds,
    Global,
    Nonlocal,
    Yields,
    Awaits,
}

#[derive(Default)]
struct Frame<'a> {
    facts: BTreeSet<(Fact, &'a str)>,
    depth: u32,
    is_too_deep: bool,
}

impl<'a> Frame<'a> {
    fn of(function: &'a StmtFunctionDef) -> Self {
        let mut frame = Self::default();
        function.parameters.iter().for_each(|it| frame.bind(it.name()));
        frame.visit_body(&function.body);
        frame
    }

    fn bind(&mut self, name: &'a str) {
        self.facts.insert((Fact::Binds, name));
    }
}

impl<'a> Visitor<'a> for Frame<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(it) => {
                self.bind(&it.name);
                it.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                self.visit_parameters(&it.parameters);
            }
            Stmt::ClassDef(it) => {
                self.bind(&it.name);
                it.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                it.arguments.iter().for_each(|it| self.visit_arguments(it));
            }
            Stmt::Global(it) => {
                self.facts.extend(it.names.iter().map(|it| (Fact::Global, it.as_str())));
            }
            Stmt::Nonlocal(it) => {
                self.facts.extend(it.names.iter().map(|it| (Fact::Nonlocal, it.as_str())));
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        if self.depth == MAX_DEPTH {
            self.is_too_deep = true;
            return;
        }
        match expression {
            Expr::Name(it) if !it.ctx.is_load() => self.bind(&it.id),
            Expr::Yield(_) | Expr::YieldFrom(_) => self.facts.extend([(Fact::Yields, "")]),
            Expr::Await(_) => self.facts.extend([(Fact::Awaits, "")]),
            _ => {}
        }
        self.depth += 1;
        match expression {
            Expr::Lambda(it) => it.parameters.iter().for_each(|it| self.visit_parameters(it)),
            _ => visitor::walk_expr(self, expression),
        }
        self.depth -= 1;
    }

    /// Its variables are its own.
    fn visit_comprehension(&mut self, comprehension: &'a Comprehension) {
        self.visit_expr(&comprehension.iter);
        comprehension.ifs.iter().for_each(|it| self.visit_expr(it));
    }

    fn visit_alias(&mut self, alias: &'a Alias) {
        let name = alias.asname.as_ref().unwrap_or(&alias.name).as_str();
        self.bind(name.split_once('.').map_or(name, |(package, _)| package));
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(it) = handler;
        it.name.iter().for_each(|name| self.bind(name));
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        let name = match pattern {
            Pattern::MatchAs(it) => it.name.as_ref(),
            Pattern::MatchStar(it) => it.name.as_ref(),
            Pattern::MatchMapping(it) => it.rest.as_ref(),
            _ => None,
        };
        name.into_iter().for_each(|name| self.bind(name));
        visitor::walk_pattern(self, pattern);
    }
}
