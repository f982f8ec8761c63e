//! Pairs deleted files with new ones that are much like them, as git does once both are staged.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

/// As git's `diff.renameLimit`. With more files on either side, only exact copies are paired.
pub const LIMIT: usize = 1000;

/// The bytes that each distinct line takes up in a content.
pub struct Lines {
    sizes: FxHashMap<u64, usize>,
    total: usize,
}

impl Lines {
    pub fn of(content: &[u8]) -> Self {
        let mut sizes = FxHashMap::default();
        for line in content.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end) {
            *sizes.entry(xxh3_64(line)).or_default() += line.len();
        }
        Self { total: sizes.values().sum(), sizes }
    }
}

/// Indexes into `old` and `new`, each at most once. Half of the larger content must be shared.
pub fn pairs(old: &[Lines], new: &[Lines]) -> Vec<(usize, usize)> {
    let mut holders = FxHashMap::<_, Vec<_>>::default();
    for (at, lines) in old.iter().enumerate() {
        lines
            .sizes
            .iter()
            .for_each(|(line, size)| holders.entry(line).or_default().push((at, *size)));
    }
    let mut alike = Vec::new();
    for (to, lines) in new.iter().enumerate() {
        let mut shared = vec![0; old.len()];
        for (line, size) in &lines.sizes {
            holders
                .get(line)
                .into_iter()
                .flatten()
                .for_each(|(at, it)| shared[*at] += size.min(it));
        }
        for (from, shared) in shared.into_iter().enumerate().filter(|(_, shared)| *shared > 0) {
            let percent = 100 * shared / lines.total.max(old[from].total);
            alike.extend((percent >= 50).then_some((100 - percent, from, to)));
        }
    }
    alike.sort_unstable();
    let (mut is_old_free, mut is_new_free) = (vec![true; old.len()], vec![true; new.len()]);
    let mut pairs = Vec::new();
    for (_, from, to) in alike {
        if is_old_free[from] && is_new_free[to] {
            (is_old_free[from], is_new_free[to]) = (false, false);
            pairs.push((from, to));
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_goes_to_the_one_most_like_it() {
        let all = |texts: &[&str]| -> Vec<_> {
            texts.iter().map(|it| Lines::of(it.as_bytes())).collect()
        };
        let old = all(&["a\nb\nc\nd\n", "a\nb\nx\ny\n", "p\nq\nr\n", ""]);
        let new = all(&["a\r\nb\r\nx\r\nz\r\n", "a\nb\nc\ne\n", "p\ns\nt\n", ""]);
        assert_eq!(pairs(&old, &new), [(0, 1), (1, 0)]);
    }
}
