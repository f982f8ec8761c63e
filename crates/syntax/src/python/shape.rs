//! A file's lines, statements and functions as hashes and line numbers. These are stored, so a
//! change to any of them takes a migration.

use knockon_model::{FunctionShape, Shape, Span, StatementKind, StatementShape};
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::Ranged;
use xxhash_rust::xxh3::xxh3_64;

use super::clauses::{ClauseKind, clauses};
use super::module::Module;
use super::{diagnostics, frame};

impl Module<'_> {
    /// `None` if an expression nests too deeply to follow.
    pub fn shape(&self) -> Option<Shape> {
        let (mut functions, mut statements) = (Vec::new(), Vec::new());
        for clause in clauses(self) {
            let header = self.span(clause.range);
            statements
                .push(StatementShape { span: header, kind: self.statement_kind(&clause.kind) });
            if let ClauseKind::Function(function, name) = clause.kind {
                let span = self.span(function.range());
                functions.push(FunctionShape {
                    name: xxh3_64(name.as_bytes()),
                    span,
                    body: Span { first: header.last + 1, last: span.last },
                    frame: frame::hash(function)?,
                });
            }
        }
        let objections = diagnostics::hash(&self.source, &self.parsed);
        let definitions = Some(self.definitions()?);
        let (lines, bodies) = (self.line_hashes(), Vec::new());
        Some(Shape { lines, statements, functions, objections, definitions, bodies })
    }

    fn line_hashes(&self) -> Vec<u32> {
        let mut lines: Vec<&str> = self.source.split_terminator('\n').collect();
        let mut ends_in_string = vec![false; lines.len()];
        for token in self.parsed.tokens() {
            let Span { first, last } = self.span(token.range());
            let (first, last) = (first as usize - 1, last as usize - 1);
            if self.is_code(token) {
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

    fn statement_kind(&self, clause: &ClauseKind<'_>) -> StatementKind {
        use StatementKind::{Elif, For, If, Other, Simple, While};
        match clause {
            ClauseKind::If(test) => self.unless_constant(test, If),
            ClauseKind::Elif(test) => self.unless_constant(test, Elif),
            ClauseKind::While(test) => self.unless_constant(test, While),
            ClauseKind::For => For,
            ClauseKind::Simple(statement) => match statement {
                Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::Pass(_) => Other,
                // Python 3.9 folds these into the jump before them.
                Stmt::Break(_) | Stmt::Continue(_) => Other,
                Stmt::AnnAssign(it) if it.value.is_none() => Other,
                Stmt::Expr(it) => self.unless_constant(&it.value, Simple),
                Stmt::Assert(it) => self.unless_constant(&it.test, Simple),
                _ => Simple,
            },
            _ => Other,
        }
    }

    /// The compiler may drop an expression whose value it can work out.
    fn unless_constant(&self, expression: &Expr, kind: StatementKind) -> StatementKind {
        let is_constant = |it: &Expr| {
            !self.tokens_before(it.end())[self.tokens_before(it.start()).len()..].iter().any(
                |token| {
                    token.kind() == TokenKind::Name && &self.source[token.range()] != "__debug__"
                },
            )
        };
        let first = expression.as_bool_op_expr().and_then(|it| it.values.first());
        if is_constant(first.unwrap_or(expression)) { StatementKind::Other } else { kind }
    }
}
