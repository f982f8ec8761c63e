//! Evidence, and the content that it was gathered from.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Audit, Outcome, RepoPath, Scope, TestResult};

/// Where a set of results came from. A run never changes once it is recorded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// Unique across machines.
    pub id: String,
    /// When the tests ended.
    pub time: Timestamp,
    /// When they began, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started: Option<Timestamp>,
    pub commit: Option<String>,
    /// The branch that was checked out. Its results are kept for as long as it exists.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// Names the environment. Only a pass under the same label resolves a failure.
    pub label: String,
    #[serde(default)]
    pub scope: Scope,
    /// False if it was cut short.
    pub complete: bool,
    /// The content was not seen while the tests ran, but taken from the files at import.
    pub assumed: bool,
    /// It is one failure that was typed in.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub registered: bool,
    /// The reports inside the project that it was read from.
    pub reports: Vec<RepoPath>,
    /// Present if it ran one share of the tests.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// Present if it was whole, and there were earlier results to select by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audit: Option<Audit>,
    #[serde(flatten)]
    pub counts: Counts,
}

impl Run {
    /// When the files had the content that it ran on. Results are ordered by this, since a slow run
    /// on old code can end after a quick one on new code.
    pub fn content_time(&self) -> Timestamp {
        self.started.map_or(self.time, |started| started.min(self.time))
    }

    /// Whether it was cut short with no failing test to show for it.
    pub fn has_crashed(&self) -> bool {
        !self.complete && self.counts.failed == 0
    }
}

/// One of the runs that together make a whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// From 1 to `count`.
    pub index: u32,
    pub count: u32,
    /// The same, on any machine, for the shards of one split of one suite on one content.
    pub group: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Counts {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
    /// Passed on a retry; also counted as passed.
    pub flaky: u32,
}

impl Counts {
    pub fn of<'a>(results: impl IntoIterator<Item = &'a TestResult>) -> Self {
        let mut counts = Self::default();
        for result in results {
            match result.outcome {
                Outcome::Passed => counts.passed += 1,
                Outcome::Failed => counts.failed += 1,
                Outcome::Skipped => counts.skipped += 1,
            }
            counts.flaky += u32::from(result.flaky);
        }
        counts
    }
}

/// Identifies a file's content, whatever its line ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ContentId(pub u64);

impl ContentId {
    /// Stands for content that nobody saw. It differs from every content, and from itself.
    pub const UNKNOWN: Self = Self(0);

    pub fn of(bytes: &[u8]) -> Self {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        let mut start = 0;
        for carriage_return in memchr::memmem::find_iter(bytes, b"\r\n") {
            hasher.update(&bytes[start..carriage_return]);
            start = carriage_return + 1;
        }
        hasher.update(&bytes[start..]);
        Self(hasher.digest().max(1))
    }
}

/// The content of every file of the project at one moment, in path order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Manifest(pub Vec<(RepoPath, ContentId)>);

impl Manifest {
    pub fn get(&self, path: &str) -> Option<ContentId> {
        let at = self.0.binary_search_by(|(known, _)| known.as_str().cmp(path)).ok()?;
        Some(self.0[at].1)
    }

    /// Equal for equal content, apart from `reports`. `None` if some content is not known.
    pub fn digest(&self, reports: &BTreeSet<RepoPath>) -> Option<u64> {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        for (path, content) in self.0.iter().filter(|(path, _)| !reports.contains(path)) {
            (*content != ContentId::UNKNOWN).then_some(())?;
            hasher.update(path.as_bytes());
            hasher.update(&content.0.to_le_bytes());
        }
        Some(hasher.digest())
    }

    /// The paths that were added, removed or edited between the two.
    pub fn differences(&self, other: &Self) -> Vec<RepoPath> {
        let (mut ours, mut theirs) = (self.0.iter().peekable(), other.0.iter().peekable());
        let mut paths = Vec::new();
        while let (Some(a), Some(b)) = (ours.peek().copied(), theirs.peek().copied()) {
            let order = a.0.cmp(&b.0);
            match order {
                Ordering::Equal if a.1 == b.1 && a.1 != ContentId::UNKNOWN => {}
                Ordering::Equal | Ordering::Less => paths.push(a.0.clone()),
                Ordering::Greater => paths.push(b.0.clone()),
            }
            ours.next_if(|_| order.is_le());
            theirs.next_if(|_| order.is_ge());
        }
        paths.extend(ours.chain(theirs).map(|(path, _)| path.clone()));
        paths
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn manifest(files: &[(&str, u64)]) -> Manifest {
        Manifest(
            files.iter().map(|&(path, id)| (RepoPath::from_normal(path), ContentId(id))).collect(),
        )
    }

    #[test]
    fn line_ends_do_not_change_content() {
        assert_eq!(ContentId::of(b"a\r\nb\r\n"), ContentId::of(b"a\nb\n"));
        assert_ne!(ContentId::of(b"a\nb\n"), ContentId::of(b"a\nc\n"));
    }

    #[test]
    fn added_removed_edited_and_unseen_files_differ() {
        let old = manifest(&[("edited", 1), ("gone", 1), ("same", 1), ("unseen", 0)]);
        let new = manifest(&[("added", 1), ("edited", 2), ("same", 1), ("unseen", 0), ("z", 1)]);
        assert_eq!(old.differences(&new), ["added", "edited", "gone", "unseen", "z"]);
    }
}
