//! Settles the failures that share a suite and a good state.

use std::collections::VecDeque;
use std::ffi::OsString;

use knockon_insight::bisect::{
    Conclusion, Edits, Observation, Question, Stopped, Undone, Usage, likeliest_first, search,
};
use knockon_model::text::shortened;
use knockon_model::{Change, Coverage, Evidence, FailureRecord, InputKind, Language, RepoPath};
use knockon_secrets::redact;

use super::answer::CauseStatus;
use super::trials::{Session, Stop, Trials, result_of};
use crate::Call;
use crate::ops::failures::changes::rank;
use crate::ops::run::experiment::{Environment, Experiment, Extent, Trial};
use crate::snapshot::Snapshot;

const FEW_TESTS: usize = 3;

pub(super) struct Group<'a> {
    /// On the project itself.
    pub call: Call<'a>,
    pub snapshot: &'a Snapshot,
    pub evidence: &'a Evidence,
    pub environment: &'a Environment,
    pub suite: Option<&'a str>,
    pub command: &'a [OsString],
    pub edits: &'a Edits,
    pub changes: &'a [Change],
    /// Whether today's content is the one on which a test last failed.
    pub is_current: &'a dyn Fn(&FailureRecord) -> bool,
}

/// Tests with equal findings are told together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Finding {
    pub status: CauseStatus,
    pub cause: Undone,
    /// What a patch should undo.
    pub undone: Undone,
    pub reason: Option<String>,
}

pub(super) struct Settled<'r> {
    pub record: &'r FailureRecord,
    pub finding: Finding,
    /// How many runs it took part in, until it was settled.
    pub runs: usize,
}

impl Group<'_> {
    pub fn settle<'r>(
        &self,
        records: Vec<&'r FailureRecord>,
        session: &mut Session,
    ) -> Vec<Settled<'r>> {
        let (mut settled, mut waiting) =
            (Vec::new(), VecDeque::from([(records, Extent::Tests, 0)]));
        while let Some((records, extent, earlier_runs)) = waiting.pop_front() {
            let mut trials = Trials::new(self.experiment(&records, extent), self.edits);
            let (mut passing, mut unrun, mut known_causes) = (Vec::new(), Vec::new(), Vec::new());
            for &record in &records {
                let finding = match trials.observe(session, &record.test, (&Undone::new(), 0)) {
                    Err(Stopped) => stopped(session, None),
                    // It may fail only after other tests.
                    Ok(Observation::Passes)
                        if extent != Extent::Suite && (self.is_current)(record) =>
                    {
                        passing.push(record);
                        continue;
                    }
                    Ok(Observation::Passes) => self.passes_today(record),
                    Ok(Observation::NoResult) => {
                        unrun.push(record);
                        continue;
                    }
                    Ok(_) => self.search(record, (&mut trials, session), extent, &mut known_causes),
                };
                settled.push(Settled { record, finding, runs: earlier_runs + trials.runs });
            }
            let wider = if extent == Extent::Tests { Extent::Files } else { Extent::Suite };
            waiting.extend((!passing.is_empty()).then_some((passing, wider, earlier_runs + 1)));
            if unrun.len() < records.len() {
                // The runner may stop at the first failure.
                waiting.extend((!unrun.is_empty()).then_some((unrun, extent, earlier_runs + 1)));
            } else {
                let finding = did_not_run(trials.unchanged(session).ok());
                let runs = earlier_runs + trials.runs;
                settled.extend(unrun.into_iter().map(|record| Settled {
                    record,
                    finding: finding.clone(),
                    runs,
                }));
            }
        }
        settled
    }

    fn experiment(&self, records: &[&FailureRecord], extent: Extent) -> Experiment<'_> {
        let Self { suite, command, evidence, environment, .. } = *self;
        let tests = records.iter().map(|record| record.test.clone()).collect();
        Experiment { tests, extent, suite, command, evidence, environment }
    }

    fn search(
        &self,
        record: &FailureRecord,
        (trials, session): (&mut Trials, &mut Session),
        extent: Extent,
        known_causes: &mut Vec<Undone>,
    ) -> Finding {
        let (project, test_file) = (self.snapshot.project(), record.test_file.as_ref());
        let usage = Usage::of(project, self.evidence, record);
        let is_mended = |cause| trials.first(cause).and_then(|it| result_of(&record.test, it));
        let is_mended = known_causes.iter().filter_map(is_mended).any(|it| it.failure.is_none());
        // Without a ranking, the search only takes longer.
        let ranking = (!is_mended)
            .then(|| rank(self.call, project, &[record], self.changes, &Coverage::default()));
        let suspects = ranking.and_then(Result::ok).unwrap_or_default().ranked;
        let question = Question {
            edits: self.edits,
            order: &likeliest_first(self.edits, (self.evidence, record), &usage, &suspects),
            test_file: test_file.filter(|it| {
                self.snapshot.suites.suites.iter().any(|suite| {
                    project
                        .tree()
                        .id(it)
                        .is_some_and(|file| suite.tests.binary_search(&file).is_ok())
                })
            }),
            known_causes,
            is_one_of_many: trials.tests() > FEW_TESTS,
            is_doubtful: record.trail.flaky || extent != Extent::Tests,
        };
        let observe =
            |undone: &Undone, number| trials.observe(session, &record.test, (undone, number));
        match search(&question, observe) {
            Conclusion::Proven { cause, undone } => {
                known_causes.extend((!known_causes.contains(&undone)).then(|| undone.clone()));
                Finding { status: CauseStatus::Proven, cause, undone, reason: None }
            }
            Conclusion::Flaky => flaky(),
            Conclusion::Stopped(narrowed) => stopped(session, narrowed),
            Conclusion::NoResultWithAllUndone => undecided(
                "with all edits undone the test does not exist or does not build, and undoing only some did not make it pass",
            ),
            Conclusion::FailsWithAllUndone => {
                let doubt = self.doubt_about_copy(record, &usage, (trials, session));
                doubt
                    .unwrap_or_else(|Stopped| Some(stopped(session, None)))
                    .unwrap_or_else(not_the_change)
            }
        }
    }

    /// A test also fails in every variant if the copy is at fault.
    fn doubt_about_copy(
        &self,
        record: &FailureRecord,
        usage: &Usage<'_>,
        (trials, session): (&mut Trials, &mut Session),
    ) -> Result<Option<Finding>, Stopped> {
        let failure =
            result_of(&record.test, trials.unchanged(session)?).and_then(|it| it.failure.clone());
        let failure = failure.unwrap_or_default();
        let kinds = [&failure.error_type, &record.failure.error_type];
        if kinds[0] != kinds[1]
            && kinds.iter().all(|it| !it.is_empty())
            && (self.is_current)(record)
        {
            let error = shortened(failure.message.lines().next().unwrap_or_default(), 200);
            let words =
                format!("in a copy of the project it fails in another way ({}: {error})", kinds[0]);
            return Ok(Some(undecided(&words)));
        }
        if let Some(path) = self.edited_beyond_reach(record) {
            return Ok(Some(undecided(&format!(
                "{path} has changed since the last pass, and cannot be undone, as it is in a submodule, ignored or outside the project; if it is built, give a command that builds it, after `--`"
            ))));
        }
        let today = self.edits.files().iter().flat_map(|pair| &pair.today);
        let is_loaded = |path| Some(path) != record.test_file.as_ref() && usage.loads(path);
        let loaded: Vec<_> = today.filter(|it| is_loaded(&it.path)).collect();
        let Some(first) = loaded.first().map(|it| it.path.clone()) else { return Ok(None) };
        Ok(trials.ignores(session, &record.test, loaded)?.then(|| {
            undecided(&format!(
                "it does not load {first} from the copy that edits are undone in, but from an installed package, a build or a fixed path; give a command that builds or installs it, after `--`"
            ))
        }))
    }

    /// A file that differed between the last pass and the failure, and that no variant changes.
    fn edited_beyond_reach(&self, record: &FailureRecord) -> Option<String> {
        let (evidence, failure) = (self.evidence, record.trail.failed_in);
        let pass = record.trail.passed_in.filter(|run| evidence.runs.contains_key(run))?;
        let mut inputs = evidence.differing_inputs(pass, failure);
        let code = inputs.find(|it| {
            it.kind == InputKind::File && Language::of(&RepoPath::from_normal(&it.name)).is_some()
        });
        let is_submodule = |folder: &str| {
            !folder.is_empty() && self.call.workspace.root().join(folder).join(".git").exists()
        };
        let mut files =
            evidence.manifest(pass).differences(&evidence.manifest(failure)).into_iter();
        let in_submodule = files.find(|path| path.folders().any(is_submodule));
        in_submodule.map(|path| path.to_string()).or(code.map(|it| it.name.clone()))
    }

    fn passes_today(&self, record: &FailureRecord) -> Finding {
        match (self.is_current)(record) {
            true => flaky(),
            false => undecided("it passes on today's files; `knockon run --affected` records that"),
        }
    }
}

fn did_not_run(trial: Option<&Trial>) -> Finding {
    let failure = trial.and_then(|it| it.results.iter().find_map(|it| it.failure.as_ref()));
    let last_line = trial.and_then(|it| it.output.lines().rfind(|line| !line.trim().is_empty()));
    let why = failure
        .and_then(|it| it.message.lines().next())
        .or(last_line)
        .or(trial.and_then(|it| it.gap.as_deref()));
    let why = why.map(|it| format!(" ({})", shortened(redact(it).trim(), 200))).unwrap_or_default();
    undecided(&format!(
        "it did not run in a copy of the project{why}; give the command that runs it, after `--`"
    ))
}

fn stopped(session: &Session, narrowed: Option<Undone>) -> Finding {
    let why = match &session.stop {
        Some(Stop::TimeOut) => "the time ran out; a larger --timeout goes further",
        Some(Stop::Error(error)) => &error.message,
        Some(Stop::Signal) | None => "it was interrupted",
    };
    let narrowed = narrowed.unwrap_or_default();
    Finding { cause: narrowed.clone(), undone: narrowed, ..undecided(why) }
}

fn flaky() -> Finding {
    let why =
        "it has both passed and failed on the same files, so no edit can be proven to break it";
    Finding { status: CauseStatus::Flaky, ..undecided(why) }
}

fn not_the_change() -> Finding {
    let why = "it also fails with all edits undone, so the cause is older, or is in packages, ignored files or the environment; `--base REV` goes further back";
    Finding { status: CauseStatus::NotTheChange, ..undecided(why) }
}

fn undecided(why: &str) -> Finding {
    let (cause, undone) = Default::default();
    Finding { status: CauseStatus::Undecided, cause, undone, reason: Some(why.to_owned()) }
}
