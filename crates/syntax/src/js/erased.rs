//! A file's text without what has no part in a run: comments and types.

use std::hash::Hasher;

use oxc_ast::AstKind;
use oxc_ast::ast::{Declaration, ExportDefaultDeclarationKind, Program};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span as Bytes};
use xxhash_rust::xxh3::Xxh3Default;

/// How the comments begin by which a compiler or a test runner treats the whole file otherwise.
const PRAGMAS: [&str; 6] = ["@jsx", "@flow", "@jest-", "@vitest-", "@vite-", "@group"];

/// As long as the source, with blanks for what is erased. Blanks inside literals are escaped, so
/// all that remain are only layout.
pub(super) struct Erased {
    code: Vec<u8>,
    /// A hash of what steers the compiler: pragmas, and the constants that it copies into importers.
    pub pragmas: u64,
}

impl Erased {
    pub fn of(program: &Program<'_>) -> Self {
        let source = program.source_text;
        let mut eraser = Eraser { code: source.as_bytes().to_vec(), ..Eraser::default() };
        eraser.visit_program(program);
        let Eraser { mut code, mut types, inlined, has_decorators } = eraser;
        let comments = program.comments.iter().map(|it| it.span);
        let words = comments.clone().flat_map(|it| it.source_text(source).lines());
        let mut pragmas = Xxh3Default::new();
        for line in words.filter(|line| PRAGMAS.iter().any(|it| line.contains(it))) {
            pragmas.write(line.trim().as_bytes());
        }
        let prologue = program.directives.iter().map(|it| it.expression.span);
        for bytes in prologue.chain(inlined) {
            pragmas.write(bytes.source_text(source).replace('\r', "").as_bytes());
        }
        // A compiler may hand the types of a decorated class to the running program.
        types.retain(|_| !has_decorators);
        types.extend(comments);
        types.sort_unstable_by_key(|it| it.start);
        let mut end = 0;
        for bytes in types {
            let start = end.max(bytes.start as usize);
            end = start.max(bytes.end as usize);
            code[start..end].fill(b' ');
        }
        Self { code, pragmas: pragmas.finish() }
    }

    /// Whether the node that starts here is erased.
    pub fn is_erased(&self, bytes: Bytes) -> bool {
        self.code.get(bytes.start as usize) == Some(&b' ')
    }

    /// Of the code from `start` to `end` but for the `holes`, which are in order.
    pub fn hash(&self, (start, end): (u32, u32), holes: &[Bytes]) -> u64 {
        let holes = holes.iter().filter(|it| start <= it.start && it.end <= end);
        let (mut kept, mut at) = (Vec::new(), start);
        for hole in holes.chain([&Bytes::new(end, end)]) {
            let code = &self.code[at.min(hole.start) as usize..hole.start as usize];
            kept.extend(code.iter().filter(|byte| !byte.is_ascii_whitespace()));
            at = hole.end;
        }
        xxhash_rust::xxh3::xxh3_64(&kept)
    }
}

#[derive(Default)]
struct Eraser {
    code: Vec<u8>,
    types: Vec<Bytes>,
    inlined: Vec<Bytes>,
    has_decorators: bool,
}

impl<'a> Visit<'a> for Eraser {
    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::Decorator(_) => self.has_decorators = true,
            AstKind::TSEnumDeclaration(it) if it.r#const => self.inlined.push(it.span),
            AstKind::StringLiteral(_)
            | AstKind::TemplateElement(_)
            | AstKind::RegExpLiteral(_)
            | AstKind::JSXText(_) => {
                let Bytes { start, end, .. } = node.span();
                for byte in &mut self.code[start as usize..end as usize] {
                    // No UTF-8 holds these bytes. A carriage return counts for nothing in a template.
                    *byte = match *byte {
                        b' ' => 0xff,
                        b'\n' => 0xfe,
                        b'\t' => 0xfd,
                        other => other,
                    };
                }
            }
            _ => {}
        }
        self.types.extend(types_of(node));
    }
}

/// The part of a node that is only for the type checker.
fn types_of(node: AstKind<'_>) -> Option<Bytes> {
    let whole = node.span();
    let after = |inner: Bytes| Some(Bytes::new(inner.end, whole.end));
    let is_type = match node {
        AstKind::TSAsExpression(it) => return after(it.expression.span()),
        AstKind::TSSatisfiesExpression(it) => return after(it.expression.span()),
        AstKind::TSNonNullExpression(it) => return after(it.expression.span()),
        AstKind::TSTypeAssertion(it) => {
            return Some(Bytes::new(whole.start, it.expression.span().start));
        }
        AstKind::TSTypeAnnotation(_)
        | AstKind::TSTypeParameterDeclaration(_)
        | AstKind::TSTypeParameterInstantiation(_)
        | AstKind::TSTypeAliasDeclaration(_)
        | AstKind::TSInterfaceDeclaration(_)
        | AstKind::TSClassImplements(_)
        | AstKind::TSIndexSignature(_)
        | AstKind::TSThisParameter(_)
        | AstKind::TSExternalModuleDeclaration(_)
        | AstKind::TSGlobalDeclaration(_)
        | AstKind::TSNamespaceExportDeclaration(_) => true,
        AstKind::Function(it) => it.body.is_none(),
        AstKind::MethodDefinition(it) => it.value.body.is_none(),
        AstKind::PropertyDefinition(it) => it.declare || it.r#type.is_abstract(),
        AstKind::Class(it) => it.declare,
        AstKind::VariableDeclaration(it) => it.declare,
        AstKind::TSEnumDeclaration(it) => it.declare,
        AstKind::TSNamespaceDeclaration(it) => it.declare,
        AstKind::TSImportEqualsDeclaration(it) => it.import_kind.is_type(),
        AstKind::ImportDeclaration(it) => it.import_kind.is_type(),
        AstKind::ImportSpecifier(it) => it.import_kind.is_type(),
        AstKind::ExportSpecifier(it) => it.export_kind.is_type(),
        AstKind::ExportFromDeclaration(it) => it.export_kind.is_type(),
        AstKind::ExportNamedDeclaration(it) => it.export_kind.is_type(),
        AstKind::ExportAllDeclaration(it) => it.export_kind.is_type(),
        AstKind::ExportDeclaration(it) => match &it.declaration {
            Declaration::FunctionDeclaration(it) => it.body.is_none(),
            Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_) => true,
            other => other.declare(),
        },
        AstKind::ExportDefaultDeclaration(it) => match &it.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(it) => it.body.is_none(),
            other => matches!(other, ExportDefaultDeclarationKind::TSInterfaceDeclaration(_)),
        },
        _ => false,
    };
    is_type.then_some(whole)
}
