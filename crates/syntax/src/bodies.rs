//! The shape of a Go or Rust file: the body of each function, and all the rest as one definition.

use std::hash::Hasher;

use knockon_model::{BodyShape, Definition, Effect, Shape};
use tree_sitter::{Node, Tree};
use xxhash_rust::xxh3::Xxh3Default;

use crate::nodes::{span, text, walk};

pub(crate) enum Part {
    Comment,
    /// One whose body matters only to those that call it.
    Function,
    Code,
}

/// `None` if the tree has an error.
pub(crate) fn shape(tree: &Tree, source: &str, part: impl Fn(Node<'_>) -> Part) -> Option<Shape> {
    (!tree.root_node().has_error()).then_some(())?;
    let (mut rest, mut bodies) = (Xxh3Default::new(), Vec::new());
    // Of the last function: the bytes of its body, and the hash of what has been seen of them.
    let (mut inside, mut own) = (0..0, Xxh3Default::new());
    walk(tree, |node| {
        let is_inside = inside.contains(&node.start_byte());
        // A nested function is a part of the one around it.
        let part = if is_inside && !node.is_extra() { Part::Code } else { part(node) };
        match (part, node.child_by_field_name("body")) {
            (Part::Comment, _) => return false,
            (Part::Function, Some(body)) => {
                (inside, own) = (body.byte_range(), Xxh3Default::new());
                bodies.push(BodyShape {
                    span: span(node),
                    body: span(node),
                    ..BodyShape::default()
                });
            }
            _ => {}
        }
        let hasher = if is_inside { &mut own } else { &mut rest };
        // A literal's own text lies between its children.
        let is_token = node.child_count() == 0 || node.kind().ends_with("string_literal");
        hasher.write_u16(node.kind_id());
        if is_token {
            hasher.write(text(node, source).replace('\r', "").as_bytes());
        }
        bodies.last_mut().filter(|_| is_inside).into_iter().for_each(|it| it.code = own.finish());
        !is_token
    });
    let rest = Definition { code: rest.finish(), effect: Effect::Likely, ..Definition::default() };
    Some(Shape { definitions: Some(vec![rest]), bodies, ..Shape::default() })
}
