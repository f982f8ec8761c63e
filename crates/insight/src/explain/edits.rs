//! The edits that select the most tests.
//!
//! A selection keeps one reason for each test, and so hides every other edit that touches it. Each
//! edit is therefore selected for alone, as if all the others had been in the base already.

use std::cmp::Reverse;

use knockon_model::{Change, Hunk, LineSet, RepoPath, Status};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::chain::{Chain, Chains};
use super::{ListedKind, ListedTest, listed_tests};
use crate::differences::ChangeContext;
use crate::reason::Reason;
use crate::selection::{Selection, select};
use crate::states::known_tests;

/// Each takes a selection of its own. A larger change goes by whole files, or else by the one
/// reason that each test has.
const MOST_EDITS: usize = 100;

#[derive(Debug, Serialize, JsonSchema)]
pub struct SelectingEdits {
    /// Those that select any test, the most first.
    pub edits: Vec<SelectingEdit>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SelectingEdit {
    /// A place in the change, or another cause such as a missing result.
    pub cause: String,
    pub path: Option<RepoPath>,
    /// How many it selects. A test counts for each edit that selects it.
    pub tests: usize,
    /// The test files that it selects, whose tests are not all known.
    pub files: usize,
    pub steps: usize,
    /// One of them, with the chain that leads to it.
    pub example: String,
    pub chain: Vec<String>,
}

pub fn selecting_edits(context: ChangeContext<'_>, selection: &Selection) -> SelectingEdits {
    let known = known_tests(context).into_iter().collect();
    let all = selected(listed_tests(context, selection, &known), context);
    let is_selected: FxHashSet<_> = all.iter().map(|(test, _)| (test.suite, test.id)).collect();
    let chains = Chains::new(context);
    let (mut edits, mut explained) = (Vec::new(), FxHashSet::default());
    for edit in single_edits(context) {
        let base = edit.without_it.map(|bytes| (edit.change.path.clone(), bytes));
        let alone = ChangeContext {
            changes: std::slice::from_ref(&edit.change),
            base_contents: &base.into_iter().collect(),
            changes_only: true,
            ..context
        };
        let own_selection = select(alone);
        let mut own = selected(listed_tests(context, &own_selection, &known), context);
        own.retain(|(test, _)| is_selected.contains(&(test.suite, test.id)));
        explained.extend(own.iter().map(|(test, _)| (test.suite, test.id.to_owned())));
        let Some((first, reason)) = own.first() else { continue };
        let chain = Chain { path: Some(edit.change.path.clone()), ..chains.of(first, reason) };
        let mut found = SelectingEdit::new(edit.place, first, chain);
        own.iter().for_each(|(test, _)| found.count(test));
        edits.push(found);
    }

    let mut others = FxHashMap::default();
    for (test, reason) in &all {
        if !explained.contains(&(test.suite, test.id.to_owned())) {
            let chain = chains.of(test, reason);
            let cause = chain.steps[0].clone();
            let new = || SelectingEdit::new(cause.clone(), test, chain);
            others.entry(cause.clone()).or_insert_with(new).count(test);
        }
    }
    edits.extend(others.into_values());
    edits.sort_by_cached_key(|it| (Reverse(it.tests + it.files + it.steps), it.cause.clone()));
    SelectingEdits { edits }
}

/// A file that is only collected again counts too, since it may hold a new test.
fn selected<'a>(
    listed: Vec<ListedTest<'a>>,
    context: ChangeContext<'a>,
) -> Vec<(ListedTest<'a>, &'a Reason)> {
    let mut found = Vec::new();
    for tests in listed.chunk_by(|a, b| (a.suite, a.file) == (b.suite, b.file)) {
        let before = found.len();
        found.extend(tests.iter().filter_map(|test| Some((*test, test.reason?))));
        if let Some(reason) = tests[0].collected.filter(|_| found.len() == before) {
            let id = context.project.tree().path(tests[0].file).as_str();
            found.push((ListedTest { id, kind: ListedKind::File, ..tests[0] }, reason));
        }
    }
    found
}

impl SelectingEdit {
    fn new(cause: String, example: &ListedTest<'_>, chain: Chain) -> Self {
        let (example, Chain { path, steps: chain }) = (example.id.to_owned(), chain);
        Self { cause, path, tests: 0, files: 0, steps: 0, example, chain }
    }

    fn count(&mut self, test: &ListedTest<'_>) {
        match test.kind {
            ListedKind::Test => self.tests += 1,
            ListedKind::File => self.files += 1,
            ListedKind::Step => self.steps += 1,
        }
    }
}

/// A function's hunks, one hunk outside functions, or all the change of a file.
struct SingleEdit {
    place: String,
    change: Change,
    /// Today's file with only this edit undone, if its contents can be compared.
    without_it: Option<Vec<u8>>,
}

fn single_edits(context: ChangeContext<'_>) -> Vec<SingleEdit> {
    if context.changes.len() > MOST_EDITS {
        return Vec::new();
    }
    let whole = |change: &Change| SingleEdit {
        place: change.path.to_string(),
        change: change.clone(),
        without_it: context.base_contents.get(&change.path).cloned(),
    };
    let in_parts = |change| parts(context, change).unwrap_or_else(|| vec![whole(change)]);
    let edits: Vec<_> = context.changes.iter().flat_map(in_parts).collect();
    if edits.len() <= MOST_EDITS { edits } else { context.changes.iter().map(whole).collect() }
}

/// `None` for a file that is not source code, or whose edits only parse together.
fn parts(context: ChangeContext<'_>, change: &Change) -> Option<Vec<SingleEdit>> {
    let path = &change.path;
    let base = context.base_contents.get(path).filter(|_| change.status == Status::Modified)?;
    let today = context.project.bytes(context.project.tree().id(path)?)?;
    let outline = knockon_syntax::outline(path, str::from_utf8(&today).ok()?)?;
    let function_of = |hunk: &Hunk| {
        // Lines that are only deleted belong to what stands above the gap.
        outline.function_at(hunk.new_start - u32::from(hunk.new_len == 0))
    };
    let is_same_function = |a: &Hunk, b: &Hunk| {
        function_of(a).zip(function_of(b)).is_some_and(|(a, b)| a.span == b.span)
    };
    let part = |hunks: &[Hunk]| {
        let without_it = undone(&today, base, hunks)?;
        knockon_syntax::shape(path, &without_it)?;
        let lines = hunks.iter().map(|it| (it.new_start, it.new_start + it.new_len.max(1) - 1));
        let function = function_of(&hunks[0]).filter(|it| {
            hunks.iter().all(|hunk| hunk.new_start + hunk.new_len <= it.span.last + 2)
        });
        let function = function.map(|it| format!(" in {}()", it.name)).unwrap_or_default();
        Some(SingleEdit {
            place: format!("{path}:{}{function}", LineSet::from_ranges(lines)),
            change: Change { hunks: hunks.to_vec(), ..change.clone() },
            without_it: Some(without_it),
        })
    };
    (1..=MOST_EDITS).contains(&change.hunks.len()).then_some(())?;
    change.hunks.chunk_by(is_same_function).map(part).collect()
}

/// `today` with the lines of `base` in place of some hunks. `None` if those do not fit the texts.
fn undone(today: &[u8], base: &[u8], hunks: &[Hunk]) -> Option<Vec<u8>> {
    let [today, base] =
        [today, base].map(|text| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    let (mut lines, mut next) = (Vec::<&[u8]>::new(), 0);
    for hunk in hunks {
        let [old, new] = [hunk.old_start, hunk.new_start].map(|it| it.saturating_sub(1) as usize);
        lines.extend(today.get(next..new)?);
        lines.extend(base.get(old..old + hunk.old_len as usize)?);
        next = new + hunk.new_len as usize;
    }
    lines.extend(today.get(next..)?);
    Some(lines.concat())
}
