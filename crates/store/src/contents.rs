//! The line hashes and shapes of the contents that runs and snapshots saw.
//!
//! All the contents of one file share a row. They differ little, so each further one adds little
//! to the compressed size, and a comparison with today's file reads them in one go.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use knockon_model::{ContentId, Evidence, LineHashes, ManifestFormat, NumberSet, RepoPath, Shape};
use rusqlite::{Connection, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::columns::{Json, Word, pack, unpacked};
use crate::{NewRun, Store, StoreError};

const HASHES: &str = "file_hashes";
const SHAPES: &str = "file_shapes";

pub(crate) type ContentsByFile = BTreeMap<RepoPath, BTreeSet<ContentId>>;

/// What arrives with new runs. The history takes what it lacks.
#[derive(Default)]
pub(crate) struct Offered<'a> {
    pub hashes: HashMap<ContentId, &'a LineHashes>,
    pub shapes: HashMap<ContentId, &'a Shape>,
}

impl Store {
    /// Of each content of the file that a run measured or traced.
    pub fn line_hashes(&self, file: &str) -> Result<BTreeMap<ContentId, LineHashes>, StoreError> {
        Ok(read(&self.connection, HASHES, file)?)
    }

    /// Of each content of the file that a run traced, and that parses.
    pub fn shapes(&self, file: &str) -> Result<BTreeMap<ContentId, Shape>, StoreError> {
        Ok(read(&self.connection, SHAPES, file)?)
    }

    /// The contents of each file that have a shape.
    pub fn shaped_contents(&self) -> Result<BTreeMap<RepoPath, BTreeSet<ContentId>>, StoreError> {
        Ok(stored(&self.connection, SHAPES)?)
    }
}

impl<'a> Offered<'a> {
    pub fn by(new: NewRun<'a>) -> Self {
        let mut offered = Self::default();
        new.coverage.inspect(|it| offered.add(&it.hashes, &[]));
        new.traces.inspect(|it| offered.add(&it.hashes, &it.shapes));
        offered
    }

    pub fn add(&mut self, hashes: &'a [(ContentId, LineHashes)], shapes: &'a [(ContentId, Shape)]) {
        self.hashes.extend(hashes.iter().map(|(content, it)| (*content, it)));
        self.shapes.extend(shapes.iter().map(|(content, it)| (*content, it)));
    }
}

/// Makes the tables hold what the evidence and the snapshots need, and no more.
pub(crate) fn update(
    connection: &Connection,
    evidence: &Evidence,
    offered: &Offered<'_>,
) -> rusqlite::Result<()> {
    let mut needed = needed_by(evidence);
    update_table(connection, SHAPES, &needed, &offered.shapes)?;
    let mut query = connection.prepare("SELECT DISTINCT file, content FROM snapshot_contents")?;
    for row in query.query_map([], |row| Ok((row.get(0)?, row.get::<_, i64>(1)?)))? {
        let (Word(file), content) = row?;
        needed.entry(file).or_default().insert(ContentId(content.cast_unsigned()));
    }
    update_table(connection, HASHES, &needed, &offered.hashes)
}

/// The contents of traced files, measured files and manifests, in the runs that still count.
pub(crate) fn needed_by(evidence: &Evidence) -> ContentsByFile {
    let results = evidence.tests.values().flat_map(|test| &test.results).map(|it| it.run);
    let lists = evidence.lists.values().flatten().flat_map(|list| list.runs.iter());
    let measured = evidence.runs.iter().filter(|(_, run)| run.measured_at.is_some());
    let newest = measured.max_by_key(|(_, run)| run.measured_at).map(|(number, _)| *number);
    let runs: NumberSet = results.chain(lists).chain(newest).collect();

    let mut needed = ContentsByFile::new();
    let manifests = evidence.versions.keys().filter(|path| ManifestFormat::of(path).is_some());
    for file in evidence.files.iter().chain(evidence.coverage.keys()).chain(manifests) {
        let versions = evidence.versions.get(file).map_or(&[][..], |it| &it.0);
        let ends = versions.iter().skip(1).map(|(next, _)| next - 1).chain([u32::MAX]);
        let seen =
            versions.iter().zip(ends).filter(|((first, _), last)| runs.touches(*first, *last));
        let measurements = evidence.coverage.get(file).into_iter().flatten();
        let measured = measurements.filter(|it| !it.runs.intersection(&runs).is_empty());
        let contents =
            seen.map(|(version, _)| version.1).chain(measured.map(|it| it.value.content));
        needed.insert(file.clone(), contents.flatten().collect());
    }
    needed
}

fn update_table<T: Clone + Serialize + DeserializeOwned>(
    connection: &Connection,
    table: &str,
    needed: &ContentsByFile,
    offered: &HashMap<ContentId, &T>,
) -> rusqlite::Result<()> {
    let (stored, none) = (stored(connection, table)?, BTreeSet::new());
    for file in stored.keys().chain(needed.keys()).collect::<BTreeSet<_>>() {
        let has = stored.get(file).unwrap_or(&none);
        let wanted = needed.get(file).unwrap_or(&none).iter().copied();
        let wanted: BTreeSet<_> =
            wanted.filter(|it| has.contains(it) || offered.contains_key(it)).collect();
        if wanted == *has {
            continue;
        }
        let mut values: BTreeMap<_, T> = read(connection, table, file)?;
        values.retain(|content, _| wanted.contains(content));
        values.extend(wanted.difference(has).map(|it| (*it, offered[it].clone())));
        connection
            .prepare_cached(&format!("DELETE FROM {table} WHERE file = ?1"))?
            .execute([&**file])?;
        if !wanted.is_empty() {
            let insert = format!("INSERT INTO {table} VALUES (?1, ?2, ?3)");
            let row = params![file.as_str(), Json(&wanted), pack(&values)?];
            connection.prepare_cached(&insert)?.execute(row)?;
        }
    }
    Ok(())
}

fn stored(connection: &Connection, table: &str) -> rusqlite::Result<ContentsByFile> {
    let mut query = connection.prepare(&format!("SELECT file, contents FROM {table}"))?;
    let row =
        |row: &rusqlite::Row<'_>| Ok((row.get::<_, Word<_>>(0)?.0, row.get::<_, Json<_>>(1)?.0));
    query.query_map([], row)?.collect()
}

fn read<T: DeserializeOwned>(
    connection: &Connection,
    table: &str,
    file: &str,
) -> rusqlite::Result<BTreeMap<ContentId, T>> {
    let query = format!("SELECT packed FROM {table} WHERE file = ?1");
    Ok(unpacked(connection, &query, file)?.unwrap_or_default())
}
