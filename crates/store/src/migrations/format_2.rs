//! Format 1 kept each run whole in rows of its own, and test ids with their secrets.
//!
//! This writes through today's code, so a later format must first give it a copy of what it calls.

use jiff::Timestamp;
use knockon_model::{ContentId, Evidence, Failure, Manifest, RunNumber, TestId};
use knockon_secrets::IdMasker;
use rusqlite::{Row, Transaction, params};
use serde::de::DeserializeOwned;

use crate::columns::{Json, Packed, Time};
use crate::contents::Offered;
use crate::transfer::records::{CoverageRecord, RunRecord};
use crate::{Retention, StoreError, evidence, runs, snapshots};

const RUNS: &str =
    "SELECT runs.number, about, runs.digest, files, results, coverages.time, lines, traces.traces
    FROM runs JOIN manifests ON manifests.number = manifest
    LEFT JOIN coverages ON coverages.run = runs.number LEFT JOIN traces ON traces.run = runs.number
    ORDER BY runs.number";
const OLD_TABLES: &str = "latest last_traced last_measured trace_contents coverage_contents traces \
    coverages shapes line_hashes runs manifests";
/// So many runs keep every result. Older ones keep those that answers rest on, which bounds the memory.
const WHOLE_RUNS: usize = 100;

pub(super) fn from_format_1(transaction: &Transaction<'_>) -> Result<(), StoreError> {
    let mut masker = IdMasker::from_environment();
    let mut evidence = read_runs(transaction, &mut masker)?;
    mask_failures(transaction, &mut masker)?;
    let mut query = transaction
        .prepare("SELECT snapshot, time, lines FROM coverages WHERE snapshot IS NOT NULL")?;
    for row in query.query_map([], |row| row.try_into())? {
        let (id, Time(time), Packed(seen)): (String, _, _) = row?;
        snapshots::insert(transaction, &id, time, &seen)?;
    }
    let (hashes, shapes) =
        (by_content(transaction, "line_hashes")?, by_content(transaction, "shapes")?);
    let mut offered = Offered::default();
    offered.add(&hashes, &shapes);
    runs::save(transaction, &mut evidence, &offered)?;
    for table in OLD_TABLES.split(' ') {
        transaction.execute_batch(&format!("DROP TABLE {table}"))?;
    }
    Ok(())
}

/// Each run keeps its number, by which failures refer to it.
fn read_runs(transaction: &Transaction<'_>, masker: &mut IdMasker) -> Result<Evidence, StoreError> {
    let retention =
        Retention { whole_runs: WHOLE_RUNS, listed_runs: usize::MAX, ..Retention::default() };
    let (mut evidence, mut query) = (Evidence::default(), transaction.prepare(RUNS)?);
    for row in query.query_map([], run)? {
        let (number, record, manifest) = row?;
        let damaged = |fault| StoreError::Damaged(format!("run {number} {fault}"));
        let run = record.check(Timestamp::now(), masker).map_err(damaged)?;
        runs::add(transaction, &mut evidence, number, run.with(&manifest))?;
        if evidence.runs.len().is_multiple_of(WHOLE_RUNS) {
            runs::prune(transaction, &mut evidence, &retention)?;
        }
        evidence::share_contexts(&mut evidence);
    }
    Ok(evidence)
}

fn run(row: &Row<'_>) -> rusqlite::Result<(RunNumber, RunRecord, Manifest)> {
    let coverage = row.get::<_, Option<Time>>(5)?.zip(row.get::<_, Option<Packed<_>>>(6)?);
    let record = RunRecord {
        about: row.get::<_, Json<_>>(1)?.0,
        digest: row.get(2)?,
        manifest: 0,
        results: row.get::<_, Packed<_>>(4)?.0,
        coverage: coverage.map(|(Time(time), Packed(seen))| CoverageRecord {
            time,
            seen,
            superseded: Default::default(),
        }),
        traces: row.get::<_, Option<Packed<_>>>(7)?.map(|traces| traces.0),
        lists: None,
        inputs: None,
    };
    Ok((row.get(0)?, record, row.get::<_, Packed<_>>(3)?.0))
}

fn by_content<T: DeserializeOwned>(
    transaction: &Transaction<'_>,
    table: &str,
) -> rusqlite::Result<Vec<(ContentId, T)>> {
    let value = |row: &Row<'_>| {
        Ok((ContentId(row.get::<_, i64>(0)?.cast_unsigned()), row.get::<_, Packed<T>>(1)?.0))
    };
    transaction.prepare(&format!("SELECT * FROM {table}"))?.query_map([], value)?.collect()
}

fn mask_failures(transaction: &Transaction<'_>, masker: &mut IdMasker) -> rusqlite::Result<()> {
    let mut query = transaction.prepare("SELECT DISTINCT test FROM failures")?;
    for raw in query.query_map([], |row| row.get::<_, String>(0))?.collect::<Vec<_>>() {
        let raw = TestId(raw?);
        let mut masked = raw.0.clone();
        if masker.mask(&mut masked) {
            wipe_failures(transaction, masker, &raw)?;
            // A row may have the masked id already, if a newer plugin wrote to an older knockon.
            let rename = "UPDATE OR IGNORE failures SET test = ?2 WHERE test = ?1";
            transaction.execute(rename, [&raw.0, &masked])?;
        }
    }
    Ok(())
}

/// Takes the secrets of a test's id out of its failures and their notes.
fn wipe_failures(
    transaction: &Transaction<'_>,
    masker: &IdMasker,
    raw: &TestId,
) -> rusqlite::Result<()> {
    let mut query = transaction.prepare("SELECT id, failure FROM failures WHERE test = ?1")?;
    let rows = query.query_map([raw.as_str()], |row| Ok((row.get(0)?, row.get(1).ok())))?;
    for row in rows.collect::<Vec<_>>() {
        let (id, failure): (String, Option<Json<Failure>>) = row?;
        if let Some(mut failure) = failure {
            masker.wipe(raw.as_str(), &mut failure.0);
            let update = "UPDATE failures SET failure = ?2 WHERE id = ?1";
            transaction.execute(update, params![id, failure])?;
        }
        for secret in masker.secrets_in(raw.as_str()) {
            transaction.execute(
                "UPDATE notes SET analysis = replace(analysis, ?2, '[redacted]') WHERE failure = ?1",
                [&id, secret],
            )?;
        }
    }
    Ok(())
}
