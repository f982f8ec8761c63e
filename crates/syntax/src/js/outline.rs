//! The functions, statements and code lines of a file.

use knockon_model::text::LineIndex;
use knockon_model::{Function, LineSet, Outline, RepoPath, Span};
use oxc_ast::AstKind;
use oxc_ast::ast::{ArrowFunctionBody, Expression, Program, Statement};
use oxc_ast_visit::{Visit, walk};
use oxc_span::{GetSpan, Span as Bytes};

use super::blocks::blocks;
use super::parse::{on_a_deep_stack, parse};

/// How the comments that a compiler, a bundler or a test runner obeys begin.
const DIRECTIVES: [&str; 16] = [
    "<reference",
    "@ts-",
    "@jsx",
    "@flow",
    "@jest-",
    "@vitest-",
    "@vite-",
    "@__",
    "#__",
    "webpack",
    "istanbul ",
    "c8 ",
    "v8 ",
    "node:coverage",
    "@ngInject",
    "@refresh",
];

pub(crate) fn outline(path: &RepoPath, source: &str) -> Option<Outline> {
    on_a_deep_stack(|| read(path, source))
}

fn read(path: &RepoPath, source: &str) -> Option<Outline> {
    let mut builder =
        OutlineBuilder { line_index: LineIndex::new(source), ..OutlineBuilder::default() };
    let mut code = source.as_bytes().to_vec();
    for block in blocks(path, source) {
        builder.base = block.offset;
        parse(&block, |program| {
            blank_comments(program, &mut code[block.offset..]);
            builder.visit_program(program);
        })?;
    }
    let lines = (1..).zip(code.split(|&byte| byte == b'\n'));
    let filled = lines.filter(|(_, line)| !line.trim_ascii().is_empty());
    let mut outline = builder.outline;
    outline.code_lines = filled.map(|(line, _)| line).collect::<LineSet>().union(&{
        // A blank line inside a template is part of its text.
        LineSet::from_ranges(builder.templates)
    });
    outline.bodies.extend(builder.bodies.into_iter().filter_map(|(lines, end)| {
        // In `}, 1000);` the statement around the body goes on.
        let mut rest = code[end..].iter().take_while(|byte| **byte != b'\n');
        let last = lines.last - u32::from(rest.any(u8::is_ascii_alphanumeric));
        (lines.first < last).then_some(Span { first: lines.first + 1, last })
    }));
    outline.bodies.sort_by_key(|body| body.first);
    outline.functions.sort_by_key(|function| function.span.first);
    outline.statements.sort_by_key(|statement| statement.first);
    Some(outline)
}

fn blank_comments(program: &Program<'_>, code: &mut [u8]) {
    for comment in &program.comments {
        let mut lines = comment.span.source_text(program.source_text).lines();
        let obeyed = lines.any(|line| {
            let line = line.trim_start_matches(['/', '*', ' ', '\t']);
            DIRECTIVES.iter().any(|directive| line.starts_with(directive))
        });
        if !obeyed {
            let bytes = &mut code[comment.span.start as usize..comment.span.end as usize];
            bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
    }
}

#[derive(Default)]
struct OutlineBuilder {
    line_index: LineIndex,
    /// Where the block being read starts in its file.
    base: usize,
    outline: Outline,
    templates: Vec<(u32, u32)>,
    /// Braces that span lines, each with the offset after it.
    bodies: Vec<(Span, usize)>,
    /// The named things around the node being visited, each with the node that it ends with.
    scopes: Vec<(String, Bytes)>,
    /// The value about to be visited, the name that it is given, and where that naming starts.
    assigned: Vec<(Bytes, String, u32)>,
}

/// Names hold at most this many of the scopes around them, so that deep nesting stays linear.
const SCOPES_IN_A_NAME: usize = 16;

impl<'a> Visit<'a> for OutlineBuilder {
    fn visit_statement(&mut self, statement: &Statement<'a>) {
        if let Some(bytes) = executed(statement) {
            self.outline.statements.push(self.lines(bytes));
        }
        // Nothing in a declaration of types runs.
        if !statement.as_declaration().is_some_and(|it| it.declare()) {
            walk::walk_statement(self, statement);
        }
    }

    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::VariableDeclarator(it) => {
                self.assign(it.span, it.id.get_identifier_name(), it.init.as_ref());
            }
            AstKind::AssignmentExpression(it) => {
                self.assign(it.span, it.left.get_identifier_name(), Some(&it.right));
            }
            AstKind::ObjectProperty(it) => self.assign(it.span, it.key.name(), Some(&it.value)),
            AstKind::PropertyDefinition(it) => {
                self.deferred(it.value.as_ref());
                self.assign(it.span, it.key.name(), it.value.as_ref())
            }
            AstKind::MethodDefinition(it) => {
                let name = it.key.name().map(|name| (it.value.span, name.into(), it.span.start));
                self.assigned.extend(name);
            }
            AstKind::ExportDefaultDeclaration(it) => {
                self.assigned.push((it.declaration.span(), "default".into(), it.span.start));
            }
            AstKind::Class(it) => _ = self.open(it.span, it.id.as_ref().map(|id| id.name.as_str())),
            AstKind::ObjectExpression(it) => _ = self.open(it.span, None),
            AstKind::Function(it) => {
                let name = it.id.as_ref().map(|id| id.name.as_str());
                if let Some(body) = &it.body {
                    self.function(it.span, name, inside(&body.statements, body.span));
                }
            }
            AstKind::ArrowFunctionExpression(it) => {
                let body = match &it.body {
                    ArrowFunctionBody::FunctionBody(body) => inside(&body.statements, body.span),
                    expression => expression.span(),
                };
                self.deferred(it.body.as_expression());
                self.function(it.span, None, body);
            }
            AstKind::FunctionBody(_) | AstKind::ClassBody(_) => {
                let lines = self.lines(node.span());
                if lines.first < lines.last {
                    self.bodies.push((lines, self.base + node.span().end as usize));
                }
            }
            AstKind::TemplateElement(it) => {
                let Span { first, last } = self.lines(it.span);
                self.templates.push((first, last));
            }
            _ => {}
        }
    }

    fn leave_node(&mut self, node: AstKind<'a>) {
        self.scopes.pop_if(|(_, bytes)| *bytes == node.span());
    }
}

impl OutlineBuilder {
    fn assign(&mut self, at: Bytes, name: Option<impl ToString>, value: Option<&Expression<'_>>) {
        let (Some(name), Some(value)) = (name, value) else { return };
        let mut value = value.get_inner_expression();
        // A wrapper such as `memo(() => …)` stands for the function that it is given.
        while let Expression::CallExpression(call) = value
            && let Some(first) = call.arguments.first().and_then(|it| it.as_expression())
            && (call.callee.is_identifier_reference() || call.callee.is_call_expression())
        {
            value = first.get_inner_expression();
        }
        if value.is_function()
            || matches!(value, Expression::ClassExpression(_) | Expression::ObjectExpression(_))
        {
            self.assigned.push((value.span(), name.to_string(), at.start));
        }
    }

    /// An expression that runs apart from the statement that holds it is a statement of its own.
    fn deferred(&mut self, value: Option<&Expression<'_>>) {
        if let Some(value) = value {
            self.outline.statements.push(self.lines(value.without_parentheses().span()));
        }
    }

    /// Enters a scope if it has a name, and returns where its definition starts.
    fn open(&mut self, bytes: Bytes, own_name: Option<&str>) -> Option<u32> {
        let assigned = self.assigned.pop_if(|(value, ..)| *value == bytes);
        let (name, start) = match (assigned, own_name) {
            (Some((_, name, start)), Some(own)) if name == "default" => (own.to_owned(), start),
            (Some((_, name, start)), _) => (name, start),
            (None, own) => (own?.to_owned(), bytes.start),
        };
        self.scopes.push((name, bytes));
        Some(start)
    }

    fn function(&mut self, bytes: Bytes, own_name: Option<&str>, body: Bytes) {
        let Some(start) = self.open(bytes, own_name) else { return };
        let scopes = &self.scopes[self.scopes.len().saturating_sub(SCOPES_IN_A_NAME)..];
        let names: Vec<_> = scopes.iter().map(|(name, _)| name.as_str()).collect();
        let (span, body) = (self.lines(Bytes::new(start, bytes.end)), self.lines(body));
        self.outline.functions.push(Function { name: names.join("."), span, body });
    }

    fn lines(&self, bytes: Bytes) -> Span {
        let line = |at: u32| self.line_index.line(self.base + at as usize);
        Span { first: line(bytes.start), last: line(bytes.end.saturating_sub(1).max(bytes.start)) }
    }
}

/// From the first statement of a body to its last; the braces if it is empty.
fn inside(statements: &[Statement<'_>], braces: Bytes) -> Bytes {
    let ends = statements.first().zip(statements.last());
    ends.map_or(braces, |(first, last)| Bytes::new(first.span().start, last.span().end))
}

/// The part of a statement that is its own, if it does anything when run.
fn executed(statement: &Statement<'_>) -> Option<Bytes> {
    use oxc_ast::ast::{Declaration, ExportDefaultDeclarationKind as Default};
    let whole = statement.span();
    let declaration = match statement {
        Statement::ExportDeclaration(it) => Some(&it.declaration),
        other => other.as_declaration(),
    };
    let header_end = match (statement, declaration) {
        (_, Some(it)) if it.declare() => return None,
        (_, Some(Declaration::FunctionDeclaration(it))) => it.body.as_ref()?.span.start + 1,
        (_, Some(Declaration::ClassDeclaration(it))) => it.body.span.start + 1,
        (_, Some(Declaration::TSNamespaceDeclaration(_))) => whole.start + 1,
        (
            _,
            Some(Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_)),
        )
        | (Statement::BlockStatement(_) | Statement::EmptyStatement(_), _) => return None,
        (Statement::ImportDeclaration(it), _) if it.import_kind.is_type() => return None,
        (Statement::ExportFromDeclaration(it), _) if it.export_kind.is_type() => return None,
        (Statement::ExportNamedDeclaration(it), _) if it.export_kind.is_type() => return None,
        (Statement::ExportAllDeclaration(it), _) if it.export_kind.is_type() => return None,
        (Statement::ExportDefaultDeclaration(it), _) => match &it.declaration {
            Default::FunctionDeclaration(it) => it.body.as_ref()?.span.start + 1,
            Default::ClassDeclaration(it) => it.body.span.start + 1,
            Default::TSInterfaceDeclaration(_) => return None,
            _ => whole.end,
        },
        (Statement::IfStatement(it), _) => it.test.span().end,
        (Statement::WhileStatement(it), _) => it.test.span().end,
        (Statement::ForInStatement(it), _) => it.right.span().end,
        (Statement::ForOfStatement(it), _) => it.right.span().end,
        (Statement::ForStatement(it), _) => {
            let last = it.update.as_ref().or(it.test.as_ref());
            last.map_or(whole.start + 1, |last| last.span().end)
        }
        (Statement::SwitchStatement(it), _) => it.discriminant.span().end,
        (Statement::WithStatement(it), _) => it.object.span().end,
        (
            Statement::TryStatement(_)
            | Statement::DoWhileStatement(_)
            | Statement::LabeledStatement(_),
            _,
        ) => whole.start + 1,
        _ => whole.end,
    };
    Some(Bytes::new(whole.start, header_end))
}
