//! The one error that every door shows.

use jiff::{Timestamp, Unit};
use knockon_model::Explain;
use serde_json::{Value, json};

pub type Result<T> = std::result::Result<T, Error>;

/// Why an operation could not be done, and what to do about it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: &'static str,
    pub message: String,
    pub help: String,
}

impl Error {
    pub fn new(code: &'static str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { code, message: message.into(), help: help.into() }
    }

    pub fn invalid_arguments(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new("INVALID_ARGUMENTS", message, help)
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::new("INTERNAL_SERVER_ERROR", message.to_string(), "report this as a fault in knockon")
    }

    pub fn cancelled() -> Self {
        Self::new("CANCELLED", "the call was cancelled", "call again for an answer")
    }

    pub fn to_json(&self) -> Value {
        json!({"error": self.message, "code": self.code, "help": self.help, "timestamp": now()})
    }
}

impl<E: Explain> From<E> for Error {
    fn from(error: E) -> Self {
        Self::new(error.code(), error.to_string(), error.help())
    }
}

/// The time of an answer, to the millisecond.
pub fn now() -> Timestamp {
    let now = Timestamp::now();
    now.round(Unit::Millisecond).unwrap_or(now)
}
