//! Rust, parsed by tree-sitter.

pub mod cargo;
mod outline;
mod tokens;

use knockon_model::Shape;
pub(crate) use outline::outline;
pub use tokens::{Token, is_word, tokens};

use crate::bodies::{self, Part};
use crate::nodes::text;

/// By these words a body holds more than what a call of it runs.
const ITEMS: [&str; 5] = ["impl", "macro_export", "no_mangle", "export_name", "link_section"];

pub(crate) fn shape(source: &str) -> Option<Shape> {
    bodies::shape(&parse(source)?, source, |node| match node.kind() {
        // Documentation may hold tests.
        _ if tokens::is_comment(node) && node.child_by_field_name("doc").is_none() => Part::Comment,
        "function_item" if only_runs_when_called(node, source) => Part::Function,
        _ => Part::Code,
    })
}

/// The compiler runs a `const fn`, and an `impl` inside a function counts outside it too.
fn only_runs_when_called(function: tree_sitter::Node<'_>, source: &str) -> bool {
    let has = |field, word| {
        let part = function.child_by_field_name(field);
        part.is_some_and(|it| knockon_model::text::holds_name(text(it, source), word))
    };
    let header = text(function, source).split('(').take(2).collect::<String>();
    let modifiers = header.split("fn ").next().unwrap_or_default();
    !modifiers.split_whitespace().any(|it| it == "const") && !ITEMS.iter().any(|it| has("body", it))
}

fn parse(source: &str) -> Option<tree_sitter::Tree> {
    crate::nodes::parse(tree_sitter_rust::LANGUAGE, source)
}
