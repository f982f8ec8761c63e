//! `go test`.

mod constraints;
mod coverage;
mod discover;
mod instrument;
mod narrow;
mod output;
mod report;
mod traces;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, Read};

use knockon_failures::{Project, ReportFault};
use knockon_model::{FileId, Filter, Runner, Suite, TestId, TestResult, Tree};

use crate::command::launch::Launch;
use crate::command::line;
use crate::command::narrow::{LeftOut, Narrowed};
use crate::command::options::{self, Options};
use crate::command::request::{Request, Start};
use crate::command::words::{Words, name};
use crate::findings::Findings;
use crate::test_runner::{Recording, TestRunner, Traced};

const OPTIONS: Options = Options {
    harmless: "test -v -json -race -count= -p= -parallel= -timeout= -shuffle= -vet= -mod= -cover \
        -cover*= -trimpath -buildvcs -fullpath -modcacherw -short -skip= -artifacts -outputdir=",
    choose_tests: "-run=",
    stop_early: "-failfast",
    word: options::path,
};

pub struct Go;

impl TestRunner for Go {
    fn id(&self) -> Runner {
        discover::GO
    }

    fn discover(&self, findings: &mut Findings) {
        discover::find(findings);
    }

    fn is_started_by(&self, words: &[String]) -> bool {
        let verb = if words.get(1).is_some_and(|it| it == "-C") { 3 } else { 1 };
        name(&words[0]) == "go" && words.get(verb).is_some_and(|it| it == "test")
    }

    fn can_run(&self, start: &Start, suite: &Suite) -> bool {
        narrow::builds(start, suite)
    }

    /// A test passes though its subtests were left out, or though it returned early under `-short`.
    fn filters(&self, start: &Start, usual: &[String]) -> Vec<Filter> {
        let flags = Words(instrument::flags(start).collect());
        let parts = [
            ("-short", flags.is_on(&["-short"])),
            ("-skip", flags.has(&["-skip"])),
            ("-run with a subtest", flags.value(&["-run"]).is_some_and(|it| it.contains('/'))),
        ];
        let parts = parts.into_iter().filter(|(_, is_on)| *is_on);
        let parts = parts.map(|(option, _)| Filter::PartsOfTests(option.to_owned()));
        parts.chain(OPTIONS.filters(&flags.0, usual)).collect()
    }

    fn unit<'a>(&self, _: &'a Suite, tree: &'a Tree, test: FileId) -> &'a str {
        tree.path(test).folder()
    }

    fn narrow(&self, request: &Request, start: &Start, left_out: &LeftOut) -> io::Result<Narrowed> {
        crate::compiled::write_idle(request, left_out, None)?;
        Ok(narrow::narrow(request, start, left_out))
    }

    fn skips_tests(&self) -> bool {
        true
    }

    fn partial_command(&self, suite: &Suite, tree: &Tree, files: &[FileId]) -> Option<String> {
        let package =
            |path: &str| path.rsplit_once('/').map_or(".".to_owned(), |it| format!("./{}", it.0));
        let packages: BTreeSet<_> =
            line::paths(suite, tree, files, &[])?.into_iter().map(package).collect();
        line::line(suite.launcher.split_last()?.1, packages)
    }

    fn instrument(&self, request: &Request, start: &Start, launch: &mut Launch) -> io::Result<()> {
        instrument::instrument(request, start, launch);
        Ok(())
    }

    fn for_experiment(&self, request: &Request, start: &Start, only: &[TestId]) -> Vec<OsString> {
        instrument::for_experiment(request, start, only)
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
