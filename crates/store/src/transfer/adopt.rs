//! Takes over the passes that another worktree of the repository has recorded.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;
use knockon_model::{Evidence, Input, Outcome, RunNumber};
use knockon_secrets::IdMasker;

use super::export::results_by_run;
use crate::contents::{self, Offered};
use crate::{Store, StoreError, evidence, runs};

impl Store {
    /// Adds the runs `numbers` of `other`, whose evidence is `theirs`. No failure opens or resolves:
    /// failed results stay behind, and so do those of tests that are failing here.
    pub fn adopt(
        &mut self,
        (other, theirs): (&Store, &Evidence),
        numbers: &BTreeSet<RunNumber>,
        rename: impl Fn(Input) -> Input,
    ) -> Result<(), StoreError> {
        let (mut hashes, mut shapes) = (Vec::new(), Vec::new());
        for file in contents::needed_by(theirs).keys() {
            hashes.extend(other.line_hashes(file)?);
            shapes.extend(other.shapes(file)?);
        }
        let (reports, mut by_run) = (other.report_paths()?, results_by_run(theirs));
        self.write(|transaction| {
            let mut ours = evidence::load(transaction)?;
            let ids: HashSet<_> = ours.all_runs().map(|run| run.id.clone()).collect();
            let mut query =
                transaction.prepare("SELECT test FROM failures WHERE status != 'resolved'")?;
            let failing: HashSet<String> =
                query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
            runs::keep_report_paths(transaction, &reports)?;
            for &number in numbers.iter().filter(|it| !ids.contains(&theirs.run(**it).id)) {
                let mut results = by_run.remove(&number).unwrap_or_default();
                results.retain(|(id, test, result)| {
                    // It failed later on the same content.
                    let content = |run| theirs.runs[&run].content;
                    let mut later = test.results.iter().take_while(|it| it.run != number);
                    let is_refuted = later.any(|it| {
                        it.outcome == Outcome::Failed && content(it.run) == content(number)
                    });
                    result.outcome != Outcome::Failed
                        && !is_refuted
                        && !failing.contains(id.as_str())
                });
                let mut record = other.run_record(theirs, number, 0, results)?;
                record.about.audit = None;
                record.inputs = record
                    .inputs
                    .map(|all| all.into_iter().map(|(it, value)| (rename(it), value)).collect());
                let run = record.check(Timestamp::now(), &mut IdMasker::from_environment());
                let run = run.map_err(|fault| StoreError::Damaged(format!("a run {fault}")))?;
                let own = evidence::next_number(&ours);
                runs::add(transaction, &mut ours, own, run.with(&theirs.manifest(number)))?;
                let is_imported = theirs.runs[&number].is_imported;
                ours.runs.entry(own).and_modify(|run| run.is_imported = is_imported);
            }
            let mut offered = Offered::default();
            offered.add(&hashes, &shapes);
            Ok(runs::save(transaction, &mut ours, &offered)?)
        })
    }
}
