//! The functions, statements and code lines of a Rust file.

use knockon_model::{Function, LineSet, Outline, Span};
use tree_sitter::Node;

use super::parse;
use super::tokens::{is_comment, is_token};
use crate::nodes::{span, walk};

pub(crate) fn outline(source: &str) -> Option<Outline> {
    let tree = parse(source).filter(|tree| !tree.root_node().has_error())?;
    let (mut outline, mut code) = (Outline::default(), Vec::new());
    // The names around the current node, each with the byte at which it ends.
    let mut scopes: Vec<(usize, &str)> = Vec::new();
    let (mut first_attribute, mut is_for_tests, mut tests) = (None, false, Vec::new());
    walk(&tree, |node| {
        if is_comment(node) {
            return false;
        }
        let (lines, is_attribute) = (span(node), node.kind() == "attribute_item");
        if is_attribute || is_token(node) {
            code.extend((!node.byte_range().is_empty()).then_some((lines.first, lines.last)));
            first_attribute = is_attribute.then(|| first_attribute.unwrap_or(lines.first));
            is_for_tests = is_attribute && (is_for_tests || marks_test(&source[node.byte_range()]));
            return false;
        }
        let first = first_attribute.take().unwrap_or(lines.first);
        tests.extend(std::mem::take(&mut is_for_tests).then_some((first, lines.last)));
        while scopes.pop_if(|(end, _)| *end <= node.start_byte()).is_some() {}
        scopes.extend(name(node).map(|name| (node.end_byte(), &source[name.byte_range()])));
        match (node.kind(), node.child_by_field_name("body")) {
            ("function_item", Some(body)) => outline.functions.push(Function {
                name: scopes.iter().map(|(_, name)| *name).collect::<Vec<_>>().join("::"),
                span: Span { first, ..lines },
                body: Span {
                    first: statements(body).first().unwrap_or(&span(body)).first,
                    ..lines
                },
            }),
            ("block", _) => outline.statements.extend(statements(node)),
            ("match_arm", _) => {
                let value = node.child_by_field_name("value").filter(|it| it.kind() != "block");
                outline.statements.extend(value.map(header));
            }
            _ => {}
        }
        true
    });
    outline.statements.sort_by_key(|span| (span.first, std::cmp::Reverse(span.last)));
    outline.statements.dedup();
    outline.code_lines = LineSet::from_ranges(code);
    outline.test_lines = LineSet::from_ranges(tests);
    Some(outline)
}

fn marks_test(attribute: &str) -> bool {
    let attribute: String = attribute.split_whitespace().collect();
    let name = attribute.split(['(', ']', '=']).next().unwrap_or_default();
    name == "#[test"
        || name.ends_with("::test")
        || attribute == "#[cfg(test)]"
        || attribute.starts_with("#[cfg(all(test,")
}

/// What an item adds to the names of the functions inside it.
fn name(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "function_item" | "mod_item" | "trait_item" => node.child_by_field_name("name"),
        "impl_item" => {
            let owner = node.child_by_field_name("type")?;
            Some(owner.child_by_field_name("type").unwrap_or(owner))
        }
        _ => None,
    }
}

fn statements(block: Node<'_>) -> Vec<Span> {
    let runs = |node: &Node<'_>| {
        let is_inert = matches!(
            node.kind(),
            "use_declaration" | "extern_crate_declaration" | "macro_definition" | "empty_statement"
        );
        !(is_inert || is_comment(*node) || node.kind().ends_with("_item") || node.kind() == "label")
    };
    block.named_children(&mut block.walk()).filter(runs).map(header).collect()
}

/// A statement's lines, up to the opening of the first block in it.
fn header(statement: Node<'_>) -> Span {
    let mut cursor = statement.walk();
    // A block that holds statements lies near the start, so a short search keeps this linear.
    for _ in 0..256 {
        let node = cursor.node();
        if matches!(node.kind(), "block" | "match_block") {
            return Span { first: span(statement).first, last: span(node).first };
        }
        let spans_lines = node.start_position().row != node.end_position().row;
        if spans_lines && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return span(statement);
            }
        }
    }
    span(statement)
}
