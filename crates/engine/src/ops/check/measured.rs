//! Known coverage, as patch coverage wants it.

use std::collections::BTreeMap;

use knockon_insight::{MeasuredFile, Stale};
use knockon_model::RepoPath;

use crate::ops::coverage::Known;

impl Known {
    pub(super) fn by_file(&self) -> BTreeMap<RepoPath, MeasuredFile> {
        let outdated = self.outdated.files.keys().map(|path| {
            (path.clone(), MeasuredFile { stale: Stale::WholeFile, ..MeasuredFile::default() })
        });
        let fresh = self.fresh.files.iter().map(|(path, lines)| {
            let stale = self.edited.get(path).cloned().map_or(Stale::Nothing, Stale::Lines);
            (path.clone(), MeasuredFile { lines: lines.clone(), stale })
        });
        outdated.chain(fresh).collect()
    }
}
