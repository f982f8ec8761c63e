//! The lines of a run file that say what one process traced.

use knockon_model::{Input, LineSet, TestProcess};
use serde::Deserialize;

/// Its files and contexts go by their place in it.
#[derive(Debug, Deserialize)]
pub(super) struct Traced {
    pub packages: Option<u64>,
    /// It took the trace slot for itself, which a test may notice.
    #[serde(default)]
    pub takes_slot: bool,
    /// Absolute paths.
    pub files: Vec<String>,
    /// The files that were read, and that the tests themselves wrote.
    #[serde(default)]
    pub written: Vec<String>,
    pub process: Option<TestProcess>,
    #[serde(skip)]
    pub contexts: Vec<Seen>,
    #[serde(skip)]
    pub measured: Vec<Measured>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum SeenKind {
    Test,
    Fixture,
    Memo,
    Import,
    Cached,
    #[default]
    Everyone,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Seen {
    pub kind: SeenKind,
    /// A test's node id, or a fixture's name.
    pub name: String,
    pub file: Option<usize>,
    /// The lines of `file` that decide whether a memo runs.
    pub guard: LineSet,
    pub lines: Vec<(usize, LineSet)>,
    pub opened: Vec<usize>,
    pub listed: Vec<String>,
    /// The fixtures that it used.
    pub uses: Vec<usize>,
    pub subprocess: bool,
    /// Variables, programs, and files outside the project.
    pub inputs: Vec<Input>,
    pub reads_environment: bool,
    /// Something ran unseen.
    pub lost: bool,
    /// All of it ran before the first test.
    pub early: bool,
}

#[derive(Debug, Deserialize)]
pub(super) struct Measured {
    pub file: usize,
    pub covered: LineSet,
    pub uncovered: LineSet,
}

impl Traced {
    /// Whether every number leads somewhere.
    pub fn is_sound(&self) -> bool {
        let seen = self.contexts.iter().flat_map(|it| {
            it.lines.iter().map(|(file, _)| *file).chain(it.opened.iter().copied()).chain(it.file)
        });
        let mut files = seen.chain(self.measured.iter().map(|it| it.file));
        files.all(|at| at < self.files.len())
            && self.contexts.iter().flat_map(|it| &it.uses).all(|at| *at < self.contexts.len())
    }
}
