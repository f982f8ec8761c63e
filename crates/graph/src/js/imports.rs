//! Source text to specifiers, by way of the syntax tree.

use std::sync::LazyLock;

use knockon_model::RepoPath;
use knockon_syntax::js::{blocks, parse};
use memchr::memmem::Finder;
use oxc_ast::AstKind;
use oxc_ast::ast::{
    Argument, BinaryOperator, Expression, ImportDeclarationSpecifier, ImportOrExportKind, Program,
    Statement, StringLiteral, TSModuleReference,
};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::mentions::{Form, LOADER_WORDS, Mentions, Value};
use super::tolerant;
use crate::EdgeKind;
use crate::imports::Imports;

pub(super) fn scan(path: &RepoPath, source: &str) -> Imports {
    let mut mentions = Mentions::default();
    for block in blocks(path, source) {
        mentions.base = block.offset;
        if let Some(src) = block.src {
            mentions.add(0, EdgeKind::Import, Form::Import, src);
        }
        // Rayon runs a lone job on the calling thread. A scope moves it to a worker's deep stack.
        if rayon::scope(|_| parse(&block, |program| collect(program, &mut mentions))).is_none() {
            tolerant::scan(&block, &mut mentions);
        }
    }
    mentions.finish(source)
}

fn collect(program: &Program<'_>, mentions: &mut Mentions) {
    let in_module = program.body.iter().any(Statement::is_module_declaration);
    for comment in &program.comments {
        let (at, text) =
            (comment.span.start as usize, comment.span.source_text(program.source_text));
        mentions.reference(at, text, in_module);
        // TypeScript reads the types in JSDoc only in JavaScript files.
        if program.source_type.is_javascript() {
            mentions.jsdoc(at, text);
        }
    }
    // Most statements cannot name a file, and looking for a few words costs less than a visit.
    let mut hints = hints(program).into_iter().peekable();
    let mut collector = Collector { mentions, functions: 0 };
    for statement in &program.body {
        let mut hinted = false;
        while hints.next_if(|&at| at < statement.span().end).is_some() {
            hinted = true;
        }
        let reexports = matches!(
            statement,
            Statement::ExportAllDeclaration(_) | Statement::ExportFromDeclaration(_)
        );
        if hinted || reexports || matches!(statement, Statement::TSExternalModuleDeclaration(_)) {
            collector.visit_statement(statement);
        }
    }
}

/// The offsets, in order, of the words outside comments that may begin an import.
fn hints(program: &Program<'_>) -> Vec<u32> {
    static FINDERS: LazyLock<[Finder<'static>; LOADER_WORDS.len()]> =
        LazyLock::new(|| LOADER_WORDS.map(Finder::new));
    let source = program.source_text.as_bytes();
    let mut hints = Vec::new();
    let mut start = 0;
    let comments = program.comments.iter().map(|it| (it.span.start as usize, it.span.end as usize));
    for (end, next) in comments.chain([(source.len(), source.len())]) {
        let code = source.get(start..end).unwrap_or_default();
        for finder in FINDERS.iter() {
            let is_whole = |at: &usize| {
                !code.get(at + finder.needle().len()).is_some_and(u8::is_ascii_alphanumeric)
            };
            hints.extend(finder.find_iter(code).filter(is_whole).map(|at| (start + at) as u32));
        }
        start = next;
    }
    hints.sort_unstable();
    hints
}

struct Collector<'m> {
    mentions: &'m mut Mentions,
    /// How many functions are around the node being visited.
    functions: usize,
}

impl<'a> Visit<'a> for Collector<'_> {
    // Inlined, each call keeps only the arm for its own kind of node.
    #[inline(always)]
    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => self.functions += 1,
            AstKind::ImportDeclaration(it) => {
                let types = it.specifiers.iter().flatten().map(|name| {
                    matches!(name, ImportDeclarationSpecifier::ImportSpecifier(name)
                        if name.import_kind.is_type())
                });
                self.declaration(&it.source, it.import_kind, form_of(types));
            }
            AstKind::ExportFromDeclaration(it) => {
                let types = it.specifiers.iter().map(|name| name.export_kind.is_type());
                self.declaration(&it.source, it.export_kind, form_of(types));
            }
            AstKind::ExportAllDeclaration(it) => {
                self.declaration(&it.source, it.export_kind, Form::Import);
            }
            AstKind::TSImportEqualsDeclaration(it) => {
                if let TSModuleReference::ExternalModuleReference(module) = &it.module_reference {
                    self.declaration(&module.expression, it.import_kind, Form::Require);
                }
            }
            AstKind::TSImportType(it) => {
                self.declaration(&it.source, ImportOrExportKind::Type, Form::Import);
            }
            AstKind::ImportExpression(it) => {
                let arguments = || vec![value(&it.source)];
                self.mentions.call(it.span.start as usize, &["import"], true, arguments);
            }
            AstKind::CallExpression(it) => self.call(&it.callee, &it.arguments),
            AstKind::NewExpression(it) => self.call(&it.callee, &it.arguments),
            _ => {}
        }
    }

    #[inline(always)]
    fn leave_node(&mut self, node: AstKind<'a>) {
        if let AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) = node {
            self.functions -= 1;
        }
    }
}

impl Collector<'_> {
    fn declaration(&mut self, source: &StringLiteral<'_>, kind: ImportOrExportKind, form: Form) {
        let kind = if kind.is_type() { EdgeKind::Type } else { EdgeKind::Import };
        self.mentions.add(source.span.start as usize, kind, form, &source.value);
    }

    fn call(&mut self, callee: &Expression<'_>, arguments: &[Argument<'_>]) {
        let values = || {
            let values = arguments.iter().map(Argument::as_expression);
            values.map(|argument| argument.map_or(Value::Unknown, value)).collect()
        };
        let at = callee.span().start as usize;
        self.mentions.call(at, &dotted_name(callee), self.functions > 0, values);
    }
}

fn form_of(are_types: impl Iterator<Item = bool>) -> Form {
    if are_types.reduce(|a, b| a && b) == Some(true) { Form::InlineTypes } else { Form::Import }
}

/// The parts of `a`, `a.b` or `import.meta.b`; none for anything else.
fn dotted_name<'a>(expression: &'a Expression<'_>) -> Vec<&'a str> {
    match expression.get_inner_expression() {
        Expression::Identifier(name) => vec![name.name.as_str()],
        Expression::StaticMemberExpression(member) => {
            let property = member.property.name.as_str();
            match member.object.get_inner_expression() {
                Expression::Identifier(object) => vec![object.name.as_str(), property],
                Expression::ImportMeta(_) => vec!["import", "meta", property],
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    }
}

fn value(expression: &Expression<'_>) -> Value {
    match expression.get_inner_expression() {
        Expression::BooleanLiteral(it) if !it.value => Value::False,
        Expression::RegExpLiteral(it) => Value::Regex(it.regex.pattern.text.to_string()),
        // As in `vi.mock(import("./x"))`.
        Expression::ImportExpression(it) if it.source.is_string_literal() => value(&it.source),
        Expression::ArrayExpression(it) => {
            let items = it.elements.iter().filter_map(|item| item.as_expression());
            Value::List(items.map(pieces).filter(|it| it.len() == 1).flatten().collect())
        }
        other if dotted_name(other) == ["import", "meta", "url"] => Value::ImportMetaUrl,
        other => Value::Text(pieces(other)),
    }
}

/// The known pieces of a string. See [`Value::Text`].
fn pieces(expression: &Expression<'_>) -> Vec<String> {
    let mut pieces = vec![String::new()];
    append(expression, &mut pieces);
    pieces
}

fn append(expression: &Expression<'_>, pieces: &mut Vec<String>) {
    let text = |pieces: &mut Vec<String>, text: &str| {
        if let Some(last) = pieces.last_mut() {
            last.push_str(text);
        }
    };
    let is_folder = |it: &Expression<'_>| {
        matches!(dotted_name(it)[..], ["__dirname"] | ["import", "meta", "dirname"])
    };
    match expression.get_inner_expression() {
        Expression::StringLiteral(it) => text(pieces, &it.value),
        Expression::TemplateLiteral(it) => {
            for (index, quasi) in it.quasis.iter().enumerate() {
                text(pieces, quasi.value.cooked.as_ref().unwrap_or(&quasi.value.raw));
                if let Some(substitution) = it.expressions.get(index) {
                    append(substitution, pieces);
                }
            }
        }
        Expression::BinaryExpression(it) if it.operator == BinaryOperator::Addition => {
            append(&it.left, pieces);
            append(&it.right, pieces);
        }
        Expression::CallExpression(it)
            if matches!(dotted_name(&it.callee).last(), Some(&("join" | "resolve")))
                && it
                    .arguments
                    .first()
                    .and_then(Argument::as_expression)
                    .is_some_and(is_folder) =>
        {
            text(pieces, ".");
            for part in it.arguments[1..].iter().filter_map(Argument::as_expression) {
                text(pieces, "/");
                append(part, pieces);
            }
        }
        other if is_folder(other) => text(pieces, "."),
        _ => pieces.push(String::new()),
    }
}
