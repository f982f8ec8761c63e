//! How far an edit to a Python file reaches, from its shapes before and after.
//!
//! A test runs as it did until it comes to an edited statement. So where statements were only
//! rewritten in place, no test that missed them can notice.

use knockon_model::{Shape, Span, StatementKind, StatementShape};

/// The edits of a file in which nothing changed outside function bodies.
#[derive(Debug, Default)]
pub(crate) struct Edits {
    /// Empty if only comments and blank lines changed.
    pub edited: Vec<Pair>,
    /// The statements that stayed as they were, in the order of their new lines.
    kept: Vec<Pair>,
}

/// One content of a file. The history keeps no text, so an old content may come without.
#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub shape: &'a Shape,
    pub text: Option<&'a str>,
}

/// The same statement or function body, before and after.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pair {
    pub old: Span,
    pub new: Span,
}

impl Edits {
    /// `None` if the edit may change what importing the file does or defines.
    pub fn between(old: Version<'_>, new: Version<'_>) -> Option<Self> {
        (old.shape.objections == new.shape.objections).then_some(())?;
        let (old, new) = (Scopes::of(old), Scopes::of(new));
        let mut edits = Self::default();
        edits.compare([&old, &new], (MODULE, MODULE), 0)?;
        edits.kept.sort_unstable_by_key(|pair| pair.new);
        Some(edits)
    }

    /// Where the statements among today's lines `new` were before, edited or not.
    pub fn old_spans(&self, new: Span) -> impl Iterator<Item = Span> {
        let edited = self.edited.iter().filter(move |it| new.first <= it.new.last);
        let kept = &self.kept[self.kept.partition_point(|pair| pair.new.last < new.first)..];
        let begins_in_time = move |pair: &&Pair| pair.new.first <= new.last;
        edited.filter(begins_in_time).chain(kept.iter().take_while(begins_in_time)).map(|it| it.old)
    }

    /// `None` if the scope around this one has to answer for the edit.
    fn compare(
        &mut self,
        [old, new]: [&Scopes<'_>; 2],
        at: (usize, usize),
        depth: usize,
    ) -> Option<()> {
        let (before, after) = (&old.scopes[at.0], &new.scopes[at.1]);
        let marks = (self.edited.len(), self.kept.len());
        if depth <= MAX_DEPTH && self.compare_parts([old, new], at, depth).is_some() {
            return Some(());
        }
        self.edited.truncate(marks.0);
        self.kept.truncate(marks.1);
        // A docstring is read without a call, and a call to an empty body may trace no line of it.
        let is_traced = |scope: &Scope<'_>| scope.units.iter().any(|unit| unit.kind().is_some());
        let is_enough =
            is_traced(before) && is_traced(after) && old.docstring(before).eq(new.docstring(after));
        let pair = Pair { old: before.body?, new: after.body? };
        is_enough.then(|| self.edited.push(pair))
    }

    fn compare_parts(
        &mut self,
        [old, new]: [&Scopes<'_>; 2],
        at: (usize, usize),
        depth: usize,
    ) -> Option<()> {
        let (before, after) = (&old.scopes[at.0], &new.scopes[at.1]);
        let size = |scope: &Scope<'_>| (scope.frame, scope.units.len(), scope.inner.len());
        (size(before) == size(after)).then_some(())?;
        let is_kept =
            |at: usize| old.code(before.units[at].span).eq(new.code(after.units[at].span));
        let is_in_place = |at: usize| {
            let (a, b) = (&before.units[at], &after.units[at]);
            let is_in_same_block = || match (old.indent(a), new.indent(b)) {
                (Some(a), Some(b)) => a == b,
                _ => new.is_pinned(after, at, at + 1 < after.units.len() && is_kept(at + 1)),
            };
            a.kind().is_some() && a.kind() == b.kind() && is_in_same_block()
        };
        for (at, (a, b)) in before.units.iter().zip(&after.units).enumerate() {
            let pair = Pair { old: a.span, new: b.span };
            if is_kept(at) {
                self.kept.push(pair);
            } else if before.body.is_some() && is_in_place(at) {
                self.edited.push(pair);
            } else {
                return None;
            }
        }
        let mut inner = before.inner.iter().zip(&after.inner);
        inner.try_for_each(|(a, b)| self.compare([old, new], (*a, *b), depth + 1))
    }
}

const MODULE: usize = 0;
/// Python refuses to indent further than this.
const MAX_DEPTH: usize = 100;

/// The module, then each function.
struct Scopes<'a> {
    shape: &'a Shape,
    /// Empty if the text is not known.
    lines: Vec<&'a str>,
    scopes: Vec<Scope<'a>>,
}

#[derive(Default)]
struct Scope<'a> {
    /// `None` for the module, which holds its classes' bodies too.
    body: Option<Span>,
    frame: u64,
    units: Vec<Unit<'a>>,
    inner: Vec<usize>,
}

/// Lines that run as one: a statement, those that share a line, or a lone directive.
struct Unit<'a> {
    span: Span,
    statements: &'a [StatementShape],
}

impl<'a> Scopes<'a> {
    fn of(Version { shape, text }: Version<'a>) -> Self {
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
                scopes.push(Scope { body, frame, ..Scope::default() });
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

    fn first_line(&self, span: Span) -> Option<&'a str> {
        self.lines.get((span.first as usize).wrapping_sub(1)).copied()
    }

    fn indent(&self, unit: &Unit<'_>) -> Option<usize> {
        let line = self.first_line(unit.statements.first()?.span)?;
        Some(line.len() - line.trim_start().len())
    }

    /// Whether the statements around the one `at` leave it only one block to have been in.
    fn is_pinned(&self, scope: &Scope<'_>, at: usize, is_next_kept: bool) -> bool {
        let indent = |at: usize| self.indent(scope.units.get(at)?);
        let Some(previous) = at.checked_sub(1) else { return true };
        let Some((previous, own)) = indent(previous).zip(indent(at)) else { return false };
        let has_floor = indent(0) == Some(own) || (is_next_kept && indent(at + 1) == Some(own));
        previous < own || (previous == own && has_floor)
    }

    fn code(&self, span: Span) -> impl Iterator<Item = u32> {
        let lines = self.shape.lines.get((span.first as usize).wrapping_sub(1)..span.last as usize);
        lines.unwrap_or_default().iter().copied().filter(|hash| *hash != 0)
    }

    fn docstring(&self, scope: &Scope<'_>) -> impl Iterator<Item = u32> {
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
    fn kind(&self) -> Option<StatementKind> {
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
