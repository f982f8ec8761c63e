//! The steps from an empty database to today's format.

mod mask_ids;

use rusqlite::Transaction;

use crate::StoreError;

/// Format `n` is reached by the steps of the first `n` lists. A released list is never edited.
const FORMATS: &[&[Step]] = &[
    // 1
    &[Step::Sql(include_str!("../../migrations/1.sql"))],
    // 2
    &[
        Step::Sql("ALTER TABLE failures ADD COLUMN removed INTEGER NOT NULL DEFAULT 0"),
        Step::Rust(mask_ids::run),
    ],
];

/// The format that this knockon writes.
pub(crate) const CURRENT: usize = FORMATS.len();

enum Step {
    Sql(&'static str),
    /// For what SQL cannot reach, such as the inside of a compressed column. It sees the tables as
    /// the steps before it left them, so it must use no query that is written for today's.
    Rust(fn(&Transaction<'_>) -> Result<(), StoreError>),
}

/// Brings a database of format `from` to the current one.
pub(crate) fn apply(transaction: &Transaction<'_>, from: usize) -> Result<(), StoreError> {
    for step in FORMATS[from..].iter().copied().flatten() {
        match step {
            Step::Sql(statements) => transaction.execute_batch(statements)?,
            Step::Rust(run) => run(transaction)?,
        }
    }
    Ok(transaction.pragma_update(None, "user_version", CURRENT as u32)?)
}
