//! Rust, parsed by tree-sitter.

pub mod cargo;
mod outline;
mod tokens;

pub(crate) use outline::outline;
pub use tokens::{Token, is_word, tokens};

fn parse(source: &str) -> Option<tree_sitter::Tree> {
    crate::nodes::parse(tree_sitter_rust::LANGUAGE, source)
}
