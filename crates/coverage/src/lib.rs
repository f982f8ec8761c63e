//! Coverage reports to the covered and uncovered lines of a project's files.
//!
//! A [`Report`] is read once from a stream, and can then be resolved against any tree. This crate
//! opens no file, and knows nothing of runs, diffs or the store.
//!
//! A format is a module that fills `Sections`, and a case in `format::parser_for`.

mod checked_reader;
mod error;
mod format;
mod go;
mod input;
mod json;
mod lcov;
mod parts;
mod paths;
mod records;
mod report;
mod sections;
mod xml;

pub use error::CoverageError;
pub use report::Report;
