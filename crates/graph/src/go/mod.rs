//! Go: `imports` turns text into import paths, and `resolve` turns those into files.

mod embed;
mod imports;
mod modules;
mod outline;
mod packages;
mod resolve;
#[cfg(test)]
mod tests;

use tree_sitter::{Node, Parser, Tree};

pub(crate) use imports::scan;
pub(crate) use outline::outline;
pub(crate) use resolve::Resolver;

fn parse(source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_go::LANGUAGE.into()).ok()?;
    // The grammar wants a line end after the last declaration, which Go does not.
    parser.parse(format!("{source}\n"), None)
}

/// Visits each node in source order, with no recursion. `enter` says whether to look inside it.
fn walk<'a>(tree: &'a Tree, mut enter: impl FnMut(Node<'a>) -> bool) {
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

fn text<'a>(node: Node<'_>, source: &'a str) -> &'a str {
    source.get(node.byte_range()).unwrap_or_default()
}

fn line(node: Node<'_>) -> u32 {
    node.start_position().row as u32 + 1
}
