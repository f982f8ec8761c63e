//! The file that carries runs to another machine: JSON Lines in gzip, whose checksum shows damage.
//!
//! `docs/reference/formats.md` describes it.

mod adopt;
mod export;
mod import;
mod read;
pub(crate) mod records;

pub use import::ImportedRuns;
pub use read::{Export, ExportFault};
