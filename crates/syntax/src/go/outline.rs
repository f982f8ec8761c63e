//! A file's functions and statements.

use knockon_model::{Function, LineSet, Outline, Span};
use tree_sitter::Node;

use super::{do_comments_count, is_directive, parse};
use crate::nodes::{line, span, text, walk};

pub(crate) fn outline(source: &str) -> Option<Outline> {
    let tree = parse(source).filter(|tree| !tree.root_node().has_error())?;
    let comments_count = do_comments_count(source);
    let (mut outline, mut code) = (Outline::default(), Vec::new());
    walk(&tree, |node| {
        let text = text(node, source);
        match node.kind() {
            "comment" if !comments_count && !is_directive(text) => {}
            "function_declaration" | "method_declaration" => {
                outline.functions.extend(function(node, source));
            }
            "statement_list" => {
                let mut cursor = node.walk();
                outline.statements.extend(node.named_children(&mut cursor).filter_map(statement));
            }
            "if_statement" => {
                let next = node.child_by_field_name("alternative");
                outline.statements.extend(next.and_then(statement));
            }
            "raw_string_literal" => code.push(span(node)),
            _ if node.child_count() == 0 && !text.trim().is_empty() => code.push(span(node)),
            _ => {}
        }
        true
    });
    outline.statements.sort_by_key(|span| span.first);
    outline.code_lines = LineSet::from_ranges(code.iter().map(|span| (span.first, span.last)));
    Some(outline)
}

fn function(node: Node<'_>, source: &str) -> Option<Function> {
    let name = text(node.child_by_field_name("name")?, source);
    let receiver = node.child_by_field_name("receiver").and_then(|list| {
        let written = text(list.named_child(0)?.child_by_field_name("type")?, source);
        written.trim_start_matches(['*', '(']).split(['[', ')']).next()
    });
    let block = node.child_by_field_name("body")?;
    let statements = child(block, |kind| kind == "statement_list");
    Some(Function {
        name: receiver.map_or_else(|| name.to_owned(), |owner| format!("{owner}.{name}")),
        span: span(node),
        body: Span { first: line(statements.unwrap_or(block)), last: span(block).last },
    })
}

/// A compound statement spans only its header.
fn statement(node: Node<'_>) -> Option<Span> {
    match node.kind() {
        "comment" | "block" | "empty_statement" | "type_declaration" | "const_declaration" => None,
        "labeled_statement" => {
            let inner = child(node, |kind| kind.ends_with("_statement"));
            inner.filter(|inner| inner.kind() != "labeled_statement").and_then(statement)
        }
        _ => {
            let opening = child(node, |kind| kind == "block" || kind == "{");
            Some(Span { first: line(node), last: opening.map_or(span(node).last, line) })
        }
    }
}

fn child<'a>(node: Node<'a>, is_wanted: impl Fn(&str) -> bool) -> Option<Node<'a>> {
    node.children(&mut node.walk()).find(|child| is_wanted(child.kind()))
}
