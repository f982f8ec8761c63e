//! What each test of a run did.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::{LineSet, Manifest, RepoPath, Run, TestId, TestResult};

/// What the tests of one run did. Line numbers are those of the run's manifest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traces {
    pub files: Vec<RepoPath>,
    pub contexts: Vec<Context>,
    pub tests: Vec<TestTrace>,
    /// Every test that was collected, before `-k`, `-m` or a selection left any out.
    pub collected: Vec<TestId>,
    /// Files that were named with `::`, so that `collected` may lack some of their tests.
    pub partly_collected: Vec<RepoPath>,
    /// A digest of the interpreter's version and the installed distributions.
    pub packages: Option<u64>,
}

/// What was seen during one stretch of a run. Tests that did the same may share one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Context {
    pub kind: ContextKind,
    /// The lines that ran, by index into [`Traces::files`].
    pub lines: Vec<(u32, LineSet)>,
    /// The files that were opened, by index into [`Traces::files`].
    pub opened: Vec<u32>,
    /// The folders that were listed.
    pub listed: Vec<RepoPath>,
    /// A process was started, and what it did was not seen.
    pub subprocess: bool,
}

/// Says which tests a context counts for. A number is an index into [`Traces::files`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ContextKind {
    /// A test's own set-up, call and tear-down.
    #[default]
    Test,
    /// The set-up and tear-down of a fixture wider than a function. Its users list it.
    Fixture(String),
    /// A hand-made lazy initialisation. Each test that ran its guard lists it.
    Memo(String),
    /// The import or collection of a file, without the imports nested in it. It counts for every
    /// test that reaches the file, or for all if none does.
    Import(u32),
    /// What ran beneath a caching function of a file, whose later calls cannot be seen. It counts
    /// as an import does.
    Cached(u32),
    /// Hooks, start-up, and files opened by outside code, which may cache them.
    Everyone,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestTrace {
    pub id: TestId,
    pub file: RepoPath,
    /// Indexes into [`Traces::contexts`]: its own first, then the shared ones that it used.
    pub contexts: Vec<u32>,
    /// False if tracing was lost while it ran.
    pub trusted: bool,
}

/// A recorded run with traces.
#[derive(Clone, Debug)]
pub struct TracedRun {
    /// The store's number for it.
    pub number: i64,
    pub run: Run,
    pub manifest: Manifest,
    pub traces: Traces,
    pub results: Vec<TestResult>,
    /// The tests that no later run under its label has traced.
    pub current: BTreeSet<TestId>,
}

impl Traces {
    /// Joins the traces of processes that ran on the same content. Equal contexts are kept once,
    /// and a test that ran in several did all that any of them saw.
    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        let (mut files, mut contexts, mut tests) = (HashMap::new(), HashMap::new(), HashMap::new());
        for (index, part) in parts.into_iter().enumerate() {
            let file_at: Vec<u32> =
                part.files.into_iter().map(|file| intern(&mut files, file)).collect();
            let renumbered = part.contexts.into_iter().map(|it| it.renumbered(&file_at));
            let context_at: Vec<u32> = renumbered.map(|it| intern(&mut contexts, it)).collect();
            for mut test in part.tests {
                test.contexts.iter_mut().for_each(|at| *at = context_at[*at as usize]);
                match all.tests.get_mut(intern(&mut tests, test.id.clone()) as usize) {
                    Some(known) => known.add(test),
                    None => all.tests.push(test),
                }
            }
            all.collected.extend(part.collected);
            all.partly_collected.extend(part.partly_collected);
            all.packages = part.packages.filter(|_| index == 0 || all.packages == part.packages);
        }
        let mut seen = HashSet::new();
        all.collected.retain(|id| seen.insert(id.clone()));
        all.partly_collected.sort();
        all.partly_collected.dedup();
        Self { files: in_order(files), contexts: in_order(contexts), ..all }
    }

    /// Whether every index leads somewhere. Traces from outside are checked before any is followed.
    pub fn is_sound(&self) -> bool {
        let mut files = self.contexts.iter().flat_map(Context::files);
        let mut contexts = self.tests.iter().flat_map(|test| &test.contexts);
        files.all(|at| (at as usize) < self.files.len())
            && contexts.all(|at| (*at as usize) < self.contexts.len())
    }

    /// The files that were run or opened, and those of the tests. Some repeat.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.files.iter().chain(self.tests.iter().map(|test| &test.file))
    }

    /// The contexts that `test` lists.
    pub fn contexts_of<'a>(&'a self, test: &'a TestTrace) -> impl Iterator<Item = &'a Context> {
        test.contexts.iter().map(|at| &self.contexts[*at as usize])
    }
}

impl Context {
    fn files(&self) -> impl Iterator<Item = u32> {
        let own = match self.kind {
            ContextKind::Import(file) | ContextKind::Cached(file) => Some(file),
            _ => None,
        };
        self.lines.iter().map(|(file, _)| *file).chain(self.opened.iter().copied()).chain(own)
    }

    fn renumbered(mut self, file_at: &[u32]) -> Self {
        let own = match &mut self.kind {
            ContextKind::Import(file) | ContextKind::Cached(file) => Some(file),
            _ => None,
        };
        let ran = self.lines.iter_mut().map(|(file, _)| file);
        ran.chain(&mut self.opened).chain(own).for_each(|at| *at = file_at[*at as usize]);
        self.lines.sort_by_key(|(file, _)| *file);
        self.opened.sort_unstable();
        self.listed.sort();
        self
    }
}

impl TestTrace {
    fn add(&mut self, other: Self) {
        self.trusted &= other.trusted;
        for at in other.contexts {
            if !self.contexts.contains(&at) {
                self.contexts.push(at);
            }
        }
    }
}

fn intern<T: Eq + std::hash::Hash>(known: &mut HashMap<T, u32>, value: T) -> u32 {
    let next = known.len() as u32;
    *known.entry(value).or_insert(next)
}

fn in_order<T>(known: HashMap<T, u32>) -> Vec<T> {
    let mut values: Vec<_> = known.into_iter().collect();
    values.sort_unstable_by_key(|(_, at)| *at);
    values.into_iter().map(|(value, _)| value).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each test ran line 1 of one file, by its index.
    fn traces(files: &[&str], tests: &[(&str, u32)], packages: u64) -> Traces {
        let context =
            |file| Context { lines: vec![(file, (1..=1).collect())], ..Context::default() };
        let test = |(at, (id, _)): (u32, &(&str, u32))| TestTrace {
            id: TestId((*id).to_owned()),
            file: RepoPath::from_normal("t.py"),
            contexts: vec![at],
            trusted: true,
        };
        Traces {
            files: files.iter().map(|file| RepoPath::from_normal(file)).collect(),
            contexts: tests.iter().map(|(_, file)| context(*file)).collect(),
            tests: (0..).zip(tests).map(test).collect(),
            packages: Some(packages),
            ..Traces::default()
        }
    }

    #[test]
    fn joining_keeps_equal_contexts_once_and_all_that_a_test_did() {
        let first = traces(&["a.py"], &[("one", 0), ("two", 0)], 1);
        let second = traces(&["b.py", "a.py"], &[("two", 0), ("three", 1)], 2);
        let all = Traces::join([first, second]);
        assert_eq!(all.files, ["a.py", "b.py"]);
        let contexts: Vec<_> = all.tests.iter().map(|test| test.contexts.clone()).collect();
        assert_eq!(contexts, [vec![0], vec![0, 1], vec![0]]);
        assert_eq!(all.packages, None);
        assert!(all.is_sound());
    }

    #[test]
    fn an_index_past_the_files_is_unsound() {
        assert!(!traces(&["a.py"], &[("one", 1)], 1).is_sound());
    }
}
