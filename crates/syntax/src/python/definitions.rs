//! A file as a list of definitions. Their hashes are stored, and another way of hashing only makes
//! them count as changed.

use knockon_model::{Definition, DefinitionKind, Effect, Span};
use ruff_python_ast::statement_visitor::{self, StatementVisitor};
use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{
    Alias, Decorator, Expr, Keyword, Stmt, StmtClassDef, StmtFunctionDef, StmtIf,
};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::clauses::{is_type_checking, split_docstring};
use super::effects::{Bindings, bound_name, dotted, imported};
use super::module::Module;

/// Beginnings of the top-level names that pytest, unittest or Python itself looks for.
const LOOKED_FOR: [&str; 11] = [
    "pytest",
    "collect_ignore",
    "setup",
    "setUp",
    "teardown",
    "tearDown",
    "load_tests",
    "__getattr__",
    "__dir__",
    "__path__",
    "__test__",
];

/// A definition, with the code that makes it.
pub(super) struct Defined<'a> {
    pub definition: Definition,
    /// `None` for a docstring, and for a comment that sets the encoding.
    pub statement: Option<&'a Stmt>,
    /// Its part of an import statement.
    pub alias: Option<&'a Alias>,
}

impl Module<'_> {
    /// `None` if an expression nests too deeply to follow.
    pub fn definitions(&self) -> Option<Vec<Definition>> {
        let all = self.defined(&Bindings::of(self.parsed.suite()))?;
        Some(all.into_iter().map(|it| it.definition).collect())
    }

    pub(super) fn defined<'a>(&'a self, bindings: &Bindings<'a>) -> Option<Vec<Defined<'a>>> {
        let mut walk = Walk { module: self, bindings, used: self.used_names(), all: Vec::new() };
        walk.encoding();
        let (docstring, body) = split_docstring(self.parsed.suite());
        if let Some(docstring) = docstring {
            let definition = Definition {
                names: vec!["__doc__".to_owned()],
                docstring: self.hash(docstring.range(), &[]),
                ..walk.start(DefinitionKind::Value, docstring.range(), Owner::default())
            };
            walk.all.push(Defined { definition, statement: None, alias: None });
        }
        body.iter().try_for_each(|statement| walk.statement(statement, Owner::default()))?;
        Some(walk.all)
    }

    /// The names that stand anywhere but in a top-level import.
    fn used_names(&self) -> FxHashSet<&str> {
        let code = self.parsed.suite().iter().filter(|it| imported(it).is_empty());
        let tokens = code.flat_map(|statement| self.tokens_in(statement.range()));
        tokens.map(|token| &self.source[token.range()]).collect()
    }

    fn tokens_in(&self, range: TextRange) -> &[Token] {
        &self.tokens_before(range.end())[self.tokens_before(range.start()).len()..]
    }

    /// Of the tokens in `range` and outside the sorted `holes`, so that layout plays no part.
    fn hash(&self, range: TextRange, holes: &[TextRange]) -> u64 {
        let (mut hasher, mut holes) = (Xxh3Default::new(), holes.iter().peekable());
        for token in self.tokens_in(range) {
            while holes.next_if(|hole| hole.end() <= token.start()).is_some() {}
            match token.kind() {
                _ if holes.peek().is_some_and(|hole| hole.start() <= token.start()) => {}
                TokenKind::Comment | TokenKind::NonLogicalNewline => {}
                // It ends the block before.
                TokenKind::Dedent if token.start() == range.start() => {}
                TokenKind::Indent => hasher.update(b"\x01"),
                TokenKind::Dedent => hasher.update(b"\x02"),
                _ => {
                    hasher.update(self.source[token.range()].as_bytes());
                    hasher.update(b"\0");
                }
            }
        }
        hasher.digest()
    }

    /// From the colon to the end, unless the body stands on the header's line.
    pub(super) fn own_lines(&self, function: &StmtFunctionDef) -> Option<TextRange> {
        let first = function.body.first()?.start();
        let colon = self.colon(first);
        (self.line(colon) < self.line(first)).then(|| TextRange::new(colon, function.end()))
    }
}

struct Walk<'w, 'a> {
    module: &'a Module<'a>,
    bindings: &'w Bindings<'a>,
    used: FxHashSet<&'a str>,
    all: Vec<Defined<'a>>,
}

/// The classes around a statement.
#[derive(Clone, Copy, Default)]
struct Owner<'a> {
    outermost: &'a str,
    /// A hash of all their names.
    path: u64,
    /// What an inner class may do with its members.
    effect: Effect,
}

impl<'a> Walk<'_, 'a> {
    fn statement(&mut self, statement: &'a Stmt, owner: Owner<'a>) -> Option<()> {
        let definition = match statement {
            Stmt::Pass(_) => return Some(()),
            Stmt::Expr(it) if it.value.is_ellipsis_literal_expr() => return Some(()),
            Stmt::If(it) if is_type_checking(&it.test) && it.elif_else_clauses.is_empty() => {
                // Only its condition runs.
                let code = self.module.hash(it.test.range(), &[]);
                Definition { code, ..self.start(DefinitionKind::Value, it.test.range(), owner) }
            }
            Stmt::Import(_) | Stmt::ImportFrom(_) if owner.outermost.is_empty() => {
                self.imports(statement);
                return Some(());
            }
            Stmt::ClassDef(it) => {
                let (definition, inner) = self.class(it, owner)?;
                self.add(definition, statement, owner);
                return split_docstring(&it.body)
                    .1
                    .iter()
                    .try_for_each(|it| self.statement(it, inner));
            }
            Stmt::FunctionDef(it) => self.function(it, owner)?,
            Stmt::If(it) if self.is_main(it) => {
                let body = TextRange::new(it.body[0].start(), it.end());
                Definition {
                    code: self.outer_hash(statement),
                    ..self.start(DefinitionKind::Main, body, owner)
                }
            }
            _ => self.other(statement, owner)?,
        };
        self.add(definition, statement, owner);
        Some(())
    }

    fn start(&self, kind: DefinitionKind, range: TextRange, owner: Owner<'_>) -> Definition {
        let (class, span) = (owner.outermost.to_owned(), self.module.span(range));
        Definition { kind, class, span, ..Definition::default() }
    }

    fn add(&mut self, mut definition: Definition, statement: &'a Stmt, owner: Owner<'_>) {
        let is_looked_for = |name: &String| LOOKED_FOR.iter().any(|it| name.starts_with(it));
        if owner.outermost.is_empty() && definition.names.iter().any(is_looked_for) {
            definition.effect = definition.effect.max(Effect::Possible);
        }
        definition.effect = definition.effect.max(owner.effect);
        definition.code ^= owner.path;
        self.all.push(Defined { definition, statement: Some(statement), alias: None });
    }

    fn encoding(&mut self) {
        for (line, text) in (1..).zip(self.module.source.lines().take(2)) {
            if text.starts_with('#') && (text.contains("coding") || text.contains("cython:")) {
                let (span, code) = (Span { first: line, last: line }, xxh3_64(text.as_bytes()));
                let definition =
                    Definition { span, code, effect: Effect::Possible, ..Definition::default() };
                self.all.push(Defined { definition, statement: None, alias: None });
            }
        }
    }

    fn imports(&mut self, statement: &'a Stmt) {
        for (alias, path) in imported(statement) {
            let name = bound_name(alias);
            let effect = match name {
                _ if path.starts_with("__future__.") || name == "*" => Effect::Likely,
                _ if self.used.contains(name) => Effect::None,
                _ => Effect::Possible,
            };
            let definition = Definition {
                names: vec![name.to_owned()],
                code: u64::from(statement.is_import_stmt()) + 2 * u64::from(alias.asname.is_some()),
                effect,
                ..self.start(DefinitionKind::Import(path), statement.range(), Owner::default())
            };
            self.all.push(Defined { definition, statement: Some(statement), alias: Some(alias) });
        }
    }

    fn function(&self, function: &StmtFunctionDef, owner: Owner<'_>) -> Option<Definition> {
        let (module, mut names) = (self.module, vec![function.name.to_string()]);
        let (fixture, others): (Vec<_>, Vec<_>) =
            function.decorator_list.iter().partition(|it| is_fixture(it));
        let defaults = function.parameters.iter().filter_map(|it| it.default());
        let mut effect = self.of_decorators(others)?.max(self.bindings.of_all(defaults)?);
        for keyword in fixture
            .iter()
            .filter_map(|it| it.expression.as_call_expr())
            .flat_map(|it| &it.arguments.keywords)
        {
            match (keyword.arg.as_deref(), &keyword.value) {
                (Some("name"), Expr::StringLiteral(name)) => names.push(name.value.to_string()),
                (Some("scope" | "params" | "ids"), _) => {}
                _ => effect = effect.max(Effect::Possible),
            }
        }
        // It decides whether its class, and those derived from it, can have instances.
        let is_abstract =
            |it: &Decorator| decorator_names(it).iter().any(|it| it.starts_with("abstract"));
        names.extend(
            function
                .decorator_list
                .iter()
                .any(is_abstract)
                .then(|| "__abstractmethods__".to_owned()),
        );
        let kind = if !fixture.is_empty() {
            DefinitionKind::Fixture
        } else if function.name.starts_with("test") {
            DefinitionKind::Test
        } else {
            DefinitionKind::Function
        };

        // An annotation begins at the colon or the arrow before it.
        let parameters = function.parameters.iter().filter_map(|it| {
            it.annotation().map(|_| TextRange::new(it.name().end(), it.as_parameter().end()))
        });
        let colon = module.colon(function.body.first()?.start());
        let returns = TextRange::new(function.parameters.end(), colon);
        let annotations: Vec<_> = parameters.chain([returns]).collect();
        let hash = |known: u64, it: &TextRange| known.rotate_left(7) ^ module.hash(*it, &[]);
        let own_lines = module.own_lines(function);
        let header = TextRange::new(function.start(), own_lines.map_or(function.end(), |_| colon));
        Some(Definition {
            names,
            code: module.hash(header, &annotations),
            annotations: annotations.iter().fold(0, hash),
            docstring: self.docstring(&function.body),
            effect,
            ..self.start(kind, header, owner)
        })
    }

    /// Also gives the owner of its members.
    fn class(&self, class: &'a StmtClassDef, owner: Owner<'a>) -> Option<(Definition, Owner<'a>)> {
        let mut effect = self.of_decorators(&class.decorator_list)?;
        let mut bases = Vec::new();
        for base in class.bases() {
            let base = base.as_subscript_expr().map_or(base, |it| &it.value);
            match dotted(base).join(".") {
                name if name.is_empty() => effect = Effect::Likely,
                name => bases.extend((!self.bindings.is_built_in(base)).then_some(name)),
            }
        }
        // Any other keyword is for a metaclass or for `__init_subclass__`.
        let is_plain =
            |it: &Keyword| it.arg.as_deref() == Some("total") || self.bindings.is_pure(&it.value);
        if !class.keywords().iter().all(is_plain) {
            effect = Effect::Likely;
        }
        let is_outermost = owner.outermost.is_empty();
        if !is_outermost && !bases.is_empty() {
            effect = effect.max(Effect::Possible);
        }
        let inner = Owner {
            outermost: if is_outermost { &class.name } else { owner.outermost },
            path: owner.path.rotate_left(7) ^ xxh3_64(class.name.as_bytes()),
            effect: if is_outermost { Effect::None } else { effect.max(owner.effect) },
        };
        let header = TextRange::new(class.start(), self.module.colon(class.body.first()?.start()));
        let definition = Definition {
            names: vec![class.name.to_string()],
            code: self.module.hash(header, &[]),
            docstring: self.docstring(&class.body),
            effect,
            ..self.start(DefinitionKind::Class(bases), header, owner)
        };
        Some((definition, inner))
    }

    /// An assignment, or any statement that is no import, function or class.
    fn other(&self, statement: &'a Stmt, owner: Owner<'a>) -> Option<Definition> {
        let (targets, values): (Vec<&Expr>, Vec<&Expr>) = match statement {
            Stmt::Assign(it) => (it.targets.iter().collect(), vec![&it.value]),
            Stmt::AnnAssign(it) => (vec![&it.target], it.value.as_deref().into_iter().collect()),
            Stmt::TypeAlias(it) => (vec![&it.name], Vec::new()),
            // Any other list may be another module's too.
            Stmt::AugAssign(it) if dotted(&it.target) == ["__all__"] => {
                (vec![&it.target], vec![&it.value])
            }
            _ => {
                return Some(Definition {
                    code: self.outer_hash(statement),
                    effect: self.of_statement(statement, owner)?,
                    ..self.start(DefinitionKind::Statement, statement.range(), owner)
                });
            }
        };
        let hash =
            |known: u64, it: &&Expr| known.rotate_left(7) ^ self.module.hash(it.range(), &[]);
        let code = match statement {
            Stmt::Assign(_) | Stmt::AnnAssign(_) => targets.iter().chain(&values).fold(0, hash),
            _ => self.module.hash(statement.range(), &[]),
        };
        let annotation = statement.as_ann_assign_stmt().map(|it| &*it.annotation);
        let targets = targets.into_iter().flat_map(|target| match target {
            Expr::Tuple(it) => it.elts.iter().collect(),
            _ => vec![target],
        });
        let names: Option<Vec<_>> =
            targets.map(|it| Some(it.as_name_expr()?.id.to_string())).collect();
        Some(Definition {
            effect: if names.is_some() { self.bindings.of_all(values)? } else { Effect::Likely },
            names: names.unwrap_or_default(),
            code,
            annotations: annotation.iter().fold(0, hash),
            ..self.start(DefinitionKind::Value, statement.range(), owner)
        })
    }

    /// Never [`Effect::None`] for a compound statement, since the names in it are not listed.
    fn of_statement(&self, statement: &'a Stmt, owner: Owner<'a>) -> Option<Effect> {
        let blocks: Vec<&[Stmt]> = match statement {
            Stmt::If(it) => {
                let others = it.elif_else_clauses.iter().map(|it| &it.body[..]);
                [&it.body[..]].into_iter().chain(others).collect()
            }
            Stmt::Try(it) => {
                let handlers =
                    it.handlers.iter().filter_map(|it| Some(&it.as_except_handler()?.body[..]));
                [&it.body[..], &it.orelse, &it.finalbody].into_iter().chain(handlers).collect()
            }
            // Tools take such text for the documentation of the assignment before it.
            Stmt::Expr(it) if it.value.is_string_literal_expr() => return Some(Effect::None),
            Stmt::Expr(it) => {
                let printed = it.value.as_call_expr().filter(|it| dotted(&it.func) == ["print"]);
                return printed
                    .map_or(Some(Effect::Likely), |_| self.bindings.of_expression(&it.value));
            }
            Stmt::Assert(_) | Stmt::Raise(_) | Stmt::Import(_) | Stmt::ImportFrom(_) => Vec::new(),
            _ => return Some(Effect::Likely),
        };
        let mut inner = Walk { used: FxHashSet::default(), all: Vec::new(), ..*self };
        blocks.into_iter().flatten().try_for_each(|it| inner.statement(it, owner))?;
        let derives =
            |it: &Definition| matches!(&it.kind, DefinitionKind::Class(bases) if !bases.is_empty());
        let effects = inner
            .all
            .iter()
            .map(|it| &it.definition)
            .map(|it| if derives(it) { Effect::Likely } else { it.effect });
        effects.chain([Effect::Possible]).max()
    }

    fn of_decorators<'d>(
        &self,
        decorators: impl IntoIterator<Item = &'d Decorator>,
    ) -> Option<Effect> {
        let mut effects = decorators.into_iter().filter(|it| !is_for_a_test(it));
        effects.try_fold(Effect::None, |known, it| Some(known.max(self.bindings.of_decorator(it)?)))
    }

    fn docstring(&self, body: &[Stmt]) -> u64 {
        split_docstring(body).0.map_or(0, |it| self.module.hash(it.range(), &[]))
    }

    /// Without the bodies of the functions in it, which are compared line by line.
    fn outer_hash(&self, statement: &'a Stmt) -> u64 {
        let mut bodies = Bodies { module: self.module, found: Vec::new() };
        bodies.visit_stmt(statement);
        self.module.hash(statement.range(), &bodies.found)
    }

    fn is_main(&self, statement: &StmtIf) -> bool {
        let test = self.module.source[statement.test.range()].replace([' ', '"', '\''], "");
        test == "__name__==__main__"
            && statement.elif_else_clauses.is_empty()
            && self.module.line(statement.test.end()) < self.module.line(statement.body[0].start())
    }
}

struct Bodies<'a> {
    module: &'a Module<'a>,
    found: Vec<TextRange>,
}

impl<'a> StatementVisitor<'a> for Bodies<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(it) => self.found.extend(self.module.own_lines(it)),
            _ => statement_visitor::walk_stmt(self, statement),
        }
    }
}

fn decorator_names(decorator: &Decorator) -> Vec<&str> {
    dotted(decorator.expression.as_call_expr().map_or(&decorator.expression, |it| &it.func))
}

fn is_fixture(decorator: &Decorator) -> bool {
    matches!(decorator_names(decorator)[..], ["fixture"] | ["pytest" | "pytest_asyncio", "fixture"])
}

/// Marks, patches and parameters bear on the test that has them, whatever they are given.
fn is_for_a_test(decorator: &Decorator) -> bool {
    matches!(
        decorator_names(decorator)[..],
        ["pytest" | "unittest" | "mock" | "mark" | "patch" | "given" | "override_settings", ..]
    )
}
