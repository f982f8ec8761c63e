//! What a module defines, imports and exports at its top level, in either module system.

use knockon_model::text::LineIndex;
use knockon_model::{Definition, DefinitionKind, Effect, Span};
use oxc_ast::ast::{
    BindingPattern, Class, ClassElement, Declaration, ExportDefaultDeclarationKind, Expression,
    ImportDeclaration, ImportDeclarationSpecifier, Program, Statement, VariableDeclarationKind,
    VariableDeclarator,
};
use oxc_span::{GetSpan, Span as Bytes};
use oxc_syntax::operator::AssignmentOperator;
use xxhash_rust::xxh3::xxh3_64;

use super::effects;
use super::erased::Erased;
use super::names::{ALL, Binding, Import, exported};

/// A definition, whose `code` lacks that of its `bytes`.
pub(super) struct Item {
    pub definition: Definition,
    /// Empty for an import.
    pub bytes: Bytes,
    /// For a member, the index of its class.
    pub class: Option<usize>,
}

pub(super) struct Definitions<'d> {
    erased: &'d Erased,
    lines: &'d LineIndex,
    /// In the order they start.
    pub items: Vec<Item>,
    pub imports: Vec<Import>,
}

impl<'d> Definitions<'d> {
    pub fn of(program: &Program<'_>, erased: &'d Erased, lines: &'d LineIndex) -> Self {
        let mut all = Self { erased, lines, items: Vec::new(), imports: Vec::new() };
        program.body.iter().filter(|it| !erased.is_erased(it.span())).for_each(|it| all.add(it));
        all
    }

    fn add(&mut self, statement: &Statement<'_>) {
        let whole = statement.span();
        match statement {
            Statement::EmptyStatement(_) => {}
            Statement::ImportDeclaration(it) => self.import_declaration(it),
            Statement::ExportFromDeclaration(it) => {
                let from = (it.source.value.as_str(), whole);
                self.import(from, Vec::new(), None);
                for one in it.specifiers.iter().filter(|it| !self.erased.is_erased(it.span)) {
                    let names = vec![exported(&one.exported.name())];
                    self.import(from, names, Some(&one.local.name()));
                }
            }
            Statement::ExportAllDeclaration(it) => {
                let name = it.exported.as_ref().map_or(ALL.into(), |it| it.name());
                self.import((&it.source.value, whole), vec![exported(&name)], Some(ALL));
            }
            Statement::ExportNamedDeclaration(it) => {
                for one in it.specifiers.iter().filter(|it| !self.erased.is_erased(it.span)) {
                    let names = vec![exported(&one.exported.name())];
                    self.push(DefinitionKind::Value, names, one.span, Effect::None);
                }
            }
            Statement::ExportDeclaration(it) => self.declaration(&it.declaration, true),
            Statement::ExportDefaultDeclaration(it) => {
                let mut names = vec![exported("default")];
                match &it.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(it) => {
                        names.splice(0..0, it.id.as_ref().map(|id| id.name.to_string()));
                        self.push(DefinitionKind::Function, names, whole, Effect::None);
                    }
                    ExportDefaultDeclarationKind::ClassDeclaration(it) => {
                        names.splice(0..0, it.id.as_ref().map(|id| id.name.to_string()));
                        self.class(it, names);
                    }
                    value => {
                        let effect = value.as_expression().map_or(Effect::None, effects::of);
                        self.push(DefinitionKind::Value, names, whole, effect);
                    }
                }
            }
            Statement::ExpressionStatement(it) => self.expression(&it.expression, whole),
            other => match other.as_declaration() {
                Some(declaration) => self.declaration(declaration, false),
                None => self.push(DefinitionKind::Statement, Vec::new(), whole, Effect::Likely),
            },
        }
    }

    fn import_declaration(&mut self, declaration: &ImportDeclaration<'_>) {
        let from = (declaration.source.value.as_str(), declaration.span);
        self.import(from, Vec::new(), None);
        let Some(own) = self.items.last_mut().map(|it| &mut it.definition) else { return };
        // TypeScript drops an import of which no name is used, and keeps one that has none.
        if declaration.specifiers.is_some() {
            own.effect = Effect::None;
        }
        let options = declaration.with_clause.as_ref().map_or(Bytes::default(), |it| it.span);
        own.code ^= self.erased.hash((options.start, options.end), &[]);
        own.annotations = declaration.phase.map_or(0, |phase| phase as u64 + 1);
        for specifier in declaration.specifiers.iter().flatten() {
            let imported = match specifier {
                _ if self.erased.is_erased(specifier.span()) => continue,
                ImportDeclarationSpecifier::ImportSpecifier(it) => it.imported.name(),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => "default".into(),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => ALL.into(),
            };
            self.import(from, vec![specifier.local().name.to_string()], Some(&imported));
        }
    }

    fn declaration(&mut self, declaration: &Declaration<'_>, is_exported: bool) {
        let with_exports = |mut names: Vec<String>| {
            let exports = names.iter().filter(|_| is_exported).map(|it| exported(it));
            names.extend(exports.collect::<Vec<_>>());
            names
        };
        let names = with_exports(declaration.id().iter().map(|it| it.name.to_string()).collect());
        let whole = declaration.span();
        match declaration {
            Declaration::VariableDeclaration(all) => {
                for it in &all.declarations {
                    if !is_exported && self.required(it).is_some() {
                        continue;
                    }
                    let bound = it.id.get_binding_identifiers();
                    let names = with_exports(bound.iter().map(|it| it.name.to_string()).collect());
                    let is_simple = it.id.is_binding_identifier() && !is_disposed(all.kind);
                    let effect = it.init.as_ref().map_or(Effect::None, effects::of);
                    let effect = if is_simple { effect } else { Effect::Possible };
                    self.push(DefinitionKind::Value, names, it.span, effect);
                    self.items.iter_mut().last().into_iter().for_each(|it| {
                        it.definition.code = all.kind as u64;
                    });
                }
            }
            Declaration::FunctionDeclaration(_) => {
                self.push(DefinitionKind::Function, names, whole, Effect::None)
            }
            Declaration::ClassDeclaration(it) => self.class(it, names),
            Declaration::TSEnumDeclaration(it) => {
                let values = it.body.members.iter().filter_map(|it| it.initializer.as_ref());
                let effect = values.map(effects::of).max().unwrap_or_default();
                self.push(DefinitionKind::Value, names, whole, effect);
            }
            _ => self.push(DefinitionKind::Value, names, whole, Effect::Possible),
        }
    }

    /// `const a = require("a")`, or `const { b, c: d } = require("a")`.
    fn required(&mut self, declarator: &VariableDeclarator<'_>) -> Option<()> {
        let from = (required_module(declarator.init.as_ref()?)?, declarator.span);
        let bound = match &declarator.id {
            BindingPattern::BindingIdentifier(it) => vec![(it.name.to_string(), ALL.into())],
            BindingPattern::ObjectPattern(it) if it.rest.is_none() => {
                let bound = it.properties.iter().map(|it| match &it.value {
                    BindingPattern::BindingIdentifier(local) => {
                        Some((local.name.to_string(), it.key.static_name()?))
                    }
                    _ => None,
                });
                bound.collect::<Option<_>>()?
            }
            _ => return None,
        };
        self.import(from, Vec::new(), None);
        bound.into_iter().for_each(|(local, name)| self.import(from, vec![local], Some(&name)));
        Some(())
    }

    fn expression(&mut self, expression: &Expression<'_>, whole: Bytes) {
        if let Some(specifier) = required_module(expression) {
            return self.import((specifier, whole), Vec::new(), None);
        }
        match common_export(expression) {
            Some((name, value)) => {
                // An importer may take the whole object for the default, and the module may read it.
                let others = [exported("default"), "exports".to_owned(), "module".to_owned()];
                let names = [exported(name)].into_iter().chain(others).collect();
                self.push(DefinitionKind::Value, names, value.span(), effects::of(value));
            }
            None => self.push(DefinitionKind::Statement, Vec::new(), whole, Effect::Likely),
        }
    }

    fn class(&mut self, class: &Class<'_>, names: Vec<String>) {
        let (at, name) = (self.items.len(), names.first().cloned().unwrap_or_default());
        let base = class.heritage.as_ref().map_or(Effect::None, |it| effects::of(&it.expression));
        let members = &class.body.body;
        let is_decorated = !class.decorators.is_empty()
            || members.iter().any(|member| match member {
                ClassElement::MethodDefinition(it) => {
                    let mut parameters = it.value.params.items.iter();
                    member.has_decorator() || parameters.any(|it| !it.decorators.is_empty())
                }
                _ => member.has_decorator(),
            });
        let least = if is_decorated { Effect::Possible } else { Effect::None };
        let start = class.decorators.first().map_or(u32::MAX, |it| it.span.start);
        let bytes = Bytes::new(start.min(class.span.start), class.span.end);
        self.push(DefinitionKind::Class(Vec::new()), names, bytes, base.max(least));
        for member in members.iter().filter(|it| !self.erased.is_erased(it.span())) {
            let key = member.property_key();
            let of_key = key.and_then(|it| it.as_expression()).map_or(Effect::None, effects::of);
            let (kind, value) = match member {
                ClassElement::MethodDefinition(_) => (DefinitionKind::Function, None),
                ClassElement::PropertyDefinition(it) => (DefinitionKind::Value, it.value.as_ref()),
                ClassElement::AccessorProperty(it) => (DefinitionKind::Value, it.value.as_ref()),
                _ => (DefinitionKind::Statement, None),
            };
            let of_value = match value {
                _ if kind == DefinitionKind::Statement => Effect::Possible,
                Some(value) if member.r#static() => effects::of(value),
                _ => Effect::None,
            };
            // A field that may act does so for each instance, whoever reads it.
            let is_inert = value.is_none_or(|it| effects::of(it) == Effect::None);
            let private = key.and_then(|it| it.private_name()).map(|name| format!("#{name}"));
            let name_of_member =
                private.filter(|_| is_inert).or_else(|| Some(key?.static_name()?.into_owned()));
            let effect = of_key.max(of_value).max(least);
            self.push(kind, name_of_member.into_iter().collect(), member.span(), effect);
            if let Some(item) = self.items.last_mut() {
                (item.class, item.definition.class) = (Some(at), name.clone());
            }
        }
    }

    /// With no `imported` name, it stands for the loading of the module.
    fn import(
        &mut self,
        (specifier, at): (&str, Bytes),
        names: Vec<String>,
        imported: Option<&str>,
    ) {
        let (definition, span) = (self.items.len(), lines_of(self.lines, at));
        let binding = match imported {
            None => Binding::Nothing,
            Some(ALL) => Binding::Namespace { definition },
            Some(name) => Binding::Name { definition, imported: name.to_owned() },
        };
        self.imports.push(Import { span, binding });
        let is_loaded = imported.is_none() || names.iter().any(|it| it.contains(':'));
        let definition = Definition {
            kind: DefinitionKind::Import(specifier.to_owned()),
            names,
            span,
            code: xxh3_64(imported.unwrap_or_default().as_bytes()),
            effect: if is_loaded { Effect::Possible } else { Effect::None },
            ..Definition::default()
        };
        self.items.push(Item { definition, bytes: Bytes::new(at.start, at.start), class: None });
    }

    fn push(&mut self, kind: DefinitionKind, names: Vec<String>, bytes: Bytes, effect: Effect) {
        let span = lines_of(self.lines, bytes);
        let definition = Definition { kind, names, span, effect, ..Definition::default() };
        self.items.push(Item { definition, bytes, class: None });
    }
}

pub(super) fn lines_of(lines: &LineIndex, bytes: Bytes) -> Span {
    let last = bytes.end.saturating_sub(1).max(bytes.start);
    Span { first: lines.line(bytes.start as usize), last: lines.line(last as usize) }
}

pub(super) fn required_module<'e>(expression: &'e Expression<'_>) -> Option<&'e str> {
    let Expression::CallExpression(call) = expression.get_inner_expression() else { return None };
    Some(call.common_js_require()?.value.as_str())
}

/// The name and the value in `exports.name = value`, or `*` in `module.exports = value`.
pub(super) fn common_export<'e, 'a>(
    expression: &'e Expression<'a>,
) -> Option<(&'e str, &'e Expression<'a>)> {
    let Expression::AssignmentExpression(it) = expression else { return None };
    let target = it.left.as_member_expression()?;
    let (owner, name) = (target.object(), target.static_property_name()?);
    let is_exports =
        owner.is_specific_id("exports") || owner.is_specific_member_access("module", "exports");
    let is_whole = owner.is_specific_id("module") && name == "exports";
    (it.operator == AssignmentOperator::Assign && (is_exports || is_whole))
        .then_some((if is_whole { ALL } else { name }, &it.right))
}

fn is_disposed(kind: VariableDeclarationKind) -> bool {
    matches!(kind, VariableDeclarationKind::Using | VariableDeclarationKind::AwaitUsing)
}
