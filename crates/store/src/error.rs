//! What can go wrong with the history.

use knockon_model::Explain;
use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        ".knockon/history.db was written by a newer knockon (format {found}; this one reads up to {known})"
    )]
    Newer { found: usize, known: usize },
    #[error(".knockon/history.db is damaged: {0}")]
    Damaged(String),
    #[error(".knockon/history.db could not be used: {0}")]
    Unusable(rusqlite::Error),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        // SQLite has no code of its own for these.
        let signs = ["no such table", "no such column", "malformed JSON"];
        let unreadable = matches!(
            error,
            rusqlite::Error::FromSqlConversionFailure(..)
                | rusqlite::Error::IntegralValueOutOfRange(..)
                | rusqlite::Error::InvalidColumnType(..)
        ) || signs.iter().any(|sign| error.to_string().starts_with(sign));
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
                Self::Damaged(error.to_string())
            }
            _ if unreadable => Self::Damaged(error.to_string()),
            _ => Self::Unusable(error),
        }
    }
}

impl Explain for StoreError {
    fn code(&self) -> &'static str {
        match self {
            Self::Newer { .. } => "HISTORY_TOO_NEW",
            Self::Damaged(_) => "HISTORY_DAMAGED",
            Self::Unusable(_) => "HISTORY_UNUSABLE",
        }
    }

    fn help(&self) -> String {
        match self {
            Self::Newer { .. } => "upgrade knockon; the file was left as it is",
            Self::Damaged(_) => "the file was left as it is; restore a copy, or move it away to start a new history",
            Self::Unusable(error) => match error.sqlite_error_code() {
                Some(ErrorCode::DiskFull) => "free some disk space and try again",
                Some(ErrorCode::DatabaseBusy) => "another process holds it; try again when that has ended",
                _ => "check that .knockon is a folder that you may write to, on a disk with free space",
            },
        }
        .to_owned()
    }
}
