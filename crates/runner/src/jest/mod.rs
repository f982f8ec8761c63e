//! Jest.

mod discover;
mod instrument;
mod report;

use std::io::{self, Read};
use std::path::Path;

use discover::{CONFIG_STEMS, JEST, WRAPPERS};
use knockon_failures::{Project, ReportFault};
use knockon_model::{FileId, Filter, Runner, Suite, TestResult, Tree};

use crate::command::launch::Launch;
use crate::command::line;
use crate::command::narrow::{LeftOut, Narrowed};
use crate::command::options::{self, Options};
use crate::command::request::{Request, Start};
use crate::command::words::name;
use crate::installation::{Problem, node_problem};
use crate::javascript::plan::{Plan, Planner};
use crate::javascript::scripts::PackageScripts;
use crate::javascript::{modules, narrow};
use crate::test_runner::{Narrowing, TestRunner};

const OPTIONS: Options = Options {
    harmless: "test --ci --silent --verbose --color* --no-color* --coverage --no-coverage \
        --coverage*= --collectCoverage*= --reporters= --json --outputFile= --runInBand -i \
        --maxWorkers= -w= --forceExit --no-cache --watchAll --passWithNoTests -u --updateSnapshot \
        --detectOpenHandles --testTimeout=",
    choose_tests: "-t= --testNamePattern= --test-name-pattern=",
    stop_early: "-b --bail=",
    word: options::path,
};

pub struct Jest;

impl TestRunner for Jest {
    fn id(&self) -> Runner {
        JEST
    }

    fn discover_in_package(&self, planner: &mut Planner, scripts: &PackageScripts) -> Vec<Plan> {
        let invocations = scripts.configured(planner.findings, JEST, CONFIG_STEMS);
        invocations
            .iter()
            .map(|it| discover::plan(planner, scripts.package, it, &OPTIONS))
            .collect()
    }

    fn config_stems(&self) -> &'static [&'static str] {
        CONFIG_STEMS
    }

    fn problems(&self, suite: &Suite, _: &Path, cwd: &Path) -> Vec<Problem> {
        let is_wrapped = suite.launcher.iter().all(|word| word != "jest");
        let package = if is_wrapped { "node_modules" } else { "node_modules/.bin/jest" };
        Vec::from_iter(node_problem(suite, cwd, Some(package)))
    }

    fn is_started_by(&self, words: &[String]) -> bool {
        let program = name(&words[0]);
        program == "jest"
            || (WRAPPERS.contains(&program) && words.get(1).is_some_and(|it| it == "test"))
    }

    fn filters(&self, start: &Start, usual: &[String]) -> Vec<Filter> {
        OPTIONS.filters(&[&start.arguments.0[..], &start.trailing].concat(), usual)
    }

    fn narrowing(&self) -> Narrowing {
        Narrowing::LeavesOutFiles
    }

    fn skips_tests(&self) -> bool {
        true
    }

    fn narrow(&self, request: &Request, start: &Start, left_out: &LeftOut) -> io::Result<Narrowed> {
        if start.arguments.has(&["--filter", "--skipFilter"]) {
            return Ok(Narrowed::OutOfReach(
                "Jest takes one --filter, and the command has its own",
            ));
        }
        narrow::write(request, left_out)?;
        let filter = modules::option(request, "--filter=", "jest-filter.cjs");
        // A part of the suite cannot reach the whole's coverage.
        let has_own = start.arguments.has(&["--coverageThreshold"]);
        let options =
            [filter].into_iter().chain((!has_own).then(|| instrument::NO_THRESHOLD.into()));
        Ok(narrow::with_options(request, start, options.collect()))
    }

    fn partial_command(&self, suite: &Suite, tree: &Tree, files: &[FileId]) -> Option<String> {
        let paths = line::paths(suite, tree, files, &['\\'])?;
        let by_path =
            ["--runTestsByPath".to_owned()].into_iter().chain(paths.iter().map(line::argument));
        line::line(&suite.launcher, by_path).or_else(|| {
            line::folded(&suite.launcher, &paths, |path, depth| {
                line::pattern(&line::first_folders(path, depth))
            })
        })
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
        report::read(report, project)
    }

    fn reports_left_out_tests(&self) -> bool {
        true
    }
}
