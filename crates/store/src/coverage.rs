//! The coverage of runs and snapshots, and the line hashes that let it follow later edits.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use knockon_model::{ContentId, Coverage, LineHashes, Outcome, RepoPath, TestId};
use rusqlite::{OptionalExtension, Transaction, params};
use serde::{Deserialize, Serialize};

use crate::columns::{Packed, Time, Word, pack, to_json};
use crate::prune::DELETE_UNUSED_CONTENTS;
use crate::traces::{keep_by_content, pack_by_content};
use crate::{NewRun, Store, StoreError};

/// Coverage, and the contents that its line numbers refer to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeenCoverage {
    pub coverage: Coverage,
    /// A file that is missing here was edited before its content could be seen.
    pub contents: BTreeMap<RepoPath, ContentId>,
    /// Of a snapshot: the runs and reports that it was taken from.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub sources: BTreeSet<String>,
}

/// Coverage on its way into the history.
#[derive(Clone, Debug, Default)]
pub struct NewCoverage {
    /// When a run's last report was written, or a snapshot was taken.
    pub time: Timestamp,
    pub seen: SeenCoverage,
    pub hashes: Vec<(ContentId, LineHashes)>,
}

/// A run whose coverage later runs have not wholly replaced.
#[derive(Clone, Debug)]
pub struct MeasuredRun {
    pub number: i64,
    pub id: String,
    pub time: Timestamp,
    /// The tests that have not been measured since, with their files.
    pub tests: Vec<(TestId, Option<RepoPath>)>,
}

impl Store {
    /// Newest first. The newest is listed even if it has no tests.
    pub fn measured_runs(&self) -> Result<Vec<MeasuredRun>, StoreError> {
        let mut tests =
            self.connection.prepare("SELECT test, file FROM last_measured WHERE run = ?1")?;
        let mut runs = self.connection.prepare(
            "SELECT run, id, coverages.time FROM coverages JOIN runs ON runs.number = run
             WHERE run IN (SELECT run FROM last_measured)
                OR coverages.time = (SELECT max(time) FROM coverages WHERE run IS NOT NULL)
             ORDER BY coverages.time DESC, run DESC",
        )?;
        let rows = runs.query_map([], |row| {
            let number = row.get(0)?;
            let tests = tests.query_map([number], |row| {
                Ok((TestId(row.get(0)?), row.get::<_, Option<Word<_>>>(1)?.map(|file| file.0)))
            })?;
            let tests = tests.collect::<Result<_, _>>()?;
            Ok(MeasuredRun { number, id: row.get(1)?, time: row.get::<_, Time>(2)?.0, tests })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn run_coverage(&self, number: i64) -> Result<Option<SeenCoverage>, StoreError> {
        self.unpacked("SELECT lines FROM coverages WHERE run = ?1", number)
    }

    pub fn coverage_by_run_id(&self, id: &str) -> Result<Option<SeenCoverage>, StoreError> {
        self.unpacked(
            "SELECT lines FROM coverages JOIN runs ON runs.number = run WHERE id = ?1",
            id,
        )
    }

    pub fn line_hashes(&self, content: ContentId) -> Result<Option<LineHashes>, StoreError> {
        self.unpacked("SELECT hashes FROM line_hashes WHERE content = ?1", content.0.cast_signed())
    }

    pub fn snapshot(&self, id: &str) -> Result<Option<SeenCoverage>, StoreError> {
        self.unpacked("SELECT lines FROM coverages WHERE snapshot = ?1", id)
    }

    /// The id and time of each, newest first.
    pub fn snapshots(&self) -> Result<Vec<(String, Timestamp)>, StoreError> {
        let mut query = self.connection.prepare(
            "SELECT snapshot, time FROM coverages WHERE snapshot IS NOT NULL ORDER BY time DESC",
        )?;
        let rows = query.query_map([], |row| Ok((row.get(0)?, row.get::<_, Time>(1)?.0)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn save_snapshot(&mut self, id: &str, new: &NewCoverage) -> Result<(), StoreError> {
        let packed = PackedCoverage::of(new)?;
        self.write(|transaction| Ok(packed.insert(transaction, None, Some(id))?))
    }

    /// Deletes the snapshots taken before `time`, and the line hashes that nothing needs any more.
    /// Returns the number of snapshots.
    pub fn prune_snapshots(&mut self, time: Timestamp) -> Result<usize, StoreError> {
        self.write(|transaction| {
            let old = "DELETE FROM coverages WHERE snapshot IS NOT NULL AND time < ?1";
            let pruned = transaction.execute(old, [Time(time)])?;
            transaction.execute_batch(DELETE_UNUSED_CONTENTS)?;
            Ok(pruned)
        })
    }

    pub(crate) fn unpacked<T: serde::de::DeserializeOwned>(
        &self,
        query: &str,
        key: impl rusqlite::ToSql,
    ) -> Result<Option<T>, StoreError> {
        let found = self.connection.query_row(query, [key], |row| row.get::<_, Packed<T>>(0));
        Ok(found.optional()?.map(|packed| packed.0))
    }
}

/// Compressed ahead of a transaction, so that the write lock is held briefly.
pub(crate) struct PackedCoverage {
    time: Timestamp,
    lines: Vec<u8>,
    hashes: Vec<(i64, Vec<u8>)>,
    contents: Vec<ContentId>,
}

impl PackedCoverage {
    pub fn of(new: &NewCoverage) -> rusqlite::Result<Self> {
        Ok(Self {
            time: new.time,
            lines: pack(&to_json(&new.seen)?)?,
            hashes: pack_by_content(&new.hashes)?,
            contents: new
                .seen
                .contents
                .values()
                .copied()
                .chain(new.hashes.iter().map(|it| it.0))
                .collect(),
        })
    }

    pub fn attach(
        &self,
        transaction: &Transaction<'_>,
        number: i64,
        new: NewRun<'_>,
    ) -> rusqlite::Result<()> {
        self.insert(transaction, Some(number), None)?;
        let mut upsert = transaction.prepare(
            "INSERT INTO last_measured (test, label, file, run, time) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET file = ?3, run = ?4, time = ?5 WHERE ?5 >= time",
        )?;
        let began = self.time.min(new.run.content_time());
        for result in new.results.iter().filter(|result| result.outcome != Outcome::Skipped) {
            let (test, file) = (result.id.as_str(), result.file.as_deref());
            upsert.execute(params![test, new.run.label, file, number, Time(began)])?;
        }
        Ok(())
    }

    fn insert(
        &self,
        transaction: &Transaction<'_>,
        run: Option<i64>,
        snapshot: Option<&str>,
    ) -> rusqlite::Result<()> {
        transaction.execute(
            "INSERT INTO coverages (run, snapshot, time, lines) VALUES (?1, ?2, ?3, ?4)",
            params![run, snapshot, Time(self.time), self.lines],
        )?;
        let number = transaction.last_insert_rowid();
        keep_by_content(transaction, "line_hashes", &self.hashes)?;
        let mut need =
            transaction.prepare("INSERT OR IGNORE INTO coverage_contents VALUES (?1, ?2)")?;
        for content in &self.contents {
            need.execute([number, content.0.cast_signed()])?;
        }
        Ok(())
    }
}
