//! One record for each failing test, across runs.

use jiff::Timestamp;
use knockon_model::{FailureRecord, FailureStatus, TestId, Trail};
use rusqlite::{OptionalExtension, Row, params};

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

    /// The first few failures whose id begins with `text`, or whose test it names.
    pub fn failures_named(&self, text: &str) -> Result<Vec<FailureRecord>, StoreError> {
        let mut query = self.connection.prepare(
            "SELECT * FROM failures WHERE substr(id, 1, length(?1)) = lower(?1) OR test = ?1
             ORDER BY id LIMIT 5",
        )?;
        Ok(query.query_map([text], record)?.collect::<Result<_, _>>()?)
    }

    pub fn failure_of(
        &self,
        test: &TestId,
        label: &str,
    ) -> Result<Option<FailureRecord>, StoreError> {
        let query = "SELECT * FROM failures WHERE test = ?1 AND label = ?2";
        Ok(self.connection.query_row(query, [test.as_str(), label], record).optional()?)
    }

    /// Closes a failure without a pass. The test's last result stays what it was.
    pub fn resolve(&mut self, id: &str, time: Timestamp) -> Result<(), StoreError> {
        self.write(|transaction| {
            transaction.execute(
                "UPDATE failures SET status = 'resolved', resolved_at = ?2
                 WHERE id = ?1 AND status != 'resolved'",
                params![id, Time(time)],
            )?;
            Ok(())
        })
    }

    /// Closes a failure whose test no longer exists.
    pub fn close_as_removed(&mut self, id: &str, time: Timestamp) -> Result<(), StoreError> {
        self.write(|transaction| {
            transaction.execute(
                "UPDATE failures SET status = 'resolved', resolved_at = ?2, removed = 1 WHERE id = ?1",
                params![id, Time(time)],
            )?;
            Ok(())
        })
    }
}

fn record(row: &Row<'_>) -> rusqlite::Result<FailureRecord> {
    let time = |column| row.get::<_, Option<Time>>(column).map(|time| time.map(|time| time.0));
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
        trail: Trail {
            session: row.get("session")?,
            resolved_at: time("resolved_at")?,
            verified_at: time("verified_at")?,
            removed: row.get("removed")?,
            reopened: row.get("reopened")?,
            flaky: row.get("flaky")?,
            failed_in: row.get("failed_in")?,
            passed_in: row.get("passed_in")?,
        },
    })
}
