//! The statements of the files that failing tests ran, numbered as one list, and who feeds whom.

use std::collections::{BTreeSet, VecDeque};

use knockon_model::{Language, RepoPath};
use knockon_syntax::{Flow, Role, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Project;

/// Past this many steps a value has passed through too many hands to tell anything.
const LONGEST_CHAIN: u32 = 4;

/// A statement's number in the program.
pub(super) type Node = usize;
pub(super) type Nodes = FxHashSet<Node>;

#[derive(Debug, Default)]
pub(super) struct Program {
    files: Vec<File>,
    index: FxHashMap<RepoPath, usize>,
    /// Each statement's file.
    owners: Vec<usize>,
    /// By a name without its dot.
    readers: FxHashMap<String, Vec<Node>>,
}

#[derive(Debug)]
struct File {
    path: RepoPath,
    flow: Flow,
    first: Node,
}

impl Program {
    pub fn read(project: Project<'_>, paths: BTreeSet<&RepoPath>) -> Self {
        let mut program = Self::default();
        for path in paths.into_iter().filter(|path| Language::of(path).is_some()) {
            let flow = project.files.text(path).and_then(|text| knockon_syntax::flow(path, &text));
            let Some(flow) = flow else {
                continue;
            };
            let (file, first) = (program.files.len(), program.owners.len());
            for (node, statement) in (first..).zip(&flow.statements) {
                program.owners.push(file);
                for name in &statement.reads {
                    program.readers.entry(bare(name).to_owned()).or_default().push(node);
                }
            }
            program.index.insert(path.clone(), file);
            program.files.push(File { path: path.clone(), flow, first });
        }
        program
    }

    pub fn nodes_at(
        &self,
        path: &RepoPath,
        lines: impl IntoIterator<Item = u32>,
    ) -> impl Iterator<Item = Node> {
        let file = self.index.get(path).map(|file| &self.files[*file]);
        lines.into_iter().filter_map(move |line| Some(file?.first + file?.flow.at(line)?))
    }

    /// The statements of a file that are in no function.
    pub fn top_level(&self, path: &RepoPath) -> impl Iterator<Item = Node> {
        let file = self.index.get(path).map(|file| &self.files[*file]);
        let all = file.into_iter().flat_map(|file| (file.first..).zip(&file.flow.statements));
        all.filter(|(_, it)| it.function.is_none()).map(|(node, _)| node)
    }

    pub fn node_at(&self, path: &RepoPath, line: u32) -> Option<Node> {
        self.nodes_at(path, [line]).next()
    }

    pub fn path(&self, node: Node) -> &RepoPath {
        &self.file(node).path
    }

    pub fn statement(&self, node: Node) -> &Statement {
        &self.file(node).flow.statements[node - self.file(node).first]
    }

    pub fn next(&self, node: Node) -> impl Iterator<Item = Node> {
        let first = self.file(node).first;
        self.statement(node).next.iter().map(move |at| first + at)
    }

    /// The definition of the function that `node` is in.
    pub fn function(&self, node: Node) -> Option<Node> {
        Some(self.file(node).first + self.statement(node).function?)
    }

    /// Whether `earlier` can run before `later` in one call of one function.
    pub fn can_precede(&self, earlier: Node, later: Node) -> bool {
        let file = self.file(earlier);
        self.owners[earlier] == self.owners[later]
            && file.flow.can_precede(earlier - file.first, later - file.first)
    }

    /// The statements whose running shows that `node` mattered. Outside a function, where it runs
    /// once for all tests, those are the ones that use what it defines.
    pub fn proxies(&self, node: Node) -> Vec<Node> {
        let (mut found, mut waiting) = (Nodes::from_iter([node]), vec![node]);
        while let Some(node) = waiting.pop() {
            let statement = self.statement(node);
            if statement.role == Role::Function {
                found.extend(
                    Some(node + 1)
                        .filter(|it| *it < self.owners.len() && self.function(*it) == Some(node)),
                );
            } else if statement.function.is_none() {
                let readers = statement.writes.iter().filter_map(|it| self.readers.get(bare(it)));
                waiting.extend(readers.flatten().filter(|reader| found.insert(**reader)));
            }
        }
        found.into_iter().collect()
    }

    fn file(&self, node: Node) -> &File {
        &self.files[self.owners[node]]
    }
}

/// Where the values of one test's statements can have come from.
#[derive(Debug)]
pub(super) struct Sources<'a> {
    program: &'a Program,
    ran: &'a Nodes,
    /// By name, and for a variable by its function too.
    writers: FxHashMap<(Option<Node>, &'a str), Vec<Node>>,
}

impl<'a> Sources<'a> {
    /// `defined` are statements outside functions that may matter, though no test runs them.
    pub fn new(program: &'a Program, ran: &'a Nodes, defined: &[Node]) -> Self {
        let mut writers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &node in ran.iter().chain(defined) {
            let (statement, function) = (program.statement(node), program.function(node));
            for name in &statement.writes {
                let scope = function.filter(|_| !name.starts_with('.'));
                writers.entry((scope, bare(name))).or_default().push(node);
            }
            // To name a function is to read its results.
            if let Some(function) = function.filter(|_| statement.role == Role::Result) {
                let name = &program.statement(function).writes[0];
                writers.entry((None, name)).or_default().push(node);
            }
        }
        Self { program, ran, writers }
    }

    /// The statements whose values reach any of `ends`, each with the number of steps.
    pub fn feeding(&self, ends: impl IntoIterator<Item = Node>) -> FxHashMap<Node, u32> {
        let mut steps = FxHashMap::default();
        let mut waiting: VecDeque<_> = ends.into_iter().map(|node| (node, 0)).collect();
        // What a name brings from outside a function is the same for all who read it.
        let mut followed = FxHashSet::default();
        while let Some((node, taken)) = waiting.pop_front().filter(|it| it.1 < LONGEST_CHAIN) {
            for source in self.of(node, &mut followed).into_iter().filter(|it| *it != node) {
                steps.entry(source).or_insert_with(|| {
                    waiting.push_back((source, taken + 1));
                    taken + 1
                });
            }
        }
        steps
    }

    fn of(&self, node: Node, followed: &mut FxHashSet<(&'a str, bool)>) -> Vec<Node> {
        let program = self.program;
        let function = program.function(node);
        let writers = |scope, name| self.writers.get(&(scope, name)).into_iter().flatten().copied();
        let mut sources = Vec::new();
        for name in &program.statement(node).reads {
            if !name.starts_with('.') && function.is_some() {
                let scopes = std::iter::successors(function, |inner| program.function(*inner));
                let local = scopes.flat_map(|scope| writers(Some(scope), name.as_str()));
                sources.extend(local.filter(|it| {
                    program.function(*it) != function || program.can_precede(*it, node)
                }));
            }
            if followed.insert((bare(name), false)) {
                sources.extend(writers(None, bare(name)));
            }
        }
        // Its function's arguments come from whoever calls it.
        let name = function.map(|function| program.statement(function).writes[0].as_str());
        if let Some(name) = name.filter(|name| followed.insert((name, true))) {
            let callers = program.readers.get(name).into_iter().flatten();
            sources.extend(callers.filter(|caller| self.ran.contains(caller)));
        }
        sources
    }
}

fn bare(name: &str) -> &str {
    name.trim_start_matches('.')
}
