//! The project without the files that `knockon.toml` excludes.

use std::sync::Arc;

use knockon_model::{FileId, Suites, Tree};

use crate::snapshot::{Relisted, Snapshot};
use crate::{Call, Result};

impl Call<'_> {
    /// The project as its graph is shown.
    pub(crate) fn snapshot(&self) -> Result<Arc<Snapshot>> {
        Ok(only_included(self.whole_snapshot()?))
    }
}

/// The graph is cut after it was built whole, so an excluded manifest still guides the resolvers,
/// and an import of an excluded file is not taken for one that does not resolve.
pub(crate) fn only_included(whole: Arc<Snapshot>) -> Arc<Snapshot> {
    let (all, settings) = (whole.files.tree(), whole.files.settings());
    if settings.include.is_empty() && settings.exclude.is_empty() {
        return whole;
    }
    let kept = all.paths().iter().filter(|path| !settings.excludes(path)).cloned().collect();
    let links = all.links().map(|(link, target)| (link.clone(), target.clone()));
    let tree = Tree::new(kept).with_links(links);
    let ids: Vec<_> = all.paths().iter().map(|path| tree.id(path)).collect();

    let mut graph = whole.graph.restricted(&ids);
    graph.unresolved.retain(|it| !settings.excludes(&it.from));
    graph.skipped.retain(|it| !settings.excludes(&it.path));
    graph.warnings.retain(|it| !it.path.as_ref().is_some_and(|path| settings.excludes(path)));

    let renumber = |file: &mut FileId| ids[file.index()].map(|id| *file = id).is_some();
    let mut suites = Suites { excluded: Vec::new(), ..whole.suites.clone() };
    suites.test_code.retain_mut(renumber);
    for suite in &mut suites.suites {
        suite.steps = None;
        suite.tests.retain_mut(renumber);
        suite.inputs.retain_mut(|input| renumber(&mut input.file));
    }
    let files = Arc::new(Relisted { tree, real: whole.files.clone() });
    Arc::new(Snapshot { files, graph, suites })
}
