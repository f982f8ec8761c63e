//! How a run opens, resolves and reopens failures, and shows a test to be flaky.

use std::collections::{HashMap, HashSet};

use knockon_model::{Evidence, Note, Outcome, RecordedResult, RunNumber, TestId, TestResult};
use rusqlite::{Connection, OptionalExtension, params};

use crate::NewRun;
use crate::columns::{Json, Time};

/// `evidence` already has the run, under `number`. Gives how many open failures it resolved.
/// `today` is the digest of the files, for a run from elsewhere.
pub(crate) fn apply(
    connection: &Connection,
    evidence: &Evidence,
    number: RunNumber,
    new: NewRun<'_>,
    today: Option<u64>,
) -> rusqlite::Result<usize> {
    let lifecycle = Lifecycle { connection, evidence, number, new };
    let resolved = lifecycle.resolve_passed(today)?;
    for result in new.results {
        if result.outcome == Outcome::Failed && !lifecycle.has_passed_since(&result.id) {
            lifecycle.open(result)?;
        } else if result.flaky {
            lifecycle.pass_on_retry(result)?;
        }
    }
    Ok(resolved)
}

struct Lifecycle<'a> {
    connection: &'a Connection,
    evidence: &'a Evidence,
    number: RunNumber,
    new: NewRun<'a>,
}

impl Lifecycle<'_> {
    fn resolve_passed(&self, today: Option<u64>) -> rusqlite::Result<usize> {
        let run = self.new.run;
        let waiting: Vec<(String, RunNumber, bool)> = self
            .connection
            .prepare_cached(
                "SELECT test, failed_in, status != 'resolved' FROM failures
                 WHERE verified_at IS NULL AND label = ?1",
            )?
            .query_map([&run.label], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?
            .collect::<Result<_, _>>()?;
        if waiting.is_empty() {
            return Ok(0);
        }
        let (outcomes, mut resolved) = (Outcomes::of(self.new), 0);
        for (test, failed_in, is_open) in waiting {
            // A pass that may have left out a part of the test says nothing about that part.
            let can_resolve = self.evidence.runs.get(&failed_in).is_none_or(|failed| {
                let option = run.scope.shortened_by();
                failed.about.content_time() <= run.content_time()
                    && (today.is_none()
                        || failed.content != today
                        || self.saw_the_same_as(failed_in))
                    && (option.is_none() || option == failed.about.scope.shortened_by())
            });
            let own = outcomes.tests.get(test.as_str());
            let has_passed =
                own.map_or_else(|| outcomes.covers(&test), |it| *it == Outcome::Passed);
            if can_resolve && has_passed {
                self.resolve(&test, own.is_some() && self.had_the_same_conditions_as(failed_in))?;
                resolved += usize::from(is_open);
            }
        }
        Ok(resolved)
    }

    fn resolve(&self, test: &str, is_flaky: bool) -> rusqlite::Result<()> {
        let mut update = self.connection.prepare_cached(
            "UPDATE failures SET status = 'resolved', resolved_at = coalesce(resolved_at, ?3),
                 verified_at = ?3, removed = 0, flaky = flaky OR ?4
             WHERE test = ?1 AND label = ?2",
        )?;
        update
            .execute(params![test, self.new.run.label, Time(self.new.run.time), is_flaky])
            .map(drop)
    }

    /// Whether a failure is old news, as when a slow run on older code ends late. Where the two runs
    /// overlapped on the same content, the failure counts.
    fn has_passed_since(&self, test: &TestId) -> bool {
        let run = self.new.run;
        self.other_results(test).filter(|it| it.outcome == Outcome::Passed).any(|pass| {
            let began = self.evidence.run(pass.run).content_time();
            began > run.time || (began > run.content_time() && !self.saw_the_same_as(pass.run))
        })
    }

    fn has_failed_since(&self, test: &TestId) -> bool {
        let mut failures = self.other_results(test).filter(|it| it.outcome == Outcome::Failed);
        failures.any(|it| self.evidence.run(it.run).content_time() > self.new.run.content_time())
    }

    /// A failure that returns takes up its session where it stood, unless that was complete.
    fn open(&self, result: &TestResult) -> rusqlite::Result<()> {
        let (test, run) = (result.id.as_str(), self.new.run);
        let last = self.other_results(&result.id).find(|it| it.outcome != Outcome::Skipped);
        let passed_in = last.filter(|it| it.outcome == Outcome::Passed).map(|it| it.run);
        let is_flaky = passed_in.is_some_and(|number| self.had_the_same_conditions_as(number));
        let [id, session] = [(); 2].map(|()| uuid::Uuid::new_v4().to_string());
        self.connection
            .prepare_cached(
                "UPDATE failures SET session = ?3, opened_at = ?4
                 WHERE test = ?1 AND label = ?2 AND status = 'resolved' AND ?5 =
                     (SELECT count(DISTINCT principle) FROM notes
                      WHERE notes.failure = failures.id AND notes.session = failures.session)",
            )?
            .execute(params![test, run.label, session, Time(run.time), Note::STEPS])?;
        self.connection
            .prepare_cached(
                "INSERT INTO failures (id, test, label, test_file, status, first_seen, last_seen, count,
                                       failure, flaky, failed_in, passed_in, session, opened_at)
                 VALUES (?1, ?2, ?3, ?4, 'new', ?5, ?5, 1, ?6, ?7, ?8, ?9, ?10, ?5)
                 ON CONFLICT (test, label) DO UPDATE SET
                     status = iif(EXISTS (SELECT 1 FROM notes WHERE notes.failure = failures.id
                                          AND notes.session = failures.session), 'in_progress', 'new'),
                     reopened = reopened + (status = 'resolved'), resolved_at = NULL, verified_at = NULL,
                     removed = 0, count = count + 1, flaky = flaky OR ?7,
                     first_seen = min(first_seen, ?5), last_seen = max(last_seen, ?5),
                     failure = iif(?11, failure, ?6), failed_in = iif(?11, failed_in, ?8),
                     passed_in = coalesce(?9, passed_in)",
            )?
            .execute(params![
                id,
                test,
                run.label,
                result.file.as_deref(),
                Time(run.time),
                Json(result.failure.as_deref().unwrap_or(&Default::default())),
                is_flaky,
                self.number,
                passed_in,
                session,
                self.has_failed_since(&result.id) || self.adds_to_recorded_failure(test)?
            ])?;
        Ok(())
    }

    /// Whether this run was typed in, for a failure whose frames and locals a real run recorded.
    fn adds_to_recorded_failure(&self, test: &str) -> rusqlite::Result<bool> {
        if !self.new.run.registered {
            return Ok(false);
        }
        let query =
            "SELECT failed_in FROM failures WHERE test = ?1 AND label = ?2 AND verified_at IS NULL";
        let failed_in =
            self.connection.query_row(query, [test, &self.new.run.label], |row| row.get(0));
        let run =
            failed_in.optional()?.and_then(|number: RunNumber| self.evidence.runs.get(&number));
        Ok(run.is_some_and(|run| !run.about.registered))
    }

    /// The failed attempt is kept, as a failure that is already resolved.
    fn pass_on_retry(&self, result: &TestResult) -> rusqlite::Result<()> {
        if self.has_failed_since(&result.id) {
            let mark = "UPDATE failures SET flaky = 1 WHERE test = ?1 AND label = ?2";
            return self
                .connection
                .execute(mark, [result.id.as_str(), &self.new.run.label])
                .map(drop);
        }
        self.open(result)?;
        self.resolve(result.id.as_str(), true)
    }

    /// The test's results from other runs under this run's label, newest first.
    fn other_results(&self, test: &TestId) -> impl Iterator<Item = &RecordedResult> {
        let results = self.evidence.tests.get(test).into_iter().flat_map(|it| &it.results);
        results.filter(|it| {
            it.run != self.number && self.evidence.run(it.run).label == self.new.run.label
        })
    }

    /// Another outcome is no chance if an ignored file, a variable or a package was another too.
    fn had_the_same_conditions_as(&self, other: RunNumber) -> bool {
        self.saw_the_same_as(other)
            && self.evidence.differing_inputs(other, self.number).next().is_none()
    }

    fn saw_the_same_as(&self, other: RunNumber) -> bool {
        let content = |number| self.evidence.runs.get(&number).and_then(|run| run.content);
        content(other).is_some() && content(other) == content(self.number)
    }
}

/// A run's results, by what a failure may be named after.
#[derive(Default)]
struct Outcomes<'a> {
    tests: HashMap<&'a str, Outcome>,
    /// Files that were collected.
    files: HashSet<&'a str>,
    /// Tests with parameters, named without them, and whether every case passed.
    functions: HashMap<&'a str, bool>,
}

impl<'a> Outcomes<'a> {
    fn of(new: NewRun<'a>) -> Self {
        let files = new.lists.iter().map(|list| list.file.as_str()).collect();
        let mut outcomes = Self { files, ..Self::default() };
        for TestResult { id, file, outcome, .. } in new.results {
            outcomes.tests.insert(id.as_str(), *outcome);
            outcomes.files.extend(file.as_deref().filter(|_| !id.is_file()));
            *outcomes.functions.entry(id.without_parameters()).or_insert(true) &=
                *outcome == Outcome::Passed;
        }
        outcomes
    }

    /// For a name without a result of its own: a file that did not collect, or a test that was
    /// registered without its parameters.
    fn covers(&self, name: &str) -> bool {
        self.files.contains(name) || self.functions.get(name) == Some(&true)
    }
}
