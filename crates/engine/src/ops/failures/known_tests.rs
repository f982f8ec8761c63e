//! Whether a name that was typed in is that of a test, and which tests it may be a slip for.

use std::collections::BTreeSet;

use knockon_model::{FailureRecord, Files, LatestResult, RepoPath, TestId};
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
    store: &Store,
    files: &dyn Files,
    record: &FailureRecord,
) -> Result<Option<UnknownTest>> {
    let registered = store.registered_runs()?;
    let results = store.latest_results()?;
    let mut known = KnownTests::new(files, &results, &registered);
    Ok((!known.fits(record)).then(|| UnknownTest { nearest: known.nearest(record) }))
}

/// The tests that runs have reported, and those that Python files define.
pub(crate) struct KnownTests<'a> {
    files: &'a dyn Files,
    registered_runs: &'a BTreeSet<i64>,
    reported: BTreeSet<&'a str>,
    defined: FxHashMap<RepoPath, Vec<String>>,
}

impl<'a> KnownTests<'a> {
    pub fn new(
        files: &'a dyn Files,
        results: &'a [LatestResult],
        registered_runs: &'a BTreeSet<i64>,
    ) -> Self {
        let reported = results.iter().filter(|result| !registered_runs.contains(&result.run));
        let reported = reported.map(|result| result.test.as_str()).collect();
        Self { files, registered_runs, reported, defined: FxHashMap::default() }
    }

    /// Whether a run could ever report the record's test.
    pub fn fits(&mut self, record: &FailureRecord) -> bool {
        let (id, trail) = (record.test.as_str(), &record.trail);
        let was_reported = !self.registered_runs.contains(&trail.failed_in)
            || trail.passed_in.is_some()
            || self.reported.contains(id);
        if was_reported {
            return true;
        }
        let function = without_parameters(id);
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
        defined.or_insert_with(|| defined_in(self.files, file)).iter().any(|it| it == function)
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
        let names_case = without_parameters(typed) != typed;
        let known = self.reported.iter().copied().chain(defined.iter().map(String::as_str));
        let known: BTreeSet<_> =
            known.map(|id| if names_case { id } else { without_parameters(id) }).collect();
        let mut ranked: Vec<_> = known
            .into_par_iter()
            .map(|id| (distance(own_name(id), own_name(typed)), distance(id, typed), id))
            .collect();
        ranked.sort_unstable();
        ranked.iter().take(SUGGESTIONS).map(|(.., id)| TestId((*id).to_owned())).collect()
    }
}

/// The ids of the functions that pytest collects by default, without parameters.
fn defined_in(files: &dyn Files, path: &RepoPath) -> Vec<String> {
    let outline = files.text(path).and_then(|text| knockon_syntax::outline(path, &text));
    let names = outline.into_iter().flat_map(|it| it.functions).map(|function| function.name);
    let ids = names.map(|name| format!("{path}::{}", name.replace('.', "::")));
    ids.filter(|id| own_name(id).starts_with("test")).collect()
}

fn is_test_file(path: &RepoPath) -> bool {
    let name = path.name();
    (name.starts_with("test") && name.ends_with(".py")) || name.ends_with("_test.py")
}

fn without_parameters(id: &str) -> &str {
    let name = id.find("::").unwrap_or(id.len());
    id[name..].find('[').map_or(id, |bracket| &id[..name + bracket])
}

/// Without its file and classes.
fn own_name(id: &str) -> &str {
    without_parameters(id).rfind("::").map_or(id, |at| &id[at + 2..])
}

fn distance(a: &str, b: &str) -> usize {
    let [a, b] = [a, b].map(|text| &text[..text.floor_char_boundary(LETTERS_COMPARED)]);
    strsim::osa_distance(a, b)
}
