//! The commands to run, and the part of its tests that each is to run.

mod durations;
mod named;
pub(super) mod queue;
pub(super) mod shards;
mod steps;
mod subset;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use knockon_model::{Files, Suite, Suites};
use knockon_runner::{Request, TestRunner, does_steps, runner_of};

use queue::Jobs;
use subset::SuitePlan;

use super::job::{Job, RunInput, Task};
use crate::{Call, Error, Result};

pub fn plan(call: Call<'_>, input: RunInput) -> Result<Jobs> {
    let job = |suite: Option<&Suite>| Job {
        suite: suite.map(|suite| suite.name.clone()),
        command: match suite.filter(|_| input.command.is_empty()) {
            Some(suite) => suite.launcher.iter().map(OsString::from).collect(),
            None => input.command.clone(),
        },
        folder: suite.map_or_else(
            || current_folder(call.workspace.root()),
            |it| PathBuf::from_iter(it.cwd.split('/')),
        ),
        label: input.label.clone(),
        coverage: input.coverage,
        is_usual: input.command.is_empty(),
        without: input.without.clone(),
        ..Job::default()
    };
    let is_here = input.suite.is_none() && !input.command.is_empty();
    let is_whole = !input.is_selective() && input.shard.is_none();
    let mut jobs = Jobs::default();
    let files = match call.checkout() {
        // The tests run even if they cannot be recorded.
        Err(_) if is_here && is_whole => {
            jobs.chains.push_back(steps::around_typed(job(None), std::iter::empty()));
            return Ok(jobs);
        }
        files => files?,
    };
    let suites = knockon_runner::find_suites(&files);
    let planned: Vec<_> = match is_here {
        true => vec![job(None)],
        false => suites_named(&suites, input.suite.as_deref())?.iter().map(Some).map(job).collect(),
    };
    let mut wanted = subset::wanted(call, &input, &suites.suites)?;
    if !input.tests.is_empty() {
        named::narrow(call, &input.tests, &suites.suites, &mut wanted)?;
    }
    let if_affected = is_whole.then(|| subset::if_affected(call, &input, &suites.suites)).flatten();
    let mut others: Vec<_> = (0..wanted.len()).filter(|&at| wanted[at].is_affected).collect();
    for mut job in planned {
        let (root, scratch, command) = (call.workspace.root(), Path::new(""), &job.command.clone());
        let cwd = &job.cwd(root);
        let request = Request {
            command,
            cwd,
            root,
            files: &files,
            suites: &suites,
            scratch,
            coverage: false,
        };
        let (runner, own) = suites_of(&request, &job);
        if !input.tests.is_empty() && !own.iter().any(|&at| wanted[at].has_tests_due) {
            continue;
        }
        let is_sure = job.suite.is_some() || runner.is_some();
        others.retain(|at| !is_sure || own.first() != Some(at));
        let with = |plans| with_plans(&own, &suites, plans);
        if !is_whole {
            let (subset, notes) = subset::of(call, &input, &files, runner, &with(&wanted))?;
            (job.subset, job.notes) = (Some(subset), notes);
        } else if let Task::Tests { audit, .. } = &mut job.task {
            *audit =
                if_affected.as_ref().and_then(|plans| subset::left_out(files.tree(), &with(plans)));
        }
        let own = with(&wanted);
        jobs.chains.push_back(if input.command.is_empty() {
            steps::around_usual(call, &files, job, own[0])?
        } else {
            steps::around_typed(
                job,
                own.into_iter().filter(|(suite, _)| does_steps(&request, suite)),
            )
        });
    }
    if !input.tests.is_empty() && jobs.chains.is_empty() {
        let help = "leave out the command and --suite, and each test runs in its own suite";
        return Err(Error::new("UNKNOWN_TEST", "that suite has none of these tests", help));
    }
    let other = |at: usize| {
        let Suite { name, tests, .. } = &suites.suites[at];
        (name.clone(), tests.iter().map(|&test| files.tree().path(test).clone()).collect())
    };
    (jobs.others, jobs.base) = (others.into_iter().map(other).collect(), input.base);
    Ok(jobs)
}

/// Where the user's shell is, from the root. Absolute for a folder outside the project.
pub(super) fn current_folder(root: &Path) -> PathBuf {
    let here = std::env::current_dir().ok().and_then(knockon_repo::resolve).unwrap_or_default();
    here.strip_prefix(root).unwrap_or(&here).to_owned()
}

fn with_plans<'a>(
    own: &[usize],
    suites: &'a Suites,
    plans: &'a [SuitePlan],
) -> Vec<(&'a Suite, &'a SuitePlan)> {
    own.iter().map(|&at| (&suites.suites[at], &plans[at])).collect()
}

fn suites_named<'a>(suites: &'a Suites, name: Option<&str>) -> Result<&'a [Suite]> {
    let all = &suites.suites;
    if all.is_empty() {
        let help = "name the command, as in `knockon run -- make test`";
        return Err(Error::new("NO_SUITE", "no test suite was found", help));
    }
    let Some(name) = name else { return Ok(all) };
    all.iter().find(|suite| suite.name == name).map(std::slice::from_ref).ok_or_else(|| {
        let mut names: Vec<_> = all.iter().map(|suite| suite.name.as_str()).collect();
        names.sort_by_cached_key(|known| strsim::levenshtein(known, name));
        names.truncate(10);
        let help = format!("the nearest names are {}", names.join(", "));
        Error::new("UNKNOWN_SUITE", format!("there is no suite named {name}"), help)
    })
}

/// The runner that the command starts, if that is known, and the suites that it may run.
pub(super) fn suites_of(
    request: &Request,
    job: &Job,
) -> (Option<&'static dyn TestRunner>, Vec<usize>) {
    let all = request.suites;
    let named = all.suites.iter().position(|suite| Some(&suite.name) == job.suite.as_ref());
    match (named, knockon_runner::suites_of(request)) {
        (Some(at), _) if request.is_usual_for(&all.suites[at]) => {
            (Some(runner_of(&all.suites[at])), vec![at])
        }
        (Some(at), known) => (known.map(|(runner, _)| runner), vec![at]),
        (None, Some((runner, suites))) => (Some(runner), suites),
        (None, None) => (None, (0..all.suites.len()).collect()),
    }
}
