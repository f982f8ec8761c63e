//! Evidence out of the history, and runs into it.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use knockon_model::{
    ContentId, Counts, Evidence, Files, InputKind, Inputs, LineHashes, Manifest, ManifestFormat,
    RepoPath, Run, TestList, TestResult, Traces,
};
use knockon_repo::Git;
use knockon_store::{NewCoverage, NewRun, NewTraces, Recorded, Retention, Store};
use rayon::prelude::*;

use crate::ops::failures::removed;
use crate::workspace::lock;
use crate::{Call, Result, Workspace};

/// What is known of a run, wherever it came from.
#[derive(Default)]
pub(crate) struct RunData {
    /// If it was not watched, its counts are filled in when it is recorded.
    pub run: Run,
    pub manifest: Manifest,
    pub results: Vec<TestResult>,
    pub lists: Vec<TestList>,
    /// Of the reports that it was read from.
    pub digest: Option<String>,
    pub coverage: Option<NewCoverage>,
    /// One for each process that was traced.
    pub traces: Vec<Traces>,
    /// `None` if the tests ran unwatched. The inputs are then taken from the project as it is.
    pub inputs: Option<Inputs>,
}

impl Workspace {
    /// Empty if nothing was ever recorded.
    pub(crate) fn evidence(&self) -> Result<Arc<Evidence>> {
        self.history()?.map_or(Ok(Arc::default()), |store| self.evidence_in(&store))
    }

    /// Unpacked only if it has changed since the last call.
    pub(crate) fn evidence_in(&self, store: &Store) -> Result<Arc<Evidence>> {
        let Some(digest) = store.evidence_digest()? else { return Ok(Arc::default()) };
        let mut known = lock(&self.evidence);
        match known.as_ref().filter(|(of, _)| *of == digest) {
            Some((_, evidence)) => Ok(evidence.clone()),
            None => Ok(known.insert((digest, Arc::new(store.evidence()?))).1.clone()),
        }
    }

    /// A complete run that ends at `time`, on the commit and the branch that are checked out.
    pub(crate) fn new_run(&self, time: Timestamp, label: &str) -> Run {
        let git = Git::open(&self.root);
        let branches = git.as_ref().and_then(|git| git.branches().ok());
        let current = branches.as_ref().and_then(|branches| branches.current());
        Run {
            id: uuid::Uuid::new_v4().to_string(),
            time,
            commit: current.map(|it| it.commit.clone()).or_else(|| git?.head().ok()?),
            branch: current.map(|branch| branch.name.clone()),
            label: label.to_owned(),
            complete: true,
            ..Run::default()
        }
    }

    pub(crate) fn usual_retention(&self) -> Retention {
        let branches = Git::open(&self.root).and_then(|git| git.branches().ok());
        Retention::usual(
            branches.iter().flat_map(|it| it.local_names()).map(str::to_owned).collect(),
        )
    }
}

impl Call<'_> {
    /// Records a run, prunes the history, and closes the failures of tests that the run shows gone.
    pub(crate) fn record(
        &self,
        store: &mut Store,
        files: &dyn Files,
        mut data: RunData,
    ) -> Result<Recorded> {
        self.progress.begin("Recording the run", 0);
        if data.run.assumed {
            data.run.counts = Counts::of(&data.results);
        }
        let inputs = data.inputs.unwrap_or_else(|| {
            let mut inputs = self.used_inputs(&data.traces, &[], data.run.content_time());
            // The tests may have run in a container, where the rest is another.
            inputs.retain(|it, _| {
                matches!(it.kind, InputKind::File | InputKind::Listing)
                    && Path::new(&it.name).is_relative()
            });
            inputs.append(&mut self.links_and_modes(files));
            inputs
        });
        let traces = (!data.traces.is_empty()).then(|| Traces::join(data.traces));
        let traces =
            traces.map(|it| with_contents(store, it, &data.manifest, files)).transpose()?;
        let new = NewRun {
            run: &data.run,
            manifest: &data.manifest,
            results: &data.results,
            lists: &data.lists,
            digest: data.digest.as_deref(),
            coverage: data.coverage.as_ref(),
            traces: traces.as_ref(),
            inputs: Some(&inputs),
        };
        let recorded = store.record(new, &self.workspace.usual_retention())?;
        removed::close(self.workspace, store, files, new)?;
        Ok(recorded)
    }
}

/// Adds the shapes and line hashes that the history lacks. A file that is no longer as `seen` gets
/// none, so any edit to it counts as an edit to all of it.
fn with_contents(
    store: &Store,
    traces: Traces,
    seen: &Manifest,
    files: &dyn Files,
) -> Result<NewTraces> {
    let shaped = store.shaped_contents()?;
    let manifests =
        seen.0.iter().map(|(path, _)| path).filter(|it| ManifestFormat::of(it).is_some());
    let paths = traces.paths().chain(manifests).filter(|path| knockon_syntax::has_shape(path));
    let read = |path: &RepoPath| {
        let content =
            seen.get(path).filter(|it| shaped.get(path).is_none_or(|all| !all.contains(it)))?;
        let mut bytes = Vec::new();
        files.read(path, &mut bytes).ok().filter(|_| ContentId::of(&bytes) == content)?;
        let shape = knockon_syntax::shape(path, &bytes).map(|shape| (content, shape));
        Some(((content, LineHashes::of(&bytes)), shape))
    };
    let (hashes, shapes): (_, Vec<_>) =
        paths.collect::<BTreeSet<_>>().into_par_iter().filter_map(read).unzip();
    Ok(NewTraces { traces, hashes, shapes: shapes.into_iter().flatten().collect() })
}
