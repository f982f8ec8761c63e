//! Following lines from one content of a file to another, without keeping either.

use imara_diff::{Algorithm, Diff, InternedInput};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Hunk, LineSet, Span};

/// A hash of each line of a content, whatever its line ends.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LineHashes(Vec<u32>);

impl LineHashes {
    pub fn of(bytes: &[u8]) -> Self {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let hash = |line: &[u8]| {
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            xxh3_64(line.strip_suffix(b"\r").unwrap_or(line)) as u32
        };
        Self(bytes.split_inclusive(|byte| *byte == b'\n').map(hash).collect())
    }
}

impl FromIterator<u32> for LineHashes {
    fn from_iter<I: IntoIterator<Item = u32>>(hashes: I) -> Self {
        Self(hashes.into_iter().collect())
    }
}

/// Where the lines of an old content are in a new one. The default maps each line to itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineMap {
    hunks: Vec<Hunk>,
}

impl LineMap {
    pub fn between(old: &LineHashes, new: &LineHashes) -> Self {
        let mut input = InternedInput::default();
        input.update_before(old.0.iter().copied());
        input.update_after(new.0.iter().copied());
        let mut diff = Diff::compute(Algorithm::Histogram, &input);
        diff.postprocess_no_heuristic(&input);
        let hunks = diff.hunks().map(|hunk| Hunk {
            old_start: hunk.before.start + 1,
            old_len: hunk.before.end - hunk.before.start,
            new_start: hunk.after.start + 1,
            new_len: hunk.after.end - hunk.after.start,
        });
        Self { hunks: hunks.collect() }
    }

    /// In file order.
    pub fn hunks(&self) -> &[Hunk] {
        &self.hunks
    }

    /// The new number of an old line; `None` if it was edited or removed.
    pub fn line(&self, old: u32) -> Option<u32> {
        let passed = self.hunks.partition_point(|hunk| hunk.old_start <= old);
        let Some(hunk) = self.hunks[..passed].last() else { return Some(old) };
        old.checked_sub(hunk.old_start + hunk.old_len)?.checked_add(hunk.new_start + hunk.new_len)
    }

    /// The old lines that some new ones are, or took the place of. `None` if all were only added.
    pub fn earlier(&self, new: Span) -> Option<Span> {
        let old =
            |line: u32, is_last: bool| match self.hunks.iter().rfind(|it| it.new_start <= line) {
                None => line,
                Some(it) if line >= it.new_start + it.new_len => {
                    line - it.new_start - it.new_len + it.old_start + it.old_len
                }
                Some(it) if it.old_len == it.new_len => line - it.new_start + it.old_start,
                Some(it) if is_last => it.old_start + it.old_len - 1,
                Some(it) => it.old_start,
            };
        Some(Span { first: old(new.first, false), last: old(new.last, true) })
            .filter(|it| it.first <= it.last)
    }

    /// The new numbers of those of `old` that are still there.
    pub fn carry(&self, old: &LineSet) -> LineSet {
        old.iter().filter_map(|line| self.line(line)).collect()
    }

    /// The new lines that no old line leads to.
    pub fn edited(&self) -> LineSet {
        let written = self.hunks.iter().map(|it| (it.new_start, it.new_start + it.new_len - 1));
        LineSet::from_ranges(written)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn line_ends_do_not_matter() {
        assert_eq!(LineHashes::of(b"\xef\xbb\xbfa\r\n\r\nb\r\n"), LineHashes::of(b"a\n\nb"));
    }

    #[test]
    fn lines_move_past_an_insertion_and_an_edit() {
        let map = LineMap::between(&LineHashes::of(b"a\nb\nc\n"), &LineHashes::of(b"x\na\nB\nc\n"));
        assert_eq!(map.carry(&(1..=3).collect()).to_string(), "2,4");
        assert_eq!(map.edited().to_string(), "1,3");
    }

    proptest! {
        #[test]
        fn each_new_line_is_edited_or_comes_from_one_equal_old_line(
            old in prop::collection::vec(0..6u32, 0..30),
            new in prop::collection::vec(0..6u32, 0..30),
        ) {
            let map = LineMap::between(&LineHashes(old.clone()), &LineHashes(new.clone()));
            let mut reached = Vec::new();
            for (number, hash) in (1..).zip(&old) {
                if let Some(line) = map.line(number) {
                    prop_assert_eq!(new[line as usize - 1], *hash);
                    reached.push(line);
                }
            }
            prop_assert!(reached.is_sorted_by(|a, b| a < b));
            let all: LineSet = (1..=new.len() as u32).collect();
            prop_assert_eq!(all.difference(&reached.into_iter().collect()), map.edited());
        }
    }
}
