//! The commands to run, and the part of its tests that each is to run.

mod durations;
pub(super) mod shards;
mod subset;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use knockon_model::{Files, RepoPath, Suite, Suites, Warning};
use knockon_runner::{Request, TestRunner, runner_of};

use super::advice::how_to_run_affected;
use super::answer::Ran;
use super::job::{Job, RunInput};
use crate::{Call, Error, Result};

#[derive(Default)]
pub struct Jobs {
    pub jobs: Vec<Job>,
    /// The affected suites that no job is sure to run.
    others: Vec<(String, Vec<RepoPath>)>,
    base: Option<String>,
}

pub fn plan(call: Call<'_>, input: RunInput) -> Result<Jobs> {
    let here = || {
        let here = std::env::current_dir().ok().and_then(knockon_repo::resolve)?;
        Some(here.strip_prefix(call.workspace.root()).unwrap_or(&here).to_owned())
    };
    let job = |suite: Option<&Suite>| Job {
        suite: suite.map(|suite| suite.name.clone()),
        command: match suite.filter(|_| input.command.is_empty()) {
            Some(suite) => suite.launcher.iter().map(OsString::from).collect(),
            None => input.command.clone(),
        },
        folder: suite
            .map(|it| PathBuf::from_iter(it.cwd.split('/')))
            .or_else(here)
            .unwrap_or_default(),
        label: input.label.clone(),
        coverage: input.coverage,
        subset: None,
    };
    let is_here = input.suite.is_none() && !input.command.is_empty();
    let is_whole = !input.is_selective() && input.shard.is_none();
    if is_here && is_whole {
        return Ok(Jobs { jobs: vec![job(None)], ..Jobs::default() });
    }
    let files = call.checkout()?;
    let suites = knockon_runner::find_suites(&files);
    let mut jobs = match is_here {
        true => vec![job(None)],
        false => named(&suites, input.suite.as_deref())?.iter().map(Some).map(job).collect(),
    };
    if is_whole {
        return Ok(Jobs { jobs, ..Jobs::default() });
    }
    let wanted = subset::wanted(call, &input, &suites.suites)?;
    let mut others: Vec<_> = (0..wanted.len()).filter(|&at| wanted[at].is_affected).collect();
    for job in &mut jobs {
        let (runner, own) = suites_of(call, job, &files, &suites);
        let is_sure = job.suite.is_some() || runner.is_some();
        others.retain(|at| !is_sure || own.first() != Some(at));
        let own: Vec<_> = own.into_iter().map(|at| (&suites.suites[at], &wanted[at])).collect();
        job.subset = Some(subset::of(call, &input, &files, runner, &own)?);
    }
    let other = |at: usize| {
        let Suite { name, tests, .. } = &suites.suites[at];
        (name.clone(), tests.iter().map(|&test| files.tree().path(test).clone()).collect())
    };
    Ok(Jobs { jobs, others: others.into_iter().map(other).collect(), base: input.base })
}

fn named<'a>(suites: &'a Suites, name: Option<&str>) -> Result<&'a [Suite]> {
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
fn suites_of(
    call: Call<'_>,
    job: &Job,
    files: &dyn Files,
    all: &Suites,
) -> (Option<&'static dyn TestRunner>, Vec<usize>) {
    let (root, scratch) = (call.workspace.root(), Path::new(""));
    let cwd = &job.cwd(root);
    let request =
        Request { command: &job.command, cwd, root, files, suites: all, scratch, coverage: false };
    let named = all.suites.iter().position(|suite| Some(&suite.name) == job.suite.as_ref());
    match (named, knockon_runner::suites_of(&request)) {
        (Some(at), _) if request.is_usual_for(&all.suites[at]) => {
            (Some(runner_of(&all.suites[at])), vec![at])
        }
        (Some(at), known) => (known.map(|(runner, _)| runner), vec![at]),
        (None, Some((runner, suites))) => (Some(runner), suites),
        (None, None) => (None, (0..all.suites.len()).collect()),
    }
}

impl Jobs {
    /// A warning for each affected suite of which these runs had no test.
    pub fn not_run(&self, runs: &[Ran]) -> Vec<Warning> {
        let has_run = |file| runs.iter().any(|ran| ran.files.contains(file));
        let missed = self.others.iter().filter(|(_, tests)| !tests.iter().any(has_run));
        let warn = |name: &str| {
            let command = how_to_run_affected(name, self.base.as_deref());
            let message = format!("{name} is affected and did not run; run it with `{command}`");
            Warning::new("suite_not_run", message)
        };
        missed.map(|(name, _)| warn(name)).collect()
    }
}
