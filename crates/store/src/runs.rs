//! Runs, their manifests, and the last word on each test.

use std::collections::BTreeSet;

use knockon_model::{LatestResult, Manifest, RepoPath, Run, TestId, TestResult, WholeRun};
use rusqlite::{OptionalExtension, Transaction, params};
use xxhash_rust::xxh3::xxh3_128;

use crate::columns::{Json, Packed, Time, Word, pack, to_json};
use crate::coverage::PackedCoverage;
use crate::traces::PackedTraces;
use crate::{NewCoverage, NewTraces, Store, StoreError, lifecycle, registered};

/// A run on its way into the history.
#[derive(Clone, Copy, Debug)]
pub struct NewRun<'a> {
    pub run: &'a Run,
    pub manifest: &'a Manifest,
    /// No id may repeat.
    pub results: &'a [TestResult],
    /// Of the reports that it was read from.
    pub digest: Option<&'a str>,
    pub coverage: Option<&'a NewCoverage>,
    pub traces: Option<&'a NewTraces>,
}

impl Store {
    /// Records a run, and opens and resolves failures by it. If the same reports were imported
    /// before and can tell nothing new, nothing is added and the earlier run is returned.
    pub fn record(&mut self, new: NewRun<'_>) -> Result<Run, StoreError> {
        let packed = PackedRun::of(new)?;
        self.write(|transaction| {
            if let Some(earlier) = earlier_import(transaction, new, &packed.manifest_digest)? {
                return Ok(earlier);
            }
            packed.insert(transaction, new.results)?;
            Ok(new.run.clone())
        })
    }

    pub fn latest_results(&self) -> Result<Vec<LatestResult>, StoreError> {
        let mut query =
            self.connection.prepare("SELECT test, label, file, outcome, run FROM latest")?;
        let rows = query.query_map([], |row| {
            Ok(LatestResult {
                test: TestId(row.get(0)?),
                label: row.get(1)?,
                file: row.get::<_, Option<Word<_>>>(2)?.map(|file| file.0),
                outcome: row.get::<_, Word<_>>(3)?.0,
                run: row.get(4)?,
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Every run and shard, in the order they were recorded.
    pub fn runs(&self) -> Result<Vec<Run>, StoreError> {
        self.runs_from("SELECT about FROM runs ORDER BY number", [])
    }

    fn runs_from(&self, query: &str, key: impl rusqlite::Params) -> Result<Vec<Run>, StoreError> {
        let mut query = self.connection.prepare_cached(query)?;
        let rows = query.query_map(key, |row| Ok(row.get::<_, Json<_>>(0)?.0))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// The run with the store's `number`, and the content that it saw. A shard is complete only
    /// if the whole of its split is.
    pub fn run_with_manifest(&self, number: i64) -> Result<(Run, Manifest), StoreError> {
        let (mut run, manifest): (Run, _) = self.connection.query_row(
            "SELECT about, files FROM runs JOIN manifests ON manifests.number = manifest WHERE runs.number = ?1",
            [number],
            |row| Ok((row.get::<_, Json<_>>(0)?.0, row.get::<_, Packed<_>>(1)?.0)),
        )?;
        if run.shard.is_some() {
            let query = "SELECT about FROM runs WHERE whole = ?1 ORDER BY number";
            let split = WholeRun::all(self.runs_from(query, [run.whole_id()])?);
            run.complete &= split.iter().all(|whole| whole.run.complete);
        }
        Ok((run, manifest))
    }

    /// The numbers of the runs that were cut short with no failing test to show for it, newest first.
    pub fn crashed_runs(&self) -> Result<Vec<i64>, StoreError> {
        let mut query = self.connection.prepare(
            "SELECT number FROM runs
             WHERE NOT json_extract(about, '$.complete') AND json_extract(about, '$.failed') = 0
             ORDER BY number DESC",
        )?;
        let rows = query.query_map([], |row| row.get(0))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// Every file of the project that was ever read as a report.
    pub fn report_paths(&self) -> Result<BTreeSet<RepoPath>, StoreError> {
        let mut query = self
            .connection
            .prepare("SELECT value FROM runs, json_each(about, '$.reports') UNION SELECT path FROM report_paths")?;
        let rows = query.query_map([], |row| Ok(row.get::<_, Word<_>>(0)?.0))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn add_report_path(&mut self, path: RepoPath) -> Result<(), StoreError> {
        self.write(|transaction| Ok(keep_report_paths(transaction, &BTreeSet::from([path]))?))
    }
}

pub(crate) fn keep_report_paths(
    transaction: &Transaction<'_>,
    paths: &BTreeSet<RepoPath>,
) -> rusqlite::Result<()> {
    let keep = "INSERT OR IGNORE INTO report_paths SELECT value FROM json_each(?1)";
    transaction.execute(keep, [Json(paths)]).map(drop)
}

/// Compressed ahead of a transaction, so that the write lock is held briefly.
pub(crate) struct PackedRun<'a> {
    pub new: NewRun<'a>,
    manifest_digest: String,
    files: Vec<u8>,
    results: Vec<u8>,
    coverage: Option<PackedCoverage>,
    traces: Option<PackedTraces<'a>>,
}

impl<'a> PackedRun<'a> {
    pub fn of(new: NewRun<'a>) -> rusqlite::Result<Self> {
        let files = to_json(new.manifest)?;
        Ok(Self {
            new,
            manifest_digest: format!("{:032x}", xxh3_128(files.as_bytes())),
            files: pack(&files)?,
            results: pack(&to_json(&new.results)?)?,
            coverage: new.coverage.map(PackedCoverage::of).transpose()?,
            traces: new.traces.map(PackedTraces::of).transpose()?,
        })
    }

    /// `news` are those of its results that may open and resolve failures.
    pub fn insert(
        &self,
        transaction: &Transaction<'_>,
        news: &[TestResult],
    ) -> rusqlite::Result<()> {
        let (new, run) = (self.new, self.new.run);
        transaction.execute(
            "INSERT INTO manifests (digest, files) VALUES (?1, ?2) ON CONFLICT DO NOTHING",
            params![self.manifest_digest, self.files],
        )?;
        transaction.execute(
            "INSERT INTO runs (id, time, label, digest, manifest, about, results, whole)
             VALUES (?1, ?2, ?3, ?4, (SELECT number FROM manifests WHERE digest = ?5), ?6, ?7, ?8)",
            params![
                run.id,
                Time(run.time),
                run.label,
                new.digest,
                self.manifest_digest,
                Json(run),
                self.results,
                run.shard.as_ref().map(|_| run.whole_id())
            ],
        )?;
        let number = transaction.last_insert_rowid();
        registered::keep_recorded_failure(transaction, new, || {
            lifecycle::apply(transaction, number, NewRun { results: news, ..new })
        })?;
        update_latest(transaction, number, NewRun { results: news, ..new })?;
        if let Some(coverage) = &self.coverage {
            coverage.attach(transaction, number, new)?;
        }
        if let Some(traces) = &self.traces {
            traces.attach(transaction, number, new)?;
        }
        Ok(())
    }
}

/// A runner that writes no times gives the same bytes twice, so equal reports that were written
/// again still count, unless neither the files nor the history have moved since.
fn earlier_import(
    transaction: &Transaction<'_>,
    new: NewRun<'_>,
    manifest_digest: &str,
) -> rusqlite::Result<Option<Run>> {
    transaction
        .query_row(
            "SELECT about FROM runs JOIN manifests ON manifests.number = manifest
             WHERE runs.digest = ?1 AND label = ?2
               AND (time = ?3 OR (manifests.digest = ?4 AND runs.number = (SELECT max(number) FROM runs)))",
            params![new.digest, new.run.label, Time(new.run.time), manifest_digest],
            |row| Ok(row.get::<_, Json<_>>(0)?.0),
        )
        .optional()
}

/// The result on the newest content counts, unless an older one has just reopened a failure.
fn update_latest(
    transaction: &Transaction<'_>,
    number: i64,
    new: NewRun<'_>,
) -> rusqlite::Result<()> {
    let mut upsert = transaction.prepare(
        "INSERT INTO latest (test, label, file, outcome, run, time) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT DO UPDATE SET file = ?3, outcome = ?4, run = ?5, time = max(time, ?6)
         WHERE (?6 >= time AND NOT (?4 = 'skipped' AND outcome = 'failed')) OR (?4 = 'failed'
             AND ?5 = (SELECT failed_in FROM failures WHERE test = ?1 AND label = ?2))",
    )?;
    upsert.raw_bind_parameter(2, &new.run.label)?;
    upsert.raw_bind_parameter(5, number)?;
    upsert.raw_bind_parameter(6, Time(new.run.content_time()))?;
    // In the table's order, each page is visited once and a new table only grows at its end.
    let mut results: Vec<_> = new.results.iter().collect();
    results.sort_by_key(|result| result.id.as_str());
    // A parameter keeps its value, so neighbours bind only what they differ in.
    for alike in results.chunk_by(|a, b| a.outcome == b.outcome && a.file == b.file) {
        upsert.raw_bind_parameter(3, alike[0].file.as_deref())?;
        upsert.raw_bind_parameter(4, Word(alike[0].outcome))?;
        for result in alike {
            upsert.raw_bind_parameter(1, result.id.as_str())?;
            upsert.raw_execute()?;
        }
    }
    Ok(())
}
