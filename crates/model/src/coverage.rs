//! Which lines ran.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{LineSet, Percent, RepoPath};

/// Line coverage from one or more reports.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub files: BTreeMap<RepoPath, FileCoverage>,
    /// Reported paths that match no file of the project, or more than one.
    pub unmatched: BTreeMap<String, FileCoverage>,
}

/// The executable lines of one file. No line is in both sets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileCoverage {
    pub covered: LineSet,
    pub uncovered: LineSet,
}

impl Coverage {
    /// Adds another report: a line is covered if either covers it.
    pub fn merge(&mut self, other: Self) {
        if self.files.is_empty() && self.unmatched.is_empty() {
            *self = other;
            return;
        }
        for (path, file) in other.files {
            self.files.entry(path).or_default().merge(file);
        }
        for (path, file) in other.unmatched {
            self.unmatched.entry(path).or_default().merge(file);
        }
    }

    /// Covered and executable lines over all files, unmatched ones included.
    pub fn totals(&self) -> (usize, usize) {
        let all = self.files.values().chain(self.unmatched.values());
        all.fold((0, 0), |(covered, total), file| {
            (covered + file.covered.len(), total + file.total())
        })
    }
}

impl FileCoverage {
    pub fn merge(&mut self, other: Self) {
        if self.covered.is_empty() && self.uncovered.is_empty() {
            *self = other;
            return;
        }
        self.covered = self.covered.union(&other.covered);
        self.uncovered = self.uncovered.union(&other.uncovered).difference(&self.covered);
    }

    pub fn total(&self) -> usize {
        self.covered.len() + self.uncovered.len()
    }

    pub fn percent(&self) -> Option<Percent> {
        Percent::of(self.covered.len(), self.total())
    }
}
