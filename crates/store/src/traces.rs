//! What each test did, and which run holds its newest trace.

use std::collections::{BTreeSet, HashMap, HashSet};

use knockon_model::{
    ContentId, LineHashes, Outcome, RepoPath, Shape, TestId, TestResult, TracedRun, Traces,
};
use rusqlite::{OptionalExtension, Transaction, params};

use crate::columns::{Packed, Time, Word, pack, to_json};
use crate::compact::CompactTraces;
use crate::{NewRun, Store, StoreError};

/// Traces on their way into the history.
#[derive(Clone, Debug, Default)]
pub struct NewTraces {
    pub traces: Traces,
    /// Of the contents that the history lacks.
    pub hashes: Vec<(ContentId, LineHashes)>,
    pub shapes: Vec<(ContentId, Shape)>,
}

/// A test whose newest trace, or newest passing one, is in the run with this number.
#[derive(Clone, Debug)]
pub struct TracedTest {
    pub test: TestId,
    pub file: RepoPath,
    pub run: i64,
}

impl Store {
    /// One for each test and label.
    pub fn traced_tests(&self) -> Result<Vec<TracedTest>, StoreError> {
        let mut query = self.connection.prepare("SELECT test, file, run FROM last_traced")?;
        let rows = query.query_map([], |row| {
            let file = row.get::<_, Word<_>>(1)?.0;
            Ok(TracedTest { test: TestId(row.get(0)?), file, run: row.get(2)? })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// The number of the last run in which the test was traced and passed.
    pub fn last_traced_pass(&self, test: &TestId, label: &str) -> Result<Option<i64>, StoreError> {
        let mut query = self
            .connection
            .prepare_cached("SELECT passed_in FROM last_traced WHERE test = ?1 AND label = ?2")?;
        Ok(query.query_row([test.as_str(), label], |row| row.get(0)).optional()?.flatten())
    }

    /// `None` if the run has no traces. `current` is passed through.
    pub fn traced_run(
        &self,
        number: i64,
        current: BTreeSet<TestId>,
    ) -> Result<Option<TracedRun>, StoreError> {
        let Some(traces) = self.traces(number)? else { return Ok(None) };
        let (run, manifest) = self.run_with_manifest(number)?;
        let results = self.results(number)?;
        Ok(Some(TracedRun { number, run, manifest, traces, results, current }))
    }

    pub fn traces(&self, number: i64) -> Result<Option<Traces>, StoreError> {
        let found = self.unpacked("SELECT traces FROM traces WHERE run = ?1", number)?;
        let damaged = || StoreError::Damaged("a run's traces do not fit together".to_owned());
        found.map(|it| CompactTraces::expand(it).ok_or_else(damaged)).transpose()
    }

    /// How many tests a run traced, without reading its traces.
    pub fn traced_count(&self, number: i64) -> Result<usize, StoreError> {
        let query = "SELECT tests FROM traces WHERE run = ?1";
        let count = self.connection.query_row(query, [number], |row| row.get::<_, u32>(0));
        Ok(count.optional()?.unwrap_or(0) as usize)
    }

    pub fn results(&self, number: i64) -> Result<Vec<TestResult>, StoreError> {
        let query = "SELECT results FROM runs WHERE number = ?1";
        Ok(self.connection.query_row(query, [number], |row| row.get::<_, Packed<_>>(0))?.0)
    }

    /// `None` for a content that no traced run saw, or that does not parse.
    pub fn shape(&self, content: ContentId) -> Result<Option<Shape>, StoreError> {
        self.unpacked("SELECT shape FROM shapes WHERE content = ?1", content.0.cast_signed())
    }

    pub fn has_shape(&self, content: ContentId) -> Result<bool, StoreError> {
        let mut query =
            self.connection.prepare_cached("SELECT 1 FROM shapes WHERE content = ?1")?;
        Ok(query.exists([content.0.cast_signed()])?)
    }
}

/// Compressed ahead of a transaction, so that the write lock is held briefly.
pub(crate) struct PackedTraces<'a> {
    traces: &'a Traces,
    packed: Vec<u8>,
    hashes: Vec<(i64, Vec<u8>)>,
    shapes: Vec<(i64, Vec<u8>)>,
}

impl<'a> PackedTraces<'a> {
    pub fn of(new: &'a NewTraces) -> rusqlite::Result<Self> {
        Ok(Self {
            traces: &new.traces,
            packed: pack(&to_json(&CompactTraces::of(&new.traces))?)?,
            hashes: pack_by_content(&new.hashes)?,
            shapes: pack_by_content(&new.shapes)?,
        })
    }

    pub fn attach(
        &self,
        transaction: &Transaction<'_>,
        number: i64,
        new: NewRun<'_>,
    ) -> rusqlite::Result<()> {
        transaction.execute(
            "INSERT INTO traces (run, tests, traces) VALUES (?1, ?2, ?3)",
            params![number, self.traces.tests.len() as u32, self.packed],
        )?;
        keep_by_content(transaction, "line_hashes", &self.hashes)?;
        keep_by_content(transaction, "shapes", &self.shapes)?;
        let mut need =
            transaction.prepare("INSERT OR IGNORE INTO trace_contents VALUES (?1, ?2)")?;
        for content in self.traces.paths().filter_map(|path| new.manifest.get(path)) {
            need.execute([number, content.0.cast_signed()])?;
        }
        self.forget_removed_tests(transaction, new)?;

        let passed = new.results.iter().filter(|result| result.outcome == Outcome::Passed);
        let passed: HashSet<_> = passed.map(|result| &result.id).collect();
        let mut upsert = transaction.prepare(
            "INSERT INTO last_traced (test, label, file, content, run, time, passed_in, passed_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, iif(?7, ?5, NULL), iif(?7, ?6, 0))
             ON CONFLICT DO UPDATE SET
                 content = iif(?6 >= time, ?4, content), run = iif(?6 >= time, ?5, run),
                 time = max(time, ?6), passed_in = iif(?7 AND ?6 >= passed_at, ?5, passed_in),
                 passed_at = max(passed_at, iif(?7, ?6, 0))",
        )?;
        for test in &self.traces.tests {
            upsert.execute(params![
                test.id.as_str(),
                new.run.label,
                test.file.as_str(),
                new.manifest.get(&test.file).unwrap_or(ContentId::UNKNOWN).0.cast_signed(),
                number,
                Time(new.run.content_time()),
                passed.contains(&test.id)
            ])?;
        }
        Ok(())
    }

    /// A test is gone once its file, edited since, is collected without it. An unedited file is
    /// not enough, as `pytest --lf` collects only part of one.
    fn forget_removed_tests(
        &self,
        transaction: &Transaction<'_>,
        new: NewRun<'_>,
    ) -> rusqlite::Result<()> {
        let mut files: HashMap<&str, HashSet<&str>> = HashMap::new();
        for id in self.traces.collected.iter().map(TestId::as_str) {
            files.entry(id.split_once("::").map_or(id, |it| it.0)).or_default().insert(id);
        }
        for file in &self.traces.partly_collected {
            files.remove(file.as_str());
        }
        let mut older = transaction.prepare(
            "SELECT test FROM last_traced
             WHERE file = ?1 AND label = ?2 AND content != ?3 AND time <= ?4",
        )?;
        let label = new.run.label.as_str();
        for (file, collected) in files {
            let Some(content) = new.manifest.get(file) else { continue };
            let key = params![file, label, content.0.cast_signed(), Time(new.run.content_time())];
            let tests = older.query_map(key, |row| row.get(0))?;
            let tests: Vec<String> = tests.collect::<Result<_, _>>()?;
            for test in tests.iter().filter(|test| !collected.contains(test.as_str())) {
                for forget in [
                    "DELETE FROM last_traced WHERE test = ?1 AND label = ?2",
                    "DELETE FROM last_measured WHERE test = ?1 AND label = ?2",
                    "DELETE FROM latest WHERE test = ?1 AND label = ?2 AND outcome != 'failed'",
                ] {
                    transaction.prepare_cached(forget)?.execute([test, label])?;
                }
            }
        }
        Ok(())
    }
}

pub(crate) fn pack_by_content<T: serde::Serialize>(
    values: &[(ContentId, T)],
) -> rusqlite::Result<Vec<(i64, Vec<u8>)>> {
    values.iter().map(|(id, it)| Ok((id.0.cast_signed(), pack(&to_json(it)?)?))).collect()
}

pub(crate) fn keep_by_content(
    transaction: &Transaction<'_>,
    table: &'static str,
    rows: &[(i64, Vec<u8>)],
) -> rusqlite::Result<()> {
    let mut keep =
        transaction.prepare(&format!("INSERT OR IGNORE INTO {table} VALUES (?1, ?2)"))?;
    rows.iter().try_for_each(|(content, value)| keep.execute(params![content, value]).map(drop))
}
