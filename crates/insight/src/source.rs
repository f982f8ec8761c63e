//! A changed file, with the shape of its code.

use knockon_model::{Change, LineSet, Outline, Span};

use crate::Project;
use crate::kind::Kind;

/// A changed file of code that still exists.
#[derive(Debug)]
pub struct ChangedSource<'a> {
    pub change: &'a Change,
    /// `None` if its language is not known or it does not parse.
    pub outline: Option<Outline>,
    /// Its changed lines that are not blank or, as far as is known, comments.
    pub code: LineSet,
}

impl<'a> ChangedSource<'a> {
    /// `None` for a file that is gone, or is not code.
    pub fn read(project: Project<'_>, change: &'a Change) -> Option<Self> {
        let tree = project.tree();
        if !matches!(Kind::of(&change.path, tree), Kind::Source(_) | Kind::OtherLanguage)
            || tree.is_ghost(tree.id(&change.path)?)
        {
            return None;
        }
        let Some(text) = project.files.text(&change.path) else {
            return Some(Self { change, outline: None, code: change.lines() });
        };
        let outline = knockon_graph::outline(&change.path, &text);
        let written = || {
            (1..)
                .zip(text.lines())
                .filter(|(_, line)| !line.trim().is_empty())
                .map(|(number, _)| number)
                .collect()
        };
        let code = change.lines().intersection(
            &outline.as_ref().map_or_else(written, |outline| outline.code_lines.clone()),
        );
        Some(Self { change, outline, code })
    }

    /// Each changed line that does something when run, with the innermost statement around it.
    /// Without an outline, each changed line of code is taken for a statement.
    pub fn statements(&self) -> Vec<(u32, Span)> {
        let Some(outline) = &self.outline else {
            return self.code.iter().map(|line| (line, Span { first: line, last: line })).collect();
        };
        let mut waiting = outline.statements.iter().peekable();
        let mut open: Vec<Span> = Vec::new();
        let innermost = |line: u32| {
            while let Some(&statement) = waiting.next_if(|statement| statement.first <= line) {
                open.push(statement);
            }
            while open.pop_if(|statement| statement.last < line).is_some() {}
            Some((line, *open.last()?))
        };
        self.code.iter().filter_map(innermost).collect()
    }
}
