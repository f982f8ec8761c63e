//! Deleting the runs that no answer rests on.

use std::collections::BTreeSet;

use knockon_model::RepoPath;
use rusqlite::Transaction;

use crate::columns::Word;
use crate::{Store, StoreError};

const NEEDED: &str = "CREATE TEMP TABLE needed AS
    SELECT run FROM latest
    UNION SELECT run FROM last_measured
    UNION SELECT run FROM last_traced
    UNION SELECT passed_in FROM last_traced WHERE passed_in IS NOT NULL
    UNION SELECT failed_in FROM failures
    UNION SELECT passed_in FROM failures WHERE passed_in IS NOT NULL AND verified_at IS NULL
    UNION SELECT run FROM coverages
        WHERE run IS NOT NULL AND time = (SELECT max(time) FROM coverages WHERE run IS NOT NULL)
    -- What was typed in cannot be made again.
    UNION SELECT number FROM runs WHERE about ->> 'registered'
    -- A crash puts the passes before it in doubt.
    UNION SELECT number FROM runs
        WHERE NOT about ->> 'complete' AND about ->> 'failed' = 0
          AND number > (SELECT min(run) FROM latest)
    UNION SELECT * FROM (SELECT number FROM runs ORDER BY time DESC, number DESC LIMIT ?1)";

/// A shard that is kept needs the others of its split, or it would look incomplete.
const DELETE: &str = "DELETE FROM runs WHERE number NOT IN needed
    AND (whole IS NULL OR whole NOT IN
        (SELECT whole FROM runs WHERE whole IS NOT NULL AND number IN needed))";

pub(crate) const DELETE_UNUSED_CONTENTS: &str = "
    DELETE FROM shapes WHERE content NOT IN (SELECT content FROM trace_contents);
    DELETE FROM line_hashes WHERE content NOT IN
        (SELECT content FROM coverage_contents UNION SELECT content FROM trace_contents)";

impl Store {
    /// Deletes every run but the `newest` few and those that hold a test's last result, trace or
    /// coverage, or that a failure refers to. Tests whose file no longer `exists` hold on to none.
    /// Returns the number deleted.
    pub fn prune_runs(
        &mut self,
        newest: u32,
        exists: impl Fn(&RepoPath) -> bool,
    ) -> Result<usize, StoreError> {
        self.write(|transaction| {
            forget_tests_without_file(transaction, exists)?;
            transaction.execute_batch(
                "INSERT OR IGNORE INTO report_paths
                 SELECT value FROM runs, json_each(about, '$.reports')",
            )?;
            transaction.execute(NEEDED, [newest])?;
            let deleted = transaction.execute(DELETE, [])?;
            transaction.execute_batch(
                "DROP TABLE needed;
                 DELETE FROM manifests WHERE number NOT IN (SELECT manifest FROM runs)",
            )?;
            transaction.execute_batch(DELETE_UNUSED_CONTENTS)?;
            Ok(deleted)
        })
    }

    /// Gives the space of deleted rows back to the disk.
    pub fn shrink(&mut self) -> Result<(), StoreError> {
        Ok(self.connection.execute_batch("VACUUM")?)
    }
}

fn forget_tests_without_file(
    transaction: &Transaction<'_>,
    exists: impl Fn(&RepoPath) -> bool,
) -> rusqlite::Result<()> {
    let files: BTreeSet<RepoPath> = transaction
        .prepare("SELECT DISTINCT file FROM latest WHERE file IS NOT NULL")?
        .query_map([], |row| Ok(row.get::<_, Word<_>>(0)?.0))?
        .collect::<Result<_, _>>()?;
    let gone: Vec<_> = files.iter().filter(|file| !exists(file)).collect();
    for table in ["latest", "last_measured", "last_traced"] {
        let delete = format!("DELETE FROM {table} WHERE file IN (SELECT value FROM json_each(?1))");
        transaction.execute(&delete, [crate::columns::Json(&gone)])?;
    }
    Ok(())
}
