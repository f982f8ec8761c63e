//! Playwright, Cypress and WebdriverIO, whose tests drive the product and import none of it.

mod discover;

use std::ffi::OsString;
use std::io;
use std::path::Path;

pub use discover::{BROWSER, is_program};
use knockon_model::{FileId, Runner, Suite, Tree};

use crate::command::line;
use crate::command::narrow::{LeftOut, Narrowed};
use crate::command::request::Request;
use crate::findings::Findings;
use crate::installation::{Problem, node_problem};
use crate::javascript::pattern::Patterns;
use crate::javascript::plan::Planner;
use crate::test_runner::TestRunner;

pub struct Browser;

impl TestRunner for Browser {
    fn id(&self) -> Runner {
        BROWSER
    }

    fn discover(&self, findings: &mut Findings) {
        discover::find(&mut Planner { findings, patterns: Patterns::default() });
    }

    fn problems(&self, suite: &Suite, _: &Path, cwd: &Path) -> Vec<Problem> {
        Vec::from_iter(node_problem(suite, cwd, Some("node_modules")))
    }

    /// Only a suite's usual command is known, and it gets the specs that remain.
    fn narrow_any(&self, request: &Request, left_out: &LeftOut) -> io::Result<Narrowed> {
        let (tree, mut suites) = (request.files.tree(), request.suites.suites.iter());
        let added = suites.find(|suite| request.is_usual_for(suite)).and_then(|suite| {
            let kept = suite.tests.iter().filter(|&&it| !left_out.files.contains(tree.path(it)));
            arguments(suite, tree, &kept.copied().collect::<Vec<_>>())
        });
        Ok(added.map_or(Narrowed::UNKNOWN_COMMAND, |added| {
            let added = added.into_iter().map(OsString::from);
            Narrowed::Command(request.command.iter().cloned().chain(added).collect())
        }))
    }

    fn partial_command(&self, suite: &Suite, tree: &Tree, files: &[FileId]) -> Option<String> {
        line::line(&suite.launcher, arguments(suite, tree, files)?)
    }

    fn measures_lines(&self) -> bool {
        false
    }
}

/// The arguments that make the suite run just these specs, if it can be told their names.
fn arguments(suite: &Suite, tree: &Tree, files: &[FileId]) -> Option<Vec<String>> {
    if suite.name.starts_with("playwright") {
        return Some(line::paths(suite, tree, files, &[])?.iter().map(line::pattern).collect());
    }
    let paths = line::paths(suite, tree, files, &[',', '*', '?', '[', '{', '(', '!', ':'])?;
    let paths = paths.iter().map(|path| format!("./{path}"));
    Some(match suite.name.starts_with("cypress") {
        true => vec!["--spec".to_owned(), paths.collect::<Vec<_>>().join(",")],
        false => paths.flat_map(|path| ["--spec".to_owned(), path]).collect(),
    })
}
