//! Node's own runner, `node --test`.

mod arguments;
mod discover;
mod instrument;
mod narrow;

use std::io::{self, Read};
use std::path::Path;

use discover::NODE;
pub use instrument::options_behind_any_command;
use knockon_failures::{Project, ReportFault};
use knockon_model::{FileId, Filter, Runner, Suite, TestResult, Tree};

use crate::command::launch::Launch;
use crate::command::line;
use crate::command::narrow::{LeftOut, Narrowed};
use crate::command::options::{self, Options};
use crate::command::request::{Request, Start};
use crate::command::words::name;
use crate::installation::{Problem, node_problem};
use crate::javascript;
use crate::javascript::plan::{Plan, Planner};
use crate::javascript::scripts::PackageScripts;
use crate::test_runner::TestRunner;

const OPTIONS: Options = Options {
    harmless: "--test --test-reporter*= --test-concurrency= --test-timeout= --test-force-exit \
        --experimental-test-coverage --test-coverage*= --no-warnings --enable-source-maps",
    choose_tests: "--test-name-pattern= --test-skip-pattern= --test-only --test-rerun-failures=",
    stop_early: "--test-bail",
    word: options::path,
};

pub struct Node;

impl TestRunner for Node {
    fn id(&self) -> Runner {
        NODE
    }

    fn discover_in_package(&self, planner: &mut Planner, scripts: &PackageScripts) -> Vec<Plan> {
        let invocations = scripts.invocations(NODE, |it| arguments::split(&it.arguments).1);
        invocations.iter().map(|it| discover::plan(planner, scripts.package, it)).collect()
    }

    fn problems(&self, suite: &Suite, _: &Path, cwd: &Path) -> Vec<Problem> {
        Vec::from_iter(node_problem(suite, cwd, None))
    }

    fn is_started_by(&self, words: &[String]) -> bool {
        matches!(name(&words[0]), "node" | "tsx") && arguments::start_tests(&words[1..])
    }

    fn filters(&self, start: &Start, usual: &[String]) -> Vec<Filter> {
        let (options, files) = arguments::split(&start.arguments.0);
        let inherited = shlex::split(&start.variable("NODE_OPTIONS")).unwrap_or_default();
        let inherited = inherited.into_iter().filter(|word| word.starts_with("--test-")).collect();
        OPTIONS.filters(&[inherited, options, files, start.trailing.clone()].concat(), usual)
    }

    fn narrow(&self, request: &Request, start: &Start, left_out: &LeftOut) -> io::Result<Narrowed> {
        Ok(narrow::narrow(request, start, left_out))
    }

    /// Node has no configuration file, so the usual command lists its files after `--test`.
    fn partial_command(&self, suite: &Suite, tree: &Tree, files: &[FileId]) -> Option<String> {
        let program =
            &suite.launcher[..=suite.launcher.iter().position(|word| word == "--test")?];
        line::line(
            program,
            line::paths(suite, tree, files, &arguments::SPECIAL)?.iter().map(line::argument),
        )
    }

    fn instrument(&self, request: &Request, start: &Start, launch: &mut Launch) -> io::Result<()> {
        instrument::instrument(request, start, launch);
        Ok(())
    }

    fn read(
        &self,
        report: &mut dyn Read,
        project: &Project,
    ) -> Result<Vec<TestResult>, ReportFault> {
        javascript::report::read(report, project)
    }
}
