//! A module's shape, and where it mentions each name. Scopes are not followed, so a local variable
//! passes for the top-level one of its name.

use std::hash::Hasher;

use knockon_model::text::LineIndex;
use knockon_model::{BodyShape, DefinitionKind, Effect, Shape, Span};
use oxc_ast::AstKind;
use oxc_ast::ast::{
    ArrowFunctionBody, CallExpression, Expression, FormalParameters, FunctionBody, Program,
    Statement,
};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span as Bytes};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::definitions::{Definitions, Item, lines_of};
use super::erased::Erased;
use super::state::root;

/// Stands for all the exports of a module.
pub const ALL: &str = "*";
/// Each JSX element mentions this name, since it uses a function without naming it.
pub const JSX: &str = "<>";

#[derive(Debug, Default)]
pub struct Names {
    pub shape: Shape,
    pub variables: FxHashMap<String, Vec<Mention>>,
    /// Where each property is named after a dot, and whether it is called there.
    pub members: FxHashMap<String, Vec<(Place, bool)>>,
    pub imports: Vec<Import>,
    /// Where a module is loaded by a name that is computed.
    pub computed_imports: Vec<Place>,
    /// The strings that may be parts of a path.
    pub strings: FxHashMap<String, Vec<Place>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// In a function. Each call that gets there runs one of these lines.
    Lines(Span),
    /// Outside functions, by its index among the shape's definitions.
    Definition(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub place: Place,
    /// The property that is taken from it.
    pub member: Option<String>,
    /// Whether it, or something in it, is turned into text.
    pub is_text: bool,
}

/// Something that may name a module, which the graph's edges from these lines tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    pub span: Span,
    pub binding: Binding,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Binding {
    Nothing,
    Name {
        definition: usize,
        imported: String,
    },
    Namespace {
        definition: usize,
    },
    /// A call such as `import()`, whose result may be used in any way.
    Call(Place),
}

/// The name under which an export stands among a definition's.
pub fn exported(name: &str) -> String {
    format!("export:{name}")
}

pub(super) fn read(program: &Program<'_>) -> Names {
    let (erased, lines) = (Erased::of(program), LineIndex::new(program.source_text));
    let Definitions { items, imports, .. } = Definitions::of(program, &erased, &lines);
    let mut reader = Reader {
        names: Names { imports, ..Names::default() },
        owners: items.iter().map(|_| Code::default()).collect(),
        erased: &erased,
        lines: &lines,
        items: &items,
        open: Vec::new(),
        members: FxHashMap::default(),
        texts: FxHashSet::default(),
        callee: Bytes::default(),
    };
    reader.visit_program(program);
    let Reader { mut names, mut owners, .. } = reader;
    for (item, class) in items.iter().filter_map(|it| Some((it, it.class?))) {
        owners[class].holes.push(item.bytes);
    }
    let definitions = items.into_iter().zip(owners).map(|(item, mut own)| {
        let Item { mut definition, bytes, .. } = item;
        own.holes.sort_unstable_by_key(|it| it.start);
        own.structure.write_u64(definition.code);
        own.structure.write_u64(erased.hash((bytes.start, bytes.end), &own.holes));
        (definition.code, definition.annotations) =
            (own.structure.finish(), definition.annotations ^ own.arity);
        let is_import = matches!(definition.kind, DefinitionKind::Import(_));
        let is_used = [definition.name(), JSX].iter().any(|it| names.variables.contains_key(*it));
        if is_import && is_used && !definition.names.is_empty() {
            definition.effect = Effect::Possible;
        }
        definition
    });
    names.shape.definitions = Some(definitions.collect());
    names.shape.objections = erased.pragmas;
    names
}

/// Of a definition or a function, apart from the functions in it.
#[derive(Default)]
struct Code {
    /// Of the kinds of its nodes, which tell what a line break means.
    structure: FxHasher,
    holes: Vec<Bytes>,
    /// A method's number of parameters.
    arity: u64,
}

struct OpenFunction {
    /// Among the shape's bodies.
    at: usize,
    bytes: Bytes,
    body_start: u32,
    code: Code,
}

struct Reader<'r> {
    names: Names,
    erased: &'r Erased,
    lines: &'r LineIndex,
    items: &'r [Item],
    /// One for each item.
    owners: Vec<Code>,
    open: Vec<OpenFunction>,
    /// The property that is taken from the variable at each offset.
    members: FxHashMap<u32, String>,
    /// The offsets of the variables that are turned into text.
    texts: FxHashSet<u32>,
    /// Of the last call.
    callee: Bytes,
}

impl<'a> Visit<'a> for Reader<'_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        let Some(place) = self.place(node) else { return };
        self.note_structure(node, node.ty() as u8);
        match node {
            AstKind::Function(it) => {
                let body = it.body.as_deref().map(|body| (body.span, self.first_to_run(body)));
                let kind = (u8::from(it.r#async) + 2 * u8::from(it.generator), &*it.params);
                let name = it.id.as_ref().map_or("", |id| id.name.as_str());
                body.into_iter().for_each(|body| self.enter(it.span, body, kind, name));
            }
            AstKind::ArrowFunctionExpression(it) => {
                let lines = match &it.body {
                    ArrowFunctionBody::FunctionBody(body) => self.first_to_run(body),
                    // To return a function runs none of that function's lines.
                    _ => None,
                };
                self.enter(it.span, (it.body.span(), lines), (it.r#async.into(), &it.params), "");
            }
            AstKind::IdentifierReference(it) => {
                let member = self.members.remove(&it.span.start);
                let is_text = self.texts.remove(&it.span.start);
                self.mention(&it.name, Mention { place, member, is_text });
            }
            AstKind::JSXElement(_) | AstKind::JSXFragment(_) => {
                self.mention(JSX, Mention { place, member: None, is_text: false })
            }
            AstKind::StaticMemberExpression(it) => {
                self.take(&it.object, &it.property.name);
                if it.property.name == "toString" {
                    self.note_text(&it.object);
                }
                let places = self.names.members.entry(it.property.name.to_string()).or_default();
                places.push((place, it.span == self.callee));
            }
            AstKind::PrivateFieldExpression(it) => self.private(&it.field.name, place),
            AstKind::PrivateInExpression(it) => self.private(&it.left.name, place),
            AstKind::TemplateLiteral(it) => {
                it.expressions.iter().for_each(|it| self.note_text(it));
                it.quasis.iter().for_each(|it| self.string(&it.value.raw, place));
            }
            AstKind::StringLiteral(it) => self.string(&it.value, place),
            AstKind::ImportExpression(it) => self.loads(it.span, Some(&it.source), place),
            AstKind::CallExpression(it) => self.call(it, place),
            _ => {}
        }
    }

    fn leave_node(&mut self, node: AstKind<'a>) {
        let is_function =
            matches!(node, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_));
        if let Some(mut it) = self.open.pop_if(|it| is_function && it.bytes == node.span()) {
            it.code.holes.sort_unstable_by_key(|it| it.start);
            let hash = |bytes| self.erased.hash(bytes, &it.code.holes);
            it.code.structure.write_u64(hash((it.body_start, it.bytes.end)));
            let shape = &mut self.names.shape.bodies[it.at];
            (shape.header, shape.code) =
                (hash((it.bytes.start, it.body_start)), it.code.structure.finish());
        }
        if self.place(node).is_some() {
            self.note_structure(node, u8::MAX);
        }
    }
}

impl Reader<'_> {
    /// `None` for a node that is erased, or is part of an import.
    fn place(&self, node: AstKind<'_>) -> Option<Place> {
        let is_wrapper = matches!(
            node,
            AstKind::Program(_)
                | AstKind::TSAsExpression(_)
                | AstKind::TSSatisfiesExpression(_)
                | AstKind::TSNonNullExpression(_)
                | AstKind::TSInstantiationExpression(_)
        );
        let bytes = Some(node.span()).filter(|it| !is_wrapper && !self.erased.is_erased(*it))?;
        let Some(function) = self.open.last() else {
            return self.item_at(bytes).map(Place::Definition);
        };
        let shape = &self.names.shape.bodies[function.at];
        Some(Place::Lines(if bytes.start < function.body_start { shape.span } else { shape.body }))
    }

    fn item_at(&self, bytes: Bytes) -> Option<usize> {
        let last = self.items.partition_point(|it| it.bytes.start <= bytes.start).checked_sub(1)?;
        let mut around = [last].into_iter().chain(self.items[last].class);
        around.find(|at| {
            bytes.start < self.items[*at].bytes.end && bytes.end <= self.items[*at].bytes.end
        })
    }

    fn owner(&mut self, bytes: Bytes) -> Option<&mut Code> {
        let item = self.item_at(bytes)?;
        Some(self.open.last_mut().map_or(&mut self.owners[item], |it| &mut it.code))
    }

    fn note_structure(&mut self, node: AstKind<'_>, mark: u8) {
        self.owner(node.span()).into_iter().for_each(|it| it.structure.write_u8(mark));
    }

    /// What shows of a function without a call is part of the code around it.
    fn enter(
        &mut self,
        bytes: Bytes,
        (body, lines): (Bytes, Option<Span>),
        (kind, parameters): (u8, &FormalParameters<'_>),
        name: &str,
    ) {
        let Some(definition) = self.item_at(bytes) else { return };
        let arity =
            parameters.items.iter().take_while(|it| it.initializer.is_none()).count() as u64;
        let item = &self.items[definition];
        let is_method = self.open.is_empty()
            && item.class.is_some()
            && item.definition.kind == DefinitionKind::Function;
        // A parameter's decorator runs when the class is defined.
        let decorators = parameters.items.iter().flat_map(|it| &it.decorators);
        let decorators: Vec<_> =
            decorators.map(|it| self.erased.hash((it.span.start, it.span.end), &[])).collect();
        let is_decorated = item.class.is_some() && item.definition.effect != Effect::None;
        let header = is_decorated.then(|| self.erased.hash((bytes.start, body.start), &[]));
        if let Some(owner) = self.owner(bytes) {
            owner.holes.push(bytes);
            owner.structure.write_u8(kind);
            owner.structure.write(name.as_bytes());
            decorators.into_iter().chain(header).for_each(|it| owner.structure.write_u64(it));
            match is_method {
                true => owner.arity = arity,
                false => owner.structure.write_u64(arity),
            }
        }
        let span = lines_of(self.lines, bytes);
        let (at, depth) = (self.names.shape.bodies.len(), self.open.len() as u32);
        self.names.shape.bodies.push(BodyShape {
            definition: definition as u32,
            depth,
            span,
            body: lines.unwrap_or(span),
            ..BodyShape::default()
        });
        self.open.push(OpenFunction { at, bytes, body_start: body.start, code: Code::default() });
    }

    /// The lines of a body's statements, if one of them does anything.
    fn first_to_run(&self, body: &FunctionBody<'_>) -> Option<Span> {
        let runs = |it: &&Statement<'_>| match it {
            Statement::FunctionDeclaration(_) | Statement::EmptyStatement(_) => false,
            Statement::BlockStatement(it) => !it.body.is_empty(),
            _ => !self.erased.is_erased(it.span()),
        };
        body.statements.iter().find(runs)?;
        let (first, last) = (body.statements.first()?.span(), body.statements.last()?.span());
        Some(lines_of(self.lines, Bytes::new(first.start, last.end)))
    }

    fn call(&mut self, call: &CallExpression<'_>, place: Place) {
        self.callee = call.callee.span();
        let first = call.arguments.first().and_then(|it| it.as_expression());
        let owner = call.callee.as_member_expression().map(|it| it.object());
        if call.callee.is_specific_id("String") {
            first.into_iter().for_each(|it| self.note_text(it));
        }
        let method = call.callee_name().unwrap_or_default();
        let is_runner = owner
            .is_some_and(|it| ["vi", "jest"].iter().any(|name| it.is_specific_id(name)))
            && (method.ends_with("ock") || method.ends_with("Actual") || method.contains("Module"));
        let is_glob = matches!(owner, Some(Expression::ImportMeta(_))) && method == "glob";
        if is_glob {
            self.loads(call.span, None, place);
        } else if (method == "require" || is_runner) && first.is_some_and(|it| !it.is_function()) {
            self.loads(call.span, first, place);
        }
    }

    fn loads(&mut self, call: Bytes, specifier: Option<&Expression<'_>>, place: Place) {
        let is_literal = |it: &Expression<'_>| {
            it.is_string_literal()
                || it.is_no_substitution_template()
                || matches!(it, Expression::ImportExpression(_))
        };
        self.names.computed_imports.extend((!specifier.is_some_and(is_literal)).then_some(place));
        let span = lines_of(self.lines, call);
        self.names.imports.push(Import { span, binding: Binding::Call(place) });
    }

    fn take(&mut self, object: &Expression<'_>, member: &str) {
        if let Expression::Identifier(it) = object.get_inner_expression() {
            self.members.insert(it.span.start, member.to_owned());
        }
    }

    fn note_text(&mut self, value: &Expression<'_>) {
        self.texts.insert(root(value).span().start);
    }

    fn private(&mut self, name: &str, place: Place) {
        self.names.members.entry(format!("#{name}")).or_default().push((place, false));
    }

    fn string(&mut self, text: &str, place: Place) {
        for part in text.split(['/', '\\']).filter(|it| !it.is_empty() && !it.contains(' ')) {
            self.names.strings.entry(part.to_owned()).or_default().push(place);
        }
    }

    fn mention(&mut self, name: &str, mention: Mention) {
        let known = self.names.variables.entry(name.to_owned()).or_default();
        known.extend((known.last() != Some(&mention)).then_some(mention));
    }
}
