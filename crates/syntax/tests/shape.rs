use knockon_model::{Shape, Span};
use knockon_syntax::python_shape;

fn shape(source: &str) -> Shape {
    python_shape(source.as_bytes()).unwrap()
}

fn code(source: &str) -> Vec<u32> {
    shape(source).lines.into_iter().filter(|hash| *hash != 0).collect()
}

#[test]
fn comments_blank_lines_and_line_ends_are_no_code() {
    let noisy = "\u{feff}# top\r\n\r\nif a:  # why\r\n    \r\n    b = '#'  \r\n# end";
    assert_eq!(code(noisy), code("if a:\n    b = '#'\n"));
    assert_eq!(shape(""), Shape { definitions: Some(Vec::new()), ..Shape::default() });
}

#[test]
fn indentation_directives_and_blanks_in_strings_are_code() {
    for (old, new) in [
        ("if a:\n b\nc\n", "if a:\n b\n c\n"),
        ("a\n", "a  # pragma: no cover\n"),
        ("'''a\nb'''\n", "'''a\n\nb'''\n"),
        ("f'''{a} \nb'''\n", "f'''{a}\nb'''\n"),
        ("'''\n# a\n'''\n", "'''\n# b\n'''\n"),
        ("a\n-b\n", "a \\\n-b\n"),
    ] {
        assert_ne!(code(old), code(new), "{new}");
    }
}

#[test]
fn each_clause_and_statement_has_a_kind() {
    let source = "\
@cached
def f(a):
    'doc'
    while True:
        g(
            a)
    else:
        pass
    if a: return 1
    elif b:
        x: int
";
    let shape = shape(source);
    let shown = shape.statements.iter();
    let shown: Vec<_> =
        shown.map(|it| format!("{}-{} {:?}", it.span.first, it.span.last, it.kind)).collect();
    assert_eq!(
        shown.join(", "),
        "1-2 Other, 3-3 Other, 4-4 Other, 5-6 Simple, 7-7 Other, 8-8 Other, 9-9 If, 9-9 Simple, \
         10-10 Elif, 11-11 Other"
    );
    assert_eq!(shape.statements_at(9).len(), 2);
    assert_eq!(shape.functions[0].body, Span { first: 3, last: 11 });
}

#[test]
fn a_frame_changes_only_with_what_reaches_the_whole_function() {
    let frame = |line: &str| shape(&format!("def f(a):\n    {line}\n")).functions[0].frame;
    for line in ["a = 2", "g([x for x in a])", "g(lambda: (yield))", "a.b = 1"] {
        assert_eq!(frame(line), frame("g()"), "{line}");
    }
    for line in ["yield", "x = 1", "del x", "import x.y", "global x", "[x := y for y in a]"] {
        assert_ne!(frame(line), frame("g()"), "{line}");
    }
}

#[test]
fn what_cannot_be_read_faithfully_has_no_shape() {
    let deep = format!("def f():\n    return {}1\n", "a + ".repeat(5000));
    for source in [&b"def f(:\n"[..], b"a = '\xe9'\n", deep.as_bytes()] {
        assert_eq!(python_shape(source), None);
    }
}

#[test]
fn what_a_compiler_may_refuse_is_an_objection() {
    let objections = |line: &str| shape(&format!("def f(a):\n    {line}\n")).objections;
    for line in [
        "while a:\n        if a: break",
        "def g():\n        nonlocal a",
        "async def g(): return [await x async for x in a]",
        "global b; b = [x for x in a]",
        r"return r'\d', '\\d\n', f'{a}\t', a is None",
    ] {
        assert_eq!(objections(line), 0, "{line}");
    }
    for line in [
        "break",
        "for x in a: pass\n    else: continue",
        "while a:\n        def g(): break",
        "await a",
        "async with a: pass",
        "async def g(): return lambda: await a",
        "(x for x in await a)",
        "[(yield) for x in a]",
        "nonlocal b",
        "global a",
        "print(b); global b",
        "g(b=1, b=2)",
        "from b import *",
        "from __future__ import annotations",
        "f'{a['b']}'",
        "match a:\n        case 1: pass",
        r"'\d'",
        "a is 1",
        "assert (a, 'why')",
    ] {
        assert_ne!(objections(line), 0, "{line}");
    }
}
