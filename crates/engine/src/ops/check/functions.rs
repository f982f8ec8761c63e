//! The functions that a change edits, and how many tests run each.

use knockon_insight::ChangedSource;
use knockon_model::RepoPath;
use schemars::JsonSchema;
use serde::Serialize;

use super::context::LoadedChange;
use crate::ops::tests::traces::FileTraces;

/// Of so many files, the functions are listed.
pub(super) const MOST_FILES: usize = 200;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangedFunction {
    pub path: RepoPath,
    pub line: u32,
    pub name: String,
    /// How many tests ran it when they were last traced. Null if no trace has seen it.
    pub tests: Option<usize>,
}

/// Those of the product, in the order of the files.
pub(super) fn changed(
    change: &LoadedChange,
    sources: &[ChangedSource<'_>],
) -> Vec<ChangedFunction> {
    let project = change.snapshot.project();
    let is_product = |it: &&ChangedSource| {
        project.tree().id(&it.change.path).is_some_and(|it| !project.suites.is_test_code(it))
    };
    let mut all = Vec::new();
    for source in sources.iter().filter(is_product).take(MOST_FILES) {
        let (Some(outline), path) = (&source.outline, &source.change.path) else { continue };
        let gaps = source.change.deletions();
        let lines = source.code.iter().chain(gaps.iter().map(|line| line - 1));
        let lines = lines.filter(|line| !outline.test_lines.contains(*line));
        let mut functions: Vec<_> = lines.filter_map(|line| outline.function_at(line)).collect();
        functions.sort_by_key(|it| it.span);
        functions.dedup_by_key(|it| it.span);
        let mut bytes = Vec::new();
        let store = change
            .store
            .as_ref()
            .filter(|_| !functions.is_empty() && project.files.read(path, &mut bytes).is_ok());
        let traces =
            store.and_then(|store| FileTraces::read(store, &change.evidence, path, &bytes).ok()?);
        all.extend(functions.into_iter().map(|function| ChangedFunction {
            path: path.clone(),
            line: function.span.first,
            name: function.name.clone(),
            tests: traces.as_ref().and_then(|it| it.tests_in(function.body)).map(|it| it.len()),
        }));
    }
    all
}
