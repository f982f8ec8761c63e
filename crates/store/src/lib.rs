//! `history.db`: what cannot be rebuilt from the project's files.
//!
//! Every line of SQL and every migration is here. The crate stores the model's values and decides
//! nothing about the project.

mod columns;
mod compact;
mod coverage;
mod durations;
mod error;
mod failures;
mod lifecycle;
mod migrations;
mod notes;
mod open;
mod prune;
mod registered;
mod runs;
mod traces;
mod transfer;

pub use coverage::{MeasuredRun, NewCoverage, SeenCoverage};
pub use durations::Durations;
pub use error::StoreError;
pub use open::Store;
pub use runs::NewRun;
pub use traces::{NewTraces, TracedTest};
pub use transfer::{Export, ExportFault, ImportedRuns};
