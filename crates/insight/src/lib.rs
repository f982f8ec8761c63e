//! The joins: what a change affects, which tests it calls for, which of its lines no test ran, and
//! which line broke a test.
//!
//! Values in, values out. This crate knows nothing of git, the history or any door.

mod affected;
pub mod bisect;
mod differences;
mod edits;
mod explain;
mod file_role;
mod ignored;
mod impact;
mod imports;
mod inputs;
mod loaded_files;
mod names;
mod other_files;
mod patch;
mod project;
mod reason;
mod scripts;
mod selection;
mod source;
mod states;
mod suspects;
mod traces;
mod validity;

pub use affected::{Affected, affected};
pub use differences::{ChangeContext, missing_files};
pub use explain::{ExplainedTest, SelectingEdit, SelectingEdits, explain_tests, selecting_edits};
pub use file_role::{is_by_product, is_for_people, may_be_built};
pub use names::files_to_import;
pub use patch::{FilePatch, MeasuredFile, PatchCoverage, Stale, patch_coverage};
pub use project::Project;
pub use reason::Reason;
pub use selection::{
    Basis, FileSelection, Selection, SuiteSelection, TestSelection, Verdict, select,
};
pub use source::ChangedSource;
pub use states::{KnownTest, known_tests};
pub use suspects::{Blame, FailureContext, Suspect, Suspects, suspects};
pub use validity::TestState;
