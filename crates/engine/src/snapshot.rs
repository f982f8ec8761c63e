//! The project as it is at the moment of a call.

use std::io;
use std::sync::Arc;

use knockon_graph::{Cache, Graph, Skipped};
use knockon_insight::Project;
use knockon_model::{Files, Language, RepoPath, Settings, Stamp, Suites, Tree};
use knockon_paths::PathMatcher;
use knockon_repo::{Checkout, config};

use crate::workspace::lock;
use crate::{Call, Error, Result};

const IMPORTS: &str = "imports";

pub(crate) struct Snapshot {
    pub files: Arc<dyn Files + Send>,
    pub graph: Graph,
    pub suites: Suites,
}

impl Call<'_> {
    /// The project's files, for operations that need no graph.
    pub(crate) fn checkout(&self) -> Result<Checkout> {
        let checkout =
            Checkout::walk(&self.workspace.root, self.workspace.settings()?, self.progress)?;
        config::check_artifacts_root(&checkout)?;
        Ok(checkout)
    }

    pub(crate) fn matcher<'a>(&self, tree: &'a Tree) -> PathMatcher<'a> {
        PathMatcher::new(tree, &self.workspace.root().to_string_lossy())
    }

    /// With the files that `knockon.toml` excludes, since a change can reach a test through them.
    pub(crate) fn whole_snapshot(&self) -> Result<Arc<Snapshot>> {
        let checkout = self.checkout()?;
        let unmatched = config::audit(&self.workspace.root, &checkout)?;
        let mut snapshot = self.snapshot_of(checkout)?;
        snapshot.graph.warnings.extend(unmatched);
        Ok(Arc::new(snapshot))
    }

    pub(crate) fn snapshot_of(&self, checkout: Checkout) -> Result<Snapshot> {
        let (mut graph, suites) = self.analyse(&checkout)?;
        let skipped = checkout
            .skipped()
            .iter()
            .map(|(path, reason)| Skipped { path: path.clone(), reason: reason.clone() });
        graph.skipped.extend(skipped);
        graph.skipped.sort();
        Ok(Snapshot { files: Arc::new(checkout), graph, suites })
    }

    /// `snapshot` with those of `paths` that it lacks added as files that are gone. Imports then
    /// lead both to what they meant before and to what they mean now.
    pub(crate) fn with_ghosts<'p>(
        &self,
        snapshot: Arc<Snapshot>,
        paths: impl Iterator<Item = &'p RepoPath>,
    ) -> Result<Arc<Snapshot>> {
        let present = snapshot.files.tree();
        let gone: Vec<_> = paths.filter(|path| present.id(path).is_none()).cloned().collect();
        if gone.is_empty() {
            return Ok(snapshot);
        }
        let files = Relisted { tree: present.with_ghosts(&gone), real: snapshot.files.clone() };
        let (graph, suites) = self.analyse(&files)?;
        let ids: Vec<_> = present.paths().iter().filter_map(|path| files.tree.id(path)).collect();
        Ok(Arc::new(Snapshot {
            graph: graph.joined(&snapshot.graph, &ids),
            suites,
            files: Arc::new(files),
        }))
    }

    fn analyse(&self, files: &dyn Files) -> Result<(Graph, Suites)> {
        let workspace = self.workspace;
        let mut cache = lock(&workspace.imports);
        self.stop_if_cancelled()?;
        let cache = cache.get_or_insert_with(|| {
            workspace.cache_file(IMPORTS).map(|it| Cache::load(&it)).unwrap_or_default()
        });
        let (graph, suites) = rayon::join(
            || knockon_graph::build(files, cache, self.progress),
            || knockon_runner::find_suites(files),
        );
        let sources =
            || files.tree().paths().iter().filter(|path| Language::of(path).is_some()).count();
        tracing::debug!("parsed {} of {} source files", cache.parsed(), sources());
        workspace.save_cache(IMPORTS, |file| cache.save(file));
        // The graph of a cancelled build lacks the files that were not reached.
        self.stop_if_cancelled()?;
        Ok((graph, suites))
    }

    fn stop_if_cancelled(&self) -> Result<()> {
        if self.progress.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }
}

impl Snapshot {
    pub fn project(&self) -> Project<'_> {
        Project { files: &*self.files, graph: &self.graph, suites: &self.suites }
    }
}

/// Real files under a tree that lists more of them, or fewer.
pub(crate) struct Relisted {
    pub tree: Tree,
    pub real: Arc<dyn Files + Send>,
}

impl Files for Relisted {
    fn tree(&self) -> &Tree {
        &self.tree
    }

    fn settings(&self) -> &Settings {
        self.real.settings()
    }

    fn links(&self) -> &[RepoPath] {
        self.real.links()
    }

    fn ignored(&self) -> &[RepoPath] {
        self.real.ignored()
    }

    fn stamp(&self, path: &str) -> io::Result<Stamp> {
        self.real.stamp(path)
    }

    fn read(&self, path: &str, buffer: &mut Vec<u8>) -> io::Result<Stamp> {
        self.real.read(path, buffer)
    }
}
