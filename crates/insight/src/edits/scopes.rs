//! A shape as the scopes that hold its statements.

use knockon_model::{Definition, Shape, Span, StatementKind, StatementShape};
use rustc_hash::FxHashSet;

use super::Version;

pub(super) const MODULE: usize = 0;

/// The module, then each function.
pub(super) struct Scopes<'a> {
    shape: &'a Shape,
    /// Empty if the text is not known.
    lines: Vec<&'a str>,
    pub scopes: Vec<Scope<'a>>,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    /// `None` for the module, which holds its classes' bodies too.
    pub body: Option<Span>,
    pub frame: u64,
    /// A hash of its name, and the line that its header begins on.
    pub name: u64,
    pub start: u32,
    pub units: Vec<Unit<'a>>,
    pub inner: Vec<usize>,
}

/// Lines that run as one: a statement, those that share a line, or a lone directive.
pub(super) struct Unit<'a> {
    pub span: Span,
    statements: &'a [StatementShape],
}

impl<'a> Scopes<'a> {
    pub fn of(Version { shape, text }: Version<'a>) -> Self {
        let mut scopes = vec![Scope::default()];
        let with_body = shape.functions.iter().filter(|it| it.body.first <= it.body.last);
        let mut functions = with_body.peekable();
        let mut open: Vec<(usize, Span)> = Vec::new();
        for unit in units(shape) {
            let line = unit.span.first;
            while open.pop_if(|(_, body)| body.last < line).is_some() {}
            let innermost = |open: &[(usize, Span)]| open.last().map_or(MODULE, |(at, _)| *at);
            while let Some(function) = functions.next_if(|it| it.body.first <= line) {
                let (outer, at) = (innermost(&open), scopes.len());
                scopes[outer].inner.push(at);
                let (body, frame) = (Some(function.body), function.frame);
                let (name, start) = (function.name, function.span.first);
                scopes.push(Scope { body, frame, name, start, ..Scope::default() });
                open.extend(body.filter(|body| body.contains(line)).map(|body| (at, body)));
            }
            scopes[innermost(&open)].units.push(unit);
        }
        let mut lines: Vec<_> = text.unwrap_or_default().lines().collect();
        if lines.len() != shape.lines.len() {
            lines.clear();
        }
        Self { shape, lines, scopes }
    }

    /// Takes out the docstrings that are compared as parts of definitions.
    pub fn drop_docstrings(&mut self, definitions: &[Definition]) {
        let documented = definitions.iter().filter(|it| it.is_function() && it.docstring != 0);
        let starts: FxHashSet<_> = documented.map(|it| it.span.first).collect();
        for scope in self.scopes.iter_mut().filter(|it| starts.contains(&it.start)) {
            let first = scope.units.iter().position(|unit| !unit.statements.is_empty());
            if let Some(at) = first.filter(|at| scope.units[*at].statements.len() == 1) {
                scope.units.remove(at);
            }
        }
    }

    fn first_line(&self, span: Span) -> Option<&'a str> {
        self.lines.get((span.first as usize).wrapping_sub(1)).copied()
    }

    pub fn indent(&self, unit: &Unit<'_>) -> Option<usize> {
        let line = self.first_line(unit.statements.first()?.span)?;
        Some(line.len() - line.trim_start().len())
    }

    /// Whether the statements around the one `at` leave it only one block to have been in.
    pub fn is_pinned(&self, scope: &Scope<'_>, at: usize, is_next_kept: bool) -> bool {
        let indent = |at: usize| self.indent(scope.units.get(at)?);
        let Some(previous) = at.checked_sub(1) else { return true };
        let Some((previous, own)) = indent(previous).zip(indent(at)) else { return false };
        let has_floor = indent(0) == Some(own) || (is_next_kept && indent(at + 1) == Some(own));
        previous < own || (previous == own && has_floor)
    }

    pub fn code(&self, span: Span) -> impl Iterator<Item = u32> {
        let lines = self.shape.lines.get((span.first as usize).wrapping_sub(1)..span.last as usize);
        lines.unwrap_or_default().iter().copied().filter(|hash| *hash != 0)
    }

    pub fn docstring(&self, scope: &Scope<'_>) -> impl Iterator<Item = u32> {
        let first = scope.units.iter().find_map(|unit| unit.statements.first());
        let may_be_text = |line: &str| {
            let start = line.trim_start().trim_start_matches(['r', 'R', 'u', 'U']);
            start.starts_with(['"', '\'', '('])
        };
        let docstring = first.filter(|it| {
            it.kind == StatementKind::Other && self.first_line(it.span).is_none_or(may_be_text)
        });
        docstring.map(|it| self.code(it.span)).into_iter().flatten()
    }
}

impl Unit<'_> {
    /// What must stay the same for an edit to be in place. `None` if no edit of it is.
    pub fn kind(&self) -> Option<StatementKind> {
        let [only] = self.statements else { return None };
        Some(only.kind).filter(|kind| *kind != StatementKind::Other)
    }
}

fn units(shape: &Shape) -> Vec<Unit<'_>> {
    let mut units = Vec::new();
    let mut next = 1;
    let directives = |units: &mut Vec<_>, lines: std::ops::Range<u32>| {
        let hashes = lines.map_while(|line| Some((line, *shape.lines.get(line as usize - 1)?)));
        units.extend(
            hashes
                .filter(|(_, hash)| *hash != 0)
                .map(|(line, _)| Unit { span: Span { first: line, last: line }, statements: &[] }),
        );
    };
    for statements in shape.statements.chunk_by(|a, b| b.span.first <= a.span.last) {
        let last = statements.iter().map(|it| it.span.last).max().unwrap_or_default();
        let span = Span { first: statements[0].span.first, last };
        directives(&mut units, next..span.first);
        units.push(Unit { span, statements });
        next = last.saturating_add(1);
    }
    directives(&mut units, next..u32::MAX);
    units
}
