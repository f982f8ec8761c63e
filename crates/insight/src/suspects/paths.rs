//! The failed of one failing test, and where it parts from that of its last pass.

use knockon_model::{FailureRecord, RepoPath};
use knockon_syntax::Role;
use rustc_hash::FxHashMap;

use super::carried::{CarriedTrace, TracePair, has_counterpart};
use super::program::{Node, Nodes, Program, Sources};
use super::signs::Sign;

/// The statements that a test ran, now and before the change.
#[derive(Debug)]
pub(super) struct Paths<'a> {
    program: &'a Program,
    pub ran: Nodes,
    before: Option<(CarriedTrace<'a>, Nodes)>,
}

impl<'a> Paths<'a> {
    pub fn of(program: &'a Program, traces: TracePair<'a>) -> Self {
        let nodes = |trace: CarriedTrace<'a>| {
            trace.lines().flat_map(|it| program.nodes_at(it.path, it.with_successors())).collect()
        };
        let before = traces.before.filter(|it| it.is_whole());
        Self { program, ran: nodes(traces.now), before: before.map(|it| (it, nodes(it))) }
    }

    pub fn differ(&self) -> bool {
        let Some((_, before)) = &self.before else { return false };
        self.ran.symmetric_difference(before).any(|node| self.ran_before(*node).is_some())
    }

    /// `None` if that is not known, as for a line that was added.
    fn ran_before(&self, node: Node) -> Option<bool> {
        let (trace, nodes) = self.before.as_ref()?;
        let map = trace.run.map(self.program.path(node))?;
        has_counterpart(map, self.program.statement(node).line).then(|| nodes.contains(&node))
    }

    fn is_gained(&self, node: Node) -> bool {
        self.ran.contains(&node) && self.ran_before(node) == Some(false)
    }

    fn is_lost(&self, node: Node) -> bool {
        !self.ran.contains(&node) && self.ran_before(node) == Some(true)
    }

    fn is_common(&self, node: Node) -> bool {
        self.ran.contains(&node) && !self.is_gained(node)
    }

    /// It leads somewhere that it did not.
    pub fn turns(&self, node: Node) -> bool {
        self.is_common(node) && self.program.next(node).any(|next| self.is_gained(next))
    }

    /// It chooses, and no longer leads somewhere that it did. In a failing test that may only
    /// mean that the test stopped sooner.
    pub fn skips(&self, node: Node) -> bool {
        matches!(self.program.statement(node).role, Role::Branch | Role::For)
            && self.is_common(node)
            && self.program.next(node).any(|next| self.is_lost(next))
    }

    /// It is a condition that has only ever come out one way, the same before and after.
    fn is_steady(&self, node: Node) -> bool {
        let statement = self.program.statement(node);
        let is_untaken = |next: Node| {
            // A body on its header's line cannot be told from the header.
            self.program.statement(next).line != statement.line
                && !self.ran.contains(&next)
                && self.ran_before(next) == Some(false)
        };
        statement.role == Role::Branch
            && self.ran_before(node) == Some(true)
            && self.program.next(node).any(is_untaken)
    }
}

#[derive(Debug)]
pub(super) struct FailedPath<'a> {
    pub paths: Paths<'a>,
    traces: TracePair<'a>,
    /// The traceback's statements in the project, deepest last.
    frames: Vec<Node>,
    /// Where it parts from its last pass, by function.
    partings: FxHashMap<Option<Node>, Vec<Node>>,
    /// It failed in its own last statement, so what it no longer runs was not merely cut off.
    ran_to_end: bool,
    feeds_parting: FxHashMap<Node, u32>,
    feeds_error: FxHashMap<Node, u32>,
}

impl<'a> FailedPath<'a> {
    pub fn of(
        program: &'a Program,
        record: &FailureRecord,
        traces: TracePair<'a>,
        defined: &[Node],
    ) -> Self {
        let paths = Paths::of(program, traces);
        let frames = record.failure.frames.iter().filter_map(|frame| {
            let path = frame.path.as_ref()?;
            let line = traces.now.run.map(path).map_or(Some(frame.line), |it| it.line(frame.line));
            program.node_at(path, line?)
        });
        let frames: Vec<_> = frames.collect();
        let is_own = |node: &Node| *program.path(*node) == *traces.now.file;
        let ran_before = paths.before.iter().flat_map(|(_, nodes)| nodes);
        let ran_to_end = frames.last().is_some_and(is_own)
            && !ran_before.copied().filter(is_own).any(|node| paths.is_lost(node));
        let parts = |node: &Node| paths.turns(*node) || paths.skips(*node);
        let mut parted: Vec<_> = paths.ran.iter().copied().filter(parts).collect();
        parted.sort_unstable();
        let mut partings: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &node in &parted {
            partings.entry(program.function(node)).or_default().push(node);
        }
        if parted.iter().any(|node| paths.turns(*node)) {
            parted.retain(|node| paths.turns(*node));
        }
        let sources = Sources::new(program, &paths.ran, defined);
        let (feeds_parting, feeds_error) =
            (sources.feeding(parted), sources.feeding(frames.last().copied()));
        Self { paths, traces, frames, partings, ran_to_end, feeds_parting, feeds_error }
    }

    /// Whether its last pass ran lines since deleted from before `gap`. `None` with no such pass.
    pub fn ran_deleted(&self, path: &RepoPath, gap: u32) -> Option<bool> {
        let mut lines = self.traces.before.filter(|it| it.run.map(path).is_some())?.lines();
        Some(lines.any(|it| it.path == path && it.was_deleted_at(gap)))
    }

    /// Whether such lines ran at import or for a cache, in the run of its last pass.
    pub fn loaded_deleted(&self, path: &RepoPath, gap: u32) -> bool {
        let mut lines = self.traces.before.into_iter().flat_map(|it| it.run.shared_lines());
        lines.any(|it| it.path == path && it.was_deleted_at(gap))
    }

    /// What speaks for and against `node`, each with a strength up to 1.
    pub fn signs(&self, node: Node) -> Vec<(Sign, f64)> {
        let (paths, program) = (&self.paths, self.paths.program);
        let partings = self.partings.get(&program.function(node)).into_iter().flatten();
        let mut others = partings.copied().filter(|other| *other != node);
        let is_after =
            |other| program.can_precede(other, node) && !program.can_precede(node, other);
        let is_raised = self.frames.last() == Some(&node);
        let is_on_traceback = self.frames.contains(&node);
        let (turns, skips) = (paths.turns(node), paths.skips(node));
        let is_same = !turns && !skips;
        let facts = [
            (Sign::Raised, is_raised),
            (Sign::OnTraceback, is_on_traceback && !is_raised),
            (
                Sign::BeforeTraceback,
                !is_on_traceback && self.frames.iter().any(|it| program.can_precede(node, *it)),
            ),
            (Sign::Turns, turns),
            (Sign::Skips, skips && !turns && self.ran_to_end),
            (Sign::MaySkip, skips && !turns && !self.ran_to_end),
            (Sign::Steady, is_same && !is_raised && paths.is_steady(node)),
            (Sign::NewlyRun, paths.is_gained(node)),
            (Sign::AfterParting, others.any(is_after)),
        ];
        let near = |steps: &FxHashMap<Node, u32>| steps.get(&node).map(|it| 1.0 / f64::from(*it));
        let facts = facts.into_iter().filter(|(_, holds)| *holds).map(|(sign, _)| (sign, 1.0));
        facts
            .chain(near(&self.feeds_parting).map(|it| (Sign::FeedsParting, it)))
            .chain(near(&self.feeds_error).map(|it| (Sign::FeedsError, it)))
            .collect()
    }
}
