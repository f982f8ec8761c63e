//! `cargo test` and cargo-nextest.

mod discover;
mod in_copy;
mod instrument;
mod libtest;
mod markers;
mod narrow;
mod nextest;
mod output;
mod profiles;
mod report;
mod traces;
mod tracing;

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;

use knockon_failures::{Project, ReportFault};
use knockon_model::{FileId, Filter, Runner, Suite, SuitePart, TestId, TestResult, Tree};

use crate::command::launch::Launch;
use crate::command::line;
use crate::command::narrow::{LeftOut, Narrowed};
use crate::command::options::Options;
use crate::command::request::{Request, Start};
use crate::command::words::name;
use crate::findings::{Findings, words};
use crate::installation::{Problem, Severity};
use crate::test_runner::{Recording, TestRunner, Traced};

const OPTIONS: Options = Options {
    harmless: "test t run r llvm-cov +* -q --quiet -v --verbose -r --release --locked --frozen \
        --offline --no-fail-fast --nocapture --no-capture --include-ignored --color= -j= --jobs= \
        --target-dir= --all-features --exact --lcov --output-path= -P= --profile= \
        --test-threads= --show-output --message-format= --format=",
    choose_tests: "--skip= --ignored --run-ignored= -E= --filterset= --filter-expr= --partition= \
        --no-default-features",
    stop_early: "--fail-fast",
    word: |word| match word {
        // It runs no doctests.
        "nextest" => Filter::Files(word.to_owned()),
        _ => Filter::Tests("a name".to_owned()),
    },
};
/// The options whose value is no test's name.
const WITH_VALUE: [&str; 11] = [
    "-p",
    "--package",
    "--exclude",
    "--test",
    "--bin",
    "--example",
    "--bench",
    "-F",
    "--features",
    "--target",
    "--manifest-path",
];

pub struct Cargo;

impl TestRunner for Cargo {
    fn id(&self) -> Runner {
        discover::CARGO
    }

    fn discover(&self, findings: &mut Findings) {
        discover::find(findings);
    }

    fn problems(&self, _: &Suite, _: &Path, cwd: &Path) -> Vec<Problem> {
        let what = "this Rust has no profiler runtime, so tests are selected by imports and no line is measured";
        let lacking = || Problem::new(Severity::RecordsLess, what, "install Rust with rustup");
        Vec::from_iter((!tracing::has_profiler(cwd, None)).then(lacking))
    }

    fn is_started_by(&self, words: &[String]) -> bool {
        // `cargo +nightly test`.
        let verbs = words[1..].iter().map(String::as_str).skip_while(|it| it.starts_with('+'));
        matches!(name(&words[0]), "cargo" | "cargo-nextest")
            && matches!(
                verbs.collect::<Vec<_>>()[..],
                ["test" | "t", ..] | ["nextest", "run" | "r", ..] | ["llvm-cov", "nextest", ..]
            )
    }

    fn filters(&self, start: &Start, usual: &[String]) -> Vec<Filter> {
        let mut arguments = [&start.arguments.0[..], &start.trailing].concat();
        let mut is_value = false;
        arguments
            .retain(|word| !std::mem::replace(&mut is_value, WITH_VALUE.contains(&word.as_str())));
        let mut filters = OPTIONS.filters(&arguments, usual);
        filters.extend((!start.arguments.has(&["--no-fail-fast"])).then_some(Filter::EarlyStop));
        filters
    }

    fn unit<'a>(&self, suite: &'a Suite, _: &'a Tree, test: FileId) -> &'a str {
        part(suite, test).map_or(&suite.name, |part| &part.package)
    }

    fn narrow(&self, request: &Request, start: &Start, left_out: &LeftOut) -> io::Result<Narrowed> {
        crate::compiled::write_idle(request, left_out, Some("Cargo.toml"))?;
        Ok(narrow::narrow(request, start, left_out))
    }

    fn skips_tests(&self) -> bool {
        true
    }

    fn runs_apart(&self, test: &TestId) -> bool {
        test.as_str().contains("(doctest)")
    }

    fn partial_command(&self, suite: &Suite, _: &Tree, files: &[FileId]) -> Option<String> {
        let parts: Vec<_> = files.iter().map(|&file| part(suite, file)).collect::<Option<_>>()?;
        let packages = parts.iter().map(|part| part.package.as_str()).collect();
        line::line(&words("cargo test"), narrow::options(packages, &parts))
    }

    fn instrument(&self, request: &Request, start: &Start, launch: &mut Launch) -> io::Result<()> {
        instrument::instrument(request, start, launch)
    }

    fn for_experiment(&self, request: &Request, start: &Start, _: &[TestId]) -> Vec<OsString> {
        let is_chosen = start.arguments.has(&["--no-fail-fast", "--fail-fast", "--max-fail"]);
        start.with_options(
            request.command,
            Vec::from_iter((!is_chosen).then(|| "--no-fail-fast".into())),
        )
    }

    fn variables_in_copy(&self, cwd: &Path) -> Vec<(OsString, OsString)> {
        in_copy::variables(cwd)
    }

    fn read(
        &self,
        report: &mut dyn Read,
        project: &Project,
    ) -> Result<Vec<TestResult>, ReportFault> {
        report::read(report, project)
    }

    fn read_traces(&self, recording: &Recording) -> Traced {
        traces::read(recording)
    }
}

fn part(suite: &Suite, test: FileId) -> Option<&SuitePart> {
    suite.parts.get(suite.parts.binary_search_by_key(&test, |part| part.test).ok()?)
}
