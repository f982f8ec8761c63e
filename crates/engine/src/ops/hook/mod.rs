//! Whether a coding agent may stop: not while its change breaks a test. For the command line alone.

mod memory;
mod message;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::time::{Duration, Instant};

use knockon_model::{RepoPath, TestId};
use memory::Memory;

use super::bisect::{BisectInput, CauseStatus, bisect};
use super::check::{Check, CheckInput, OpenFailure, TestState, check};
use super::run::{Ran, Signals};
use crate::{Call, Result};

/// The search for a cause takes at most this of the time that is left.
const LONGEST_SEARCH: Duration = Duration::from_secs(60);
/// An agent that has not mended the tests in so many tries is let go.
const MOST_HOLDS: u32 = 8;

/// What there is to do as an agent is about to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    None,
    /// No test is pending, but one is known to fail.
    Decide,
    RunTests,
}

pub struct StopInput<'a> {
    /// Empty for each suite's usual command.
    pub command: &'a [OsString],
    pub deadline: Instant,
    /// The agent is at work because a hook has held it.
    pub was_held: bool,
    pub runs: &'a [Ran],
    /// The tests were ended for lack of time.
    pub ran_out_of_time: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Decision {
    /// With what the agent is told.
    Hold(String),
    /// With what the user is told, if anything.
    Release(Option<String>),
}

pub fn work(call: Call<'_>) -> Result<Work> {
    let answer = match check(call, CheckInput::default()) {
        Err(error) if error.code == "NOT_A_GIT_REPOSITORY" => return Ok(Work::None),
        answer => answer?,
    };
    let memory = Memory::load(call, &answer);
    let is_new =
        |it: &OpenFailure| !it.stale && !memory.older_failures.contains(&it.summary.test_name);
    let work = if answer.tests.selected.iter().any(|test| test.state == TestState::NotRun) {
        Work::RunTests
    } else if answer.failures.iter().any(is_new) {
        Work::Decide
    } else {
        Work::None
    };
    let is_idle =
        work == Work::None || answer.changed.is_empty() || memory.has_seen(content(call)?);
    Ok(if is_idle { Work::None } else { work })
}

pub fn decide(call: Call<'_>, input: &StopInput<'_>, signals: &mut Signals) -> Result<Decision> {
    let mut answer = check(call, CheckInput::default())?;
    let (mut memory, mut flaky) = (Memory::load(call, &answer), BTreeSet::new());
    let unsettled = unsettled(call, &answer, &memory)?;
    let time = input.deadline.saturating_duration_since(Instant::now()).min(LONGEST_SEARCH);
    if !unsettled.is_empty() && !input.ran_out_of_time && !time.is_zero() {
        let base = answer.base.as_ref().and_then(|base| base.commit.clone());
        let search = BisectInput {
            failures: unsettled,
            base,
            timeout: Some(time),
            command: input.command.to_vec(),
        };
        // Without the search, the failures count as the change's, and have their suspects.
        for cause in bisect(call, &search, signals, &|_| {}).unwrap_or_default().causes {
            match cause.status {
                CauseStatus::NotTheChange => memory.older_failures.extend(cause.tests),
                CauseStatus::Flaky => flaky.extend(cause.tests),
                CauseStatus::Proven | CauseStatus::Undecided => {}
            }
        }
        answer = check(call, CheckInput::default())?;
    }
    let is_excused = |test: &TestId| memory.older_failures.contains(test) || flaky.contains(test);
    let current = answer.failures.iter().filter(|it| !it.stale);
    let (excused, broken): (Vec<_>, Vec<_>) =
        current.partition(|it| is_excused(&it.summary.test_name));
    let crash = crash(call, input)?.filter(|_| broken.is_empty());
    let notes = message::notes(&answer, input, &excused);
    let reason = crash.map(message::crash).or_else(|| message::failures(&broken));

    let holds = if input.was_held { memory.holds_in_a_row } else { 0 };
    let decision = match reason {
        Some(reason) if holds < MOST_HOLDS => {
            Decision::Hold(message::joined([reason].into_iter().chain(notes)))
        }
        reason => {
            let all: Vec<_> = reason.into_iter().chain(notes).collect();
            Decision::Release((!all.is_empty()).then(|| message::joined(all.into_iter())))
        }
    };
    let is_held = matches!(decision, Decision::Hold(_));
    memory.holds_in_a_row = if is_held { holds + 1 } else { 0 };
    // The same files would get the same answer, or use up the time again.
    if is_held
        || !flaky.is_empty()
        || answer.tests.selected.iter().any(|it| it.state == TestState::NotRun)
    {
        memory.add_seen(content(call)?);
    }
    memory.save(call);
    Ok(decision)
}

/// The ids of the failures that lack a clear suspect, or that may be older than the change.
fn unsettled(call: Call<'_>, answer: &Check, memory: &Memory) -> Result<Vec<String>> {
    if answer.failures.is_empty() {
        return Ok(Vec::new());
    }
    let (evidence, records) = (call.workspace.evidence()?, call.workspace.failures(false)?);
    let today = call.manifest(&call.checkout()?, None);
    let changed = answer.changed.iter().flat_map(|file| file.from.iter().chain([&file.path]));
    let changed: BTreeSet<&RepoPath> = changed.collect();
    let passes: BTreeSet<_> = records.iter().filter_map(|it| it.trail.passed_in).collect();
    let base = answer.base.as_ref().and_then(|base| base.commit.as_ref());
    // A pass from before the base says nothing of the commits in between.
    let is_just_before = |run: &u32| {
        evidence.runs.get(run).is_some_and(|it| it.about.commit.as_ref() == base)
            && evidence.manifest(*run).differences(&today).iter().all(|it| changed.contains(it))
    };
    let passes: BTreeSet<_> = passes.into_iter().filter(is_just_before).collect();
    let has_just_passed = |failure: &OpenFailure| {
        let record = records.iter().find(|it| it.id == failure.summary.id);
        record.is_some_and(|it| {
            !it.trail.flaky && it.trail.passed_in.is_some_and(|run| passes.contains(&run))
        })
    };
    let is_unsettled = |it: &&OpenFailure| {
        !it.stale
            && !memory.older_failures.contains(&it.summary.test_name)
            && !it.suspect.as_ref().is_some_and(|suspect| suspect.proven || has_just_passed(it))
    };
    Ok(answer.failures.iter().filter(is_unsettled).map(|it| it.summary.id.clone()).collect())
}

/// A command that failed with no failing test to show for it, though its suite has run before.
fn crash<'a>(call: Call<'_>, input: &StopInput<'a>) -> Result<Option<&'a Ran>> {
    let has_crashed = |ran: &&Ran| ran.status.is_some_and(|it| it != 0) && ran.counts.failed == 0;
    let crash = input.runs.iter().find(has_crashed).filter(|_| !input.ran_out_of_time);
    let has_run = crash.is_some()
        && call.workspace.evidence()?.all_runs().any(|run| run.complete && run.counts.passed > 0);
    Ok(crash.filter(|_| has_run))
}

fn content(call: Call<'_>) -> Result<Option<u64>> {
    let reports = call.workspace.history()?.map(|store| store.report_paths()).transpose()?;
    Ok(call.manifest(&call.checkout()?, None).digest(&reports.unwrap_or_default()))
}
