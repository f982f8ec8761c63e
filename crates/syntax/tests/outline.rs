//! Each file in `cases/` is source, with `.txt` after its name. Its snapshot holds its outline.

use std::fs;
use std::path::Path;

use knockon_model::{Outline, RepoPath, Span};

fn outline(path: &str, source: &str) -> Option<Outline> {
    knockon_syntax::outline(&RepoPath::from_normal(path), source)
}

#[test]
fn each_case_has_its_outline_in_any_line_ending() {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap() {
        let path = entry.unwrap().path();
        let (name, source) = (path.file_stem().unwrap(), fs::read_to_string(&path).unwrap());
        let name = name.to_str().unwrap();
        let found = outline(name, &source).expect(name);
        for end in if name.ends_with(".py") { &["\r\n", "\r"][..] } else { &["\r\n"] } {
            assert_eq!(outline(name, &source.replace('\n', end)).as_ref(), Some(&found), "{name}");
        }
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, describe(&found));
        });
    }
}

fn describe(outline: &Outline) -> String {
    let lines = |span: &Span| format!("{}-{}", span.first, span.last);
    let statements = outline.statements.iter().map(lines).collect::<Vec<_>>().join(" ");
    let mut text = format!("code: {}\nstatements: {statements}", outline.code_lines);
    for it in &outline.functions {
        text += &format!("\nfunction {}: {}, body {}", it.name, lines(&it.span), lines(&it.body));
    }
    text
}

#[test]
fn broken_or_bottomless_source_has_no_outline() {
    for (path, source) in [
        ("a.py", "def f(:"),
        ("a.js", "function ( {"),
        ("a.rs", "fn broken( {"),
        ("a.go", "package a\nfunc f( {"),
    ] {
        assert_eq!(outline(path, source), None, "{path}");
    }
    for level in ["(", "-", "a+", "a.", "f()", "lambda a, b: "] {
        assert_eq!(outline("a.py", &(level.repeat(200_000) + "a")), None, "{level}");
    }
}

#[test]
fn a_long_flat_table_is_not_deep() {
    assert!(outline("a.py", &format!("x = [{}]", "(1, -2),\n".repeat(20_000))).is_some());
}
