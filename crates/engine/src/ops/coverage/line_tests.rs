//! The tests that ran one line.

use knockon_model::{ContentId, Context, Files, LineHashes, LineMap, Outcome, RepoPath, TestId};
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
    let evidence = call.workspace.evidence_in(&store)?;
    let Some(file) = evidence.files.iter().position(|it| *it == path) else { return Ok(answer) };
    let (today, mut hashes, shapes) =
        (ContentId::of(&bytes), store.line_hashes(&path)?, store.shapes(&path)?);
    hashes.insert(today, LineHashes::of(&bytes));
    let mut spans = FxHashMap::default();
    // The lines that stand for the one asked about in a run, unless it was edited since.
    let mut span_in = |run| {
        let seen = evidence.content(&path, run)?;
        *spans.entry(seen).or_insert_with(|| {
            let first = line_before(&line_map(&hashes, Some(seen), Some(today))?, input.line)?;
            // Coverage puts a statement on its first line, for which Python may compile no code.
            let mut statements =
                shapes.get(&seen).into_iter().flat_map(|it| it.statements_at(first));
            Some((
                first,
                statements.find(|it| it.span.first == first).map_or(first, |it| it.span.last),
            ))
        })
    };
    let has_run = |context: &Context, (first, last)| {
        context.lines.iter().any(|(at, ran)| *at as usize == file && ran.touches(first, last))
    };
    let mut runs = Vec::new();
    for (id, test) in &evidence.tests {
        let Some(test_file) = test.file.as_ref().filter(|it| checkout.tree().id(it).is_some())
        else {
            continue;
        };
        let mut outcomes = Vec::new();
        for results in evidence.by_label(test) {
            let Some((result, trace)) =
                results.iter().find_map(|it| Some((it, it.trace.as_ref()?)))
            else {
                continue;
            };
            runs.push(result.run);
            let mut contexts = evidence.contexts_of(trace);
            match span_in(result.run) {
                None => answer.stale |= contexts.any(|it| has_run(it, (1, u32::MAX))),
                Some(span) if contexts.any(|it| has_run(it, span)) => outcomes.push(result.outcome),
                Some(_) => {
                    answer.partly_traced += usize::from(
                        !trace.trusted || evidence.contexts_of(trace).any(|it| it.subprocess),
                    );
                }
            }
        }
        // A failure under one label is not hidden by a pass under another.
        if let Some(outcome) = outcomes.into_iter().min_by_key(|it| *it != Outcome::Failed) {
            answer.tests.push(LineTest {
                id: id.clone(),
                file: test_file.clone(),
                outcome: Some(outcome),
            });
        }
    }
    runs.sort_by_cached_key(|run| evidence.run_order(*run));
    runs.dedup();
    answer.stale |= runs.last().is_some_and(|newest| span_in(*newest).is_none());
    answer.shared = runs.into_iter().any(|run| {
        span_in(run).is_some_and(|span| evidence.shared_contexts(run).any(|it| has_run(it, span)))
    });
    (answer.traced, answer.total) = (true, answer.tests.len());
    answer.tests.sort_by_key(|test| test.outcome != Some(Outcome::Failed));
    answer.tests.truncate(MAX_TESTS);
    Ok(answer)
}

/// The number that today's `line` had; `None` if it is new or edited.
fn line_before(map: &LineMap, line: u32) -> Option<u32> {
    let Some(hunk) = map.hunks().iter().rfind(|it| it.new_start <= line) else { return Some(line) };
    Some(line.checked_sub(hunk.new_start + hunk.new_len)? + hunk.old_start + hunk.old_len)
}
