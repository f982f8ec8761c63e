//! Runs one group of tests on variants of the copy, and remembers what became of them.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use knockon_insight::bisect::{Edits, Observation, Stopped, Undone};
use knockon_model::text::{count, shortened};
use knockon_model::{FileVersion, Outcome, RepoPath, TestId, TestResult};
use knockon_repo::scratch::Scratch;

use super::{describe, unusable_copy};
use crate::ops::run::Signals;
use crate::ops::run::experiment::{Experiment, Trial};
use crate::{Call, Error};

/// A variant hangs if it takes so many times as long as is usual, and so much more.
const HANG_FACTOR: u32 = 3;
const HANG_MARGIN: Duration = Duration::from_secs(15);
/// Stands in for the time of a test that has no recorded pass.
const UNKNOWN_DURATION: Duration = Duration::from_secs(20);

/// The copy, and what limits and shows the work on it.
pub(super) struct Session<'a> {
    pub scratch: Scratch,
    /// A call on the copy's workspace.
    pub copy: Call<'a>,
    pub signals: &'a mut Signals,
    pub deadline: Option<Instant>,
    pub report: &'a dyn Fn(&str),
    /// Why no more runs can be made.
    pub stop: Option<Stop>,
    /// The files that an earlier group's variants changed, as they are today.
    pub touched: BTreeMap<RepoPath, Option<FileVersion>>,
}

pub(super) enum Stop {
    TimeOut,
    Signal,
    Error(Error),
}

pub(super) struct Trials<'a> {
    experiment: Experiment<'a>,
    edits: &'a Edits,
    made: BTreeMap<Undone, Vec<Trial>>,
    /// The runs in which these files were made unreadable as code.
    spoiled: BTreeMap<Vec<RepoPath>, Trial>,
    /// How long a run may take, once the first has shown.
    limit: Option<Duration>,
    pub runs: usize,
}

impl<'a> Trials<'a> {
    pub fn new(experiment: Experiment<'a>, edits: &'a Edits) -> Self {
        Self {
            experiment,
            edits,
            made: BTreeMap::new(),
            spoiled: BTreeMap::new(),
            limit: None,
            runs: 0,
        }
    }

    pub fn tests(&self) -> usize {
        self.experiment.tests.len()
    }

    /// The first run with nothing undone.
    pub fn unchanged(&mut self, session: &mut Session) -> Result<&Trial, Stopped> {
        self.trial(session, &Undone::new(), 0)
    }

    /// The first run of a variant, if it was run.
    pub fn first(&self, undone: &Undone) -> Option<&Trial> {
        self.made.get(undone)?.first()
    }

    pub fn observe(
        &mut self,
        session: &mut Session,
        test: &TestId,
        (undone, number): (&Undone, usize),
    ) -> Result<Observation, Stopped> {
        self.trial(session, undone, number)?;
        Ok(self.observation(test, &self.made[undone][number]))
    }

    /// Whether the test fails as it does today even with `files` made unreadable as code, which
    /// shows that it loads them from somewhere else.
    pub fn ignores(
        &mut self,
        session: &mut Session,
        test: &TestId,
        files: Vec<&FileVersion>,
    ) -> Result<bool, Stopped> {
        let mut variant = describe::variant(self.edits, &Undone::new());
        let paths: Vec<_> = files.iter().map(|it| it.path.clone()).collect();
        for file in files {
            let bytes = b") This is no code.\n".to_vec();
            variant.insert(file.path.clone(), Some(FileVersion { bytes, ..file.clone() }));
        }
        if !self.spoiled.contains_key(&paths) {
            let trial = self.run(session, variant, "checking that the copy's code is loaded")?;
            self.spoiled.insert(paths.clone(), trial);
        }
        let today = self.first(&Undone::new()).and_then(|it| result_of(test, it));
        let place = |it: &TestResult| {
            it.failure.as_ref().map(|it| (it.error_type.clone(), it.frames.len()))
        };
        Ok(result_of(test, &self.spoiled[&paths])
            .is_some_and(|it| Some(place(it)) == today.map(place)))
    }

    fn trial(
        &mut self,
        session: &mut Session,
        undone: &Undone,
        number: usize,
    ) -> Result<&Trial, Stopped> {
        while self.made.get(undone).map_or(0, Vec::len) <= number {
            let (variant, words) = (describe::variant(self.edits, undone), self.in_words(undone));
            let trial = self.run(session, variant, &words)?;
            self.made.entry(undone.clone()).or_default().push(trial);
        }
        Ok(&self.made[undone][number])
    }

    fn run(
        &mut self,
        session: &mut Session,
        variant: BTreeMap<RepoPath, Option<FileVersion>>,
        words: &str,
    ) -> Result<Trial, Stopped> {
        session.go_on()?;
        let started = Instant::now();
        let deadline = self.limit.map(|it| started + it).into_iter().chain(session.deadline).min();
        let mut files = session.touched.clone();
        files.extend(variant);
        session.touched.extend(describe::variant(self.edits, &Undone::new()));
        let trial = session.scratch.reset(&files).map_err(|it| unusable_copy(&it));
        let trial =
            trial.and_then(|()| self.experiment.run(session.copy, deadline, session.signals));
        let trial = match trial {
            Ok(trial) => trial,
            // A variant may lack the suite, its settings or its program.
            Err(error) if self.runs > 0 && error.code != "NO_TEMPORARY_FOLDER" => {
                Trial { gap: Some(error.message), ..Trial::default() }
            }
            Err(error) => {
                session.stop = Some(Stop::Error(error));
                return Err(Stopped);
            }
        };
        if trial.is_cut_short {
            session.go_on()?;
        }
        let usual = started.elapsed() + self.recorded_duration();
        self.limit.get_or_insert(HANG_FACTOR * usual + HANG_MARGIN);
        self.runs += 1;
        (session.report)(&format!("run {}, {words}: {}", self.runs, self.outcome_in_words(&trial)));
        Ok(trial)
    }

    /// A test may fail at once, and take long to pass.
    fn recorded_duration(&self) -> Duration {
        let of = |test: &TestId| {
            let mut results = self.experiment.evidence.tests.get(test)?.results.iter();
            Duration::try_from_secs_f64(results.find(|it| it.outcome == Outcome::Passed)?.seconds?)
                .ok()
        };
        let known: Vec<_> = self.experiment.tests.iter().map(of).collect();
        let unknown = known.contains(&None).then_some(UNKNOWN_DURATION);
        known
            .into_iter()
            .flatten()
            .chain(unknown)
            .fold(Duration::ZERO, Duration::saturating_add)
            .min(Duration::from_secs(1 << 20))
    }

    fn observation(&self, test: &TestId, trial: &Trial) -> Observation {
        let kind = |result: &TestResult| result.failure.as_ref().map(|it| it.error_type.clone());
        let today = self.first(&Undone::new()).and_then(|it| result_of(test, it)).map(kind);
        match result_of(test, trial) {
            // One that passes on a retry has not shown that it is mended.
            Some(result) if result.outcome == Outcome::Passed && !result.flaky => {
                Observation::Passes
            }
            Some(result) if result.outcome == Outcome::Skipped => Observation::NoResult,
            Some(result) if today.is_none_or(|it| it == kind(result)) => Observation::Fails,
            Some(_) => Observation::FailsOtherwise,
            // A file that failed as a whole has no result of its own once it loads.
            None if test.is_file()
                && trial.results.iter().any(|it| it.id.file() == test.as_str()) =>
            {
                Observation::Passes
            }
            None => Observation::NoResult,
        }
    }

    fn in_words(&self, undone: &Undone) -> String {
        match &self.edits.lines(undone)[..] {
            [] => "as it is".to_owned(),
            _ if undone.len() > 1 && *undone == self.edits.all() => {
                "with all edits undone".to_owned()
            }
            [(path, lines)] if lines.is_empty() => format!("with {path} undone"),
            [(path, lines)] => format!("with {path}:{} undone", shortened(&lines.to_string(), 40)),
            files => format!(
                "with {} in {} undone",
                count(undone.len(), "edit"),
                count(files.len(), "file")
            ),
        }
    }

    fn outcome_in_words(&self, trial: &Trial) -> String {
        let all: Vec<_> =
            self.experiment.tests.iter().map(|it| self.observation(it, trial)).collect();
        let passed = all.iter().filter(|it| **it == Observation::Passes).count();
        match &all[..] {
            _ if trial.is_cut_short => "hangs".to_owned(),
            _ if all.iter().all(|it| *it == Observation::NoResult) => "does not run".to_owned(),
            [Observation::Passes] => "passes".to_owned(),
            [_] => "fails".to_owned(),
            _ => format!("{passed} of {} pass", all.len()),
        }
    }
}

impl Session<'_> {
    fn go_on(&mut self) -> Result<(), Stopped> {
        if self.signals.received().is_some() {
            self.stop.get_or_insert(Stop::Signal);
        } else if self.deadline.is_some_and(|it| Instant::now() >= it) {
            self.stop.get_or_insert(Stop::TimeOut);
        }
        if self.stop.is_some() { Err(Stopped) } else { Ok(()) }
    }
}

pub(super) fn result_of<'t>(test: &TestId, trial: &'t Trial) -> Option<&'t TestResult> {
    trial.results.iter().find(|result| result.id == *test)
}
