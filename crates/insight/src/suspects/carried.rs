//! What a test ran, in today's line numbers.

use knockon_model::{
    ContentId, Context, Evidence, LineMap, LineSet, Manifest, RecordedTrace, RepoPath, RunNumber,
};
use rustc_hash::FxHashMap;

/// A run's traces, with where its lines are today.
#[derive(Debug)]
pub(super) struct CarriedRun<'a> {
    evidence: &'a Evidence,
    number: RunNumber,
    /// For each file that differs today. `None` if it is gone, or its content was not known.
    maps: FxHashMap<RepoPath, Option<LineMap>>,
    unchanged: LineMap,
}

/// One test in one run.
#[derive(Clone, Copy, Debug)]
pub(super) struct CarriedTrace<'a> {
    pub run: &'a CarriedRun<'a>,
    pub file: &'a RepoPath,
    pub trace: &'a RecordedTrace,
}

/// A test's newest trace, and the one from before the change.
#[derive(Clone, Copy, Debug)]
pub(super) struct TracePair<'a> {
    pub now: CarriedTrace<'a>,
    pub before: Option<CarriedTrace<'a>>,
}

impl<'a> CarriedRun<'a> {
    pub fn new(
        evidence: &'a Evidence,
        number: RunNumber,
        today: &Manifest,
        mut line_map: impl FnMut(&RepoPath, ContentId) -> Option<LineMap>,
    ) -> Self {
        let then = evidence.manifest(number);
        let map = |path: RepoPath| {
            let map = then.get(&path).and_then(|content| line_map(&path, content));
            (path, map)
        };
        let maps = then.differences(today).into_iter().map(map).collect();
        Self { evidence, number, maps, unchanged: LineMap::default() }
    }

    pub fn map(&self, path: &RepoPath) -> Option<&LineMap> {
        self.maps.get(path).map_or(Some(&self.unchanged), Option::as_ref)
    }

    /// The lines that ran once for many tests, such as at import.
    pub fn shared_lines(&self) -> impl Iterator<Item = Ran<'_>> {
        self.evidence.shared_contexts(self.number).flat_map(|context| self.lines_of(context))
    }

    /// The scripts that were loaded, whose top level is in no trace.
    pub fn loaded_scripts(&self) -> impl Iterator<Item = &RepoPath> {
        let shared = self.evidence.shared_contexts(self.number);
        shared.flat_map(|it| &it.loaded).map(|at| &self.evidence.files[*at as usize])
    }

    fn lines_of(&'a self, context: &'a Context) -> impl Iterator<Item = Ran<'a>> {
        context.lines.iter().filter_map(|(file, lines)| {
            let path = &self.evidence.files[*file as usize];
            Some(Ran { path, lines, map: self.map(path)? })
        })
    }
}

impl<'a> CarriedTrace<'a> {
    /// Whether the trace shows all that the test ran.
    pub fn is_whole(self) -> bool {
        self.trace.trusted && self.contexts().all(|context| !context.subprocess)
    }

    /// Whether it is of a language whose statements can be followed.
    pub fn can_be_followed(self) -> bool {
        !self.file.ends_with(".go") && !self.file.ends_with(".rs")
    }

    /// What other tests ran, and may have left for this one.
    pub fn lines_of_others(self) -> impl Iterator<Item = Ran<'a>> {
        let others = self.run.evidence.contexts_of(self.trace).filter(|it| it.is_of_other_tests());
        others.flat_map(|context| self.run.lines_of(context))
    }

    pub fn lines(self) -> impl Iterator<Item = Ran<'a>> {
        self.contexts().flat_map(|context| self.run.lines_of(context))
    }

    pub fn opened(self, path: &RepoPath) -> bool {
        let mut opened = self.contexts().flat_map(|context| &context.opened);
        opened.any(|at| self.run.evidence.files[*at as usize] == *path)
    }

    /// Whether the file ran or was opened, for this test or for all.
    pub fn used(self, path: &RepoPath) -> bool {
        let evidence = self.run.evidence;
        let all = evidence.contexts_of(self.trace).chain(evidence.shared_contexts(self.run.number));
        all.flat_map(Context::files).any(|at| evidence.files[at as usize] == *path)
    }

    fn contexts(self) -> impl Iterator<Item = &'a Context> {
        self.run.evidence.contexts_of(self.trace).filter(|it| !it.is_of_other_tests())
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
