//! Recording runs, and pruning them.

use std::collections::{BTreeMap, BTreeSet};

use knockon_model::{Evidence, Failure, Outcome, RepoPath, Run, RunNumber, TestId};
use rusqlite::{Connection, params};
use serde::Serialize;

use crate::columns::{Json, Word, pack, unpacked};
use crate::contents::{self, Offered};
use crate::retention::{self, FailureRuns};
use crate::{NewRun, Retention, Store, StoreError, evidence, lifecycle};

#[derive(Debug, PartialEq, Eq)]
pub struct Recorded {
    /// An earlier one, if the same reports were imported before and can tell nothing new.
    pub run: Run,
    /// How many open failures it resolved.
    pub resolved: usize,
}

impl Store {
    /// Records a run, opens and resolves failures by it, and prunes what it makes needless.
    pub fn record(
        &mut self,
        new: NewRun<'_>,
        retention: &Retention,
    ) -> Result<Recorded, StoreError> {
        self.write(|transaction| {
            let mut evidence = evidence::load(transaction)?;
            if let Some(run) = earlier_import(&evidence, new, &report_paths(transaction)?) {
                return Ok(Recorded { run: run.clone(), resolved: 0 });
            }
            let number = evidence::next_number(&evidence);
            add(transaction, &mut evidence, number, new)?;
            let resolved = lifecycle::apply(transaction, &evidence, number, new, None)?;
            prune(transaction, &mut evidence, retention)?;
            save(transaction, &mut evidence, &Offered::by(new))?;
            Ok(Recorded { run: new.run.clone(), resolved })
        })
    }

    /// Deletes what `retention` does not keep, and gives the space back to the disk.
    pub fn prune(&mut self, retention: &Retention) -> Result<(), StoreError> {
        self.write(|transaction| {
            let mut evidence = evidence::load(transaction)?;
            prune(transaction, &mut evidence, retention)?;
            Ok(save(transaction, &mut evidence, &Offered::default())?)
        })?;
        Ok(self.connection.execute_batch("VACUUM")?)
    }

    /// Why the tests of a run failed, while their results are kept.
    pub fn errors(&self, run: RunNumber) -> Result<BTreeMap<TestId, Failure>, StoreError> {
        let query = "SELECT packed FROM errors WHERE run = ?1";
        Ok(unpacked(&self.connection, query, run)?.unwrap_or_default())
    }

    /// Every file of the project that was ever read as a report.
    pub fn report_paths(&self) -> Result<BTreeSet<RepoPath>, StoreError> {
        Ok(report_paths(&self.connection)?)
    }

    pub fn add_report_path(&mut self, path: RepoPath) -> Result<(), StoreError> {
        self.write(|transaction| Ok(keep_report_paths(transaction, &[path])?))
    }
}

/// Adds a run to `evidence`, and to the tables what is kept beside that.
pub(crate) fn add(
    connection: &Connection,
    evidence: &mut Evidence,
    number: RunNumber,
    new: NewRun<'_>,
) -> rusqlite::Result<()> {
    keep_report_paths(connection, &new.run.reports)?;
    evidence::add(evidence, number, new, &report_paths(connection)?);
    let errors = new.results.iter().filter_map(|it| Some((&it.id, it.failure.as_deref()?)));
    let errors: BTreeMap<&TestId, &Failure> = errors.collect();
    if !errors.is_empty() {
        connection
            .execute("INSERT INTO errors VALUES (?1, ?2)", params![number, pack(&errors)?])?;
    }
    Ok(())
}

pub(crate) fn prune(
    connection: &Connection,
    evidence: &mut Evidence,
    retention: &Retention,
) -> rusqlite::Result<()> {
    let mut failures = FailureRuns::default();
    let mut query = connection.prepare(
        "SELECT DISTINCT failed_in, iif(verified_at IS NULL, passed_in, NULL), status != 'resolved'
         FROM failures",
    )?;
    for row in query.query_map([], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))? {
        let (failed_in, passed_in, is_open): (RunNumber, Option<RunNumber>, bool) = row?;
        let runs = if is_open { &mut failures.open } else { &mut failures.closed };
        runs.extend([failed_in].into_iter().chain(passed_in));
    }
    retention::apply(evidence, retention, &failures);

    let results = evidence.tests.values().flat_map(|test| &test.results);
    let failed = results.filter(|it| it.flaky || it.outcome == Outcome::Failed);
    let failed: BTreeSet<_> = failed.map(|it| it.run).collect();
    let delete = "DELETE FROM errors WHERE run NOT IN (SELECT value FROM json_each(?1))";
    connection.execute(delete, [Json(failed)]).map(drop)
}

pub(crate) fn save(
    connection: &Connection,
    evidence: &mut Evidence,
    offered: &Offered<'_>,
) -> rusqlite::Result<()> {
    evidence::save(connection, evidence)?;
    contents::update(connection, evidence, offered)
}

pub(crate) fn report_paths(connection: &Connection) -> rusqlite::Result<BTreeSet<RepoPath>> {
    let mut query = connection.prepare_cached("SELECT path FROM report_paths")?;
    query.query_map([], |row| Ok(row.get::<_, Word<_>>(0)?.0))?.collect()
}

pub(crate) fn keep_report_paths(
    connection: &Connection,
    paths: &impl Serialize,
) -> rusqlite::Result<()> {
    let keep = "INSERT OR IGNORE INTO report_paths SELECT value FROM json_each(?1)";
    connection.execute(keep, [Json(paths)]).map(drop)
}

/// A runner that writes no times gives the same bytes twice, so equal reports that were written
/// again still count, unless neither the files nor the history have moved since.
fn earlier_import<'a>(
    evidence: &'a Evidence,
    new: NewRun<'_>,
    reports: &BTreeSet<RepoPath>,
) -> Option<&'a Run> {
    let digest = new.digest?;
    let mut newest_first = evidence.runs.values().rev().enumerate();
    let (_, earlier) = newest_first.find(|(age, it)| {
        let is_unmoved = || it.content.is_some() && it.content == new.manifest.digest(reports);
        it.digest.as_deref() == Some(digest)
            && it.about.label == new.run.label
            && (it.about.time == new.run.time || (*age == 0 && is_unmoved()))
    })?;
    Some(&earlier.about)
}
