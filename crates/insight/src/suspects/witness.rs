//! What a test ran, in today's line numbers.

use knockon_model::{Context, ContextKind, LineMap, LineSet, RepoPath, TestTrace, Traces};
use rustc_hash::FxHashMap;

/// A run's traces, with where its lines are today.
#[derive(Debug)]
pub struct CarriedRun<'a> {
    traces: &'a Traces,
    /// For each of the traces' files. `None` if it is gone, or its content was not known.
    maps: Vec<Option<LineMap>>,
    index: FxHashMap<&'a RepoPath, usize>,
}

/// One test in one run.
#[derive(Clone, Copy, Debug)]
pub struct Sighting<'a> {
    pub run: &'a CarriedRun<'a>,
    pub test: &'a TestTrace,
}

/// A test's newest trace, and the one from before the change.
#[derive(Clone, Copy, Debug)]
pub struct Witness<'a> {
    pub now: Sighting<'a>,
    pub before: Option<Sighting<'a>>,
}

impl<'a> CarriedRun<'a> {
    pub fn new(traces: &'a Traces, map: impl FnMut(&RepoPath) -> Option<LineMap>) -> Self {
        let index = traces.files.iter().zip(0..).collect();
        Self { traces, maps: traces.files.iter().map(map).collect(), index }
    }

    pub fn sightings(&'a self) -> impl Iterator<Item = Sighting<'a>> {
        self.traces.tests.iter().map(move |test| Sighting { run: self, test })
    }

    pub(super) fn map(&self, path: &RepoPath) -> Option<&LineMap> {
        self.maps[*self.index.get(path)?].as_ref()
    }

    /// The lines that ran once for many tests, such as at import.
    pub(super) fn shared_lines(&self) -> impl Iterator<Item = Ran<'_>> {
        let is_shared = |it: &&Context| {
            matches!(
                it.kind,
                ContextKind::Import(_) | ContextKind::Cached(_) | ContextKind::Everyone
            )
        };
        self.traces.contexts.iter().filter(is_shared).flat_map(|context| self.lines_of(context))
    }

    fn lines_of(&'a self, context: &'a Context) -> impl Iterator<Item = Ran<'a>> {
        context.lines.iter().filter_map(|(file, lines)| {
            let map = self.maps[*file as usize].as_ref()?;
            Some(Ran { path: &self.traces.files[*file as usize], lines, map })
        })
    }
}

impl<'a> Sighting<'a> {
    /// Whether the trace shows all that the test ran.
    pub(super) fn is_whole(self) -> bool {
        self.test.trusted && self.contexts().all(|context| !context.subprocess)
    }

    pub(super) fn lines(self) -> impl Iterator<Item = Ran<'a>> {
        self.contexts().flat_map(|context| self.run.lines_of(context))
    }

    pub(super) fn opened(self, path: &RepoPath) -> bool {
        let Some(&file) = self.run.index.get(path) else { return false };
        self.contexts().any(|context| context.opened.contains(&(file as u32)))
    }

    fn contexts(self) -> impl Iterator<Item = &'a Context> {
        self.run.traces.contexts_of(self.test)
    }
}

/// The lines of one file that ran, in the numbers of their run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ran<'a> {
    pub path: &'a RepoPath,
    lines: &'a LineSet,
    map: &'a LineMap,
}

impl Ran<'_> {
    /// Those that are still as they were.
    pub fn unedited(self) -> impl Iterator<Item = u32> {
        self.lines.iter().filter_map(|line| self.map.line(line))
    }

    /// With them, the lines that took the place of edited ones.
    pub fn with_successors(self) -> Vec<u32> {
        let mut lines: Vec<_> = self.unedited().collect();
        for hunk in self.map.hunks().iter().filter(|hunk| hunk.old_len > 0) {
            let new = hunk.new_start..hunk.new_start + hunk.new_len;
            if hunk.old_len == hunk.new_len {
                let pairs = (hunk.old_start..).zip(new);
                lines
                    .extend(pairs.filter(|(old, _)| self.lines.contains(*old)).map(|(_, new)| new));
            } else if self.lines.touches(hunk.old_start, hunk.old_start + hunk.old_len - 1) {
                lines.extend(new);
            }
        }
        lines
    }

    /// Whether any was deleted from just before today's line `gap`, or replaced from there on.
    pub fn was_deleted_at(self, gap: u32) -> bool {
        let hunks = self.map.hunks();
        hunks.get(hunks.partition_point(|hunk| hunk.new_start < gap)).is_some_and(|hunk| {
            hunk.new_start == gap
                && hunk.old_len > 0
                && self.lines.touches(hunk.old_start, hunk.old_start + hunk.old_len - 1)
        })
    }
}

/// Whether today's `line` stands for exactly one old line, so that two traces can be compared on it.
pub(super) fn has_counterpart(map: &LineMap, line: u32) -> bool {
    let started = &map.hunks()[..map.hunks().partition_point(|hunk| hunk.new_start <= line)];
    started.last().is_none_or(|it| it.old_len == it.new_len || line >= it.new_start + it.new_len)
}
