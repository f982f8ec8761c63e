//! What `run --affected` would have done in place of a whole run.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::TestId;
use crate::text::count;

/// So many missed tests are named.
const NAMED: usize = 10;

/// Of one run, or of many together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Audit {
    pub runs: u32,
    /// Tests that failed, and that the selection would have left out.
    pub missed: u32,
    /// The last ten of those.
    pub missed_tests: Vec<TestId>,
    /// The time of the tests that it would have left out.
    pub saved_ms: u64,
    /// The time of all the tests.
    pub total_ms: u64,
}

impl Audit {
    pub fn add(&mut self, other: &Self) {
        self.runs = self.runs.saturating_add(other.runs);
        self.missed = self.missed.saturating_add(other.missed);
        self.missed_tests.extend_from_slice(&other.missed_tests);
        self.missed_tests.drain(..self.missed_tests.len().saturating_sub(NAMED));
        self.saved_ms = self.saved_ms.saturating_add(other.saved_ms);
        self.total_ms = self.total_ms.saturating_add(other.total_ms);
    }
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (runs, missed) =
            (count(self.runs as usize, "whole run"), count(self.missed as usize, "failure"));
        let [saved, total] = [self.saved_ms, self.total_ms].map(|it| it as f64 / 1000.0);
        write!(f, "in {runs}, `--affected` would have missed {missed}")?;
        self.missed_tests.last().iter().try_for_each(|test| write!(f, " (last {test})"))?;
        write!(f, " and saved {saved:.1} s of {total:.1} s")
    }
}
