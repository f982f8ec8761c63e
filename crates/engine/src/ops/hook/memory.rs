//! What the stop hook remembers from one call to the next.

use std::collections::{BTreeSet, VecDeque};

use knockon_model::TestId;
use serde::{Deserialize, Serialize};

use crate::Call;
use crate::ops::check::Check;

const MEMORY: &str = "hook.json";
const MOST_CONTENTS: usize = 50;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Memory {
    /// The commit that the change was counted from.
    base: Option<String>,
    /// The tests that fail there too.
    pub older_failures: BTreeSet<TestId>,
    pub holds_in_a_row: u32,
    /// The digests of contents on which there is no more to say, newest first.
    seen: VecDeque<u64>,
}

impl Memory {
    pub fn load(call: Call<'_>, answer: &Check) -> Self {
        let mut memory: Self = call.workspace.cached_json(MEMORY).unwrap_or_default();
        let base = answer.base.as_ref().and_then(|base| base.commit.clone());
        let is_same_base = std::mem::replace(&mut memory.base, base.clone()) == base;
        // Once it is mended, to break it again is the change's doing.
        let is_open =
            |test: &TestId| answer.failures.iter().any(|it| it.summary.test_name == *test);
        memory.older_failures.retain(|test| is_same_base && is_open(test));
        memory
    }

    pub fn save(&self, call: Call<'_>) {
        call.workspace.cache_json(MEMORY, self);
    }

    pub fn has_seen(&self, content: Option<u64>) -> bool {
        content.is_some_and(|it| self.seen.contains(&it))
    }

    pub fn add_seen(&mut self, content: Option<u64>) {
        content.into_iter().for_each(|it| self.seen.push_front(it));
        self.seen.truncate(MOST_CONTENTS);
    }
}
