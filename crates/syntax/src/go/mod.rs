//! Go, parsed by tree-sitter.

pub mod go_mod;
mod outline;

use knockon_model::Shape;
pub(crate) use outline::outline;

use crate::bodies::{self, Part};
use crate::nodes::text;

/// Comments that the go tool, the compiler or a linter obeys.
const DIRECTIVES: [&str; 5] = ["//go:", "//line ", "//export ", "// +build", "//nolint"];

pub(crate) fn shape(source: &str) -> Option<Shape> {
    let comments_count = do_comments_count(source);
    bodies::shape(&parse(source)?, source, |node| match node.kind() {
        "comment" if !comments_count && !is_directive(text(node, source)) => Part::Comment,
        "function_declaration" | "method_declaration" => Part::Function,
        _ => Part::Code,
    })
}

/// cgo compiles comments, and `go test` compares an example's output with one.
fn do_comments_count(source: &str) -> bool {
    source.contains("import \"C\"") || source.contains("\nfunc Example")
}

fn is_directive(comment: &str) -> bool {
    DIRECTIVES.iter().any(|it| comment.starts_with(it))
}

/// The tree may hold errors.
pub fn parse(source: &str) -> Option<tree_sitter::Tree> {
    // The grammar wants a line end after the last declaration, which Go does not.
    crate::nodes::parse(tree_sitter_go::LANGUAGE, &format!("{source}\n"))
}
