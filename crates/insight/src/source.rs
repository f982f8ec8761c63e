//! A changed file, with the shape of its code.

use knockon_model::{Change, FileCoverage, Language, LineSet, Outline, Span, Status};

use crate::Project;
use crate::file_role::FileRole;
use crate::ignored::ignored_lines;

/// A changed file of code that still exists.
#[derive(Debug)]
pub struct ChangedSource<'a> {
    pub change: &'a Change,
    /// `None` if its language is not known or it does not parse.
    pub outline: Option<Outline>,
    /// Its changed lines that are not blank or, as far as is known, comments.
    pub code: LineSet,
    /// Lines that a comment such as `# pragma: no cover` leaves out.
    pub(crate) ignored: LineSet,
    /// How many lines it has; 0 if it was not read.
    length: u32,
}

impl<'a> ChangedSource<'a> {
    /// `None` for a file that is gone, or is not code.
    pub fn read(project: Project<'_>, change: &'a Change) -> Option<Self> {
        let role = FileRole::of(&change.path, project.tree());
        Self::of_kind(project, change, Some(role).filter(|role| is_code(*role))?)
    }

    /// A file that [`Self::read`] passes over, for when a report measures it: a header, a template.
    pub fn read_other(project: Project<'_>, change: &'a Change) -> Option<Self> {
        let role = FileRole::of(&change.path, project.tree());
        Self::of_kind(project, change, Some(role).filter(|role| !is_code(*role))?)
    }

    pub(crate) fn gone(change: &'a Change) -> Self {
        let (code, ignored) = Default::default();
        Self { change, outline: None, code, ignored, length: 0 }
    }

    fn of_kind(project: Project<'_>, change: &'a Change, role: FileRole) -> Option<Self> {
        let tree = project.tree();
        if tree.is_ghost(tree.id(&change.path)?) {
            return None;
        }
        let Some(text) = project.files.text(&change.path) else {
            // A new file over the size limit comes without lines, so its first stands for them.
            let limit = project.files.settings().limits.source_bytes;
            let is_uncounted = change.status == Status::Added
                && change.hunks.is_empty()
                && project.files.stamp(&change.path).is_ok_and(|stamp| stamp.size > limit);
            let code = if is_uncounted { LineSet::from_ranges([(1, 1)]) } else { change.lines() };
            let ignored = LineSet::default();
            return Some(Self { change, outline: None, code, ignored, length: 0 });
        };
        let outline = knockon_syntax::outline(&change.path, &text);
        let code = changed_lines(change, &text).intersection(
            &outline.as_ref().map_or_else(|| written(&text, role), |it| it.code_lines.clone()),
        );
        let ignored = match (role, &outline) {
            (FileRole::Source(ecosystem), Some(outline)) => {
                ignored_lines(ecosystem, &text, outline)
            }
            _ => LineSet::default(),
        };
        // No tool counts more lines than this, whichever ends it takes for one.
        let length =
            text.lines().flat_map(|line| line.split(['\r', '\u{2028}', '\u{2029}'])).count();
        Some(Self { change, outline, code, ignored, length: length as u32 })
    }

    /// Each changed line that does something when run, with the innermost statement around it.
    /// Without an outline, each changed line of code is taken for a statement.
    pub fn statements(&self) -> Vec<(u32, Span)> {
        let Some(outline) = &self.outline else {
            return self.code.iter().map(|line| (line, Span { first: line, last: line })).collect();
        };
        let (mut statement_at, mut body_at) =
            (innermost(&outline.statements), innermost(&outline.bodies));
        let own = |line: u32| {
            let statement = statement_at(line)?;
            body_at(line)
                .is_none_or(|body| body.first <= statement.first)
                .then_some((line, statement))
        };
        self.code.iter().filter_map(own).collect()
    }

    pub(crate) fn is_inline_test(&self, line: u32) -> bool {
        self.outline.as_ref().is_some_and(|outline| outline.test_lines.contains(line))
    }

    /// Whether `lines` must be of other content. Without an outline that is not certain: JaCoCo
    /// numbers Kotlin's inlined code past the end.
    pub(crate) fn is_too_short_for(&self, lines: &FileCoverage) -> bool {
        self.outline.is_some()
            && lines.covered.union(&lines.uncovered).touches(self.length + 1, u32::MAX)
    }

    /// Whether another statement starts on this one's first line, before it.
    pub(crate) fn shares_first_line(&self, statement: Span) -> bool {
        self.outline.as_ref().is_some_and(|outline| {
            let at = outline.statements.partition_point(|it| it.first < statement.first);
            outline.statements.get(at + 1).is_some_and(|next| next.first == statement.first)
                && (outline.statements[at] != statement || outline.statements[at + 1] == statement)
        })
    }
}

/// Python ends a line at a lone CR and git does not, so git's numbers cannot say which changed.
fn changed_lines(change: &Change, text: &str) -> LineSet {
    let by_git = change.lines();
    let is_numbered_otherwise = Language::of(&change.path) == Some(Language::Python)
        && text.lines().any(|line| line.contains('\r'));
    if is_numbered_otherwise && !by_git.is_empty() {
        LineSet::from_ranges([(1, text.split(['\n', '\r']).count() as u32)])
    } else {
        by_git
    }
}

fn is_code(role: FileRole) -> bool {
    matches!(role, FileRole::Source(_) | FileRole::OtherLanguage)
}

/// Finds the innermost of `spans` around each of a rising series of lines.
fn innermost(spans: &[Span]) -> impl FnMut(u32) -> Option<Span> {
    let mut waiting = spans.iter().peekable();
    let mut open: Vec<Span> = Vec::new();
    move |line| {
        while let Some(&span) = waiting.next_if(|span| span.first <= line) {
            open.push(span);
        }
        while open.pop_if(|span| span.last < line).is_some() {}
        open.last().copied()
    }
}

/// The lines that are not blank or, in a language without an outline, a comment in the style of C.
fn written(text: &str, role: FileRole) -> LineSet {
    let mut in_comment = false;
    let mut holds_code = |line: &str| {
        let mut rest = line.trim();
        if role != FileRole::OtherLanguage {
            return !rest.is_empty();
        }
        if in_comment || rest.starts_with("/*") {
            let after = rest.split_once("*/").map(|(_, after)| after.trim_start());
            in_comment = after.is_none();
            rest = after.unwrap_or_default();
        }
        !rest.is_empty() && !rest.starts_with("//")
    };
    (1..).zip(text.lines()).filter(|(_, line)| holds_code(line)).map(|(number, _)| number).collect()
}
