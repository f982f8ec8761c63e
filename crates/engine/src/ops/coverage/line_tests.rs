//! The tests that ran one line.

use std::collections::BTreeMap;

use knockon_model::{
    ContentId, Context, ContextKind, LineHashes, LineMap, Outcome, RepoPath, TestId, TracedRun,
};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::recorded::line_map;
use super::source::MAX_BYTES;
use crate::{Answer, Call, Error, Result, readable};

const MAX_TESTS: usize = 200;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LineInput {
    /// A file of the project
    pub path: String,
    /// Its number today, from 1
    pub line: u32,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct LineTests {
    /// Up to 200, failed ones first.
    pub tests: Vec<LineTest>,
    pub total: usize,
    /// Whether any traced run saw the file. If none did, nothing is known.
    pub traced: bool,
    /// It ran once for many tests, such as at import.
    pub shared: bool,
    /// It was edited after a run, whose tests are therefore not listed.
    pub stale: bool,
    /// How many other tests may have run it unseen, as in a subprocess.
    pub partly_traced: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LineTest {
    pub id: TestId,
    pub file: RepoPath,
    /// In the run that traced it.
    pub outcome: Option<Outcome>,
}

impl Answer for LineTests {}

pub(super) fn line_tests(call: Call<'_>, input: LineInput) -> Result<LineTests> {
    let (path, checkout) = (call.path(&input.path)?, call.checkout()?);
    let bytes = readable::read(&checkout, &path, MAX_BYTES).map_err(|why| why.error(&path))?;
    let length = bytes.split_inclusive(|byte| *byte == b'\n').count();
    if !(1..=length).contains(&(input.line as usize)) {
        let message = format!("{path} has no line {}", input.line);
        return Err(Error::new("INVALID_ARGUMENTS", message, format!("its last is {length}")));
    }
    let mut answer = LineTests::default();
    let Some(store) = call.workspace.history()? else { return Ok(answer) };
    let (content, hashes) = (ContentId::of(&bytes), LineHashes::of(&bytes));
    let mut found = BTreeMap::new();
    for run in call.traces(&checkout)?.runs {
        let Some(file) = run.traces.files.iter().position(|it| *it == path) else { continue };
        let is_newest = !std::mem::replace(&mut answer.traced, true);
        let seen = run.manifest.get(&path);
        let map = line_map(&store, seen, Some((content, &hashes)))?;
        let Some((seen, first)) = seen.zip(map.and_then(|map| line_before(&map, input.line)))
        else {
            answer.stale |= is_newest || still_reaches(&run, file as u32);
            continue;
        };
        // Coverage puts a statement on its first line, for which Python may compile no code.
        let shape = store.shape(seen)?.unwrap_or_default();
        let begun = shape.statements_at(first).iter().find(|it| it.span.first == first);
        let last = begun.map_or(first, |it| it.span.last);
        gather(&run, (file as u32, first, last), &mut found, &mut answer);
    }
    answer.total = found.len();
    answer.tests = found.into_values().collect();
    answer.tests.sort_by_key(|test| test.outcome != Some(Outcome::Failed));
    answer.tests.truncate(MAX_TESTS);
    Ok(answer)
}

/// The number that today's `line` had; `None` if it is new or edited.
fn line_before(map: &LineMap, line: u32) -> Option<u32> {
    let Some(hunk) = map.hunks().iter().rfind(|it| it.new_start <= line) else { return Some(line) };
    Some(line.checked_sub(hunk.new_start + hunk.new_len)? + hunk.old_start + hunk.old_len)
}

/// Whether a test that has not run since did anything in the file.
fn still_reaches(run: &TracedRun, file: u32) -> bool {
    let current = run.traces.tests.iter().filter(|test| run.current.contains(&test.id));
    let mut contexts = current.flat_map(|test| run.traces.contexts_of(test));
    contexts.any(|context| context.lines.iter().any(|(at, _)| *at == file))
}

fn gather(
    run: &TracedRun,
    (file, first, last): (u32, u32, u32),
    found: &mut BTreeMap<TestId, LineTest>,
    answer: &mut LineTests,
) {
    let traces = &run.traces;
    let has_line =
        |it: &Context| it.lines.iter().any(|(at, ran)| *at == file && ran.touches(first, last));
    let is_shared = |it: &&Context| {
        matches!(it.kind, ContextKind::Import(_) | ContextKind::Cached(_) | ContextKind::Everyone)
    };
    answer.shared |= traces.contexts.iter().filter(is_shared).any(has_line);
    let ran: Vec<_> = traces.contexts.iter().map(has_line).collect();
    let outcomes: FxHashMap<_, _> = run.results.iter().map(|it| (&it.id, it.outcome)).collect();
    for test in traces.tests.iter().filter(|test| run.current.contains(&test.id)) {
        if test.contexts.iter().any(|at| ran[*at as usize]) {
            let (id, outcome) = (test.id.clone(), outcomes.get(&test.id).copied());
            // A failure under one label is not hidden by a pass under another.
            if outcome == Some(Outcome::Failed) || !found.contains_key(&id) {
                found.insert(id.clone(), LineTest { id, file: test.file.clone(), outcome });
            }
        } else if !test.trusted || traces.contexts_of(test).any(|it| it.subprocess) {
            answer.partly_traced += 1;
        }
    }
}
