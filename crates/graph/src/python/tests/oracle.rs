//! The scanner must find what a real parser finds.

use std::fs;
use std::path::PathBuf;

use knockon_syntax::python::with_unix_newlines;
use proptest::prelude::*;
use proptest::sample::select;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::{Ranged, TextSize};

use crate::EdgeKind;
use crate::python::form;
use crate::python::imports::scan;

/// Line, kind, module and names.
type Statement = (u32, EdgeKind, String, String);

const STATEMENTS: &[&str] = &[
    "import a",
    "import a.b as c, d . e",
    "import a, \\\n b",
    "from . import a",
    "from.a import*",
    "from ... import(a as b, # c, )\n d,\n)",
    "from . . importer import é",
    "from a \\\n import b as c, d",
    "pass",
    "important = fromage[i:f]",
    "x = (yield\nfrom a)",
    "x = {1: lambda: f,\n'a.b': [\n]}",
    "x = 1 if'{'else 2",
    "x = 'import a # \\' '",
    "x = 'a\\\nimport b'",
    "x = r'\\\\'",
    "x = ('a.b' # c\n '.d')",
    "'''\nimport a\n\\''''",
    "\"\"\"a\"\" \ndef f():\n\"\"\"",
    "f'{x['a']!r:>{w}} {{ import a'",
    "f\"{f\"{\"#\"}\"}\"",
    "f'{x:#x}{y:\"^9}'",
    "f'''{\nx # }'\n}\nimport a'''",
    "rf'\\{x}\\'' f'\\N{EM DASH}'",
    "f'{ {1: 2}[1] }'",
    "t'{'a'}'",
];

const HEADERS: &[&str] = &[
    "def f(a: int = ')',\nb=1):",
    "async def f():",
    "class C:",
    "if x[1:]:",
    "if TYPE_CHECKING:",
    "if typing.TYPE_CHECKING :",
    "if TYPE_CHECKING or x:",
    "while x:",
];

fn block() -> impl Strategy<Value = Vec<String>> {
    let simple = || {
        let ending = select(&["", ";", " # it's", "\n", "\n# import z"][..]);
        (prop::collection::vec(select(STATEMENTS), 1..3), ending)
            .prop_map(|(statements, ending)| statements.join("; ") + ending)
    };
    simple().prop_map(|line| vec![line]).prop_recursive(4, 24, 4, move |inner| {
        let body = prop::collection::vec(inner, 1..4).prop_map(|blocks| blocks.concat());
        prop_oneof![
            (select(HEADERS), simple()).prop_map(|(header, line)| vec![format!("{header} {line}")]),
            (select(HEADERS), body.clone()).prop_map(|(header, body)| {
                let body = body.iter().map(|line| format!("  {line}"));
                [header.to_owned()].into_iter().chain(body).collect()
            }),
            body,
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn generated_sources_agree_with_the_parser(lines in block(), newline in select(&["\n", "\r\n", "\r"][..])) {
        prop_assert!(compare(&lines.join("\n").replace('\n', newline), "generated"));
    }

    #[test]
    fn an_import_after_any_half_written_statement_is_found(
        statement in select(STATEMENTS),
        cut in 0..40_usize,
        after in select(&["", "def f():\n    '''Text.'''\n"][..]),
    ) {
        let start: String = statement.chars().take(cut).collect();
        let source = format!("{}\nimport last\n{after}", start.trim_end_matches('\\'));
        prop_assert!(scan(&source).unwrap().iter().any(|import| import.specifier == "last"));
    }

    #[test]
    fn no_text_makes_the_scanner_panic(
        source in r#"(import |from |import_module\(|>>> |"""|__name__|%s|[fé"'\\{}():.,#+ \n\r]){0,24}"#,
    ) {
        let lines = with_unix_newlines(&source).split('\n').count() as u32;
        prop_assert!(scan(&source).unwrap().iter().all(|import| import.line <= lines));
    }
}

#[test]
#[ignore = "needs KNOCKON_PYTHON_CORPUS, a folder of Python code"]
fn a_corpus_agrees_with_the_parser() {
    let mut pending = vec![PathBuf::from(std::env::var("KNOCKON_PYTHON_CORPUS").unwrap())];
    let mut compared = 0;
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "py" || it == "pyi") {
            let bytes = fs::read(&path).unwrap();
            let source = knockon_model::text::decode(&bytes);
            compared += usize::from(compare(&source, &path.to_string_lossy()));
        }
    }
    assert!(compared > 0, "the folder holds no Python");
    println!("{compared} files agree");
}

/// Returns whether the source parses, and so could be compared.
fn compare(source: &str, name: &str) -> bool {
    let unix = with_unix_newlines(source);
    let Ok(parsed) = ruff_python_parser::parse_module(&unix) else { return false };
    assert_the_shape_covers_the_code(source, name);
    let mut oracle = Oracle {
        source: &unix,
        kind: EdgeKind::Import,
        statements: Vec::new(),
        dotted: Vec::new(),
    };
    oracle.visit_body(parsed.suite());

    let imports = scan(source).unwrap();
    let statements = imports
        .iter()
        .filter(|it| it.form <= form::GUARDED && it.kind != EdgeKind::Dynamic)
        .map(|it| (it.line, it.kind, it.specifier.to_owned(), it.detail.to_owned()));
    assert_eq!(statements.collect::<Vec<_>>(), oracle.statements, "{name}");
    for dotted in oracle.dotted {
        assert!(imports.iter().any(|it| it.specifier == dotted), "{name}: {dotted}");
    }
    true
}

/// For any source that parses. The outline finds the lines of code by another way.
fn assert_the_shape_covers_the_code(source: &str, name: &str) {
    let module = knockon_syntax::python::parse(source).expect(name);
    let (shape, code) = (module.shape().expect(name), module.outline().code_lines);
    assert!(shape.statements.is_sorted_by(|a, b| a.span.last <= b.span.first), "{name}");
    let text = with_unix_newlines(source);
    for ((line, hash), text) in (1..).zip(&shape.lines).zip(text.lines().map(str::trim)) {
        assert_eq!(*hash != 0, code.contains(line) || text == "\\", "{name}:{line}");
        let is_placed = text.starts_with('#') || !shape.statements_at(line).is_empty();
        assert!(is_placed || !code.contains(line), "{name}:{line}");
    }
}

struct Oracle<'a> {
    source: &'a str,
    kind: EdgeKind,
    statements: Vec<Statement>,
    dotted: Vec<String>,
}

impl Oracle<'_> {
    fn push(&mut self, at: TextSize, module: String, names: String) {
        let line = self.source[..at.to_usize()].matches('\n').count() as u32 + 1;
        self.statements.push((line, self.kind, module, names));
    }

    fn branch(&mut self, test: Option<&Expr>, body: &[Stmt]) {
        let outer = self.kind;
        let name = match test {
            Some(Expr::Name(it)) => it.id.as_str(),
            Some(Expr::Attribute(it)) => it.attr.as_str(),
            _ => "",
        };
        if name == "TYPE_CHECKING" {
            self.kind = EdgeKind::Type;
        }
        self.visit_body(body);
        self.kind = outer;
    }
}

impl Visitor<'_> for Oracle<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        let outer = self.kind;
        match statement {
            Stmt::Import(it) => {
                for alias in &it.names {
                    self.push(it.start(), alias.name.to_string(), String::new());
                }
            }
            Stmt::ImportFrom(it) => {
                let module = ".".repeat(it.level as usize) + it.module.as_deref().unwrap_or("");
                let names = it.names.iter().map(|it| it.name.as_str()).filter(|&it| it != "*");
                self.push(it.start(), module, names.collect::<Vec<_>>().join(" "));
            }
            Stmt::If(it) => {
                self.branch(Some(&it.test), &it.body);
                it.elif_else_clauses.iter().for_each(|it| self.branch(it.test.as_ref(), &it.body));
            }
            _ => {
                if statement.is_function_def_stmt() {
                    self.kind = outer.max(EdgeKind::Lazy);
                }
                visitor::walk_stmt(self, statement);
            }
        }
        self.kind = outer;
    }

    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::StringLiteral(it) => {
                let text = it.value.to_str();
                let is_name = |part: &str| {
                    part.starts_with(|c: char| c.is_ascii_alphabetic())
                        && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                };
                let is_plain = text.len() < 200 && !self.source[it.range()].contains('\\');
                if is_plain && text.contains('.') && text.split('.').all(is_name) {
                    self.dotted.push(text.to_owned());
                }
            }
            // The scanner passes over the code in their fields.
            Expr::FString(_) | Expr::TString(_) => {}
            _ => visitor::walk_expr(self, expression),
        }
    }
}
