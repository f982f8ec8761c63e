//! A reason unfolded into sentences, from the edit to the test.

use std::cell::RefCell;

use knockon_graph::Reach;
use knockon_model::{FileId, RepoPath, Status};
use rustc_hash::FxHashMap;

use super::ListedTest;
use crate::differences::ChangeContext;
use crate::reason::{InputName, Reason};

#[derive(Default)]
pub(super) struct Chain {
    /// The first says what changed, or what is missing among the results.
    pub steps: Vec<String>,
    /// The file that the first step is about.
    pub path: Option<RepoPath>,
}

pub(super) struct Chains<'a> {
    context: ChangeContext<'a>,
    importers: RefCell<FxHashMap<FileId, Reach>>,
}

/// What a reason is said of.
#[derive(Clone, Copy)]
enum Subject<'s> {
    Test,
    File(&'s RepoPath),
    Code(&'s str),
}

struct Writer<'w, 'a> {
    chains: &'w Chains<'a>,
    test: &'w ListedTest<'w>,
    chain: Chain,
}

impl<'a> Chains<'a> {
    pub fn new(context: ChangeContext<'a>) -> Self {
        Self { context, importers: RefCell::default() }
    }

    pub fn of(&self, test: &ListedTest<'_>, reason: &Reason) -> Chain {
        let mut writer = Writer { chains: self, test, chain: Chain::default() };
        writer.add(Subject::Test, reason);
        writer.chain
    }

    /// The imports that lead from `origin` to `user`, one for each sentence.
    fn imports(&self, origin: &RepoPath, user: &RepoPath) -> Option<Vec<String>> {
        let tree = self.context.project.tree();
        let (origin, mut file) = (tree.id(origin)?, tree.id(user)?);
        let mut importers = self.importers.borrow_mut();
        let reach = importers
            .entry(origin)
            .or_insert_with(|| self.context.project.graph.reach_dependents([origin]));
        let mut steps = Vec::new();
        while file != origin {
            let via = reach.step(file)?.via;
            steps.push(format!("{} imports {}", tree.path(file), tree.path(via)));
            file = via;
        }
        steps.reverse();
        Some(steps)
    }
}

impl Writer<'_, '_> {
    fn add(&mut self, subject: Subject<'_>, reason: &Reason) {
        let test_file = self.chains.context.project.tree().path(self.test.file);
        let (who, file) = match subject {
            // Go and Rust are traced by package.
            Subject::Test if self.test.trace.is_some() && is_compiled(test_file) => {
                ("the test or another in its package", test_file)
            }
            Subject::Test => ("the test", test_file),
            Subject::File(path) => (path.as_str(), path),
            Subject::Code(words) => (words, test_file),
        };
        let last_step = match reason {
            Reason::Changed => {
                self.changed(file);
                match subject {
                    Subject::Test => "the test is in that file".to_owned(),
                    _ => return,
                }
            }
            Reason::Uses { how, via, origin, cause } => {
                self.add(Subject::File(origin), cause.as_deref().unwrap_or(&Reason::Changed));
                if cause.is_none() {
                    self.chain
                        .steps
                        .push(format!("{}, so imports decide", self.why_no_trace(origin)));
                }
                let imports = self.chains.imports(origin, via);
                let vaguely = || {
                    vec![format!(
                        "no import shows it, but {origin} may be loaded by name with {via}"
                    )]
                };
                self.chain.steps.extend(imports.unwrap_or_else(vaguely));
                format!("{file} {how} {via}")
            }
            Reason::RunnerLoads { file, role, cause } => {
                self.add(Subject::File(file), cause);
                format!("the test runner loads {file} for this test ({role})")
            }
            Reason::UnknownReach { file, why, cause } => {
                self.add(Subject::File(file), cause.as_deref().unwrap_or(&Reason::Changed));
                self.chain.steps.push(format!("{file} {why}"));
                "knockon cannot tell which tests that affects, so it selects the whole suite".into()
            }
            Reason::DrivesBrowser { changed, .. } => {
                self.changed(changed);
                "the test does not import what it tests, so any change may affect it".to_owned()
            }
            Reason::Checks { file, cause } => {
                self.add(Subject::File(file), cause);
                format!("this step checks or builds {file}")
            }

            Reason::RunsEdit { file, line, function } => {
                let place = match function {
                    Some(name) => format!("{name}() in {file}"),
                    None => format!("{file}:{line}"),
                };
                self.start(file, format!("{place} changed"));
                // Only Python is traced by statement.
                match function.is_some() && !file.ends_with(".py") {
                    true => format!("{who} ran that function"),
                    false => format!("{who} ran the changed code, at {file}:{line}"),
                }
            }
            Reason::RanRemovedFunction(file) => {
                self.start(file, format!("a function was removed from {file}"));
                format!("{who} ran that function")
            }
            Reason::UsesDefinition { file, name } => {
                self.start(file, format!("the definition of {name} in {file} changed"));
                let class = if name.contains('.') { " or its class" } else { "" };
                format!("{who} uses {name}{class}, directly or through other definitions")
            }
            Reason::RunsMention { file, line, cause } => {
                self.add(Subject::Code(&format!("the code at {file}:{line}")), cause);
                format!("{who} ran that code")
            }
            Reason::UsesCachedFunction { file, name, cause } => {
                self.add(Subject::Code(&format!("the cached function {name}() in {file}")), cause);
                format!("{who} uses {name}(), and may get its cached result")
            }
            Reason::NamesFile(file) => {
                self.changed(file);
                format!("{who} has that file's name, or a folder above it, in a string")
            }
            Reason::UsesPackage { name, manifest } => {
                self.start(manifest, format!("the package {name} changed in {manifest}"));
                format!("{who} imports {name}, or a package that depends on it")
            }
            Reason::Loads { module, cause } => {
                self.add(Subject::File(module), cause);
                format!("{who} loaded {module}")
            }
            Reason::SharesState(cause) => {
                self.add(Subject::Code("another test in its file"), cause);
                format!("{who} may share state with that test")
            }
            Reason::RunsCodeIn { file, cause } => {
                self.add(Subject::File(file), cause);
                format!("any line of {file} may now behave differently, and {who} ran code in it")
            }
            Reason::Opens(file) => {
                self.changed(file);
                format!("{who} opened that file")
            }
            Reason::ListsFolderOf(file) => {
                self.start(file, format!("{file} was added or removed"));
                format!("{who} listed a folder above it")
            }
            Reason::MayLoad { module, cause } => {
                self.add(Subject::File(module), cause);
                format!("{who} listed the folder of {module}, and so may import it")
            }
            Reason::StartsProcess(file) => {
                self.changed(file);
                format!("{who} started a process, which may use any file")
            }
            Reason::UsesFixture { name, cause } => {
                self.add(Subject::Code(&format!("the fixture {name}")), cause);
                format!("{who} uses that fixture")
            }
            Reason::UsesLazyValue(cause) => {
                self.add(Subject::Code("an earlier test"), cause);
                format!(
                    "that code seems to run only once, as when a cache is filled, and {who} may use its result"
                )
            }
            Reason::SharedCode(cause) => {
                self.add(Subject::Code("a hook or start-up code"), cause);
                "that code runs for every test".to_owned()
            }
            Reason::TopLevelCode { module, cause } => {
                self.add(Subject::Code(&format!("the top-level code of {module}")), cause);
                format!("so anything that {module} defines may have changed")
            }
            Reason::CachedFunction { module, cause } => {
                self.add(Subject::Code(&format!("a cached function in {module}")), cause);
                format!("so any code that uses {module} may get another result")
            }

            Reason::UsesInput(input) => {
                self.chain.steps.push(format!("{} changed", InputName(input)));
                format!("{who} used it")
            }
            Reason::MayUseInput(input) => {
                self.chain.steps.push(format!("{} changed", InputName(input)));
                format!("knockon cannot rule out that {who} uses it")
            }
            Reason::SinceLastRun(cause) => {
                self.add(subject, cause);
                self.chain.steps[0].push_str(" since the test last ran");
                return;
            }
            Reason::MayHaveOtherTests
            | Reason::LoadsModule(_)
            | Reason::BuildsWith(_)
            | Reason::CollectedBeforeCrash
            | Reason::ModeChanged
            | Reason::RanInPart => format!("{file} {reason}"),
            Reason::AlwaysRuns
            | Reason::FileIsGone(_)
            | Reason::OtherPackages
            | Reason::FailedLastTime
            | Reason::SetsUpFixture { .. }
            | Reason::NoResult
            | Reason::CutShort
            | Reason::RanWithout { .. }
            | Reason::Shortened(_) => format!("{who} {reason}"),
        };
        self.chain.steps.push(last_step);
    }

    fn why_no_trace(&self, file: &RepoPath) -> &'static str {
        let ChangeContext { project, evidence, .. } = self.chains.context;
        let text = project.files.text(file);
        if self.test.trace.is_none() {
            "knockon has no trace of what the test runs"
        } else if text.is_none() || !evidence.files.contains(file) {
            "no trace covers that file"
        } else if knockon_syntax::has_shape(file)
            && text.is_some_and(|it| knockon_syntax::shape(file, it.as_bytes()).is_none())
        {
            "the file has a syntax error"
        } else {
            "the edit may take effect on import"
        }
    }

    fn changed(&mut self, file: &RepoPath) {
        let mut changes = self.chains.context.changes.iter();
        let change = changes.find(|it| it.path == *file || it.from.as_ref() == Some(file));
        let step = match change.map(|it| (it.status, it.from.as_ref(), &it.path)) {
            Some((Status::Added, ..)) => format!("{file} was added"),
            Some((Status::Deleted, ..)) => format!("{file} was deleted"),
            Some((Status::Renamed, Some(from), to)) => format!("{from} was moved to {to}"),
            _ => format!("{file} changed"),
        };
        self.start(file, step);
    }

    fn start(&mut self, file: &RepoPath, step: String) {
        self.chain.path = Some(file.clone());
        self.chain.steps.push(step);
    }
}

fn is_compiled(file: &RepoPath) -> bool {
    matches!(file.extension(), Some("go" | "rs"))
}
