//! Exported runs, recorded again in their order, which rebuilds all that is derived from them.

use std::collections::HashMap;

use jiff::Timestamp;
use rusqlite::Transaction;

use super::Export;
use crate::columns::Time;
use crate::prune::DELETE_UNUSED_CONTENTS;
use crate::runs::{PackedRun, keep_report_paths};
use crate::traces::{keep_by_content, pack_by_content};
use crate::{NewRun, Store, StoreError};

/// Each shard counts as one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ImportedRuns {
    pub added: usize,
    pub known: usize,
}

impl Store {
    /// Adds the runs that the history lacks: those of every export, or of none.
    pub fn import(&mut self, exports: &[Export]) -> Result<ImportedRuns, StoreError> {
        let mut packed = Vec::new();
        for export in exports {
            let mut runs = Vec::new();
            for it in &export.runs {
                runs.push(PackedRun::of(NewRun {
                    run: &it.run,
                    manifest: &export.manifests[&it.manifest],
                    results: &it.results,
                    digest: it.digest.as_deref(),
                    coverage: it.coverage.as_ref(),
                    traces: it.traces.as_ref(),
                })?);
            }
            packed.push((pack_by_content(&export.hashes)?, pack_by_content(&export.shapes)?, runs));
        }
        self.write(|transaction| {
            let mut count = ImportedRuns::default();
            for (export, (hashes, shapes, runs)) in exports.iter().zip(&packed) {
                keep_report_paths(transaction, &export.reports)?;
                keep_by_content(transaction, "line_hashes", hashes)?;
                keep_by_content(transaction, "shapes", shapes)?;
                replay(transaction, runs, &mut count)?;
            }
            transaction.execute_batch(DELETE_UNUSED_CONTENTS)?;
            Ok(count)
        })
    }
}

/// A failure is old news if its test had passed since, by what was known before this export.
fn replay(
    transaction: &Transaction<'_>,
    runs: &[PackedRun<'_>],
    count: &mut ImportedRuns,
) -> rusqlite::Result<()> {
    let mut passed_at: HashMap<String, HashMap<String, Timestamp>> = HashMap::new();
    let mut passes =
        transaction.prepare("SELECT label, test, time FROM latest WHERE outcome = 'passed'")?;
    for row in passes.query_map([], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))? {
        let (label, test, Time(time)) = row?;
        passed_at.entry(label).or_default().insert(test, time);
    }
    let mut is_known = transaction.prepare("SELECT 1 FROM runs WHERE id = ?1")?;
    for packed in runs {
        let NewRun { run, results, .. } = packed.new;
        if is_known.exists([&run.id])? {
            count.known += 1;
            continue;
        }
        let passed_at = |test: &str| passed_at.get(&run.label)?.get(test);
        let news =
            results.iter().filter(|it| passed_at(it.id.as_str()) <= Some(&run.content_time()));
        packed.insert(transaction, &news.cloned().collect::<Vec<_>>())?;
        count.added += 1;
    }
    Ok(())
}
