//! Whether a coding agent may stop: not while its change breaks a test. For the command line alone.

mod age;
mod memory;
mod message;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::time::{Duration, Instant, SystemTime};

use knockon_model::{Outcome, RepoPath, RunNumber, TestId};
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
#[derive(Debug)]
pub struct Work {
    /// Where its change begins, if `check` would not find that by itself.
    pub base: Option<String>,
    /// If not, a test is known to fail.
    pub has_pending_tests: bool,
}

pub struct StopInput<'a> {
    /// Empty for each suite's usual command.
    pub command: &'a [OsString],
    pub base: Option<&'a str>,
    /// The failing tests that were left out of the last of `runs`.
    pub without: &'a [TestId],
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

pub enum Next {
    Answer(Decision),
    /// These failures are older than the change, and may have kept other tests from running.
    RunWithout(Vec<TestId>),
}

/// `began` is when the agent's session did, if that is known.
pub fn work(call: Call<'_>, began: Option<SystemTime>) -> Result<Option<Work>> {
    let mut answer = match check(call, CheckInput::default()) {
        Err(error) if error.code == "NOT_A_GIT_REPOSITORY" => return Ok(None),
        answer => answer?,
    };
    if !has_pending_tests(&answer) && answer.failures.iter().all(|it| it.stale) {
        return Ok(None);
    }
    let base = began.and_then(|it| age::before_own_commits(call, &answer, it.try_into().ok()?));
    if base.is_some() {
        answer = check(call, CheckInput { base: base.clone(), ..CheckInput::default() })?;
    }
    let (memory, has_pending_tests) = (Memory::load(call, &answer), has_pending_tests(&answer));
    let is_new =
        |it: &OpenFailure| !it.stale && !memory.older_failures.contains(&it.summary.test_name);
    let is_due = (has_pending_tests || answer.failures.iter().any(is_new))
        && !answer.changed.is_empty()
        && !memory.has_seen(content(call)?);
    Ok(is_due.then_some(Work { base, has_pending_tests }))
}

fn has_pending_tests(answer: &Check) -> bool {
    answer.tests.selected.iter().any(|test| test.state == TestState::NotRun)
}

pub fn decide(call: Call<'_>, input: &StopInput<'_>, signals: &mut Signals) -> Result<Next> {
    let ask =
        || check(call, CheckInput { base: input.base.map(str::to_owned), ..CheckInput::default() });
    let mut answer = ask()?;
    let (mut memory, mut flaky) = (Memory::load(call, &answer), BTreeSet::new());
    let evidence = call.workspace.evidence()?;
    let has_trouble = !answer.failures.is_empty() || input.runs.iter().any(has_crashed);
    let of_base = if has_trouble { age::runs_of_base(call, &answer)? } else { BTreeSet::new() };
    let at_base = |test: &TestId| age::outcome_in(&evidence, &of_base, test);
    let failing = answer.failures.iter().map(|it| &it.summary.test_name);
    memory
        .older_failures
        .extend(failing.filter(|it| at_base(it) == Some(Outcome::Failed)).cloned());
    let unsettled = unsettled(call, &answer, &memory)?;
    let time = input.deadline.saturating_duration_since(Instant::now()).min(LONGEST_SEARCH);
    if !unsettled.is_empty() && !input.ran_out_of_time && !time.is_zero() {
        let base = age::base_of(&answer).map(str::to_owned);
        let search = BisectInput {
            failures: unsettled,
            base,
            timeout: Some(time),
            command: input.command.to_vec(),
        };
        // Without the search, the failures count as the change's, and have their suspects.
        for cause in bisect(call, &search, signals, &|_| {}).unwrap_or_default().causes {
            match cause.status {
                // One that passed at the base was broken since, if by nothing that git can undo.
                CauseStatus::NotTheChange => memory.older_failures.extend(
                    cause.tests.into_iter().filter(|it| at_base(it) != Some(Outcome::Passed)),
                ),
                CauseStatus::Flaky => flaky.extend(cause.tests),
                CauseStatus::Proven | CauseStatus::Undecided => {}
            }
        }
        answer = ask()?;
    }
    let is_excused = |test: &TestId| memory.older_failures.contains(test) || flaky.contains(test);
    let current = answer.failures.iter().filter(|it| !it.stale);
    let (excused, broken): (Vec<_>, Vec<_>) =
        current.partition(|it| is_excused(&it.summary.test_name));
    let excused_tests = Vec::from_iter(excused.iter().map(|it| it.summary.test_name.clone()));
    let is_cut_short = has_pending_tests(&answer) && !input.ran_out_of_time;
    if broken.is_empty()
        && is_cut_short
        && excused_tests.iter().any(|it| !input.without.contains(it))
    {
        memory.save(call);
        let all: BTreeSet<_> = excused_tests.into_iter().chain(input.without.to_vec()).collect();
        return Ok(Next::RunWithout(all.into_iter().collect()));
    }
    let crash = input.runs.iter().find(|ran| has_crashed(ran) && !input.ran_out_of_time);
    let has_run_at_base = of_base.iter().any(|run: &RunNumber| evidence.run(*run).complete);
    let crash =
        crash.filter(|ran| broken.is_empty() && (has_run_at_base || names_a_change(ran, &answer)));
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
    if is_held || !flaky.is_empty() || has_pending_tests(&answer) {
        memory.add_seen(content(call)?);
    }
    memory.save(call);
    Ok(Next::Answer(decision))
}

/// The ids of the failures that lack a clear suspect, or that may be older than the change.
fn unsettled(call: Call<'_>, answer: &Check, memory: &Memory) -> Result<Vec<String>> {
    if answer.failures.is_empty() {
        return Ok(Vec::new());
    }
    let (evidence, records) = (call.workspace.evidence()?, call.workspace.failures(false)?);
    let today = call.manifest(&call.checkout()?, None);
    let changed: BTreeSet<&RepoPath> = age::changed_paths(answer).collect();
    let passes: BTreeSet<_> = records.iter().filter_map(|it| it.trail.passed_in).collect();
    let base = age::base_of(answer);
    // A pass from before the base says nothing of the commits in between.
    let is_just_before = |run: &u32| {
        evidence.runs.get(run).is_some_and(|it| it.about.commit.as_deref() == base)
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

/// It failed with no failing test to show for it.
fn has_crashed(ran: &Ran) -> bool {
    ran.status.is_some_and(|it| it != 0) && ran.counts.failed == 0
}

/// Whether its output names a changed file or module, as a traceback through it does.
fn names_a_change(ran: &Ran, answer: &Check) -> bool {
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_' || it == '-';
    let words: BTreeSet<_> = ran.output.split(|it| !is_in_name(it)).collect();
    age::changed_paths(answer).any(|path| {
        path.name().split('.').find(|it| !it.is_empty()).is_some_and(|stem| words.contains(stem))
    })
}

fn content(call: Call<'_>) -> Result<Option<u64>> {
    let reports = call.workspace.history()?.map(|store| store.report_paths()).transpose()?;
    Ok(call.manifest(&call.checkout()?, None).digest(&reports.unwrap_or_default()))
}
