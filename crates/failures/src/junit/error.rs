//! Why a report cannot be believed.

use knockon_model::Explain;

use super::xml::{MAX_DEPTH, MAX_TAG_BYTES};

#[derive(Debug, thiserror::Error)]
#[error("{name} {fault}")]
pub struct ReportError {
    /// The report, as the caller named it.
    pub name: String,
    pub fault: ReportFault,
}

#[derive(Debug, thiserror::Error)]
pub enum ReportFault {
    #[error("is empty")]
    Empty,
    #[error("is an HTML page, not a test report")]
    Html,
    #[error("holds merge conflict markers")]
    Conflict,
    #[error("is truncated: it ends before its elements are closed")]
    Truncated,
    #[error("is not a JUnit test report: {0}")]
    NotAReport(String),
    #[error("is not the JSON that the runner writes: {0}")]
    Json(String),
    #[error("is truncated: the tests did not come to an end")]
    Unfinished,
    #[error("has no test in it")]
    NoTests,
    #[error("is nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("has a tag or a comment over the limit of {} MB", MAX_TAG_BYTES >> 20)]
    LongTag,
    #[error("is not well-formed XML near byte {offset}: {reason}")]
    Malformed { offset: u64, reason: String },
    #[error("cannot be read: {0}")]
    Unreadable(#[from] std::io::Error),
}

impl Explain for ReportError {
    fn code(&self) -> &'static str {
        match self.fault {
            ReportFault::Empty => "EMPTY_REPORT",
            ReportFault::Html | ReportFault::NotAReport(_) => "NOT_A_TEST_REPORT",
            ReportFault::Conflict | ReportFault::Malformed { .. } | ReportFault::Json(_) => {
                "MALFORMED_REPORT"
            }
            ReportFault::Truncated | ReportFault::Unfinished => "TRUNCATED_REPORT",
            ReportFault::NoTests => "NO_TESTS_IN_REPORT",
            ReportFault::TooDeep => "REPORT_TOO_DEEP",
            ReportFault::LongTag => "REPORT_TOO_LARGE",
            ReportFault::Unreadable(_) => "UNREADABLE_REPORT",
        }
    }

    fn help(&self) -> String {
        match self.fault {
            ReportFault::Empty | ReportFault::Truncated | ReportFault::Unfinished => {
                "the runner may have been stopped, or may still be writing; let it run to its end"
            }
            ReportFault::Html | ReportFault::NotAReport(_) => {
                "write one with `pytest --junitxml=junit.xml`, `vitest run --reporter=junit \
                 --outputFile=junit.xml` or `jest --reporters=jest-junit`"
            }
            ReportFault::Conflict
            | ReportFault::Malformed { .. }
            | ReportFault::Json(_)
            | ReportFault::LongTag
            | ReportFault::TooDeep => "run the tests again to write a new report",
            ReportFault::NoTests => "see the runner's output for why it ran no test",
            ReportFault::Unreadable(_) => "check that it is a file that you may read",
        }
        .to_owned()
    }
}
