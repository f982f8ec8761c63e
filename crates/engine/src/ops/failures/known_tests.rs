//! Whether a name that was typed in is that of a test, and which tests it may be a slip for.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use knockon_model::{Evidence, FailureRecord, Files, RepoPath, TestId};
use knockon_store::Store;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Result;

const SUGGESTIONS: usize = 3;
/// Comparing two names costs the product of their lengths.
const LETTERS_COMPARED: usize = 200;

/// The name that was registered fits no known test, so the failure does not count in `check`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct UnknownTest {
    /// The tests with the most similar names, nearest first.
    pub nearest: Vec<TestId>,
}

pub(super) fn unknown_test(
    evidence: &Evidence,
    files: &dyn Files,
    record: &FailureRecord,
) -> Option<UnknownTest> {
    let mut known = KnownTests::new(files, evidence);
    (!known.fits(record)).then(|| UnknownTest { nearest: known.nearest(record) })
}

/// The failures, open or not, that were registered under a name that fits no test.
pub(crate) fn unknown_records(
    store: &Store,
    evidence: &Evidence,
    files: &dyn Files,
) -> Result<Vec<FailureRecord>> {
    let (mut known, mut unknown) = (LazyCell::new(|| KnownTests::new(files, evidence)), Vec::new());
    for (id, test) in &evidence.tests {
        if test.results.iter().all(|result| evidence.run(result.run).registered) {
            for results in evidence.by_label(test) {
                let record = store.failure_of(id, &evidence.run(results[0].run).label)?;
                unknown.extend(record.filter(|record| !known.fits(record)));
            }
        }
    }
    Ok(unknown)
}

/// The tests that runs have reported, and those that Python files define.
struct KnownTests<'a> {
    files: &'a dyn Files,
    reported: BTreeSet<&'a str>,
    defined: FxHashMap<RepoPath, Vec<TestId>>,
}

impl<'a> KnownTests<'a> {
    fn new(files: &'a dyn Files, evidence: &'a Evidence) -> Self {
        let ran = evidence.tests.iter().filter(|(_, test)| {
            test.results.iter().any(|result| !evidence.run(result.run).registered)
        });
        let listed = evidence.lists.values().flatten().flat_map(|list| &list.value.tests);
        let reported = ran.map(|(id, _)| id).chain(listed).map(TestId::as_str).collect();
        Self { files, reported, defined: FxHashMap::default() }
    }

    /// Whether a run could ever report the record's test.
    fn fits(&mut self, record: &FailureRecord) -> bool {
        let id = record.test.as_str();
        if record.trail.passed_in.is_some() || self.reported.contains(id) {
            return true;
        }
        let function = record.test.without_parameters();
        if self.reported.contains(function) || self.has_reported(&format!("{function}[")) {
            // Its cases are known, and this is none of them unless it stands for them all.
            return id == function;
        }
        let Some(file) = &record.test_file else { return false };
        if id == file.as_str() {
            // A file that cannot be collected may not parse either, so its name counts too.
            return is_test_file(file) || self.has_reported(&format!("{file}::"));
        }
        let defined = self.defined.entry(file.clone());
        defined
            .or_insert_with(|| defined_in(self.files, file))
            .iter()
            .any(|it| it.as_str() == function)
    }

    fn has_reported(&self, start: &str) -> bool {
        self.reported.range(start..).next().is_some_and(|id| id.starts_with(start))
    }

    /// By the test's own name first, since the file that was typed in may be the wrong one.
    fn nearest(&self, record: &FailureRecord) -> Vec<TestId> {
        let typed = record.test.as_str();
        let is_unread = |path: &&RepoPath| {
            Some(*path) == record.test_file.as_ref()
                || (is_test_file(path) && !self.has_reported(&format!("{path}::")))
        };
        let unread: Vec<_> = self.files.tree().paths().iter().filter(is_unread).collect();
        let defined: Vec<_> =
            unread.into_par_iter().flat_map_iter(|path| defined_in(self.files, path)).collect();
        let names_case = record.test.without_parameters() != typed;
        let known = self.reported.iter().map(|id| TestId((*id).to_owned())).chain(defined);
        let known = known
            .map(|id| if names_case { id } else { TestId(id.without_parameters().to_owned()) });
        let last_part = |id: &'_ TestId| {
            id.as_str()[id.without_parameters().len() - id.name().len()..].to_owned()
        };
        let rank = |id: TestId| {
            (distance(&last_part(&id), &last_part(&record.test)), distance(id.as_str(), typed), id)
        };
        let mut ranked: Vec<_> = known.collect::<BTreeSet<_>>().into_par_iter().map(rank).collect();
        ranked.sort_unstable();
        ranked.into_iter().take(SUGGESTIONS).map(|(.., id)| id).collect()
    }
}

/// The ids of the functions that pytest collects by default, without parameters.
fn defined_in(files: &dyn Files, path: &RepoPath) -> Vec<TestId> {
    let outline = files.text(path).and_then(|text| knockon_syntax::outline(path, &text));
    let names = outline.into_iter().flat_map(|it| it.functions).map(|function| function.name);
    let ids = names.map(|name| TestId(format!("{path}::{}", name.replace('.', "::"))));
    ids.filter(|id| id.name().starts_with("test")).collect()
}

fn is_test_file(path: &RepoPath) -> bool {
    let name = path.name();
    (name.starts_with("test") && name.ends_with(".py")) || name.ends_with("_test.py")
}

fn distance(a: &str, b: &str) -> usize {
    let [a, b] = [a, b].map(|text| &text[..text.floor_char_boundary(LETTERS_COMPARED)]);
    strsim::osa_distance(a, b)
}
