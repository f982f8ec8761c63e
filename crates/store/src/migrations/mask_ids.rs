//! Format 1 kept test ids as the runners gave them, secrets included.

use knockon_model::{Failure, TestId, TestResult};
use knockon_secrets::IdMasker;
use rusqlite::{Transaction, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::StoreError;
use crate::columns::{Json, Packed, pack, to_json};
use crate::compact::CompactTraces;

const TABLES_BY_TEST: [&str; 4] = ["latest", "failures", "last_measured", "last_traced"];

pub(super) fn run(transaction: &Transaction<'_>) -> Result<(), StoreError> {
    let mut masker = IdMasker::from_environment();
    // Where two ids mask alike, the order of collection numbers them, as it will in a new run.
    rewrite(transaction, "traces", "traces", |traces: &mut CompactTraces| {
        traces.ids_mut().fold(false, |has_changed, id| masker.mask(&mut id.0) | has_changed)
    })?;
    rewrite(transaction, "runs", "results", |results: &mut Vec<TestResult>| {
        masker.mask_results(results)
    })?;
    for table in TABLES_BY_TEST {
        let mut query = transaction.prepare(&format!("SELECT DISTINCT test FROM {table}"))?;
        let tests: Vec<String> =
            query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        // A row may have the masked id already, if a newer plugin wrote to an older knockon.
        let mut rename = transaction
            .prepare(&format!("UPDATE OR IGNORE {table} SET test = ?2 WHERE test = ?1"))?;
        for raw in tests {
            let mut masked = raw.clone();
            if masker.mask(&mut masked) {
                if table == "failures" {
                    wipe_failures(transaction, &masker, &TestId(raw.clone()))?;
                }
                rename.execute([&raw, &masked])?;
            }
        }
    }
    Ok(())
}

/// Lets `change` edit each value of a compressed column, newest first, and say whether it did.
fn rewrite<T: Serialize + DeserializeOwned>(
    transaction: &Transaction<'_>,
    table: &str,
    column: &str,
    mut change: impl FnMut(&mut T) -> bool,
) -> rusqlite::Result<()> {
    let mut query = transaction.prepare(&format!("SELECT rowid FROM {table} ORDER BY 1 DESC"))?;
    let rows: Vec<i64> = query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let mut read =
        transaction.prepare(&format!("SELECT {column} FROM {table} WHERE rowid = ?1"))?;
    let mut write =
        transaction.prepare(&format!("UPDATE {table} SET {column} = ?2 WHERE rowid = ?1"))?;
    for row in rows {
        // A damaged value is reported when it is asked for, and must not lock away the others.
        if let Some(Packed(mut value)) = read.query_row([row], |it| Ok(it.get(0).ok()))?
            && change(&mut value)
        {
            write.execute(params![row, pack(&to_json(&value)?)?])?;
        }
    }
    Ok(())
}

/// Takes the secrets of a test's id out of its failures and their notes.
fn wipe_failures(
    transaction: &Transaction<'_>,
    masker: &IdMasker,
    raw: &TestId,
) -> rusqlite::Result<()> {
    let mut query = transaction.prepare("SELECT id, failure FROM failures WHERE test = ?1")?;
    let rows = query.query_map([raw.as_str()], |row| Ok((row.get(0)?, row.get(1).ok())))?;
    for row in rows.collect::<Vec<_>>() {
        let (id, failure): (String, Option<Json<Failure>>) = row?;
        if let Some(mut failure) = failure {
            masker.wipe(raw.as_str(), &mut failure.0);
            let update = "UPDATE failures SET failure = ?2 WHERE id = ?1";
            transaction.execute(update, params![id, failure])?;
        }
        for secret in masker.secrets_in(raw.as_str()) {
            transaction.execute(
                "UPDATE notes SET analysis = replace(analysis, ?2, '[redacted]') WHERE failure = ?1",
                [&id, secret],
            )?;
        }
    }
    Ok(())
}
