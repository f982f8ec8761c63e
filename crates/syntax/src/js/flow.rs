//! The [`Flow`] of a JavaScript or TypeScript file.

use knockon_model::text::LineIndex;
use oxc_ast::AstKind;
use oxc_ast::ast::{self, ArrowFunctionExpression, Expression, Function, Program};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span as Bytes};
use oxc_syntax::scope::ScopeFlags;

use crate::flow::{Flow, Role, Statement};

pub(super) fn read(program: &Program<'_>) -> Flow {
    let lines = LineIndex::new(program.source_text);
    let mut walk = Walk { lines, statements: Vec::new(), place: Place::default(), name: None };
    walk.visit_program(program);
    Flow { statements: walk.statements }
}

struct Walk {
    lines: LineIndex,
    statements: Vec<Statement>,
    place: Place,
    /// The name that the next function is given.
    name: Option<String>,
}

/// Where the walk is in one function.
#[derive(Default)]
struct Place {
    function: Option<usize>,
    outer_loop: Option<usize>,
    /// The statement whose expressions are being read.
    current: Option<usize>,
    /// The statements that lead to whichever comes next.
    open: Vec<usize>,
    /// Those that lead past the innermost loop or `switch`.
    breaks: Vec<usize>,
}

impl<'a> Visit<'a> for Walk {
    fn visit_statement(&mut self, statement: &ast::Statement<'a>) {
        use ast::Statement as It;
        let role = match statement {
            It::BlockStatement(_) | It::TryStatement(_) | It::LabeledStatement(_) => {
                return walk::walk_statement(self, statement);
            }
            It::IfStatement(_) | It::WhileStatement(_) | It::SwitchStatement(_) => Role::Branch,
            It::ReturnStatement(_) => Role::Result,
            _ if statement.is_iteration_statement() => Role::For,
            _ => Role::Plain,
        };
        let (at, is_loop) = (self.add(statement.span(), role), statement.is_iteration_statement());
        match statement {
            It::IfStatement(it) => {
                self.visit_expression(&it.test);
                self.visit_statement(&it.consequent);
                let ends = std::mem::replace(&mut self.place.open, vec![at]);
                it.alternate.iter().for_each(|it| self.visit_statement(it));
                self.place.open.extend(ends);
            }
            It::SwitchStatement(it) => {
                self.visit_expression(&it.discriminant);
                let outer = std::mem::take(&mut self.place.breaks);
                for case in &it.cases {
                    self.place.open.push(at);
                    self.visit_statements(&case.consequent);
                }
                self.place.open.extend(std::mem::replace(&mut self.place.breaks, outer));
                self.place.open.push(at);
            }
            _ if is_loop => {
                let (around, outer) =
                    (self.place.outer_loop, std::mem::take(&mut self.place.breaks));
                self.place.outer_loop = around.or(Some(at));
                self.statements[at].outer_loop = self.place.outer_loop;
                walk::walk_statement(self, statement);
                self.lead_to(at);
                self.place.open.extend(std::mem::replace(&mut self.place.breaks, outer));
                self.place.outer_loop = around;
            }
            _ => walk::walk_statement(self, statement),
        }
        match statement {
            It::BreakStatement(_) => self.place.breaks.append(&mut self.place.open),
            It::ContinueStatement(_) | It::ReturnStatement(_) | It::ThrowStatement(_) => {
                self.place.open.clear();
            }
            _ => {}
        }
    }

    fn visit_function(&mut self, it: &Function<'a>, flags: ScopeFlags) {
        self.name = it.id.as_ref().map(|id| id.name.to_string()).or(self.name.take());
        self.function(it.span, |walk| walk::walk_function(walk, it, flags));
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'a>) {
        self.function(it.span, |walk| match it.body.as_expression() {
            Some(value) => {
                walk.add(value.span(), Role::Result);
                walk.visit_expression(value);
            }
            None => walk::walk_arrow_function_expression(walk, it),
        });
    }

    fn visit_ts_type(&mut self, _: &ast::TSType<'a>) {}

    fn enter_node(&mut self, node: AstKind<'a>) {
        let is_function = |it: Option<&Expression<'_>>| it.is_some_and(Expression::is_function);
        let written = match node {
            AstKind::IdentifierReference(it) => return self.reads(it.name.to_string()),
            AstKind::StaticMemberExpression(it) => {
                return self.reads(format!(".{}", it.property.name));
            }
            AstKind::PrivateFieldExpression(it) => {
                return self.reads(format!(".{}", it.field.name));
            }
            AstKind::MethodDefinition(it) => return self.name = it.key.name().map(Into::into),
            AstKind::ObjectProperty(it) if is_function(Some(&it.value)) => {
                return self.name = it.key.name().map(Into::into);
            }
            AstKind::PropertyDefinition(it) => {
                self.add(it.span, Role::Plain);
                self.name =
                    it.key.name().filter(|_| is_function(it.value.as_ref())).map(Into::into);
                it.key.name().map(|name| format!(".{name}"))
            }
            AstKind::VariableDeclarator(it) if is_function(it.init.as_ref()) => {
                return self.name = it.id.get_identifier_name().map(|it| it.to_string());
            }
            AstKind::BindingIdentifier(it) => Some(it.name.to_string()),
            AstKind::AssignmentExpression(it) => {
                it.left.as_simple_assignment_target().and_then(target)
            }
            AstKind::UpdateExpression(it) => target(&it.argument),
            // A method may change its object.
            AstKind::CallExpression(it) => {
                it.callee.get_member_expr().and_then(|it| name(it.object()))
            }
            _ => None,
        };
        if let Some(at) = self.place.current {
            self.statements[at].writes.extend(written);
        }
    }
}

impl Walk {
    fn add(&mut self, bytes: Bytes, role: Role) -> usize {
        let Place { function, outer_loop, .. } = self.place;
        let (at, line) = (self.statements.len(), self.lines.line(bytes.start as usize));
        // Decorators and the parts of a template are not visited in the order of the text.
        let line = line.max(self.statements.last().map_or(0, |it| it.line));
        self.statements.push(Statement {
            line,
            role,
            function,
            outer_loop,
            ..Statement::default()
        });
        self.lead_to(at);
        self.place.current = Some(at);
        at
    }

    fn lead_to(&mut self, at: usize) {
        for earlier in std::mem::replace(&mut self.place.open, vec![at]) {
            let next = &mut self.statements[earlier].next;
            next.extend((next.last() != Some(&at)).then_some(at));
        }
    }

    fn function(&mut self, bytes: Bytes, read: impl FnOnce(&mut Self)) {
        let function = self.place.function;
        let outer = std::mem::replace(&mut self.place, Place { function, ..Place::default() });
        let at = self.add(bytes, Role::Function);
        self.statements[at].writes.push(self.name.take().unwrap_or_default());
        self.place = Place { function: Some(at), ..Place::default() };
        read(self);
        self.place = outer;
    }

    fn reads(&mut self, name: String) {
        self.place.current.into_iter().for_each(|at| self.statements[at].reads.push(name.clone()));
    }
}

fn target(target: &ast::SimpleAssignmentTarget<'_>) -> Option<String> {
    match target.as_member_expression() {
        Some(member) => member_name(member),
        None => target.get_identifier_name().map(str::to_owned),
    }
}

fn name(expression: &Expression<'_>) -> Option<String> {
    match expression.get_inner_expression() {
        Expression::Identifier(it) => Some(it.name.to_string()),
        other => member_name(other.get_member_expr()?),
    }
}

fn member_name(member: &ast::MemberExpression<'_>) -> Option<String> {
    match member {
        ast::MemberExpression::ComputedMemberExpression(it) => name(&it.object),
        ast::MemberExpression::StaticMemberExpression(it) => Some(format!(".{}", it.property.name)),
        ast::MemberExpression::PrivateFieldExpression(it) => Some(format!(".{}", it.field.name)),
    }
}
