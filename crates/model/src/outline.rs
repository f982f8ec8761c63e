//! The shape of a source file, as far as line numbers need it.

use serde::{Deserialize, Serialize};

use crate::LineSet;

/// Lines from `first` to `last`, inclusive.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span {
    pub first: u32,
    pub last: u32,
}

impl Span {
    pub fn contains(self, line: u32) -> bool {
        (self.first..=self.last).contains(&line)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// Named functions and methods, nested ones included, in the order they start.
    pub functions: Vec<Function>,
    /// Statements that do something when run, in the order they start, outer before inner. A
    /// compound statement spans only its header. Docstrings and declarations of types are left out.
    pub statements: Vec<Span>,
    /// The insides of function and class bodies, in the order they start. Their lines do not run
    /// with a statement around them.
    pub bodies: Vec<Span>,
    /// Lines that hold anything but blanks and comments. A comment that a tool obeys is code.
    pub code_lines: LineSet,
    /// The tests that a file of the product holds, as under Rust's `#[cfg(test)]`.
    pub test_lines: LineSet,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// With the classes and functions around it: `Cart.total`.
    pub name: String,
    /// From its first decorator to its last line.
    pub span: Span,
    /// The lines that run when it is called, not when it is defined.
    pub body: Span,
}

impl Outline {
    /// The innermost function around `line`.
    pub fn function_at(&self, line: u32) -> Option<&Function> {
        let started = self.functions.partition_point(|function| function.span.first <= line);
        self.functions[..started].iter().rev().find(|function| function.span.contains(line))
    }
}
