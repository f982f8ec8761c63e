//! A file's functions and statements, from a full parse.

use knockon_model::{Function, LineSet, Outline, Span};
use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{Decorator, ExceptHandler, Expr, Stmt, StmtFunctionDef};
use ruff_python_parser::{Mode, lexer, parse_module};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::with_unix_newlines;

/// The parser grows its own stack, but dropping its tree recurses. Python gives up far sooner.
const MAX_DEPTH: usize = 10_000;

/// Comments that an interpreter, a type checker, a linter or coverage.py obeys.
const DIRECTIVES: [&str; 13] = [
    "!", "-*-", "coding", "cython:", "doctest:", "flake8:", "mypy:", "noqa", "pragma", "pylint:",
    "pyright:", "ruff:", "type:",
];

pub(crate) fn outline(source: &str) -> Option<Outline> {
    let source = with_unix_newlines(source);
    if nests_too_deeply(&source) {
        return None;
    }
    let parsed = parse_module(&source).ok()?;
    let mut walk = Walk {
        newlines: memchr::memchr_iter(b'\n', source.as_bytes()).collect(),
        tokens: parsed.tokens(),
        outline: Outline::default(),
    };
    walk.block(without_docstring(parsed.suite()), "", false);
    let code = walk.tokens.iter().filter(|token| is_code(token, &source));
    let spans = code.map(|token| walk.span(token.range()));
    let code_lines = LineSet::from_ranges(spans.map(|span| (span.first, span.last)));
    Some(Outline { code_lines, ..walk.outline })
}

/// Bounds the tree's depth from above: any token since the last comma may add a level.
pub(super) fn nests_too_deeply(source: &str) -> bool {
    if source.len() <= MAX_DEPTH {
        return false;
    }
    let mut lexer = lexer::lex(source, Mode::Module);
    let (mut depth, mut floor, mut outer) = (0, 0, Vec::new());
    while depth <= MAX_DEPTH {
        match lexer.next_token() {
            TokenKind::EndOfFile => return false,
            TokenKind::Newline if outer.is_empty() => (depth, floor) = (0, 0),
            TokenKind::Comma => depth = floor,
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                depth += 1;
                outer.push((depth, floor));
                floor = depth;
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                (depth, floor) = outer.pop().unwrap_or((depth, floor));
            }
            // These reach over commas.
            TokenKind::Lambda | TokenKind::Yield => {
                depth += 1;
                floor = depth;
            }
            TokenKind::String | TokenKind::Comment | TokenKind::NonLogicalNewline => {}
            _ => depth += 1,
        }
    }
    true
}

pub(super) fn is_code(token: &Token, source: &str) -> bool {
    match token.kind() {
        TokenKind::Comment => {
            let text = source[token.range()].trim_start_matches(['#', ' ', '\t']);
            DIRECTIVES.iter().any(|directive| text.starts_with(directive))
        }
        TokenKind::Indent | TokenKind::Dedent | TokenKind::EndOfFile => false,
        kind => !kind.is_any_newline(),
    }
}

struct Walk<'a> {
    newlines: Vec<usize>,
    tokens: &'a [Token],
    outline: Outline,
}

impl Walk<'_> {
    /// `scope` is the names of the classes and functions around, each with a dot after it.
    fn block(&mut self, body: &[Stmt], scope: &str, in_function: bool) {
        for statement in body {
            self.statement(statement, scope, in_function);
        }
    }

    fn statement(&mut self, statement: &Stmt, scope: &str, in_function: bool) {
        // `else` and `finally` run nothing themselves, so they come with no start.
        let mut clause = |start: Option<TextSize>, body: &[Stmt]| {
            start.into_iter().for_each(|start| self.header(start, body));
            self.block(body, scope, in_function);
        };
        let start = Some(statement.start());
        match statement {
            Stmt::If(it) => {
                let others = it.elif_else_clauses.iter();
                let others = others.map(|it| (it.start(), it.test.as_ref(), &it.body));
                let first = (it.start(), Some(&*it.test), &it.body);
                for (start, test, body) in [first].into_iter().chain(others) {
                    if !test.is_some_and(is_type_checking) {
                        clause(test.map(|_| start), body);
                    }
                }
            }
            Stmt::For(it) => {
                clause(start, &it.body);
                clause(None, &it.orelse);
            }
            Stmt::While(it) => {
                clause(start, &it.body);
                clause(None, &it.orelse);
            }
            Stmt::With(it) => clause(start, &it.body),
            Stmt::Try(it) => {
                clause(start, &it.body);
                for ExceptHandler::ExceptHandler(handler) in &it.handlers {
                    clause(Some(handler.start()), &handler.body);
                }
                clause(None, &it.orelse);
                clause(None, &it.finalbody);
            }
            Stmt::Match(it) => {
                self.push(
                    it.start(),
                    it.cases.first().map_or(it.end(), |it| self.colon(it.start())),
                );
                for case in &it.cases {
                    self.header(case.start(), &case.body);
                    self.block(&case.body, scope, in_function);
                }
            }
            Stmt::ClassDef(it) => {
                self.definition(&it.decorator_list, it.name.start(), &it.body);
                self.block(without_docstring(&it.body), &format!("{scope}{}.", it.name), false);
            }
            Stmt::FunctionDef(it) => self.function(it, scope),
            Stmt::Global(_) | Stmt::Nonlocal(_) => {}
            Stmt::AnnAssign(it)
                if in_function && it.value.is_none() && it.target.is_name_expr() => {}
            _ if is_ellipsis(statement) => {}
            _ => self.push(statement.start(), statement.end()),
        }
    }

    fn function(&mut self, function: &StmtFunctionDef, scope: &str) {
        let name = format!("{scope}{}", function.name);
        let code = without_docstring(&function.body);
        let Some(first) = code.first().or(function.body.first()) else { return };
        let body = self.span(TextRange::new(first.start(), function.end()));
        // `def f(): ...` declares a type.
        if !is_ellipsis(first) || self.line(self.colon(first.start())) != body.first {
            self.definition(&function.decorator_list, function.name.start(), &function.body);
        }
        let inner = format!("{name}.");
        self.outline.functions.push(Function { name, span: self.span(function.range()), body });
        self.block(code, &inner, true);
    }

    fn definition(&mut self, decorators: &[Decorator], name: TextSize, body: &[Stmt]) {
        decorators.iter().for_each(|decorator| self.push(decorator.start(), decorator.end()));
        self.header(name, body);
    }

    fn header(&mut self, start: TextSize, body: &[Stmt]) {
        if let Some(first) = body.first() {
            self.push(start, self.colon(first.start()));
        }
    }

    /// The end of the colon that opens the block at `body`.
    fn colon(&self, body: TextSize) -> TextSize {
        let before = &self.tokens[..self.tokens.partition_point(|token| token.start() < body)];
        before.iter().rfind(|token| token.kind() == TokenKind::Colon).map_or(body, Ranged::end)
    }

    fn push(&mut self, start: TextSize, end: TextSize) {
        self.outline.statements.push(self.span(TextRange::new(start, end)));
    }

    fn span(&self, range: TextRange) -> Span {
        Span { first: self.line(range.start()), last: self.line(range.end()) }
    }

    fn line(&self, offset: TextSize) -> u32 {
        self.newlines.partition_point(|&newline| newline < offset.to_usize()) as u32 + 1
    }
}

fn without_docstring(body: &[Stmt]) -> &[Stmt] {
    match body {
        [Stmt::Expr(first), rest @ ..] if first.value.is_string_literal_expr() => rest,
        _ => body,
    }
}

fn is_ellipsis(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Expr(it) if it.value.is_ellipsis_literal_expr())
}

pub(super) fn is_type_checking(test: &Expr) -> bool {
    match test {
        Expr::Name(name) => name.id == "TYPE_CHECKING",
        Expr::Attribute(attribute) => attribute.attr.as_str() == "TYPE_CHECKING",
        _ => false,
    }
}
