//! Per-test evidence, into the history and out of it.

use std::collections::{BTreeMap, BTreeSet};

use knockon_model::{
    ContentId, Files, Language, LineHashes, Manifest, RepoPath, Shape, TestId, TracedRun, Traces,
};
use knockon_store::{NewTraces, Store};
use rayon::prelude::*;

use crate::{Call, Result};

/// The recorded traces, and what is kept of the contents that they saw.
#[derive(Debug, Default)]
pub struct Traced {
    /// Newest first.
    pub runs: Vec<TracedRun>,
    store: Option<Store>,
}

impl Call<'_> {
    /// Each run that holds the newest trace, under its label, of a test whose file still exists.
    pub fn traces(&self, files: &dyn Files) -> Result<Traced> {
        let Some(store) = self.workspace.history()? else { return Ok(Traced::default()) };
        Ok(Traced { runs: load(&store, current_tests(&store, files)?)?, store: Some(store) })
    }
}

impl Traced {
    /// `None` for a content that no traced run saw, or that does not parse.
    pub fn shape(&self, content: ContentId) -> Result<Option<Shape>> {
        Ok(self.store.as_ref().map_or(Ok(None), |store| store.shape(content))?)
    }

    pub fn line_hashes(&self, content: ContentId) -> Result<Option<LineHashes>> {
        Ok(self.store.as_ref().map_or(Ok(None), |store| store.line_hashes(content))?)
    }

    /// The runs in which these tests, each with its label, were last traced passing. A run's
    /// `current` holds those for which it is that run.
    pub fn last_passes<'a>(
        &self,
        tests: impl IntoIterator<Item = (&'a TestId, &'a str)>,
    ) -> Result<Vec<TracedRun>> {
        let Some(store) = &self.store else { return Ok(Vec::new()) };
        let mut by_run = TestsByRun::new();
        for (test, label) in tests {
            if let Some(number) = store.last_traced_pass(test, label)? {
                by_run.entry(number).or_default().insert(test.clone());
            }
        }
        load(store, by_run)
    }
}

type TestsByRun = BTreeMap<i64, BTreeSet<TestId>>;

pub(crate) fn current_tests(store: &Store, files: &dyn Files) -> Result<TestsByRun> {
    let mut by_run = TestsByRun::new();
    for traced in store.traced_tests()? {
        if files.tree().id(&traced.file).is_some() {
            by_run.entry(traced.run).or_default().insert(traced.test);
        }
    }
    Ok(by_run)
}

fn load(store: &Store, by_run: TestsByRun) -> Result<Vec<TracedRun>> {
    let mut runs = Vec::new();
    for (number, current) in by_run {
        runs.extend(store.traced_run(number, current)?);
    }
    runs.sort_by_key(|it| std::cmp::Reverse((it.run.content_time(), it.number)));
    Ok(runs)
}

/// The traces of a run's sessions, with the shapes and line hashes that the history lacks. A file
/// that is no longer as `seen` gets none, so any edit to it counts as an edit to all of it.
pub(crate) fn for_history(
    store: &Store,
    sessions: Vec<Traces>,
    seen: &Manifest,
    files: &dyn Files,
) -> Result<Option<NewTraces>> {
    if sessions.is_empty() {
        return Ok(None);
    }
    let traces = Traces::join(sessions);
    let python = traces.paths().filter(|path| Language::of(path) == Some(Language::Python));
    let mut lacking = Vec::new();
    for path in python.collect::<BTreeSet<_>>() {
        if let Some(content) = seen.get(path)
            && !store.has_shape(content)?
        {
            lacking.push((path, content));
        }
    }
    let read = |(path, content): (&RepoPath, ContentId)| {
        let mut bytes = Vec::new();
        files.read(path, &mut bytes).ok().filter(|_| ContentId::of(&bytes) == content)?;
        let shape = knockon_syntax::python_shape(&bytes).map(|shape| (content, shape));
        Some(((content, LineHashes::of(&bytes)), shape))
    };
    let (hashes, shapes): (_, Vec<_>) = lacking.into_par_iter().filter_map(read).unzip();
    Ok(Some(NewTraces { traces, hashes, shapes: shapes.into_iter().flatten().collect() }))
}
