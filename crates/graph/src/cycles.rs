//! Groups of files that import each other, and a shortest cycle in each.

use knockon_model::{FileId, Language, Tree};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::{Edge, EdgeKind, Graph, support};

/// Proving a cycle shortest is quadratic at worst, so the search of a group may follow this many
/// edges for each that the group has.
const EFFORT: usize = 256;

/// Files that can each reach all the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cycle {
    /// In path order.
    pub files: Vec<FileId>,
    /// Each imports the next, and the last is the first again.
    pub example: Vec<FileId>,
    /// False if the search ran out of effort, so that a shorter example may exist.
    pub shortest: bool,
}

impl Graph {
    /// The groups that the edges which `counts` accepts tie together, largest first.
    pub fn cycles(&self, counts: impl Fn(FileId, Edge) -> bool) -> Vec<Cycle> {
        let edges = self.edges().filter(|&(from, edge)| counts(from, edge));
        let graph = DiGraph::<(), ()>::from_edges(edges.map(|(from, edge)| (from.0, edge.file.0)));
        // Unlike petgraph's Tarjan, this one does not recurse.
        let groups = kosaraju_scc(&graph).into_iter().filter(|group| group.len() > 1);
        let cycles = groups.map(|group| {
            let mut files: Vec<_> = group.iter().map(|node| FileId(node.index() as u32)).collect();
            files.sort_unstable();
            let inside = |&from: &FileId| {
                let edges = self.dependencies(from).iter().filter(|&&edge| counts(from, edge));
                edges.filter_map(|edge| files.binary_search(&edge.file).ok()).collect()
            };
            let (example, shortest) = shortest_cycle(&files.iter().map(inside).collect::<Vec<_>>());
            Cycle { example: example.iter().map(|&index| files[index]).collect(), files, shortest }
        });
        let mut cycles: Vec<_> = cycles.collect();
        cycles.sort_by_key(|cycle| (std::cmp::Reverse(cycle.files.len()), cycle.files[0]));
        cycles
    }
}

/// Whether an edge is followed while its file loads, and is more than the way that its language
/// lays out a module.
pub fn binds_at_load(tree: &Tree, from: FileId, edge: Edge) -> bool {
    let (from, to) = (tree.path(from), tree.path(edge.file));
    let ecosystem = |path: &str| Language::of(path).map(Language::ecosystem);
    let shared = ecosystem(from).filter(|&it| Some(it) == ecosystem(to));
    edge.kind == EdgeKind::Import && !shared.is_some_and(|it| (support(it).is_layout)(from, to))
}

/// `next` is strongly connected, and each of its lists is sorted.
fn shortest_cycle(next: &[Vec<usize>]) -> (Vec<usize>, bool) {
    let mut closes_a_cycle = vec![false; next.len()];
    for (from, targets) in next.iter().enumerate() {
        for &to in targets {
            if next[to].binary_search(&from).is_ok() {
                return (vec![from, to, from], true);
            }
            closes_a_cycle[to] |= to < from;
        }
    }
    let edges: usize = next.iter().map(Vec::len).sum();
    let mut effort = edges.saturating_mul(EFFORT);
    let mut best: Vec<usize> = Vec::new();
    // For each node, the search that last reached it and the node that it came from.
    let mut seen = vec![(usize::MAX, 0); next.len()];
    // A cycle is found from its lowest node, so each search leaves out the nodes before its start.
    for start in (0..next.len()).filter(|&start| closes_a_cycle[start]) {
        if effort == 0 {
            return (best, false);
        }
        let (mut level, mut length) = (vec![start], 1);
        while !level.is_empty() && (best.is_empty() || length + 1 < best.len()) {
            if let Some(&last) = level.iter().find(|&&at| next[at].binary_search(&start).is_ok()) {
                let back = |&at: &usize| (at != start).then(|| seen[at].1);
                best = std::iter::successors(Some(last), back).collect();
                best.reverse();
                best.push(start);
                break;
            }
            for from in std::mem::take(&mut level) {
                effort = effort.saturating_sub(next[from].len());
                for &to in &next[from] {
                    if to > start && seen[to].0 != start {
                        seen[to] = (start, from);
                        level.push(to);
                    }
                }
            }
            length += 1;
        }
        // No pair imports each other, so three files is the least, and a bare ring has one cycle.
        if best.len() == 4 || edges == next.len() {
            break;
        }
    }
    (best, true)
}

#[cfg(test)]
mod tests {
    use knockon_model::RepoPath;
    use proptest::prelude::*;

    use super::*;

    fn import(to: u32) -> Edge {
        Edge { file: FileId(to), kind: EdgeKind::Import, line: 1 }
    }

    fn graph(files: u32, pairs: impl IntoIterator<Item = (u32, u32)>) -> Graph {
        let mut edges = vec![Vec::new(); files as usize];
        for (from, to) in pairs {
            edges[from as usize].push(import(to));
        }
        Graph::new(edges)
    }

    #[test]
    fn a_long_ring_needs_no_stack() {
        let files = 50_000;
        let cycles = graph(files, (0..files).map(|at| ((at + 1) % files, at))).cycles(|_, _| true);
        assert_eq!((cycles.len(), cycles[0].example.len(), cycles[0].shortest), (1, 50_001, true));
    }

    #[test]
    fn a_modules_layout_is_no_cycle() {
        let paths = ["a.rs", "a/b.rs", "c.rs", "lib.rs", "p/x.go", "p/y.go", "q/z.go"];
        let tree = Tree::new(paths.map(RepoPath::from_normal).to_vec());
        let id = |path| tree.id(path).unwrap();
        let binds = |from, to| binds_at_load(&tree, id(from), import(id(to).0));
        assert!(!binds("a/b.rs", "a.rs") && !binds("a/b.rs", "lib.rs"));
        assert!(!binds("p/x.go", "p/y.go"));
        assert!(binds("a.rs", "a/b.rs") && binds("a/b.rs", "c.rs") && binds("p/x.go", "q/z.go"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { ..Default::default() })]

        #[test]
        fn groups_and_examples_agree_with_a_search_from_every_file(
            pairs in prop::collection::vec((0..24u32, 0..24u32), 20..45),
        ) {
            let graph = graph(24, pairs);
            let round_trip = |file| {
                let next = graph.dependencies(file).iter().map(|edge| edge.file);
                graph.reach_dependencies(next).step(file).map(|step| step.distance as usize + 1)
            };
            let cycles = graph.cycles(|_, _| true);
            let on_a_cycle = (0..24).map(FileId).filter_map(round_trip).count();
            assert_eq!(cycles.iter().map(|cycle| cycle.files.len()).sum::<usize>(), on_a_cycle);
            for Cycle { files, example, .. } in cycles {
                assert_eq!(files.into_iter().filter_map(round_trip).min(), Some(example.len() - 1));
                assert_eq!(example.first(), example.last());
                for pair in example.windows(2) {
                    assert!(graph.dependencies(pair[0]).contains(&import(pair[1].0)));
                }
            }
        }
    }
}
