//! Exported runs, recorded again in their order, which rebuilds the failures from them.

use std::collections::HashSet;

use knockon_model::Manifest;

use super::read::Export;
use crate::contents::Offered;
use crate::{Store, StoreError, evidence, lifecycle, runs};

/// Each shard counts as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImportedRuns {
    pub added: usize,
    pub known: usize,
}

impl Store {
    /// Adds the runs that the history lacks: those of every export, or of none. Nothing is pruned,
    /// so that machines which import the same files split their tests alike. A failure on the content of
    /// `today` is not resolved by a pass on other content.
    pub fn import(
        &mut self,
        exports: &[Export],
        today: &Manifest,
    ) -> Result<ImportedRuns, StoreError> {
        self.write(|transaction| {
            let mut evidence = evidence::load(transaction)?;
            let mut ids: HashSet<_> = evidence.all_runs().map(|run| run.id.clone()).collect();
            let (mut count, mut offered) = (ImportedRuns::default(), Offered::default());
            for export in exports {
                runs::keep_report_paths(transaction, &export.reports)?;
                offered.add(&export.hashes, &export.shapes);
                for run in &export.runs {
                    if !ids.insert(run.run.id.clone()) {
                        count.known += 1;
                        continue;
                    }
                    let new = run.with(&export.manifests[&run.manifest]);
                    let number = evidence::next_number(&evidence);
                    runs::add(transaction, &mut evidence, number, new)?;
                    evidence.runs.entry(number).and_modify(|run| run.is_imported = true);
                    let today = today.digest(&runs::report_paths(transaction)?);
                    lifecycle::apply(transaction, &evidence, number, new, today)?;
                    count.added += 1;
                }
            }
            runs::save(transaction, &mut evidence, &offered)?;
            Ok(count)
        })
    }
}
