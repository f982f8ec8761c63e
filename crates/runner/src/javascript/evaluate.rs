//! The value that a configuration module exports, as far as it can be known without running it.
//!
//! What is not known is `Null`. An object has the keys that are known, and may have more.

use std::cell::Cell;

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::SourceType;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

const MAX_NESTING: usize = 128;
/// Three quarters of what the binary gives each thread.
const STACK_KILOBYTES: usize = 192 << 10;
/// Bounds the work on constants that are built from each other.
const MAX_STEPS: usize = 20_000;

#[derive(Default)]
pub struct Module {
    pub value: Value,
    /// Every string in it, wherever it stands.
    pub strings: Vec<String>,
}

/// `import` gives the default export of a relative specifier. `None` if the source does not parse.
pub fn evaluate(path: &str, source: &str, import: &mut dyn FnMut(&str) -> Value) -> Option<Module> {
    if nesting(source) > MAX_NESTING || !fits_the_stack(source) {
        return None;
    }
    let allocator = Allocator::default();
    let source_type = SourceType::from_path(path).unwrap_or_default();
    let parsed = Parser::new(&allocator, source, source_type).parse();
    if parsed.panicked {
        return None;
    }
    let mut scan = Scan::default();
    scan.visit_program(&parsed.program);
    let relative = scan.specifiers.iter().filter(|specifier| specifier.starts_with('.'));
    let imported = relative.map(|&specifier| (specifier, import(specifier))).collect();
    let evaluator = Evaluator { scan: &scan, imported, steps: Cell::new(0) };
    // WebdriverIO reads the export named `config`.
    let export = scan.export.or(scan.names.get("config").copied());
    let value = export.map_or(Value::Null, |export| evaluator.value(export, 0));
    Some(Module { value, strings: scan.strings })
}

/// Operators nest too, and a bracket in a string fools [`nesting`]. So this supposes that nothing
/// ever closes, at the cost of each level in an unoptimised build.
fn fits_the_stack(source: &str) -> bool {
    let brackets = source.bytes().filter(|byte| b"([{<".contains(byte)).count();
    source.len() + 8 * brackets <= STACK_KILOBYTES
}

/// The parser recurses on brackets.
fn nesting(source: &str) -> usize {
    let depths = source.bytes().scan(0_usize, |depth, byte| {
        match byte {
            b'(' | b'[' | b'{' => *depth += 1,
            b')' | b']' | b'}' => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Expression(&'a Expression<'a>),
    Function(&'a FunctionBody<'a>),
    Import(&'a str),
    Unknown,
}

#[derive(Default)]
struct Scan<'a> {
    export: Option<Source<'a>>,
    /// Scopes are not tracked, so a name that is declared twice is not known.
    names: FxHashMap<&'a str, Source<'a>>,
    /// Names and keys that some statement assigns or adds to.
    changed: FxHashSet<&'a str>,
    specifiers: Vec<&'a str>,
    strings: Vec<String>,
}

impl<'a> Scan<'a> {
    fn declare(&mut self, name: &'a str, source: Source<'a>) {
        self.names.entry(name).and_modify(|known| *known = Source::Unknown).or_insert(source);
    }
}

impl<'a> Visit<'a> for Scan<'a> {
    fn visit_string_literal(&mut self, it: &StringLiteral<'a>) {
        self.strings.push(it.value.to_string());
    }

    /// A file that is named only to be left out, or to be measured, is not loaded for that.
    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        let (key, before) = (it.key.static_name().unwrap_or_default(), self.strings.len());
        walk::walk_object_property(self, it);
        if matches!(&*key, "exclude" | "collectCoverageFrom") || key.ends_with("IgnorePatterns") {
            self.strings.truncate(before);
        }
    }

    fn visit_template_element(&mut self, it: &TemplateElement<'a>) {
        self.strings.push(it.value.raw.trim_start_matches('/').to_owned());
    }

    fn visit_import_declaration(&mut self, it: &ImportDeclaration<'a>) {
        let from = it.source.value.as_str();
        self.specifiers.push(from);
        for specifier in it.specifiers.iter().flatten() {
            if let ImportDeclarationSpecifier::ImportDefaultSpecifier(default) = specifier {
                self.declare(default.local.name.as_str(), Source::Import(from));
            }
        }
    }

    fn visit_variable_declarator(&mut self, it: &VariableDeclarator<'a>) {
        if let (BindingPattern::BindingIdentifier(id), Some(init)) = (&it.id, &self.alloc(it).init)
        {
            self.declare(id.name.as_str(), Source::Expression(init));
        }
        walk::walk_variable_declarator(self, it);
    }

    fn visit_export_default_declaration(&mut self, it: &ExportDefaultDeclaration<'a>) {
        self.export = match &self.alloc(it).declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                function.body.as_deref().map(Source::Function)
            }
            other => other.as_expression().map(Source::Expression),
        };
        walk::walk_export_default_declaration(self, it);
    }

    fn visit_assignment_expression(&mut self, it: &AssignmentExpression<'a>) {
        let it = self.alloc(it);
        match it.left.as_member_expression() {
            Some(member) if member.is_specific_member_access("module", "exports") => {
                let source = Source::Expression(&it.right);
                self.export = Some(self.export.map_or(source, |_| Source::Unknown));
            }
            Some(member) if member.is_specific_member_access("exports", "config") => {
                self.export = Some(Source::Expression(&it.right));
            }
            Some(member) => self.changed.extend(member.static_property_name()),
            None => self.changed.extend(it.left.get_identifier_name()),
        }
        walk::walk_assignment_expression(self, it);
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        let it = self.alloc(it);
        self.specifiers.extend(it.common_js_require().map(|from| from.value.as_str()));
        if let Some(member) = it.callee.as_member_expression()
            && matches!(member.static_property_name(), Some("push" | "unshift" | "splice" | "pop"))
        {
            self.changed.extend(match member.object() {
                Expression::Identifier(id) => Some(id.name.as_str()),
                other => other.as_member_expression().and_then(|it| it.static_property_name()),
            });
        }
        walk::walk_call_expression(self, it);
    }
}

struct Evaluator<'s, 'a> {
    scan: &'s Scan<'a>,
    imported: FxHashMap<&'a str, Value>,
    steps: Cell<usize>,
}

impl<'a> Evaluator<'_, 'a> {
    fn value(&self, source: Source<'a>, depth: usize) -> Value {
        self.steps.set(self.steps.get() + 1);
        if depth > MAX_NESTING || self.steps.get() > MAX_STEPS {
            return Value::Null;
        }
        match source {
            Source::Expression(expression) => self.expression(expression, depth + 1),
            Source::Function(body) => self.returned(body, depth + 1),
            Source::Import(from) => self.imported.get(from).cloned().unwrap_or_default(),
            Source::Unknown => Value::Null,
        }
    }

    fn expression(&self, expression: &'a Expression<'a>, depth: usize) -> Value {
        let of = |inner: &'a Expression<'a>| self.value(Source::Expression(inner), depth);
        match expression.get_inner_expression() {
            Expression::StringLiteral(it) => it.value.as_str().into(),
            Expression::RegExpLiteral(it) => {
                let flags = if it.regex.flags.to_string().contains('i') { "(?i)" } else { "" };
                serde_json::json!({"regex": format!("{flags}{}", it.regex.pattern.text)})
            }
            Expression::BooleanLiteral(it) => it.value.into(),
            Expression::TemplateLiteral(it) => it.single_quasi().map(|text| text.as_str()).into(),
            Expression::Identifier(it) if it.name == "__dirname" => ".".into(),
            Expression::Identifier(it) if !self.scan.changed.contains(it.name.as_str()) => {
                let source = self.scan.names.get(it.name.as_str());
                source.map_or(Value::Null, |&source| self.value(source, depth))
            }
            Expression::StaticMemberExpression(it) => match it.property.name.as_str() {
                "dirname" => ".".into(),
                key => of(&it.object)[key].clone(),
            },
            Expression::ArrayExpression(it) => {
                let elements = it.elements.iter().flat_map(|element| match element {
                    ArrayExpressionElement::SpreadElement(spread) => match of(&spread.argument) {
                        Value::Array(values) => values,
                        _ => vec![Value::Null],
                    },
                    other => other.as_expression().map(of).into_iter().collect(),
                });
                elements.collect()
            }
            Expression::ObjectExpression(it) => self.object(it, depth),
            Expression::AwaitExpression(it) => of(&it.argument),
            Expression::ArrowFunctionExpression(it) => match &it.body {
                ArrowFunctionBody::FunctionBody(body) => self.returned(body, depth),
                other => other.as_expression().map_or(Value::Null, of),
            },
            Expression::FunctionExpression(it) => {
                it.body.as_deref().map_or(Value::Null, |body| self.returned(body, depth))
            }
            Expression::NewExpression(it) if it.callee.is_specific_id("URL") => {
                it.arguments.first().and_then(Argument::as_expression).map_or(Value::Null, of)
            }
            Expression::CallExpression(it) => self.call(it, depth),
            _ => Value::Null,
        }
    }

    fn object(&self, object: &'a ObjectExpression<'a>, depth: usize) -> Value {
        let mut map = Map::new();
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(it) => {
                    let key = it.key.static_name().unwrap_or_default().into_owned();
                    map.insert(key, self.value(Source::Expression(&it.value), depth));
                }
                ObjectPropertyKind::SpreadProperty(it) => {
                    if let Value::Object(spread) =
                        self.value(Source::Expression(&it.argument), depth)
                    {
                        map.extend(spread);
                    }
                }
            }
        }
        // Which object a statement changes is not known, so it may be any.
        map.extend(self.scan.changed.iter().map(|&key| (key.to_owned(), Value::Null)));
        Value::Object(map)
    }

    /// What a function returns, if it does so in one place.
    fn returned(&self, body: &'a FunctionBody<'a>, depth: usize) -> Value {
        struct Returns(usize);
        impl<'a> Visit<'a> for Returns {
            fn visit_return_statement(&mut self, _: &ReturnStatement<'a>) {
                self.0 += 1;
            }
            fn visit_expression(&mut self, _: &Expression<'a>) {}
        }
        let mut returns = Returns(0);
        returns.visit_function_body(body);
        match body.statements.last() {
            Some(Statement::ReturnStatement(it)) if returns.0 == 1 => {
                self.value(it.argument.as_ref().map_or(Source::Unknown, Source::Expression), depth)
            }
            _ => Value::Null,
        }
    }

    fn call(&self, call: &'a CallExpression<'a>, depth: usize) -> Value {
        if let Some(from) = call.common_js_require() {
            return self.value(Source::Import(from.value.as_str()), depth);
        }
        let sources = call.arguments.iter().map(Argument::as_expression);
        let mut arguments =
            sources.map(|it| self.value(it.map_or(Source::Unknown, Source::Expression), depth));
        match call.callee_name().unwrap_or_default() {
            "defineConfig" | "defineProject" | "defineWorkspace" | "fileURLToPath" => {
                arguments.next().unwrap_or_default()
            }
            "mergeConfig" => arguments.take(2).reduce(merge).unwrap_or_default(),
            "resolve" | "join" => {
                let parts: Option<Vec<_>> =
                    arguments.map(|it| it.as_str().map(str::to_owned)).collect();
                parts.filter(|parts| !parts.is_empty()).map(|parts| parts.join("/")).into()
            }
            // A framework's wrapper, such as Next's, returns its argument with settings added.
            _ => arguments.find(Value::is_object).unwrap_or_default(),
        }
    }
}

/// Vite's merge: objects by key, and lists end to end.
pub fn merge(base: Value, over: Value) -> Value {
    match (base, over) {
        (Value::Object(mut base), Value::Object(over)) => {
            for (key, value) in over {
                let merged = match base.remove(&key) {
                    Some(old) => merge(old, value),
                    None => value,
                };
                base.insert(key, merged);
            }
            Value::Object(base)
        }
        (Value::Object(known), Value::Null) => Value::Object(known),
        (Value::Array(base), Value::Array(over)) => [base, over].concat().into(),
        (Value::Array(mut list), one) | (one, Value::Array(mut list)) => {
            list.push(one);
            list.into()
        }
        (_, over) => over,
    }
}
