use crate::EdgeKind;
use crate::python::imports::scan;

fn specifiers(source: &str, kind: EdgeKind) -> Vec<String> {
    let imports = scan(source).unwrap();
    imports.iter().filter(|it| it.kind == kind).map(|it| it.specifier.to_owned()).collect()
}

#[test]
fn a_loaders_argument_becomes_a_name_or_a_pattern() {
    for (call, expected) in [
        ("import_module(\n  # why\n  name='a'\n)", "a"),
        ("import_module('..c', 'a.b')", "a.c"),
        ("import_module(f'a.{x}.b')", "a.*.b"),
        ("import_module('a.' + x)", "a.*"),
        ("import_module('a.b_%s' % x)", "a.b_*"),
        ("import_module('a.{}'.format(x))", "a.*"),
        ("import_module(f'{__package__}.a')", ".a"),
        ("__import__(__name__ + '.' + x)", ".*"),
    ] {
        assert_eq!(specifiers(call, EdgeKind::Dynamic), [expected], "{call}");
    }
}

#[test]
fn an_unclosed_bracket_does_not_keep_a_function_open() {
    let source = "def f():\n    g(1,\n\nimport a\nfrom b import (c,\nfrom d import e\n";
    assert_eq!(specifiers(source, EdgeKind::Import), ["a", "b", "d"]);
}

#[test]
fn the_lazy_keyword_makes_an_import_lazy() {
    assert_eq!(
        specifiers("lazy import a\nlazy = 1\nlazy from b import c", EdgeKind::Lazy),
        ["a", "b"]
    );
}

#[test]
fn endless_nesting_of_f_strings_keeps_later_imports() {
    let source = "f'{".repeat(100_000) + "\nimport a\n";
    assert_eq!(specifiers(&source, EdgeKind::Import), ["a"]);
}
