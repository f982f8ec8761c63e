//! Whether the text of a Rust file holds tests.

use std::sync::LazyLock;

use regex::Regex;

/// `#[test]`, `#[tokio::test]`, `#[rstest]`, `#[test_case(…)]` and so on, outside a line comment.
static TEST: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:\w+::)*(?:\w*test|test_case|test_matrix|quickcheck)";
    let attribute = format!(r"#\[\s*(?:cfg_attr\([ -~]*,\s*)?{name}\s*[\]()]");
    Regex::new(&format!(r#"(?m-u)^[\w \t{{}}()\[\]#!;:,=]*{attribute}"#))
        .expect("the pattern is valid")
});

pub fn has_tests(text: &str) -> bool {
    TEST.is_match(text)
}

pub fn has_doctests(text: &str) -> bool {
    let in_block_comment = (text.contains("/**") || text.contains("/*!")) && text.contains("```");
    let (mut in_fence, mut after_blank) = (false, false);
    in_block_comment
        || text.lines().map(str::trim).filter(|line| !line.is_empty()).any(|line| {
            let Some(doc) = line.strip_prefix("///").or_else(|| line.strip_prefix("//!")) else {
                (in_fence, after_blank) = (false, false);
                return line.contains("doc = include_str!") || line.contains("doctest!(");
            };
            let is_indented =
                std::mem::replace(&mut after_blank, doc.is_empty()) && doc.starts_with("     ");
            let doc = doc.trim_start();
            if doc.starts_with("```") || doc.starts_with("~~~") {
                in_fence = !in_fence;
                in_fence && is_compiled(doc.trim_start_matches(['`', '~']))
            } else {
                is_indented && !in_fence
            }
        })
}

/// Whether rustdoc compiles a block with these words after its fence.
fn is_compiled(info: &str) -> bool {
    let words = || info.split([',', ' ']).filter(|word| !word.is_empty());
    let is_rust = |word: &str| {
        matches!(word, "rust" | "should_panic" | "no_run" | "compile_fail" | "test_harness")
            || ["edition", "ignore-", "standalone"].iter().any(|start| word.starts_with(start))
    };
    !words().any(|word| word == "ignore") && (words().next().is_none() || words().any(is_rust))
}
