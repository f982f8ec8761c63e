//! Why a test is selected. Code matches on these values, and only `wording` turns them into text.

mod wording;

use std::sync::Arc;

use knockon_model::{Input, RepoPath, TestId};
pub(crate) use wording::InputName;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    // By imports.
    /// The file itself changed.
    Changed,
    /// The file uses `via`, which is or depends on `origin`. Without a `cause`, that one changed.
    Uses {
        how: Use,
        via: RepoPath,
        origin: RepoPath,
        cause: Option<Arc<Self>>,
    },
    /// The runner loads `file` for the test, and the change reaches that.
    RunnerLoads {
        file: RepoPath,
        role: &'static str,
        cause: Arc<Self>,
    },
    /// Imports cannot tell how far a change to `file` reaches.
    UnknownReach {
        file: RepoPath,
        why: UnknownReach,
        cause: Option<Arc<Self>>,
    },
    DrivesBrowser {
        suite: Option<String>,
        changed: RepoPath,
    },
    AlwaysRuns,
    /// A step, such as a type check or a build, takes in `file`.
    Checks {
        file: RepoPath,
        cause: Arc<Self>,
    },

    // By traces.
    /// `function` is the one that holds the edited `line`.
    RunsEdit {
        file: RepoPath,
        line: u32,
        function: Option<String>,
    },
    /// It ran a function that `file` no longer has.
    RanRemovedFunction(RepoPath),
    /// `name` has its class before it, if it has one.
    UsesDefinition {
        file: RepoPath,
        name: String,
    },
    /// The code from `line` on stayed as it was, and names something that did not.
    RunsMention {
        file: RepoPath,
        line: u32,
        cause: Arc<Self>,
    },
    UsesCachedFunction {
        file: RepoPath,
        name: String,
        cause: Arc<Self>,
    },
    /// It ran code with a part of the file's path in a string.
    NamesFile(RepoPath),
    UsesPackage {
        name: String,
        manifest: RepoPath,
    },
    /// What a test file defines has changed, so it is collected again.
    MayHaveOtherTests,
    /// A test file is collected again, to show that this module still loads.
    LoadsModule(RepoPath),
    /// A test's package is built again, to show that it still builds with this file.
    BuildsWith(RepoPath),
    /// A test file that reaches the change is collected again, since a later run has crashed.
    CollectedBeforeCrash,
    /// It loaded a script of which anything may differ.
    Loads {
        module: RepoPath,
        cause: Arc<Self>,
    },
    /// Another test of its file is touched, with which it shares state or time.
    SharesState(Arc<Self>),
    /// Any line of `file` may behave otherwise.
    RunsCodeIn {
        file: RepoPath,
        cause: Arc<Self>,
    },
    Opens(RepoPath),
    /// It lists a folder to which this file was added, or from which it was removed.
    ListsFolderOf(RepoPath),
    /// It lists the folder of a module, as code that walks a package does.
    MayLoad {
        module: RepoPath,
        cause: Arc<Self>,
    },
    /// It starts a process, which may use this changed file.
    StartsProcess(RepoPath),
    UsesFixture {
        name: String,
        cause: Arc<Self>,
    },
    UsesLazyValue(Arc<Self>),
    /// Code that ran for all tests, such as a hook.
    SharedCode(Arc<Self>),
    /// What importing `module` runs.
    TopLevelCode {
        module: RepoPath,
        cause: Arc<Self>,
    },
    /// What runs beneath a caching function of `module`.
    CachedFunction {
        module: RepoPath,
        cause: Arc<Self>,
    },

    // By inputs, which have changed.
    UsesInput(Input),
    /// Its use of the input was not seen, and cannot be ruled out.
    MayUseInput(Input),
    /// The file's executable bit changed.
    ModeChanged,

    // By results.
    /// Something other than the change from the base has outdated its result.
    SinceLastRun(Arc<Self>),
    /// A file that its run saw is gone, and what imported it is no longer known.
    FileIsGone(RepoPath),
    OtherPackages,
    FailedLastTime,
    /// The test `failed` may fail only after this one has set up `fixture`.
    SetsUpFixture {
        fixture: String,
        failed: TestId,
    },
    NoResult,
    /// Some of the file's tests have results, but no run has shown that those are all.
    RanInPart,
    /// Its last pass is from a run that was incomplete.
    CutShort,
    /// It last passed in a run that did not import `module`, which may fill a list or dict it reads.
    RanWithout {
        module: RepoPath,
        registry: String,
    },
    /// It last passed under this option, which may leave out a part of it.
    Shortened(String),
}

/// How one file uses another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    Imports,
    /// By an edge in `knockon.toml`.
    Declared,
    /// It holds the other's name in a string.
    Names,
    MayImport,
    MayLoad,
    MayRead,
    MayRun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnknownReach {
    Settings,
    /// A lockfile, a manifest or configuration.
    Setup(&'static str),
    NotImported,
    OtherLanguage,
    Data,
    RustForOthers,
}

impl Reason {
    pub(crate) fn since_last_run(self) -> Self {
        Self::SinceLastRun(self.into())
    }
}
