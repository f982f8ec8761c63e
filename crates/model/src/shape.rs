//! A source file or a manifest, without its text.

use serde::{Deserialize, Serialize};

use crate::{Definition, Span};

/// Enough of a content to tell what an edit to it can change. Only a file that parses has one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    /// For each line, from the first, a hash of its code and indentation; 0 if it has no code.
    /// Comments are left out, but directives and docstrings are code, blank lines in them too.
    pub lines: Vec<u32>,
    /// In the order they start. Every line of code but a lone directive is in one; several share
    /// a line in `if a: b` and `a; b`.
    pub statements: Vec<StatementShape>,
    /// Named functions and methods, in the order they start, outer before inner.
    pub functions: Vec<FunctionShape>,
    /// A hash of what a compiler may refuse or warn of, such as `break` outside a loop or newer
    /// syntax; 0 if there is nothing. Outside Python, of what steers the compiler itself.
    pub objections: u64,
    /// In the order they start. A manifest has only these. `None` if they were not recorded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub definitions: Option<Vec<Definition>>,
    /// Outside Python, these take the place of lines, statements and functions. Outer before inner.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bodies: Vec<BodyShape>,
}

/// A function with or without a name. Its hashes leave out types, comments and the functions in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BodyShape {
    /// The index of the definition that holds it.
    pub definition: u32,
    /// How many functions are around it.
    pub depth: u32,
    pub span: Span,
    /// Lines of which each call runs one, unless its parameters throw.
    pub body: Span,
    /// A hash of its parameters.
    pub header: u64,
    pub code: u64,
}

/// A simple statement, or the header of one clause of a compound statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatementShape {
    pub span: Span,
    pub kind: StatementKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StatementKind {
    /// A simple statement that is traced whenever it is reached.
    Simple,
    /// An `if` header, traced whenever it is reached.
    If,
    Elif,
    While,
    For,
    /// Anything else: another header, or a statement for which Python may compile no code, such
    /// as a docstring, `global`, `pass`, a bare annotation or `if True:`.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionShape {
    /// A hash of its name with the classes and functions around it.
    pub name: u64,
    /// From its first decorator to its last line.
    pub span: Span,
    /// The lines after its header. In `def f(): return 1` there are none, and `first > last`.
    pub body: Span,
    /// A hash of what compiling fixes for the whole function: whether it yields or awaits, and
    /// the names that it binds or declares `global` or `nonlocal`.
    pub frame: u64,
}

impl Shape {
    /// The statements that `line` is part of.
    pub fn statements_at(&self, line: u32) -> &[StatementShape] {
        let end = self.statements.partition_point(|it| it.span.first <= line);
        &self.statements[self.statements[..end].partition_point(|it| it.span.last < line)..end]
    }
}
