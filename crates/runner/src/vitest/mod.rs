//! Vitest.

mod discover;
mod instrument;

use std::io;
use std::path::Path;

use discover::{CONFIG_STEMS, VITEST};
use knockon_model::{FileId, Filter, Runner, Suite, Tree};

use crate::command::launch::Launch;
use crate::command::line;
use crate::command::narrow::{LeftOut, Narrowed};
use crate::command::options::{self, Options};
use crate::command::request::{Request, Start};
use crate::command::words::name;
use crate::installation::{Problem, node_problem};
use crate::javascript::narrow;
use crate::javascript::plan::{Plan, Planner};
use crate::javascript::scripts::PackageScripts;
use crate::test_runner::{Narrowing, TestRunner};

const OPTIONS: Options = Options {
    harmless: "run --run --silent --color --no-color --coverage --no-coverage --coverage.*= \
        --reporter= --outputFile*= --maxWorkers= --minWorkers= --no-file-parallelism --no-cache \
        --no-watch --passWithNoTests -u --update --testTimeout= --retry=",
    choose_tests: "-t= --testNamePattern= --test-name-pattern= --tagsFilter= --tags-filter=",
    stop_early: "--bail=",
    // `cart.test.js:12` runs the test on that line.
    word: |word| match word.rsplit_once(':').filter(|(_, line)| line.parse::<u32>().is_ok()) {
        Some(_) => Filter::Tests("a line number".to_owned()),
        None => options::path(word),
    },
};

pub struct Vitest;

impl TestRunner for Vitest {
    fn id(&self) -> Runner {
        VITEST
    }

    fn discover_in_package(&self, planner: &mut Planner, scripts: &PackageScripts) -> Vec<Plan> {
        let invocations = scripts.configured(planner.findings, VITEST, CONFIG_STEMS);
        invocations
            .iter()
            .map(|it| discover::plan(planner, scripts.package, it, &OPTIONS))
            .collect()
    }

    fn config_stems(&self) -> &'static [&'static str] {
        CONFIG_STEMS
    }

    fn problems(&self, suite: &Suite, _: &Path, cwd: &Path) -> Vec<Problem> {
        Vec::from_iter(node_problem(suite, cwd, Some("node_modules/.bin/vitest")))
    }

    fn is_started_by(&self, words: &[String]) -> bool {
        name(&words[0]) == "vitest"
    }

    fn filters(&self, start: &Start, usual: &[String]) -> Vec<Filter> {
        OPTIONS.filters(&start.arguments.0, usual)
    }

    fn narrowing(&self) -> Narrowing {
        Narrowing::LeavesOutFiles
    }

    fn skips_tests(&self) -> bool {
        true
    }

    fn narrow(&self, request: &Request, start: &Start, left_out: &LeftOut) -> io::Result<Narrowed> {
        narrow::write(request, left_out)?;
        Ok(narrow::with_options(request, start, Vec::new()))
    }

    fn partial_command(&self, suite: &Suite, tree: &Tree, files: &[FileId]) -> Option<String> {
        let paths = line::paths(suite, tree, files, &['\\'])?;
        line::line(&suite.launcher, paths.iter().map(line::argument)).or_else(|| {
            line::folded(&suite.launcher, &paths, |path, depth| {
                line::argument(&line::first_folders(path, depth))
            })
        })
    }

    fn instrument(&self, request: &Request, start: &Start, launch: &mut Launch) -> io::Result<()> {
        instrument::instrument(request, start, launch);
        Ok(())
    }

    fn reports_left_out_tests(&self) -> bool {
        true
    }
}
