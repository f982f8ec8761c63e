//! The one error that every door shows.

use std::fmt;

use jiff::{Timestamp, Unit};
use knockon_model::Explain;
use serde_json::{Value, json};

pub type Result<T> = std::result::Result<T, Error>;

/// Why an operation could not be done, and what to do about it.
#[derive(Clone, Debug)]
pub struct Error {
    pub code: &'static str,
    pub message: String,
    pub help: String,
}

impl Error {
    pub fn new(code: &'static str, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { code, message: message.into(), help: help.into() }
    }

    pub fn cancelled() -> Self {
        Self::new("CANCELLED", "the call was cancelled", "call again for an answer")
    }

    pub fn to_json(&self) -> Value {
        let now = Timestamp::now();
        let timestamp = now.round(Unit::Millisecond).unwrap_or(now);
        json!({"error": self.message, "code": self.code, "help": self.help, "timestamp": timestamp})
    }
}

impl<E: Explain> From<E> for Error {
    fn from(error: E) -> Self {
        Self::new(error.code(), error.to_string(), error.help())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
