//! The joins: what a change affects, which tests it calls for, which of its lines no test ran, and
//! which line broke a test.
//!
//! Values in, values out. This crate knows nothing of git, the history or any door.

mod by_name;
mod choice;
mod exclusion;
mod ignored;
mod impact;
mod kind;
mod patch;
mod selection;
mod source;
mod states;
mod suspects;
mod traced;
mod trail;
mod unread;
mod widening;

use knockon_graph::Graph;
use knockon_model::{Files, Suites, Tree};

pub use choice::{Choice, Choices, Chosen, ChosenFile, Grounds, choose};
pub use impact::{Affected, affected};
pub use kind::is_by_product;
pub use patch::{FilePatch, MeasuredFile, PatchCoverage, Stale, patch_coverage};
pub use selection::{Basis, Pick, Selection, select};
pub use source::ChangedSource;
pub use states::{Knowledge, TestState, Verdict};
pub use suspects::{CarriedRun, Case, Inquiry, Sighting, Suspect, Suspects, Witness, suspects};
pub use traced::{Delta, Difference, Edits, Findings, Recorded, Version};

/// A project's files with their graph and suites, all of one tree.
#[derive(Clone, Copy)]
pub struct Project<'a> {
    pub files: &'a dyn Files,
    pub graph: &'a Graph,
    pub suites: &'a Suites,
}

impl<'a> Project<'a> {
    pub fn tree(&self) -> &'a Tree {
        self.files.tree()
    }
}
