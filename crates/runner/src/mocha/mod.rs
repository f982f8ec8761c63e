//! Mocha. `mocha.cjs` narrows and reports from inside.

mod discover;

use std::io::{self, Read};
use std::path::Path;

use discover::{CONFIG_STEMS, MOCHA};
use knockon_failures::{Project, ReportFault};
use knockon_model::{Filter, Runner, Suite, TestResult};

use crate::command::launch::Launch;
use crate::command::narrow::{LeftOut, Narrowed};
use crate::command::options::{self, Options};
use crate::command::request::{Request, Start};
use crate::command::words::name;
use crate::installation::{Problem, node_problem};
use crate::javascript::plan::{Plan, Planner};
use crate::javascript::scripts::PackageScripts;
use crate::javascript::{self, modules, narrow};
use crate::test_runner::{Narrowing, TestRunner};

const OPTIONS: Options = Options {
    harmless: "-R= --reporter= -O= --reporter-option*= -c --color* -C --no-color* -t= --timeout= \
        -s= --slow= --exit --retries= -p --parallel -j= --jobs= --check-leaks --forbid-* \
        --full-trace --inline-diffs --diff",
    choose_tests: "-g= --grep= -f= --fgrep= -i --invert",
    stop_early: "-b --bail",
    word: options::path,
};
const RUNS_NOTHING: [&str; 7] =
    ["--help", "-h", "--version", "-V", "--list-reporters", "--list-interfaces", "--dry-run"];

pub struct Mocha;

impl TestRunner for Mocha {
    fn id(&self) -> Runner {
        MOCHA
    }

    fn discover_in_package(&self, planner: &mut Planner, scripts: &PackageScripts) -> Vec<Plan> {
        let invocations = scripts.configured(planner.findings, MOCHA, CONFIG_STEMS);
        invocations.iter().map(|it| discover::plan(planner, scripts.package, it)).collect()
    }

    fn problems(&self, suite: &Suite, _: &Path, cwd: &Path) -> Vec<Problem> {
        Vec::from_iter(node_problem(suite, cwd, Some("node_modules/.bin/mocha")))
    }

    fn is_started_by(&self, words: &[String]) -> bool {
        matches!(name(&words[0]), "mocha" | "_mocha")
    }

    fn filters(&self, start: &Start, usual: &[String]) -> Vec<Filter> {
        let inherited = shlex::split(&start.variable("MOCHA_OPTIONS")).unwrap_or_default();
        OPTIONS.filters(&[&inherited[..], &start.arguments.0, &start.trailing].concat(), usual)
    }

    fn narrowing(&self) -> Narrowing {
        Narrowing::LeavesOutFiles
    }

    fn skips_tests(&self) -> bool {
        true
    }

    fn narrow(&self, request: &Request, _: &Start, left_out: &LeftOut) -> io::Result<Narrowed> {
        narrow::write(request, left_out)?;
        Ok(Narrowed::Command(request.command.to_vec()))
    }

    fn instrument(&self, request: &Request, start: &Start, launch: &mut Launch) -> io::Result<()> {
        if !start.arguments.has(&RUNS_NOTHING) && start.arguments.first() != "init" {
            let option = modules::option(request, "--require=", "mocha.cjs");
            launch.command = start.with_options(&launch.command, vec![option]);
            launch.results = Some(modules::list(request.scratch));
        }
        Ok(())
    }

    fn read(
        &self,
        report: &mut dyn Read,
        project: &Project,
    ) -> Result<Vec<TestResult>, ReportFault> {
        javascript::report::read(report, project)
    }

    fn reports_left_out_tests(&self) -> bool {
        true
    }
}
