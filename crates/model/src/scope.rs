//! How much of a suite a run set out to test.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{RepoPath, TestId};

/// What a run left out, as its runner knows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    /// Only a report was seen, which does not say.
    #[default]
    Unknown,
    /// All that the suite's usual command runs.
    Whole,
    /// Never empty.
    Filtered(Vec<Filter>),
}

/// One way in which a run left tests out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    /// This argument of the user's may have chosen files or packages. Each of those ran whole.
    Files(String),
    /// This option of the user's, such as `-k`, chose tests. Each of those ran whole.
    Tests(String),
    /// This option, such as Go's `-short`, may leave out parts of a test, so a pass proves nothing.
    PartsOfTests(String),
    /// knockon left out the tests that the change cannot affect.
    Selection,
    /// The same, in a suite that has only run in this way. It also leaves out tests with no result.
    FirstSelection,
    /// It ran one share of the tests.
    Shard,
    /// It ran a step of the suite, such as a type check, and no test.
    Step,
    /// It ended before its last test.
    EarlyStop,
}

impl Scope {
    /// Whole, unless there is a filter.
    pub fn of(filters: Vec<Filter>) -> Self {
        if filters.is_empty() { Self::Whole } else { Self::Filtered(filters) }
    }

    pub fn filters(&self) -> &[Filter] {
        match self {
            Self::Filtered(filters) => filters,
            Self::Unknown | Self::Whole => &[],
        }
    }

    /// The option that may have left out parts of each test.
    pub fn shortened_by(&self) -> Option<&str> {
        self.filters().iter().find_map(|filter| match filter {
            Filter::PartsOfTests(option) => Some(option.as_str()),
            _ => None,
        })
    }
}

/// All the tests that a file had in one run, whether or not they ran. A run gives one only for a
/// file whose tests it is sure to know, and a file has passed only when each of them has.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestList {
    pub file: RepoPath,
    /// Empty for a file in which the runner finds no test.
    pub tests: Vec<TestId>,
    /// Those of `tests` that the project's own configuration leaves out of every usual run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deselected: Vec<TestId>,
}
