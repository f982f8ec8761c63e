//! The steps from an empty database to today's format.

mod format_2;

use rusqlite::Transaction;

use crate::StoreError;

/// Format `n` is reached by the steps of the first `n` lists. A released list is never edited.
const FORMATS: &[&[Step]] = &[
    // 1
    &[Step::Sql(include_str!("../../migrations/1.sql"))],
    // 2
    &[Step::Sql(include_str!("../../migrations/2.sql")), Step::Rust(format_2::from_format_1)],
];

/// The format that this knockon writes.
pub(crate) const CURRENT: usize = FORMATS.len();

enum Step {
    Sql(&'static str),
    /// For what SQL cannot reach, such as the inside of a compressed column.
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
