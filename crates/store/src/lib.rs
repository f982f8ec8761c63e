//! `history.db`: what cannot be rebuilt from the project's files.
//!
//! Every line of SQL and every migration is here. The crate stores the model's values and decides
//! nothing about the project.

mod columns;
mod compact;
mod contents;
mod error;
mod evidence;
mod failures;
mod lifecycle;
mod migrations;
mod new_run;
mod notes;
mod open;
mod retention;
mod runs;
mod snapshots;
mod transfer;

pub use error::StoreError;
pub use new_run::{NewCoverage, NewRun, NewTraces, SeenCoverage};
pub use open::Store;
pub use retention::Retention;
pub use runs::Recorded;
pub use transfer::{Export, ExportFault, ImportedRuns};
