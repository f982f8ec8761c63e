//! What knockon asks of a test runner. Each default suits a runner about which nothing is known.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use knockon_failures::{Project, ReportFault};
use knockon_model::{
    Coverage, Ecosystem, FileId, Files, Filter, Input, Runner, Suite, TestId, TestResult, Traces,
    Tree,
};

use crate::command::launch::Launch;
use crate::command::narrow::{LeftOut, Narrowed};
use crate::command::request::{Request, Start};
use crate::findings::Findings;
use crate::installation::{self, Problem};
use crate::javascript::plan::{Plan, Planner};
use crate::javascript::scripts::PackageScripts;
use crate::runtime;

pub trait TestRunner: Sync {
    fn id(&self) -> Runner;

    // Discover.

    /// Adds its suites.
    fn discover(&self, _: &mut Findings) {}

    /// The same for one JavaScript package, whose files several runners may share.
    fn discover_in_package(&self, _: &mut Planner, _: &PackageScripts) -> Vec<Plan> {
        Vec::new()
    }

    /// The configuration files, without their extensions, that make a folder such a package.
    fn config_stems(&self) -> &'static [&'static str] {
        &[]
    }

    /// The program that a suite's usual command starts with, in the project at `root`.
    fn program(&self, suite: &Suite, root: &Path) -> Result<PathBuf, Problem> {
        installation::program(suite, root)
    }

    /// What keeps that program from starting the suite in `cwd`, or the suite from being recorded,
    /// worst first. This runs nothing of the project.
    fn problems(&self, _: &Suite, _program: &Path, _cwd: &Path) -> Vec<Problem> {
        Vec::new()
    }

    /// What all of a suite's tests use unseen: the runtime's programs and variables, and packages.
    fn runtime(&self, suite: &Suite) -> Vec<Input> {
        match self.id().ecosystem {
            Ecosystem::Python => runtime::of(
                "python",
                "PYTEST_ADDOPTS PYTEST_PLUGINS PYTHONPATH PYTHONOPTIMIZE PYTHONUTF8 PYTHONWARNINGS",
            ),
            Ecosystem::Node => runtime::node(suite),
            Ecosystem::Cargo => runtime::of("rustc", "RUSTFLAGS RUSTUP_TOOLCHAIN"),
            Ecosystem::Go => {
                runtime::of("go", "CGO_ENABLED GOARCH GODEBUG GOEXPERIMENT GOFLAGS GOOS")
            }
        }
    }

    // Recognise.

    /// Whether `words`, which begin with a program, start this runner.
    fn is_started_by(&self, _words: &[String]) -> bool {
        false
    }

    /// Whether the command can run this one of the runner's suites.
    fn can_run(&self, _: &Start, _: &Suite) -> bool {
        true
    }

    /// How `start` leaves out tests that the suite's `usual` arguments run.
    fn filters(&self, _: &Start, _usual: &[String]) -> Vec<Filter> {
        Vec::new()
    }

    // Narrow.

    fn narrowing(&self) -> Narrowing {
        Narrowing::NamesFiles
    }

    /// Whether it can also be told to skip tests of the files that it loads or builds. A runner that
    /// names files can only skip all those of a [unit](Self::unit).
    fn skips_tests(&self) -> bool {
        false
    }

    /// Whether a test runs even where the others of its unit are skipped.
    fn runs_apart(&self, _: &TestId) -> bool {
        false
    }

    /// Whether its command can run less than a whole suite.
    fn takes_selection(&self) -> bool {
        true
    }

    /// The name of the least that it can run in order to run a test file.
    fn unit<'a>(&self, suite: &'a Suite, tree: &'a Tree, test: FileId) -> &'a str {
        if self.takes_selection() { tree.path(test) } else { &suite.name }
    }

    /// Makes the command leave out tests. The user's own paths and filters hold. `request.suites`
    /// are those that it runs.
    fn narrow(&self, request: &Request, _: &Start, left_out: &LeftOut) -> io::Result<Narrowed> {
        self.narrow_any(request, left_out)
    }

    /// The same for a command in which the runner's start was not found.
    fn narrow_any(&self, _: &Request, _: &LeftOut) -> io::Result<Narrowed> {
        Ok(Narrowed::UNKNOWN_COMMAND)
    }

    /// A command to paste into a shell that runs at least these test files, if it can be told them.
    fn partial_command(&self, _: &Suite, _: &Tree, _files: &[FileId]) -> Option<String> {
        None
    }

    // Instrument.

    /// Makes the command write results and coverage, and otherwise do what it did.
    fn instrument(&self, _: &Request, _: &Start, _: &mut Launch) -> io::Result<()> {
        Ok(())
    }

    /// Makes the command use the project's own environment, where the shell has none. `is_usual` is
    /// false for a command that the user typed.
    fn activate(&self, _: &Request, _is_usual: bool, _: &mut Launch) {}

    /// Whether the project's code is known to run in the runner's own processes, where it can be measured.
    fn measures_lines(&self) -> bool {
        true
    }

    /// The command that makes a suite write LCOV, where its usual one may measure nothing.
    fn coverage_command(&self, _: &Suite) -> Option<String> {
        None
    }

    // Experiment.

    /// The command with what makes it report afresh on each of `only`, and if it can, on no others.
    /// With none, on all its tests.
    fn for_experiment(&self, request: &Request, _: &Start, _only: &[TestId]) -> Vec<OsString> {
        request.command.to_vec()
    }

    /// The variables under which a copy of the suite in `cwd` changes nothing that is installed or
    /// built there, and reuses what it can.
    fn variables_in_copy(&self, _cwd: &Path) -> Vec<(OsString, OsString)> {
        let names: &[_] = match self.id().ecosystem {
            Ecosystem::Python => &[("UV_NO_SYNC", "1")],
            Ecosystem::Node => &[
                ("npm_config_verify_deps_before_run", "false"),
                ("pnpm_config_verify_deps_before_run", "false"),
            ],
            Ecosystem::Cargo | Ecosystem::Go => &[],
        };
        names.iter().map(|(name, value)| (name.into(), value.into())).collect()
    }

    // Read.

    /// Reads a report that `instrument` asked for. A test has the id that JUnit XML gives it.
    fn read(
        &self,
        report: &mut dyn Read,
        project: &Project,
    ) -> Result<Vec<TestResult>, ReportFault> {
        Ok(knockon_failures::read_junit("", report, project).map_err(|error| error.fault)?.results)
    }

    /// Reads what `instrument` had the tests trace. Any command may start a JavaScript runner.
    fn read_traces(&self, recording: &Recording) -> Traced {
        crate::javascript::tracing::read(recording)
    }

    /// Whether the status of a suite's usual command stands for its tests, if it writes no report.
    fn goes_by_status(&self) -> bool {
        false
    }

    /// Whether a report has every test of a file that ran, with those left out as skipped.
    fn reports_left_out_tests(&self) -> bool {
        false
    }
}

/// What a command has left, once it has ended.
pub struct Recording<'a> {
    pub scratch: &'a Path,
    pub root: &'a Path,
    pub files: &'a dyn Files,
    /// All that it reported.
    pub results: &'a [TestResult],
}

#[derive(Default)]
pub struct Traced {
    /// `None` if nothing was traced.
    pub traces: Option<Traces>,
    pub coverage: Coverage,
    /// Why some tests have no trace, or one that does not count.
    pub untraced: Option<String>,
    /// The folder of another checkout, whose code the tests ran.
    pub other_checkout: Option<String>,
}

/// How a runner is told of a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Narrowing {
    /// It is given what remains, and need not start if nothing does.
    NamesFiles,
    /// It finds its own files, and is told which to leave out.
    LeavesOutFiles,
    /// It collects every test, is told which to leave out, and splits them among shards itself.
    LeavesOutTests,
}
