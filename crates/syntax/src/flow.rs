//! How control and values pass between a file's statements. Names stand for the values: no type
//! is inferred, so all attributes of one name are one.

/// A file's statements, in the order they start. They refer to each other by index.
#[derive(Clone, Debug, Default)]
pub struct Flow {
    pub statements: Vec<Statement>,
}

/// A simple statement, or the header of a compound one.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub line: u32,
    pub role: Role,
    /// The definition of the function that it is in.
    pub function: Option<usize>,
    /// The header of the outermost loop around it in that function, which may be itself.
    pub outer_loop: Option<usize>,
    /// What can run next, exceptions apart. A branch or a loop has its body first.
    pub next: Vec<usize>,
    /// The names that it assigns, or whose value it may alter. An attribute begins with a dot.
    pub writes: Vec<String>,
    pub reads: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// `if`, `elif`, `while` or `case`.
    Branch,
    For,
    /// `return` or `yield`.
    Result,
    Function,
}

impl Flow {
    /// The statement that `line` is part of, or follows. Of several on one line, the first.
    pub fn at(&self, line: u32) -> Option<usize> {
        let start =
            self.statements[..self.statements.partition_point(|it| it.line <= line)].last()?;
        Some(self.statements.partition_point(|it| it.line < start.line))
    }

    /// Whether `earlier` can run before `later` in one call of their function.
    pub fn can_precede(&self, earlier: usize, later: usize) -> bool {
        let (a, b) = (&self.statements[earlier], &self.statements[later]);
        a.function == b.function
            && (earlier < later || a.outer_loop.is_some() && a.outer_loop == b.outer_loop)
    }
}
