//! A file's lines, statements and functions as hashes and line numbers.

use knockon_model::{FunctionShape, Shape, Span, StatementKind, StatementShape};
use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{ExceptHandler, Expr, Stmt, StmtFunctionDef};
use ruff_python_parser::{Mode, ParseOptions, parse};
use ruff_text_size::{Ranged, TextRange, TextSize};
use xxhash_rust::xxh3::xxh3_64;

use super::outline::{is_code, nests_too_deeply};
use super::{frame, objections, with_unix_newlines};

/// `None` for a file that does not parse. Also for one that is not UTF-8, where decoding could
/// make two contents look alike.
pub fn shape(bytes: &[u8]) -> Option<Shape> {
    let source = std::str::from_utf8(bytes).ok()?;
    let source = with_unix_newlines(source.strip_prefix('\u{feff}').unwrap_or(source));
    if nests_too_deeply(&source) {
        return None;
    }
    let options = ParseOptions::from(Mode::Module).with_target_version(objections::OLDEST);
    let parsed = parse(&source, options).ok()?.try_into_module()?;
    let mut walk = Walk {
        source: &source,
        newlines: memchr::memchr_iter(b'\n', source.as_bytes()).collect(),
        tokens: parsed.tokens(),
        shape: Shape::default(),
    };
    walk.block(parsed.suite(), "")?;
    Some(Shape {
        lines: walk.hashes(),
        objections: objections::hash(&source, &parsed),
        ..walk.shape
    })
}

struct Walk<'a> {
    source: &'a str,
    newlines: Vec<usize>,
    tokens: &'a [Token],
    shape: Shape,
}

impl Walk<'_> {
    fn hashes(&self) -> Vec<u32> {
        let mut lines: Vec<&str> = self.source.split_terminator('\n').collect();
        let mut ends_in_string = vec![false; lines.len()];
        for token in self.tokens {
            let Span { first, last } = self.span(token.range());
            let (first, last) = (first as usize - 1, last as usize - 1);
            if is_code(token, self.source) {
                ends_in_string[first..last].fill(true);
            } else if token.kind() == TokenKind::Comment {
                let line = lines[first];
                lines[first] = line.strip_suffix(&self.source[token.range()]).unwrap_or(line);
            }
        }
        let hash = |(line, is_verbatim): (&str, bool)| {
            let code = if is_verbatim { line } else { line.trim_ascii_end() };
            if code.is_empty() && !is_verbatim {
                0
            } else {
                (xxh3_64(code.as_bytes()) as u32).max(1)
            }
        };
        lines.into_iter().zip(ends_in_string).map(hash).collect()
    }

    /// `scope` is the names of the classes and functions around, each with a dot after it.
    fn block(&mut self, body: &[Stmt], scope: &str) -> Option<()> {
        body.iter().try_for_each(|statement| self.statement(statement, scope))
    }

    fn statement(&mut self, statement: &Stmt, scope: &str) -> Option<()> {
        use StatementKind::{Elif, For, If, Other, Simple, While};
        let start = statement.start();
        match statement {
            Stmt::If(it) => {
                self.clause(start, self.unless_constant(&it.test, If), &it.body, scope)?;
                it.elif_else_clauses.iter().try_for_each(|it| {
                    let kind = it.test.as_ref().map_or(Other, |it| self.unless_constant(it, Elif));
                    self.clause(it.start(), kind, &it.body, scope)
                })
            }
            Stmt::For(it) => {
                self.clause(start, For, &it.body, scope)?;
                self.bare_clause(&it.orelse, scope)
            }
            Stmt::While(it) => {
                self.clause(start, self.unless_constant(&it.test, While), &it.body, scope)?;
                self.bare_clause(&it.orelse, scope)
            }
            Stmt::With(it) => self.clause(start, Other, &it.body, scope),
            Stmt::Try(it) => {
                self.clause(start, Other, &it.body, scope)?;
                for ExceptHandler::ExceptHandler(handler) in &it.handlers {
                    self.clause(handler.start(), Other, &handler.body, scope)?;
                }
                self.bare_clause(&it.orelse, scope)?;
                self.bare_clause(&it.finalbody, scope)
            }
            Stmt::Match(it) => {
                self.push(TextRange::new(start, self.colon(it.cases.first()?.start())), Other);
                it.cases.iter().try_for_each(|it| self.clause(it.start(), Other, &it.body, scope))
            }
            Stmt::ClassDef(it) => {
                self.clause(start, Other, &it.body, &format!("{scope}{}.", it.name))
            }
            Stmt::FunctionDef(it) => self.function(it, scope),
            _ => {
                let kind = match statement {
                    Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::Pass(_) => Other,
                    // Python 3.9 folds these into the jump before them.
                    Stmt::Break(_) | Stmt::Continue(_) => Other,
                    Stmt::AnnAssign(it) if it.value.is_none() => Other,
                    Stmt::Expr(it) => self.unless_constant(&it.value, Simple),
                    Stmt::Assert(it) => self.unless_constant(&it.test, Simple),
                    _ => Simple,
                };
                self.push(statement.range(), kind);
                Some(())
            }
        }
    }

    fn function(&mut self, function: &StmtFunctionDef, scope: &str) -> Option<()> {
        let name = format!("{scope}{}", function.name);
        let span = self.span(function.range());
        let header_end = self.line(self.colon(function.body.first()?.start()));
        self.shape.functions.push(FunctionShape {
            name: xxh3_64(name.as_bytes()),
            span,
            body: Span { first: header_end + 1, last: span.last },
            frame: frame::hash(function)?,
        });
        self.clause(function.start(), StatementKind::Other, &function.body, &format!("{name}."))
    }

    fn clause(
        &mut self,
        start: TextSize,
        kind: StatementKind,
        body: &[Stmt],
        scope: &str,
    ) -> Option<()> {
        self.push(TextRange::new(start, self.colon(body.first()?.start())), kind);
        self.block(body, scope)
    }

    /// An `else` or a `finally`, whose place the tree does not keep.
    fn bare_clause(&mut self, body: &[Stmt], scope: &str) -> Option<()> {
        let Some(first) = body.first() else { return Some(()) };
        let is_keyword = |it: &&Token| matches!(it.kind(), TokenKind::Else | TokenKind::Finally);
        let start = self.before(first.start()).iter().rfind(is_keyword)?.start();
        self.clause(start, StatementKind::Other, body, scope)
    }

    /// The compiler may drop an expression whose value it can work out.
    fn unless_constant(&self, expression: &Expr, kind: StatementKind) -> StatementKind {
        let is_constant = |it: &Expr| {
            !self.before(it.end())[self.before(it.start()).len()..].iter().any(|token| {
                token.kind() == TokenKind::Name && &self.source[token.range()] != "__debug__"
            })
        };
        let first = expression.as_bool_op_expr().and_then(|it| it.values.first());
        if is_constant(first.unwrap_or(expression)) { StatementKind::Other } else { kind }
    }

    /// The end of the colon that opens the block at `body`.
    fn colon(&self, body: TextSize) -> TextSize {
        self.before(body).iter().rfind(|it| it.kind() == TokenKind::Colon).map_or(body, Ranged::end)
    }

    fn before(&self, offset: TextSize) -> &[Token] {
        &self.tokens[..self.tokens.partition_point(|token| token.start() < offset)]
    }

    fn push(&mut self, range: TextRange, kind: StatementKind) {
        self.shape.statements.push(StatementShape { span: self.span(range), kind });
    }

    fn span(&self, range: TextRange) -> Span {
        Span { first: self.line(range.start()), last: self.line(range.end()) }
    }

    fn line(&self, offset: TextSize) -> u32 {
        self.newlines.partition_point(|&newline| newline < offset.to_usize()) as u32 + 1
    }
}
