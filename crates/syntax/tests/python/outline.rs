use knockon_model::{Outline, Span};
use knockon_syntax::python::parse;

const SOURCE: &str = r#""""Prices."""
if TYPE_CHECKING:
    import a
# Prose.
class Cart:
    @cached
    def total(
        self,
    ):
        """Adds up."""
        global b
        c: int
        try:
            return sum(
                x)
        except E:
            def retry(): pass
        finally:
            d()
    def stub(self): ...
# type: ignore
match e:
    case {1: f}:
        pass
"#;

fn outline(source: &str) -> Option<Outline> {
    parse(source).map(|module| module.outline())
}

fn pair(span: Span) -> (u32, u32) {
    (span.first, span.last)
}

#[test]
fn statements_are_those_that_coverage_counts() {
    let spans = outline(SOURCE).unwrap().statements;
    let text: Vec<_> = spans.iter().map(|it| format!("{}-{}", it.first, it.last)).collect();
    assert_eq!(text.join(" "), "5-5 6-6 7-9 13-13 14-15 16-16 17-17 17-17 19-19 22-22 23-23 24-24");
}

#[test]
fn functions_are_named_by_what_is_around_them() {
    let functions = outline(SOURCE).unwrap().functions;
    let found: Vec<_> =
        functions.iter().map(|it| (&*it.name, pair(it.span), pair(it.body))).collect();
    let expected = [
        ("Cart.total", (6, 19), (11, 19)),
        ("Cart.total.retry", (17, 17), (17, 17)),
        ("Cart.stub", (20, 20), (20, 20)),
    ];
    assert_eq!(found, expected);
}

#[test]
fn only_comments_that_a_tool_obeys_are_code() {
    assert_eq!(outline(SOURCE).unwrap().code_lines.to_string(), "1-3,5-24");
}

#[test]
fn line_ends_make_no_difference() {
    for newline in ["\r\n", "\r"] {
        assert_eq!(outline(&SOURCE.replace('\n', newline)), outline(SOURCE));
    }
}

#[test]
fn broken_or_bottomless_source_has_no_outline() {
    assert_eq!(outline("def f(:"), None);
    for level in ["(", "-", "a+", "a.", "f()", "lambda a, b: "] {
        assert_eq!(outline(&(level.repeat(200_000) + "a")), None, "{level}");
    }
}

#[test]
fn a_long_flat_table_is_not_deep() {
    assert!(outline(&format!("x = [{}]", "(1, -2),\n".repeat(20_000))).is_some());
}
