//! What each test of a run did.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Input, LineSet, RepoPath, TestId, TestProcess};

/// What the tests of one run did. Line numbers are those of the run's manifest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Traces {
    pub files: Vec<RepoPath>,
    pub contexts: Vec<Context>,
    pub tests: Vec<TestTrace>,
    /// A digest of the interpreter's version and the installed distributions.
    pub packages: Option<u64>,
    /// The inputs that the tests themselves wrote.
    pub written: Vec<Input>,
    #[serde(default)]
    pub process: Option<TestProcess>,
}

/// What was seen during one stretch of a run. Tests that did the same may share one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Context {
    pub kind: ContextKind,
    /// The lines that ran, by index into [`Traces::files`].
    pub lines: Vec<(u32, LineSet)>,
    /// The files that were opened, by index into [`Traces::files`].
    pub opened: Vec<u32>,
    /// The JavaScript modules that were evaluated, whose top level is not among `lines`. For Go and
    /// Rust, the files that were measured.
    #[serde(default)]
    pub loaded: Vec<u32>,
    /// Hashes of the JavaScript variables that were changed and outlive a test, sorted.
    #[serde(default)]
    pub changed_state: Vec<u32>,
    /// The folders that were listed.
    pub listed: Vec<RepoPath>,
    /// A process was started, and what it did was not seen.
    pub subprocess: bool,
    /// What else was used, sorted.
    pub inputs: Vec<Input>,
    /// The environment was read as a whole, so which of its variables mattered was not seen.
    pub reads_environment: bool,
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
    /// Code that leaves something for later tests, such as a lazy initialisation. Those list it.
    Memo(String),
    /// The import or collection of a file, without the imports nested in it. It counts for every
    /// test that reaches the file, or for all if none does.
    Import(u32),
    /// What ran beneath a caching function of a file, whose later calls cannot be seen. It counts
    /// as an import does.
    Cached(u32),
    /// Hooks, start-up, and files opened by outside code, which may cache them.
    Everyone,
    /// What other tests of the same file ran, with which a test shares state or time. It lists this.
    Siblings,
    /// What ran for other test files in the same process, and may have left something. A test lists
    /// it, and it counts if imports lead from what that test runs to the change.
    Process,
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

impl Traces {
    /// Joins the traces of processes that ran on the same content. Equal contexts are kept once,
    /// and a test that ran in several did all that any of them saw.
    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        let (mut pool, mut tests) = (ContextPool::default(), HashMap::new());
        for (index, part) in parts.into_iter().enumerate() {
            let context_at = pool.add(&part.files, &part.contexts);
            for mut test in part.tests {
                test.contexts.iter_mut().for_each(|at| *at = context_at[*at as usize]);
                match all.tests.get_mut(intern(&mut tests, test.id.clone()) as usize) {
                    Some(known) => known.add(test),
                    None => all.tests.push(test),
                }
            }
            all.written.extend(part.written);
            all.process = match index {
                0 => part.process,
                _ => all.process.zip(part.process).map(|(known, other)| known.join(other)),
            };
            all.packages = part.packages.filter(|_| index == 0 || all.packages == part.packages);
        }
        let (files, contexts) = pool.finish();
        Self { files, contexts, ..all }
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
}

/// Gathers contexts from several sources, and keeps each context and each file once.
#[derive(Default)]
pub struct ContextPool {
    files: HashMap<RepoPath, u32>,
    contexts: HashMap<Context, u32>,
}

impl ContextPool {
    /// Gives the index in the pool of each of `contexts`, which refer to `files`.
    pub fn add<'a>(
        &mut self,
        files: &[RepoPath],
        contexts: impl IntoIterator<Item = &'a Context>,
    ) -> Vec<u32> {
        let mut file_at = vec![None; files.len()];
        let add = |context: &Context| {
            let context = context.renumbered(|old| {
                let new = || intern(&mut self.files, files[old as usize].clone());
                *file_at[old as usize].get_or_insert_with(new)
            });
            intern(&mut self.contexts, context)
        };
        contexts.into_iter().map(add).collect()
    }

    pub fn finish(self) -> (Vec<RepoPath>, Vec<Context>) {
        (in_order(self.files), in_order(self.contexts))
    }
}

/// All the lines that `contexts` ran, by the index of their file.
pub fn lines_by_file<'a>(contexts: impl Iterator<Item = &'a Context>) -> HashMap<u32, LineSet> {
    let mut ranges = HashMap::<_, Vec<_>>::new();
    for (file, lines) in contexts.flat_map(|context| &context.lines) {
        ranges.entry(*file).or_default().extend_from_slice(lines.ranges());
    }
    ranges.into_iter().map(|(file, ranges)| (file, LineSet::from_ranges(ranges))).collect()
}

impl Context {
    /// Whether it counts for tests that do not list it.
    pub fn is_shared(&self) -> bool {
        matches!(self.kind, ContextKind::Import(_) | ContextKind::Cached(_) | ContextKind::Everyone)
    }

    /// Whether it holds what whole other tests ran, so that a test which lists it ran little of it.
    pub fn is_of_other_tests(&self) -> bool {
        matches!(self.kind, ContextKind::Siblings | ContextKind::Process)
    }

    /// Whether it is what libraries called only once. Such a memo has no file before its line.
    pub fn is_called_once(&self) -> bool {
        matches!(&self.kind, ContextKind::Memo(place) if place.starts_with(':'))
    }

    /// The indexes of the files that it names. Some repeat.
    pub fn files(&self) -> impl Iterator<Item = u32> {
        let own = match self.kind {
            ContextKind::Import(file) | ContextKind::Cached(file) => Some(file),
            _ => None,
        };
        let used = self.opened.iter().chain(&self.loaded).copied();
        self.lines.iter().map(|(file, _)| *file).chain(used).chain(own)
    }

    /// The same context for another list of files.
    pub fn renumbered(&self, mut new_index: impl FnMut(u32) -> u32) -> Self {
        let mut context = self.clone();
        let own = match &mut context.kind {
            ContextKind::Import(file) | ContextKind::Cached(file) => Some(file),
            _ => None,
        };
        let ran = context.lines.iter_mut().map(|(file, _)| file);
        let used = context.opened.iter_mut().chain(&mut context.loaded);
        ran.chain(used).chain(own).for_each(|at| *at = new_index(*at));
        context.loaded.sort_unstable();
        context.lines.sort_by_key(|(file, _)| *file);
        context.opened.sort_unstable();
        context.listed.sort();
        context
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
