//! The [`Flow`] of a Python file.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{ExceptHandler, Expr, ExprContext, Stmt, StmtClassDef, StmtFunctionDef};
use ruff_text_size::{Ranged, TextSize};

use super::module::Module;
use crate::flow::{Flow, Role, Statement};

/// The walk over expressions recurses, so it stops here. Only names further down are lost.
const DEEPEST_EXPRESSION: u32 = 100;

impl Module<'_> {
    pub fn flow(&self) -> Flow {
        let mut walk =
            Walk { module: self, statements: Vec::new(), place: Place::default(), depth: 0 };
        walk.block(self.parsed.suite());
        Flow { statements: walk.statements }
    }
}

struct Walk<'a> {
    module: &'a Module<'a>,
    statements: Vec<Statement>,
    place: Place,
    depth: u32,
}

/// Where the walk is within one function.
#[derive(Default)]
struct Place {
    function: Option<usize>,
    /// The statements that lead to whichever comes next.
    open: Vec<usize>,
    /// The header of each loop around, outermost first, with its `break`s.
    loops: Vec<(usize, Vec<usize>)>,
}

impl Walk<'_> {
    fn block(&mut self, body: &[Stmt]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        let start = statement.start();
        match statement {
            Stmt::If(it) => {
                let others = it.elif_else_clauses.iter();
                let others = others.map(|it| (it.start(), it.test.as_ref(), &it.body));
                let mut ends = Vec::new();
                for (start, test, body) in
                    [(start, Some(&*it.test), &it.body)].into_iter().chain(others)
                {
                    let header = test.map(|test| self.add(start, Role::Branch, [test]));
                    self.block(body);
                    ends.append(&mut self.place.open);
                    self.place.open.extend(header);
                }
                self.place.open.extend(ends);
            }
            Stmt::Match(it) => {
                self.add(start, Role::Plain, [&*it.subject]);
                let mut ends = Vec::new();
                for case in &it.cases {
                    let tested = [&*it.subject].into_iter().chain(case.guard.as_deref());
                    let header = self.add(case.start(), Role::Branch, tested);
                    self.block(&case.body);
                    ends.extend(std::mem::replace(&mut self.place.open, vec![header]));
                }
                self.place.open.extend(ends);
            }
            Stmt::For(it) => {
                let header = self.add(start, Role::For, [&*it.iter, &*it.target]);
                self.repeat(header, &it.body, &it.orelse);
            }
            Stmt::While(it) => {
                let header = self.add(start, Role::Branch, [&*it.test]);
                self.repeat(header, &it.body, &it.orelse);
            }
            Stmt::With(it) => {
                self.add(start, Role::Plain, []);
                it.items.iter().for_each(|item| self.visit_with_item(item));
                self.block(&it.body);
            }
            Stmt::Try(it) => {
                self.add(start, Role::Plain, []);
                self.block(&it.body);
                let finished = std::mem::take(&mut self.place.open);
                let mut ends = Vec::new();
                for ExceptHandler::ExceptHandler(handler) in &it.handlers {
                    self.add(handler.start(), Role::Plain, handler.type_.as_deref());
                    self.block(&handler.body);
                    ends.append(&mut self.place.open);
                }
                self.place.open = finished;
                self.block(&it.orelse);
                self.place.open.extend(ends);
                self.block(&it.finalbody);
            }
            Stmt::FunctionDef(it) => self.function(it),
            Stmt::ClassDef(it) => self.class(it),
            // Python compiles these to nothing, so a trace never shows them.
            Stmt::Global(_) | Stmt::Nonlocal(_) => {}
            Stmt::Expr(it) if it.value.is_string_literal_expr() => {}
            _ => self.simple(statement),
        }
    }

    fn simple(&mut self, statement: &Stmt) {
        let role = if statement.is_return_stmt() { Role::Result } else { Role::Plain };
        let at = self.add(statement.start(), role, []);
        visitor::walk_stmt(self, statement);
        let own = &mut self.statements[at];
        match statement {
            Stmt::AugAssign(_) => own.reads.extend(own.writes.clone()),
            // A call whose result is dropped is there for what it alters.
            Stmt::Expr(it) => own.writes.extend(
                it.value
                    .as_call_expr()
                    .and_then(|call| name_of(&call.func.as_attribute_expr()?.value)),
            ),
            Stmt::Return(_) | Stmt::Raise(_) => self.place.open.clear(),
            Stmt::Break(_) | Stmt::Continue(_) => {
                self.place.open.clear();
                match self.place.loops.last_mut() {
                    Some((_, breaks)) if statement.is_break_stmt() => breaks.push(at),
                    Some((header, _)) => own.next.push(*header),
                    None => {}
                }
            }
            _ => {}
        }
    }

    fn repeat(&mut self, header: usize, body: &[Stmt], otherwise: &[Stmt]) {
        self.statements[header].outer_loop.get_or_insert(header);
        self.place.loops.push((header, Vec::new()));
        self.block(body);
        self.lead_to(header);
        let breaks = self.place.loops.pop().map(|(_, breaks)| breaks).unwrap_or_default();
        self.block(otherwise);
        self.place.open.extend(breaks);
    }

    fn function(&mut self, it: &StmtFunctionDef) {
        let decorators = it.decorator_list.iter().map(|it| &it.expression);
        let at = self.add(it.start(), Role::Function, decorators);
        self.visit_parameters(&it.parameters);
        self.statements[at].writes = vec![it.name.to_string()];
        let inner = Place { function: Some(at), ..Place::default() };
        let outer = std::mem::replace(&mut self.place, inner);
        self.block(&it.body);
        self.place = outer;
    }

    fn class(&mut self, it: &StmtClassDef) {
        let decorators = it.decorator_list.iter().map(|it| &it.expression);
        let at = self.add(it.start(), Role::Plain, decorators.chain(it.bases()));
        self.statements[at].writes.push(it.name.to_string());
        self.block(&it.body);
    }

    fn add<'a>(
        &mut self,
        start: TextSize,
        role: Role,
        expressions: impl IntoIterator<Item = &'a Expr>,
    ) -> usize {
        let at = self.statements.len();
        self.statements.push(Statement {
            line: self.module.line(start),
            role,
            function: self.place.function,
            outer_loop: self.place.loops.first().map(|(header, _)| *header),
            ..Statement::default()
        });
        self.lead_to(at);
        expressions.into_iter().for_each(|expression| self.visit_expr(expression));
        at
    }

    fn lead_to(&mut self, next: usize) {
        for from in std::mem::replace(&mut self.place.open, vec![next]) {
            self.statements[from].next.push(next);
        }
    }
}

/// Notes the names of the newest statement.
impl<'a> Visitor<'a> for Walk<'_> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        let Some(own) = self.statements.last_mut() else { return };
        let context = match expression {
            Expr::Name(it) => Some(it.ctx),
            Expr::Attribute(it) => Some(it.ctx),
            Expr::Subscript(it) if it.ctx != ExprContext::Load => Some(it.ctx),
            Expr::Yield(_) | Expr::YieldFrom(_) => {
                own.role = Role::Result;
                None
            }
            _ => None,
        };
        match context {
            Some(ExprContext::Load) => own.reads.extend(name_of(expression)),
            Some(_) => own.writes.extend(name_of(expression)),
            None => {}
        }
        if self.depth < DEEPEST_EXPRESSION {
            self.depth += 1;
            visitor::walk_expr(self, expression);
            self.depth -= 1;
        }
    }
}

/// The variable or attribute that `expression` is, or is an item of.
fn name_of(mut expression: &Expr) -> Option<String> {
    loop {
        match expression {
            Expr::Name(it) => return Some(it.id.to_string()),
            Expr::Attribute(it) => return Some(format!(".{}", it.attr)),
            Expr::Subscript(it) => expression = &it.value,
            _ => return None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "def f(items):
    'doc'
    for item in items:
        if item.done:
            continue
        elif item.last:
            break
        self.seen[item] += (1 +
            2)
    else:
        return 0
    out.append(item)
";

    #[test]
    fn control_passes_through_loops_and_branches() {
        let flow = crate::flow("a.py", SOURCE).unwrap();
        let lines = |it: &Statement| it.next.iter().map(|at| flow.statements[*at].line).collect();
        let found: Vec<(u32, Vec<u32>)> =
            flow.statements.iter().map(|it| (it.line, lines(it))).collect();
        assert_eq!(
            format!("{found:?}"),
            "[(1, []), (3, [4, 11]), (4, [5, 6]), (5, [3]), (6, [7, 8]), (7, [12]), (8, [3]), (11, []), (12, [])]"
        );
        let at = |line| flow.at(line).unwrap();
        assert_eq!(at(9), at(8));
        assert!(flow.can_precede(at(8), at(4)) && !flow.can_precede(at(12), at(4)));
    }

    #[test]
    fn altering_a_value_writes_its_name() {
        let flow = crate::flow("a.py", &SOURCE.replace('\n', "\r\n")).unwrap();
        let writes = |line| flow.statements[flow.at(line).unwrap()].writes.join(" ");
        assert_eq!([1, 3, 4, 8, 12].map(writes), ["f", "item", "", ".seen", "out"]);
    }
}
