//! Go, parsed by tree-sitter.

pub mod go_mod;
mod outline;

pub(crate) use outline::outline;

/// The tree may hold errors.
pub fn parse(source: &str) -> Option<tree_sitter::Tree> {
    // The grammar wants a line end after the last declaration, which Go does not.
    crate::nodes::parse(tree_sitter_go::LANGUAGE, &format!("{source}\n"))
}
