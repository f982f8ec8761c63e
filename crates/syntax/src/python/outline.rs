//! A file's functions, and the statements that coverage.py counts.

use knockon_model::{Function, LineSet, Outline};
use ruff_python_ast::{Decorator, Identifier, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::clauses::{ClauseKind, clauses, split_docstring};
use super::module::Module;

impl Module<'_> {
    pub fn outline(&self) -> Outline {
        let (mut functions, mut statements) = (Vec::new(), Vec::new());
        for clause in clauses(self).into_iter().filter(|it| !it.is_for_types) {
            let end = clause.range.end();
            match clause.kind {
                ClauseKind::Docstring | ClauseKind::Else => {}
                ClauseKind::Simple(it) if !is_compiled(it, clause.is_in_function) => {}
                ClauseKind::Class(it) => {
                    statements.extend(definition(&it.decorator_list, &it.name, end));
                }
                ClauseKind::Function(it, name) => {
                    let (docstring, code) = split_docstring(&it.body);
                    let Some(first) = code.first().or(docstring) else { continue };
                    let body = self.span(TextRange::new(first.start(), it.end()));
                    // `def f(): ...` declares a type.
                    if !is_ellipsis(first) || self.line(end) != body.first {
                        statements.extend(definition(&it.decorator_list, &it.name, end));
                    }
                    functions.push(Function { name, span: self.span(it.range()), body });
                }
                _ => statements.push(clause.range),
            }
        }
        let code = self.parsed.tokens().iter().filter(|token| self.is_code(token));
        let code = code.map(|token| self.span(token.range()));
        Outline {
            functions,
            statements: statements.into_iter().map(|range| self.span(range)).collect(),
            code_lines: LineSet::from_ranges(code.map(|span| (span.first, span.last))),
            ..Outline::default()
        }
    }
}

/// Each decorator is a statement of its own.
fn definition(
    decorators: &[Decorator],
    name: &Identifier,
    header_end: TextSize,
) -> impl Iterator<Item = TextRange> {
    decorators.iter().map(Ranged::range).chain([TextRange::new(name.start(), header_end)])
}

fn is_compiled(statement: &Stmt, is_in_function: bool) -> bool {
    match statement {
        Stmt::Global(_) | Stmt::Nonlocal(_) => false,
        Stmt::AnnAssign(it) => !(is_in_function && it.value.is_none() && it.target.is_name_expr()),
        _ => !is_ellipsis(statement),
    }
}

fn is_ellipsis(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Expr(it) if it.value.is_ellipsis_literal_expr())
}
