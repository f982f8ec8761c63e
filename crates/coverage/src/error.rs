//! Why a report cannot be used.

use std::fmt::Display;
use std::io;

use knockon_model::{Explain, MAX_LINE};

pub const MAX_DEPTH: usize = 128;

/// Istanbul may keep a whole source file in one string.
pub const MAX_STRING_BYTES: usize = 64 << 20;

/// Far more than any path, or any name of a C++ template.
pub const MAX_RECORD_BYTES: usize = 1 << 20;

/// A report that cannot be used, by name and cause.
#[derive(Debug, thiserror::Error)]
#[error("{name} {fault}")]
pub struct CoverageError {
    pub(crate) name: String,
    pub(crate) fault: Fault,
}

/// The cause, worded to follow the report's name.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("cannot be read: {0}")]
    Io(#[source] io::Error),
    #[error("is empty")]
    Empty,
    #[error("is empty: it measures no file")]
    NoFiles,
    #[error("is an HTML page, not a coverage report")]
    Html,
    #[error("is not a coverage report")]
    Unknown,
    #[error("is {0}, not a coverage report that knockon reads")]
    Unsupported(&'static str),
    #[error("has merge conflict markers at line {line}")]
    Conflict { line: u64 },
    #[error("is truncated: it stops midway at line {line}")]
    Truncated { line: u64 },
    #[error("is malformed at line {line}: {record:?} {problem}")]
    Malformed { line: u64, record: String, problem: &'static str },
    #[error("names a line number past the limit of {MAX_LINE} at line {line}")]
    LineNumber { line: u64 },
    #[error("is past the limit of {} MB for one record at line {line}", MAX_RECORD_BYTES >> 20)]
    LongRecord { line: u64 },
    #[error("is past the limit of {} MB for one string", MAX_STRING_BYTES >> 20)]
    LongString,
    #[error("names a line number past the limit of {MAX_LINE} in {0:?}")]
    FileLineNumber(String),
    #[error("is nested past the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("is malformed: {0}")]
    Invalid(String),
    #[error("is a summary: it has totals, but no lines")]
    Summary { remedy: &'static str },
}

impl Fault {
    /// A parser's own words, which may quote any amount of the report.
    pub fn invalid(reason: impl Display, place: impl Display) -> Self {
        let reason: String = reason.to_string().chars().take(160).collect();
        Self::Invalid(format!("{} at {place}", reason.replace(char::is_control, " ")))
    }
}

/// A reader can only fail with an `io::Error`, so `CheckedReader` wraps its faults in one.
impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

impl Explain for CoverageError {
    fn code(&self) -> &'static str {
        match self.fault {
            Fault::Io(_) => "COVERAGE_UNREADABLE",
            Fault::Empty | Fault::NoFiles => "COVERAGE_EMPTY",
            Fault::Html => "COVERAGE_HTML",
            Fault::Unknown | Fault::Unsupported(_) => "COVERAGE_UNKNOWN_FORMAT",
            Fault::Conflict { .. } => "COVERAGE_CONFLICT",
            Fault::Truncated { .. } => "COVERAGE_TRUNCATED",
            Fault::Malformed { .. } | Fault::Invalid(_) => "COVERAGE_MALFORMED",
            Fault::Summary { .. } => "COVERAGE_SUMMARY_ONLY",
            Fault::LineNumber { .. }
            | Fault::LongRecord { .. }
            | Fault::FileLineNumber(_)
            | Fault::LongString
            | Fault::TooDeep => "COVERAGE_PAST_LIMIT",
        }
    }

    fn help(&self) -> String {
        let help = match self.fault {
            Fault::Io(_) => "check that it is a file and that you may read it",
            Fault::Empty | Fault::NoFiles => {
                "run the tests with coverage again, and check that they measure the project's files"
            }
            Fault::Html | Fault::Unknown | Fault::Unsupported(_) => {
                "write an LCOV report with `pytest --cov --cov-report=lcov` or \
                 `vitest run --coverage --coverage.reporter=lcov`"
            }
            Fault::Summary { remedy } => remedy,
            Fault::Conflict { .. } => "write the report again rather than merge it",
            Fault::Truncated { .. } => "let the test run finish, or write the report again",
            Fault::Malformed { .. }
            | Fault::LineNumber { .. }
            | Fault::LongRecord { .. }
            | Fault::FileLineNumber(_)
            | Fault::LongString
            | Fault::TooDeep
            | Fault::Invalid(_) => {
                "write the report again, with one program writing to it at a time"
            }
        };
        help.to_owned()
    }
}
