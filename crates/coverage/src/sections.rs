//! Gathers line records by file, by the rules that all formats share.

use std::collections::hash_map::Entry;
use std::mem;

use knockon_model::{FileCoverage, LineSet};
use rustc_hash::FxHashMap;

use crate::paths::PathContext;

/// The files of a report that is being read. Repeated sections and records merge.
#[derive(Default)]
pub struct Sections {
    /// Each file's first section, in its final form: most files have no other.
    files: FxHashMap<String, FileCoverage>,
    repeats: FxHashMap<String, Lines>,
    pub path_context: PathContext,
}

impl Sections {
    /// Adds one section, and leaves `lines` empty, with its memory, for the next.
    pub fn add(&mut self, path: String, lines: &mut Lines) {
        match self.files.entry(path) {
            Entry::Vacant(first) => {
                first.insert(lines.take());
            }
            Entry::Occupied(known) => {
                let file = self.repeats.entry(known.key().clone()).or_default();
                file.hit.absorb(&mut lines.hit);
                file.missed.absorb(&mut lines.missed);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The files, sorted by path.
    pub fn finish(mut self) -> Vec<(String, FileCoverage)> {
        for (path, mut lines) in self.repeats {
            self.files.entry(path).or_default().merge(lines.take());
        }
        let mut files: Vec<_> = self.files.into_iter().collect();
        files.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        files
    }
}

/// Line records in any order. A line is covered if any of them says so.
#[derive(Default)]
pub struct Lines {
    hit: Ranges,
    missed: Ranges,
}

impl Lines {
    /// Line 0, where tools put code that has no source, is dropped.
    #[inline]
    pub fn record(&mut self, line: u32, hit: bool) {
        self.span(line, line, hit);
    }

    /// The lines from `first` to `last`, at the cost of one.
    #[inline]
    pub fn span(&mut self, first: u32, last: u32, hit: bool) {
        let first = first.max(1);
        if first <= last {
            if hit { &mut self.hit } else { &mut self.missed }.push(first, last);
        }
    }

    /// All of `files` as one. Merging them in pairs would be quadratic.
    pub fn union<Key>(files: &[(Key, &FileCoverage)]) -> FileCoverage {
        if let [(_, only)] = files {
            return (*only).clone();
        }
        let mut all = Self::default();
        for (_, file) in files {
            all.hit.ranges.extend(file.covered.ranges());
            all.missed.ranges.extend(file.uncovered.ranges());
        }
        all.take()
    }

    pub fn take(&mut self) -> FileCoverage {
        let covered = self.hit.take();
        let uncovered = self.missed.take().difference(&covered);
        FileCoverage { covered, uncovered }
    }
}

/// Inclusive ranges that may overlap. They are joined whenever their number has doubled, so memory
/// follows the distinct lines, however often a report repeats them.
#[derive(Default)]
struct Ranges {
    ranges: Vec<(u32, u32)>,
    joined: usize,
}

impl Ranges {
    /// Fewer are not worth sorting before the end.
    const SLACK: usize = 256;

    #[inline]
    fn push(&mut self, first: u32, last: u32) {
        match self.ranges.last_mut() {
            Some(open) if open.1 + 1 == first => open.1 = last,
            _ => {
                self.ranges.push((first, last));
                self.join_if_doubled();
            }
        }
    }

    fn take(&mut self) -> LineSet {
        self.joined = 0;
        LineSet::from_ranges(self.ranges.drain(..))
    }

    fn absorb(&mut self, other: &mut Self) {
        self.ranges.append(&mut other.ranges);
        other.joined = 0;
        self.join_if_doubled();
    }

    fn join_if_doubled(&mut self) {
        if self.ranges.len() > 2 * self.joined + Self::SLACK {
            self.ranges = LineSet::from_ranges(mem::take(&mut self.ranges)).ranges().to_vec();
            self.joined = self.ranges.len();
        }
    }
}
