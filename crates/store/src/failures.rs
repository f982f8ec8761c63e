//! One record for each failing test, across runs.

use std::collections::HashSet;

use knockon_model::{FailureRecord, FailureStatus, Outcome, Run, TestId, TestResult};
use rusqlite::{Row, Transaction, params};

use crate::columns::{Json, Time, Word};
use crate::{Store, StoreError};

impl Store {
    /// The failures with one of `statuses`: open ones first, then the most recently seen.
    pub fn failures(&self, statuses: &[FailureStatus]) -> Result<Vec<FailureRecord>, StoreError> {
        let mut query = self.connection.prepare(
            "SELECT * FROM failures WHERE status IN (SELECT value FROM json_each(?1))
             ORDER BY status = 'resolved', last_seen DESC, test, label",
        )?;
        Ok(query.query_map([Json(statuses)], record)?.collect::<Result<_, _>>()?)
    }
}

fn record(row: &Row<'_>) -> rusqlite::Result<FailureRecord> {
    Ok(FailureRecord {
        id: row.get("id")?,
        test: TestId(row.get("test")?),
        test_file: row.get::<_, Option<Word<_>>>("test_file")?.map(|file| file.0),
        label: row.get("label")?,
        status: row.get::<_, Word<_>>("status")?.0,
        first_seen: row.get::<_, Time>("first_seen")?.0,
        last_seen: row.get::<_, Time>("last_seen")?.0,
        count: row.get("count")?,
        failure: row.get::<_, Json<_>>("failure")?.0,
    })
}

/// Resolves what `run` passed, and opens what it failed.
pub(crate) fn apply(
    transaction: &Transaction<'_>,
    run: &Run,
    results: &[TestResult],
) -> rusqlite::Result<()> {
    resolve_passed(transaction, run, results)?;
    let mut upsert = transaction.prepare(
        "INSERT INTO failures (id, test, label, test_file, status, first_seen, last_seen, count, failure)
         VALUES (?1, ?2, ?3, ?4, 'new', ?5, ?5, 1, ?6)
         ON CONFLICT (test, label) DO UPDATE SET
             status = iif(status = 'resolved', 'new', status), resolved_at = NULL, count = count + 1,
             first_seen = min(first_seen, ?5), last_seen = max(last_seen, ?5), failure = ?6",
    )?;
    for result in results.iter().filter(|result| result.outcome == Outcome::Failed) {
        let (id, failure) =
            (uuid::Uuid::new_v4().to_string(), result.failure.clone().unwrap_or_default());
        let file = result.file.as_deref();
        upsert.execute(params![
            id,
            result.id.as_str(),
            run.label,
            file,
            Time(run.time),
            Json(failure)
        ])?;
    }
    Ok(())
}

fn resolve_passed(
    transaction: &Transaction<'_>,
    run: &Run,
    results: &[TestResult],
) -> rusqlite::Result<()> {
    let open: HashSet<String> = transaction
        .prepare("SELECT test FROM failures WHERE status != 'resolved' AND label = ?1 AND last_seen <= ?2")?
        .query_map(params![run.label, Time(run.time)], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    if open.is_empty() {
        return Ok(());
    }
    let mut mended = HashSet::new();
    for result in results {
        if result.outcome == Outcome::Passed && open.contains(result.id.as_str()) {
            mended.insert(result.id.as_str());
        }
        // A file that could not be collected is named by its path, and is mended once a test in it runs.
        if let Some(file) = result
            .file
            .as_deref()
            .filter(|file| *file != result.id.as_str() && open.contains(*file))
        {
            mended.insert(file);
        }
    }
    let mut resolve = transaction.prepare(
        "UPDATE failures SET status = 'resolved', resolved_at = ?3 WHERE test = ?1 AND label = ?2",
    )?;
    let mut forget = transaction.prepare(
        "DELETE FROM latest WHERE test = ?1 AND label = ?2 AND outcome = 'failed'
         AND run != (SELECT max(number) FROM runs)",
    )?;
    for test in mended {
        resolve.execute(params![test, run.label, Time(run.time)])?;
        forget.execute(params![test, run.label])?;
    }
    Ok(())
}
