//! Reads a report of any kind that a runner was asked for.

mod go;
mod jest;

use std::io::Read;

use knockon_model::ReportKind;

use crate::{Project, ReportError, TestReport, read_junit};

/// A test has the same id whichever kind reports it. `name` is what an error calls the report.
pub fn read_results(
    kind: ReportKind,
    name: &str,
    reader: impl Read,
    project: &Project,
) -> Result<TestReport, ReportError> {
    let error = |fault| ReportError { name: name.to_owned(), fault };
    match kind {
        ReportKind::Junit => read_junit(name, reader, project),
        ReportKind::JestJson => jest::read(reader, project).map_err(error),
        ReportKind::GoEvents => go::read(reader, project).map_err(error),
    }
}
