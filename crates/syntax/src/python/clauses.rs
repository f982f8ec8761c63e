//! A file's statements as one flat list, in which a compound statement is its clauses' headers.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{ExceptHandler, Expr, Stmt, StmtClassDef, StmtFunctionDef};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::module::Module;

/// A simple statement, or a header up to its colon. A definition starts at its first decorator.
pub(super) struct Clause<'a> {
    pub range: TextRange,
    pub kind: ClauseKind<'a>,
    /// It is in a function's body, and not in a class inside that.
    pub is_in_function: bool,
    /// It is `if TYPE_CHECKING:`, or inside that.
    pub is_for_types: bool,
}

pub(super) enum ClauseKind<'a> {
    Simple(&'a Stmt),
    Docstring,
    If(&'a Expr),
    Elif(&'a Expr),
    While(&'a Expr),
    For,
    /// `else` or `finally`, which run nothing themselves.
    Else,
    /// `with`, `try`, `except`, `match` or `case`.
    OtherHeader,
    Class(&'a StmtClassDef),
    /// With its name after those of the classes and functions around it: `Cart.total`.
    Function(&'a StmtFunctionDef, String),
}

/// In the order they start.
pub(super) fn clauses<'a>(module: &'a Module<'a>) -> Vec<Clause<'a>> {
    let mut walk = Walk { module, clauses: Vec::new() };
    walk.documented_block(module.parsed.suite(), Scope::default());
    walk.clauses
}

struct Walk<'a> {
    module: &'a Module<'a>,
    clauses: Vec<Clause<'a>>,
}

#[derive(Clone, Copy, Default)]
struct Scope<'s> {
    /// The names of the classes and functions around, each with a dot after it.
    prefix: &'s str,
    is_in_function: bool,
    is_for_types: bool,
}

impl<'a> Walk<'a> {
    fn statement(&mut self, statement: &'a Stmt, scope: Scope<'_>) {
        use ClauseKind::{Class, Elif, Else, For, Function, If, OtherHeader, Simple, While};
        let start = statement.start();
        match statement {
            Stmt::If(it) => {
                self.clause(start, If(&it.test), &it.body, scope);
                for it in &it.elif_else_clauses {
                    self.clause(it.start(), it.test.as_ref().map_or(Else, Elif), &it.body, scope);
                }
            }
            Stmt::For(it) => {
                self.clause(start, For, &it.body, scope);
                self.else_clause(&it.orelse, scope);
            }
            Stmt::While(it) => {
                self.clause(start, While(&it.test), &it.body, scope);
                self.else_clause(&it.orelse, scope);
            }
            Stmt::With(it) => self.clause(start, OtherHeader, &it.body, scope),
            Stmt::Try(it) => {
                self.clause(start, OtherHeader, &it.body, scope);
                for ExceptHandler::ExceptHandler(handler) in &it.handlers {
                    self.clause(handler.start(), OtherHeader, &handler.body, scope);
                }
                self.else_clause(&it.orelse, scope);
                self.else_clause(&it.finalbody, scope);
            }
            Stmt::Match(it) => {
                self.header(start, OtherHeader, &it.cases, scope);
                for case in &it.cases {
                    self.clause(case.start(), OtherHeader, &case.body, scope);
                }
            }
            Stmt::ClassDef(it) => {
                let prefix = &format!("{}{}.", scope.prefix, it.name);
                self.header(start, Class(it), &it.body, scope);
                self.documented_block(&it.body, Scope { prefix, is_in_function: false, ..scope });
            }
            Stmt::FunctionDef(it) => {
                let name = format!("{}{}", scope.prefix, it.name);
                let prefix = &format!("{name}.");
                self.header(start, Function(it, name), &it.body, scope);
                self.documented_block(&it.body, Scope { prefix, is_in_function: true, ..scope });
            }
            _ => self.push(statement.range(), Simple(statement), scope),
        }
    }

    fn documented_block(&mut self, body: &'a [Stmt], scope: Scope<'_>) {
        let (docstring, code) = split_docstring(body);
        docstring.iter().for_each(|it| self.push(it.range(), ClauseKind::Docstring, scope));
        code.iter().for_each(|statement| self.statement(statement, scope));
    }

    fn clause(
        &mut self,
        start: TextSize,
        kind: ClauseKind<'a>,
        body: &'a [Stmt],
        mut scope: Scope<'_>,
    ) {
        if let ClauseKind::If(test) | ClauseKind::Elif(test) = kind {
            scope.is_for_types |= is_type_checking(test);
        }
        self.header(start, kind, body, scope);
        body.iter().for_each(|statement| self.statement(statement, scope));
    }

    /// The tree does not keep the place of this keyword.
    fn else_clause(&mut self, body: &'a [Stmt], scope: Scope<'_>) {
        let Some(first) = body.first() else { return };
        let is_keyword = |it: &&Token| matches!(it.kind(), TokenKind::Else | TokenKind::Finally);
        if let Some(keyword) = self.module.tokens_before(first.start()).iter().rfind(is_keyword) {
            self.clause(keyword.start(), ClauseKind::Else, body, scope);
        }
    }

    fn header(
        &mut self,
        start: TextSize,
        kind: ClauseKind<'a>,
        body: &[impl Ranged],
        scope: Scope<'_>,
    ) {
        if let Some(first) = body.first() {
            self.push(TextRange::new(start, self.module.colon(first.start())), kind, scope);
        }
    }

    fn push(&mut self, range: TextRange, kind: ClauseKind<'a>, scope: Scope<'_>) {
        let Scope { is_in_function, is_for_types, .. } = scope;
        self.clauses.push(Clause { range, kind, is_in_function, is_for_types });
    }
}

pub(super) fn split_docstring(body: &[Stmt]) -> (Option<&Stmt>, &[Stmt]) {
    match body {
        [first @ Stmt::Expr(it), code @ ..] if it.value.is_string_literal_expr() => {
            (Some(first), code)
        }
        _ => (None, body),
    }
}

pub(super) fn is_type_checking(test: &Expr) -> bool {
    match test {
        Expr::Name(name) => name.id == "TYPE_CHECKING",
        Expr::Attribute(attribute) => attribute.attr.as_str() == "TYPE_CHECKING",
        _ => false,
    }
}
