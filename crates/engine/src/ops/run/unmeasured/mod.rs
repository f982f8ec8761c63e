//! Tests that fail only because knockon measures them, such as one that counts allocations.
//!
//! A [`Doubt`] finds them by running new failures again. They are then remembered, and [`adapt`]
//! has them run unmeasured until their file changes.

mod doubt;
mod memory;

use std::collections::BTreeSet;
use std::path::Path;

pub use doubt::Doubt;
use knockon_model::{Ecosystem, Files, Filter, Suite, Suites, TestId};
use knockon_runner::{LeftOut, Narrowed, Narrowing, Request, TestRunner};

use super::job::{Job, Subset, Task};
use crate::{Call, Result};

/// The jobs to run in place of `job`, if it has a test that must not be measured.
pub fn adapt(call: Call<'_>, job: &Job) -> Result<Option<Vec<Job>>> {
    if job.is_adapted || !job.coverage || memory::is_empty(call) {
        return Ok(None);
    }
    let files = call.checkout()?;
    let (root, suites) = (call.workspace.root(), &knockon_runner::find_suites(&files));
    let (cwd, scratch) = (&job.cwd(root), Path::new(""));
    let request = Request {
        command: &job.command,
        cwd,
        root,
        files: &files,
        suites,
        scratch,
        coverage: false,
    };
    let Some((runner, own)) = knockon_runner::suites_of(&request) else { return Ok(None) };
    let own: Vec<_> = own.into_iter().map(|at| suites.suites[at].clone()).collect();
    let mut tests = memory::read(call, &files);
    tests.retain(|test| {
        let file = files.tree().id(test.file());
        own.iter().any(|suite| file.is_some_and(|file| suite.tests.contains(&file)))
            && !job.subset.as_ref().is_some_and(|subset| subset.left_out.has(test))
    });
    let Some(first) = tests.first() else { return Ok(None) };
    let note =
        |what: &str| format!("{what} without coverage, as {first} fails when it is measured");

    let mut job = Job { is_adapted: true, ..job.clone() };
    if matches!(runner.id().ecosystem, Ecosystem::Python | Ecosystem::Node) {
        job.untraced = tests;
        return Ok(Some(vec![job]));
    }
    let own = Suites { suites: own, ..Suites::default() };
    Ok(Some(match split(&Request { suites: &own, ..request }, runner, &job, &tests) {
        Some([measured, rest]) => {
            vec![measured, Job { coverage: false, notes: vec![note("these tests run")], ..rest }]
        }
        None => {
            job.notes.push(note("all tests run"));
            vec![Job { coverage: false, ..job }]
        }
    }))
}

/// The job without the packages that hold `tests`, and with only those. `None` if it cannot be split.
fn split(
    request: &Request,
    runner: &'static dyn TestRunner,
    job: &Job,
    tests: &[TestId],
) -> Option<[Job; 2]> {
    let (tree, suites) = (request.files.tree(), &request.suites.suites);
    let whole = job.subset.clone().unwrap_or_else(|| everything(runner, suites.iter()));
    (runner.narrowing() == Narrowing::NamesFiles && whole.shard.is_none()).then_some(())?;
    let files = suites.iter().flat_map(|suite| {
        suite.tests.iter().map(move |&file| (tree.path(file), runner.unit(suite, tree, file)))
    });
    let holders = files.clone().filter(|(path, _)| tests.iter().any(|test| **path == test.file()));
    let units: BTreeSet<_> = holders.map(|(_, unit)| unit).collect();
    let part = |has_tests: bool| {
        let others = files.clone().filter(|(_, unit)| units.contains(unit) != has_tests);
        let files =
            others.map(|(path, _)| path.clone()).chain(whole.left_out.files.clone()).collect();
        let left_out = LeftOut { files, ..LeftOut::default() };
        let narrowed = knockon_runner::narrow(request, runner, &left_out).ok()?;
        matches!(narrowed, Narrowed::Command(_)).then_some(())?;
        let selection = whole.selection.clone().or(Some(Filter::Selection));
        let subset = Some(Subset { left_out, selection, ..whole.clone() });
        // Neither part does the suite's steps, which are then run by themselves.
        Some(Job { subset, task: Task::default(), ..job.clone() })
    };
    Some([part(false)?, part(true)?])
}

/// The subset that leaves nothing out.
pub(super) fn everything<'a>(
    runner: &'static dyn TestRunner,
    suites: impl Iterator<Item = &'a Suite>,
) -> Subset {
    let suites = suites.map(|suite| suite.name.clone()).collect();
    Subset { runner: Some(runner), suites, ..Subset::default() }
}
