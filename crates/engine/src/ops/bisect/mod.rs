//! Proves which edits broke a test, by undoing them in a copy of the project. For the command line alone.

mod answer;
mod describe;
mod good_state;
mod group;
pub(crate) mod proofs;
mod trials;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io;
use std::time::{Duration, Instant};

pub use answer::{Bisected, Cause, CauseStatus, Commit, DiffLine, EditedLines};
use good_state::{GoodState, Sources};
use group::{Finding, Group, Settled};
use knockon_insight::bisect::Edits;
use knockon_model::text::count;
use knockon_model::{FailureRecord, Progress, RunNumber, Suite, Warning};
use knockon_repo::Git;
use knockon_repo::scratch::Scratch;
use proofs::{Proofs, Today};
use trials::{Session, Stop};

use super::check::change::since_base;
use super::run::Signals;
use super::run::experiment::Environment;
use crate::{Call, Error, Result, Workspace};

#[derive(Debug, Default)]
pub struct BisectInput {
    /// Ids, starts of ids or tests. Empty for all that are open.
    pub failures: Vec<String>,
    pub base: Option<String>,
    pub timeout: Option<Duration>,
    /// Empty for each suite's usual command.
    pub command: Vec<OsString>,
}

/// `report` is told of each run, in words.
pub fn bisect(
    call: Call<'_>,
    input: &BisectInput,
    signals: &mut Signals,
    report: &dyn Fn(&str),
) -> Result<Bisected> {
    let deadline = input.timeout.and_then(|it| Instant::now().checked_add(it));
    let records = failures(call, &input.failures)?;
    let Some(store) = call.workspace.history()?.filter(|_| !records.is_empty()) else {
        return Ok(Bisected::default());
    };
    let (evidence, reports) = (&*call.workspace.evidence_in(&store)?, &store.report_paths()?);
    let Some(git) = &Git::open(&call.workspace.root) else {
        return Err(Error::new(
            "NOT_A_GIT_REPOSITORY",
            "the project is not in a git repository, so there is no earlier content to go back to",
            "run `git init`, and commit while the tests pass",
        ));
    };
    // A base that is wrong is told before anything is copied.
    input.base.as_deref().map(|base| since_base(call, Some(base))).transpose()?;
    let snapshot = &*call.whole_snapshot()?;
    let manifest = &call.manifest(&*snapshot.files, None);
    let today = Today { project: snapshot.project(), evidence, manifest };
    let scratch = Scratch::create(&call.workspace.root, &call.checkout()?)
        .map_err(|it| unusable_copy(&it))?;
    let (workspace, progress) = (&Workspace::of_copy(&scratch)?, &Progress::default());
    let environment = &Environment::new(call.workspace.root(), scratch.root(), &snapshot.suites);
    let mut answer =
        Bisected { warnings: Vec::from_iter(not_copied(&scratch)), ..Bisected::default() };
    let (copy, touched) = (Call { workspace, progress, ..call }, BTreeMap::new());
    let mut session = Session { scratch, copy, signals, deadline, report, stop: None, touched };

    let sources = Sources { call, git, reports };
    let mut proofs = Proofs::load_valid(call, today, &call.workspace.failures(false)?);
    let is_current = |record: &FailureRecord| {
        let differing = evidence.manifest(record.trail.failed_in).differences(manifest);
        differing.iter().all(|path| reports.contains(path) || knockon_insight::is_for_people(path))
    };
    for ((suite, pass), records) in groups(today, &records, input) {
        let good = good_state(&sources, today, pass, input, &mut answer.warnings)?;
        let GoodState { name, commit, files, changes } = good;
        let edits = &Edits::between(files);
        let (tests, size) =
            (count(records.len(), "failing test"), count(edits.all().len(), "edit"));
        report(&format!("{tests}, and {size} since {name}"));
        let command = &input.command;
        let group = Group {
            call,
            snapshot,
            evidence,
            environment,
            suite,
            command,
            edits,
            changes: &changes,
            is_current: &is_current,
        };
        let settled = group.settle(records, &mut session);
        if let Some(Stop::Error(error)) = session.stop.take_if(|it| matches!(it, Stop::Error(_))) {
            return Err(error);
        }
        for (finding, members) in by_finding(&settled) {
            let pairs = describe::pairs(edits, &finding.cause);
            let lines = edits.lines(&finding.cause).into_iter();
            let cause = Cause {
                tests: members.iter().map(|it| it.record.test.clone()).collect(),
                status: finding.status,
                edits: lines
                    .map(|(path, lines)| EditedLines { path: path.clone(), lines })
                    .collect(),
                patch: describe::patch(
                    git,
                    &describe::pairs(edits, &finding.undone),
                    &session.scratch.temporary(),
                )?,
                runs: members.iter().map(|it| it.runs).max().unwrap_or(0),
                since: name.clone(),
                commits: describe::commits(git, &pairs, commit.as_deref()),
                reason: finding.reason.clone(),
                diff: describe::diff(&pairs),
            };
            for Settled { record, .. } in members {
                match cause.status {
                    CauseStatus::Proven => proofs.add(record, &cause.edits, &cause.commits),
                    CauseStatus::Flaky | CauseStatus::NotTheChange => proofs.remove(record),
                    CauseStatus::Undecided => {}
                }
            }
            answer.add(cause);
        }
    }
    proofs.save(call);
    Ok(answer)
}

/// The command that looks for the cause of one failure.
pub(crate) fn how_to_bisect(record: &FailureRecord) -> String {
    format!("knockon bisect {:.8}", record.id)
}

/// One for each test.
fn failures(call: Call<'_>, named: &[String]) -> Result<Vec<FailureRecord>> {
    let mut records = match named {
        [] => call.workspace.failures(false)?,
        _ => named.iter().map(|it| super::failures::find(call, it)).collect::<Result<_>>()?,
    };
    records.sort_by(|a, b| a.test.cmp(&b.test));
    records.dedup_by(|a, b| a.test == b.test);
    Ok(records)
}

/// By the name of their suite, and by the run in which they last passed.
type Groups<'a> = BTreeMap<(Option<&'a str>, Option<RunNumber>), Vec<&'a FailureRecord>>;

fn groups<'a>(today: Today<'a>, records: &'a [FailureRecord], input: &BisectInput) -> Groups<'a> {
    let (mut groups, Today { project, evidence, .. }) = (Groups::new(), today);
    // Runs on equal content give one good state.
    let mut runs = BTreeMap::new();
    for record in records {
        let file = project.tree().id(record.test.file());
        let has_test = |suite: &&Suite| {
            let mut steps = suite.steps.iter().flat_map(|it| &it.all);
            file.is_some_and(|it| suite.tests.binary_search(&it).is_ok())
                || steps.any(|it| it.id == record.test)
        };
        let suite =
            project.suites.suites.iter().find(has_test).filter(|_| input.command.is_empty());
        let pass = record
            .trail
            .passed_in
            .filter(|run| input.base.is_none() && evidence.runs.contains_key(run));
        let pass = pass.map(|run| {
            evidence.runs[&run].content.map_or(run, |it| *runs.entry(it).or_insert(run))
        });
        groups.entry((suite.map(|it| it.name.as_str()), pass)).or_default().push(record);
    }
    groups
}

fn good_state(
    sources: &Sources<'_>,
    today: Today<'_>,
    pass: Option<RunNumber>,
    input: &BisectInput,
    warnings: &mut Vec<Warning>,
) -> Result<GoodState> {
    let Some(pass) = pass else { return sources.base(input.base.as_deref()) };
    let manifests = (&today.evidence.manifest(pass), today.manifest);
    sources.last_pass(today.evidence.run(pass), manifests)?.or_else(|path| {
        let base = sources.base(None)?;
        let message = format!(
            "{path} as it was at the last pass is not in git, so the edits are those since {}",
            base.name
        );
        let warning = Warning::new("last_pass_not_in_git", message).at(&path);
        warnings.extend((!warnings.contains(&warning)).then_some(warning));
        Ok(base)
    })
}

fn by_finding<'s, 'r>(settled: &'s [Settled<'r>]) -> Vec<(&'s Finding, Vec<&'s Settled<'r>>)> {
    let mut all: Vec<(&Finding, Vec<_>)> = Vec::new();
    for it in settled {
        match all.iter_mut().find(|(finding, _)| **finding == it.finding) {
            Some((_, members)) => members.push(it),
            None => all.push((&it.finding, vec![it])),
        }
    }
    all
}

impl Bisected {
    /// Tests of several suites, or with several last passes, may have one cause.
    fn add(&mut self, cause: Cause) {
        let is_same = |it: &&mut Cause| {
            (it.status, &it.edits, &it.patch, &it.reason)
                == (cause.status, &cause.edits, &cause.patch, &cause.reason)
        };
        let Some(known) = self.causes.iter_mut().find(is_same) else {
            return self.causes.push(cause);
        };
        let tests: BTreeSet<_> = known.tests.drain(..).chain(cause.tests).collect();
        (known.tests, known.runs) = (tests.into_iter().collect(), known.runs.max(cause.runs));
    }
}

fn not_copied(scratch: &Scratch) -> Option<Warning> {
    let largest = scratch.left_out().last()?;
    let all = count(scratch.left_out().len(), "ignored path");
    let message =
        format!("the copy lacks {all}, such as {largest}, as they would take more than 1 GB");
    Some(Warning::new("not_copied", message).at(largest))
}

fn unusable_copy(error: &io::Error) -> Error {
    if error.kind() == io::ErrorKind::WouldBlock {
        let message = "another `knockon bisect` is running in this folder";
        return Error::new("BISECT_RUNNING", message, "wait for it to end, or stop it");
    }
    Error::new(
        "NO_TEMPORARY_FOLDER",
        format!("the project could not be copied to the temporary folder: {error}"),
        "set TMPDIR to a folder with room for it",
    )
}
