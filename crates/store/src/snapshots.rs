//! Snapshots of coverage, to compare with later.

use jiff::Timestamp;
use rusqlite::{Connection, params};

use crate::columns::{Time, pack, unpacked};
use crate::contents::{self, Offered};
use crate::{NewCoverage, SeenCoverage, Store, StoreError, evidence};

impl Store {
    pub fn snapshot(&self, id: &str) -> Result<Option<SeenCoverage>, StoreError> {
        Ok(unpacked(&self.connection, "SELECT packed FROM snapshots WHERE id = ?1", id)?)
    }

    /// The id and time of each, newest first.
    pub fn snapshots(&self) -> Result<Vec<(String, Timestamp)>, StoreError> {
        let mut query =
            self.connection.prepare("SELECT id, time FROM snapshots ORDER BY time DESC")?;
        let rows = query.query_map([], |row| Ok((row.get(0)?, row.get::<_, Time>(1)?.0)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn save_snapshot(&mut self, id: &str, new: &NewCoverage) -> Result<(), StoreError> {
        self.write(|transaction| {
            insert(transaction, id, new.time, &new.seen)?;
            let mut offered = Offered::default();
            offered.add(&new.hashes, &[]);
            Ok(contents::update(transaction, &evidence::load(transaction)?, &offered)?)
        })
    }

    /// Deletes the snapshots taken before `time`, and returns their number.
    pub fn prune_snapshots(&mut self, time: Timestamp) -> Result<usize, StoreError> {
        self.write(|transaction| {
            Ok(transaction.execute("DELETE FROM snapshots WHERE time < ?1", [Time(time)])?)
        })
    }
}

pub(crate) fn insert(
    connection: &Connection,
    id: &str,
    time: Timestamp,
    seen: &SeenCoverage,
) -> rusqlite::Result<()> {
    let insert = "INSERT INTO snapshots (id, time, packed) VALUES (?1, ?2, ?3)";
    connection.execute(insert, params![id, Time(time), pack(seen)?])?;
    let number = connection.last_insert_rowid();
    let mut need = connection.prepare("INSERT INTO snapshot_contents VALUES (?1, ?2, ?3)")?;
    for (file, content) in &seen.contents {
        need.execute(params![number, file.as_str(), content.0.cast_signed()])?;
    }
    Ok(())
}
