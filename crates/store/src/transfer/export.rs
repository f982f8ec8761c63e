//! The history's runs, written out in the order they were recorded.

use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use knockon_model::{ContentId, TestResult};
use rusqlite::Row;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{CoverageRecord, FORMAT, Header, Record, RunRecord, VERSION};
use crate::columns::{Json, Packed, Time};
use crate::{Store, StoreError};

const CONTENTS: &str = "SELECT content, hashes, shape FROM line_hashes LEFT JOIN shapes USING (content)
    WHERE content IN (SELECT content FROM trace_contents UNION
        SELECT content FROM coverage_contents JOIN coverages ON number = coverage WHERE run IS NOT NULL)";
const MANIFESTS: &str = "SELECT number, files FROM manifests";
const RUNS: &str = "SELECT about, digest, manifest, results, coverages.time, lines, traces.traces
    FROM runs LEFT JOIN coverages ON coverages.run = runs.number LEFT JOIN traces ON traces.run = runs.number
    ORDER BY runs.number";

type Reader = fn(&Row<'_>) -> rusqlite::Result<Record>;

impl Store {
    /// The inner error is that of `out`.
    pub fn export(&self, out: impl Write) -> Result<io::Result<()>, StoreError> {
        // One view of the history, whatever other processes record or prune meanwhile.
        let view = self.connection.unchecked_transaction()?;
        let mut out = BufWriter::new(GzEncoder::new(out, Compression::default()));
        let reports = Record::Reports(self.report_paths()?);
        let mut written = line(&mut out, &Header { format: FORMAT.to_owned(), version: VERSION })
            .and_then(|()| line(&mut out, &reports));
        for (query, read) in [(CONTENTS, content as Reader), (MANIFESTS, manifest), (RUNS, run)] {
            let mut query = view.prepare(query)?;
            let mut rows = query.query([])?;
            while written.is_ok()
                && let Some(row) = rows.next()?
            {
                written = line(&mut out, &read(row)?);
            }
        }
        Ok(written.and_then(|()| out.into_inner()?.finish()?.flush()))
    }
}

fn line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    out.write_all(b"\n")
}

fn content(row: &Row<'_>) -> rusqlite::Result<Record> {
    Ok(Record::Content {
        id: ContentId(row.get::<_, i64>(0)?.cast_unsigned()),
        hashes: row.get::<_, Packed<_>>(1)?.0,
        shape: optional(row, 2)?,
    })
}

fn manifest(row: &Row<'_>) -> rusqlite::Result<Record> {
    Ok(Record::Manifest { number: row.get(0)?, files: row.get::<_, Packed<_>>(1)?.0 })
}

fn run(row: &Row<'_>) -> rusqlite::Result<Record> {
    let coverage = row.get::<_, Option<Time>>(4)?.zip(optional(row, 5)?);
    let mut results: Vec<TestResult> = row.get::<_, Packed<_>>(3)?.0;
    // An export is often a public artifact of CI, and variables hold whatever the tests handled.
    results
        .iter_mut()
        .filter_map(|it| it.failure.as_mut())
        .for_each(|it| knockon_secrets::drop_variables(it));
    Ok(Record::Run(Box::new(RunRecord {
        about: row.get::<_, Json<_>>(0)?.0,
        digest: row.get(1)?,
        manifest: row.get(2)?,
        results,
        coverage: coverage.map(|(Time(time), seen)| CoverageRecord { time, seen }),
        traces: optional(row, 6)?,
    })))
}

fn optional<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<Option<T>> {
    Ok(row.get::<_, Option<Packed<T>>>(column)?.map(|packed| packed.0))
}
