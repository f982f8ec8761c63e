//! Failures that were typed in. Each is a run of one test, and that run keeps what was typed.

use std::collections::BTreeSet;

use jiff::Timestamp;
use knockon_model::{Failure, FailureRecord, TestResult};
use rusqlite::{OptionalExtension, Transaction, params};

use crate::columns::{Packed, Time};
use crate::{NewRun, Store, StoreError};

impl Store {
    /// The numbers of the runs that were typed in.
    pub fn registered_runs(&self) -> Result<BTreeSet<i64>, StoreError> {
        let mut query =
            self.connection.prepare("SELECT number FROM runs WHERE about ->> 'registered'")?;
        let rows = query.query_map([], |row| row.get(0))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// What was typed in for the record's test, other than the failure that it holds. Newest first.
    pub fn registered_beside(
        &self,
        record: &FailureRecord,
    ) -> Result<Vec<(Timestamp, Failure)>, StoreError> {
        let mut query = self.connection.prepare(
            "SELECT time, results FROM runs
             WHERE about ->> 'registered' AND label = ?1 AND number != ?2 ORDER BY number DESC",
        )?;
        let mut rows = query.query(params![record.label, record.trail.failed_in])?;
        let mut found = Vec::new();
        while let Some(row) = rows.next()? {
            let (Time(time), Packed::<Vec<TestResult>>(results)) = (row.get(0)?, row.get(1)?);
            let own = results.into_iter().filter(|result| result.id == record.test);
            found.extend(own.filter_map(|result| Some((time, *result.failure?))));
        }
        Ok(found)
    }
}

/// Lets `apply` update the failures by a run. If that run was typed in, a failure that a real run
/// recorded keeps its frames and locals, and stays tied to that run's traces.
pub(crate) fn keep_recorded_failure(
    transaction: &Transaction<'_>,
    new: NewRun<'_>,
    apply: impl FnOnce() -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    let Some(typed) = new.results.first().filter(|_| new.run.registered) else { return apply() };
    let recorded: Option<(String, String, i64)> = transaction
        .query_row(
            "SELECT failures.id, failure, failed_in FROM failures JOIN runs ON number = failed_in
             WHERE test = ?1 AND failures.label = ?2 AND verified_at IS NULL
               AND about ->> 'registered' IS NULL",
            [typed.id.as_str(), &new.run.label],
            |row| row.try_into(),
        )
        .optional()?;
    apply()?;
    if let Some(recorded) = recorded {
        transaction
            .execute("UPDATE failures SET failure = ?2, failed_in = ?3 WHERE id = ?1", recorded)?;
    }
    Ok(())
}
