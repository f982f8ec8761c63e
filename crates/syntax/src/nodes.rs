//! Reads the trees of tree-sitter, which parses Go and Rust.

use knockon_model::Span;
use tree_sitter::{Language, Node, Parser, Tree};

pub(crate) fn parse(language: impl Into<Language>, source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&language.into()).ok()?;
    parser.parse(source, None)
}

/// Visits each node in source order, with no recursion. `enter` says whether to look inside it.
pub fn walk<'a>(tree: &'a Tree, mut enter: impl FnMut(Node<'a>) -> bool) {
    let mut cursor = tree.walk();
    loop {
        if enter(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

pub fn text<'a>(node: Node<'_>, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}

pub fn line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}

pub(crate) fn span(node: Node<'_>) -> Span {
    Span { first: line(node), last: node.end_position().row as u32 + 1 }
}
