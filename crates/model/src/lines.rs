//! Sets of line numbers.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The highest line number that a report may name.
pub const MAX_LINE: u32 = 10_000_000;

/// A set of line numbers, written as ranges: `3-5,9`.
#[derive(Clone, Default, PartialEq, Eq, Hash, JsonSchema)]
#[schemars(inline, description = "Line ranges, such as 3-5,9")]
pub struct LineSet(
    // Inclusive, sorted, and never touching each other. Shared, since a report's lines are held
    // both as parsed and as matched to files.
    #[schemars(with = "String")] Arc<[(u32, u32)]>,
);

impl LineSet {
    /// The union of inclusive ranges, given in any order. Backward ranges are empty.
    pub fn from_ranges(ranges: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let mut ranges: Vec<_> = ranges.into_iter().collect();
        ranges.retain(|(first, last)| first <= last);
        ranges.sort();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(ranges.into())
    }

    pub fn ranges(&self) -> &[(u32, u32)] {
        &self.0
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.0.iter().flat_map(|&(first, last)| first..=last)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|(first, last)| (last - first) as usize + 1).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn first(&self) -> Option<u32> {
        self.0.first().map(|range| range.0)
    }

    pub fn contains(&self, line: u32) -> bool {
        self.touches(line, line)
    }

    /// Whether any line from `first` to `last` is in the set.
    pub fn touches(&self, first: u32, last: u32) -> bool {
        let at = self.0.partition_point(|range| range.1 < first);
        self.0.get(at).is_some_and(|range| range.0 <= last)
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::from_ranges(self.0.iter().chain(other.ranges()).copied())
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.difference(&self.difference(other))
    }

    pub fn difference(&self, other: &Self) -> Self {
        let (mut kept, mut start) = (Vec::with_capacity(self.0.len()), 0);
        for &(first, last) in self.ranges() {
            let mut next = Some(first);
            start += other.0[start..].partition_point(|hole| hole.1 < first);
            for hole in other.0[start..].iter().take_while(|hole| hole.0 <= last) {
                if let Some(from) = next.filter(|from| *from < hole.0) {
                    kept.push((from, hole.0 - 1));
                }
                next = hole.1.checked_add(1);
            }
            kept.extend(next.filter(|from| *from <= last).map(|from| (from, last)));
        }
        Self(kept.into())
    }
}

impl FromIterator<u32> for LineSet {
    fn from_iter<I: IntoIterator<Item = u32>>(lines: I) -> Self {
        // Lines mostly arrive in order, so runs are joined before anything is sorted.
        let mut runs: Vec<(u32, u32)> = Vec::new();
        for line in lines {
            match runs.last_mut() {
                Some(run) if run.1.checked_add(1) == Some(line) => run.1 = line,
                _ => runs.push((line, line)),
            }
        }
        Self::from_ranges(runs)
    }
}

impl fmt::Display for LineSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (first, last)) in self.0.iter().enumerate() {
            let comma = if index == 0 { "" } else { "," };
            if first == last {
                write!(f, "{comma}{first}")?;
            } else {
                write!(f, "{comma}{first}-{last}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for LineSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{self}]")
    }
}

impl FromStr for LineSet {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            match (first.parse(), last.parse()) {
                (Ok(first), Ok(last)) if first <= last && last <= MAX_LINE => Ok((first, last)),
                _ => Err(format!("{part:?} is not a range of lines")),
            }
        };
        let parts = text.split(',').filter(|part| !part.is_empty());
        Ok(Self::from_ranges(parts.map(range).collect::<Result<Vec<_>, _>>()?))
    }
}

impl Serialize for LineSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for LineSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn neighbours_join_into_ranges() {
        assert_eq!(LineSet::from_iter([9, 4, 3, 5, 4]).to_string(), "3-5,9");
    }

    proptest! {
        #[test]
        fn set_operations_agree_with_a_plain_set(
            a in prop::collection::btree_set(1..40u32, 0..30),
            b in prop::collection::btree_set(1..40u32, 0..30),
        ) {
            let set = |lines: &BTreeSet<u32>| lines.iter().copied().collect::<LineSet>();
            prop_assert_eq!(set(&a).union(&set(&b)), set(&(&a | &b)));
            prop_assert_eq!(set(&a).intersection(&set(&b)), set(&(&a & &b)));
            prop_assert_eq!(set(&a).difference(&set(&b)), set(&(&a - &b)));
            prop_assert_eq!(set(&a).len(), a.len());
            prop_assert_eq!(set(&a).touches(10, 12), a.range(10..=12).next().is_some());
            prop_assert_eq!(set(&a).to_string().parse(), Ok(set(&a)));
        }
    }
}
