//! The commands to run, and the part of its tests that each is to run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use knockon_model::{Files, RepoPath, Runner, Suite, Suites, Warning};
use knockon_secrets::redact;

use super::Ran;
use super::choice::{Choice, LeftOut, Wanted, wanted};
use super::shards::{self, Share};
use crate::{Call, Error, Result};

#[derive(Debug, Default)]
pub struct RunInput {
    /// Empty for each suite's usual command.
    pub command: Vec<OsString>,
    pub suite: Option<String>,
    pub label: String,
    pub coverage: bool,
    pub affected: bool,
    pub pending: bool,
    pub base: Option<String>,
    pub shard: Option<Share>,
}

#[derive(Debug, Default)]
pub struct Jobs {
    pub jobs: Vec<Job>,
    /// The affected suites that no job is sure to run.
    others: Vec<(String, Vec<RepoPath>)>,
    base: Option<String>,
}

/// One command, which gives at most one run.
#[derive(Clone, Debug)]
pub struct Job {
    pub suite: Option<String>,
    pub(super) command: Vec<OsString>,
    /// Whether the command is the suite's usual one.
    pub(super) is_usual: bool,
    pub(super) cwd: PathBuf,
    pub(super) label: String,
    pub(super) coverage: bool,
    pub(super) choice: Option<Choice>,
}

pub fn plan(call: Call<'_>, input: RunInput) -> Result<Jobs> {
    let job = |suite: Option<&Suite>| Job {
        suite: suite.map(|suite| suite.name.clone()),
        command: match suite.filter(|_| input.command.is_empty()) {
            Some(suite) => suite.launcher.iter().map(OsString::from).collect(),
            None => input.command.clone(),
        },
        is_usual: input.command.is_empty(),
        cwd: match suite {
            Some(suite) => call.workspace.root.absolute(&suite.cwd),
            None => (std::env::current_dir().ok().and_then(knockon_repo::resolve))
                .unwrap_or_else(|| call.workspace.root().to_owned()),
        },
        label: input.label.clone(),
        coverage: input.coverage,
        choice: None,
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
    let wanted = wanted(call, &input, &suites.suites)?;
    let mut others: Vec<_> = (0..wanted.len()).filter(|&at| wanted[at].is_affected).collect();
    for job in &mut jobs {
        let (runner, own) = job.suites(call, &files, &suites);
        let is_sure = job.suite.is_some() || runner.is_some();
        others.retain(|at| !is_sure || own.first() != Some(at));
        let own: Vec<_> = own.into_iter().map(|at| (&suites.suites[at], &wanted[at])).collect();
        job.choice = Some(choose(call, &input, &files, runner, &own)?);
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

fn choose(
    call: Call<'_>,
    input: &RunInput,
    files: &dyn Files,
    runner: Option<Runner>,
    own: &[(&Suite, &Wanted)],
) -> Result<Choice> {
    let tree = files.tree();
    let mut left_out = LeftOut::of_all(tree, own.iter().map(|(suite, it)| (*suite, &it.spared)));
    let passed = LeftOut::of_all(tree, own.iter().map(|(suite, it)| (*suite, &it.passed)));
    let mut notes: Vec<_> = own.iter().filter_map(|(_, it)| it.note.clone()).collect();
    let mut shard = None;
    if let Some(share) = input.shard {
        // Behind a command that knockon does not know, only pytest can be reached.
        let is_split = |suite: &&Suite| runner.is_some() || suite.runner == Runner::Pytest;
        let suites: Vec<_> = own.iter().map(|it| it.0).filter(is_split).collect();
        let spared = left_out.files.len() + left_out.tests.len();
        shard =
            Some(shards::split(call, input, share, (files, &suites), (&mut left_out, &passed))?);
        if left_out.files.len() + left_out.tests.len() != spared {
            notes = vec!["the selection is that of the first shard in this checkout".to_owned()];
        }
        notes.push(format!("this is shard {share}"));
    }
    left_out.add(&passed);
    let mut tests = own.iter().flat_map(|(suite, _)| &suite.tests);
    Ok(Choice {
        runner,
        suites: own.iter().map(|(suite, _)| suite.name.clone()).collect(),
        is_empty: !own.is_empty() && tests.all(|&test| left_out.files.contains(tree.path(test))),
        packages: own.iter().filter_map(|(_, it)| it.packages).collect(),
        left_out,
        shard,
        notes,
    })
}

impl RunInput {
    pub(super) fn is_selective(&self) -> bool {
        self.affected || self.pending || self.base.is_some()
    }
}

impl Jobs {
    /// A warning for each affected suite of which these runs had no test.
    pub fn not_run(&self, runs: &[Ran]) -> Vec<Warning> {
        let has_run = |file| runs.iter().any(|ran| ran.files.contains(file));
        let missed = self.others.iter().filter(|(_, tests)| !tests.iter().any(has_run));
        let warn = |name: &str| {
            let command = super::how_to_run_affected(name, self.base.as_deref());
            let message = format!("{name} is affected and did not run; run it with `{command}`");
            Warning::new("suite_not_run", message)
        };
        missed.map(|(name, _)| warn(name)).collect()
    }
}

impl Job {
    /// The command as the user would type it, without secrets.
    pub fn line(&self) -> String {
        let words = self.command.iter().map(|word| crate::quote(&word.to_string_lossy()));
        redact(&words.collect::<Vec<_>>().join(" ")).into_owned()
    }

    /// What was selected, in words.
    pub fn notes(&self) -> &[String] {
        self.choice.as_ref().map_or(&[], |choice| &choice.notes)
    }

    /// The runner that the command starts, if that is known, and the suites that it may run.
    fn suites(
        &self,
        call: Call<'_>,
        files: &dyn Files,
        all: &Suites,
    ) -> (Option<Runner>, Vec<usize>) {
        let known = knockon_runner::suites_of(&knockon_runner::Request {
            command: &self.command,
            cwd: &self.cwd,
            root: call.workspace.root(),
            files,
            suites: all,
            scratch: Path::new(""),
            coverage: false,
        });
        let named = all.suites.iter().position(|suite| Some(&suite.name) == self.suite.as_ref());
        match (named, known) {
            (Some(at), _) if self.is_usual => (Some(all.suites[at].runner), vec![at]),
            (Some(at), known) => (known.map(|(runner, _)| runner), vec![at]),
            (None, Some((runner, suites))) => (Some(runner), suites),
            (None, None) => (None, (0..all.suites.len()).collect()),
        }
    }
}
