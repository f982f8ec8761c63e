//! How a run opens, resolves and reopens failures, and shows a test to be flaky.

use std::collections::{HashMap, HashSet};

use knockon_model::{Manifest, Note, Outcome, Run, TestResult};
use rusqlite::{OptionalExtension, Transaction, params};

use crate::NewRun;
use crate::columns::{Json, Packed, Time};

const RESOLVE: &str = "UPDATE failures
    SET status = 'resolved', resolved_at = coalesce(resolved_at, ?3), verified_at = ?3, removed = 0
    WHERE test = ?1 AND label = ?2";

/// Must come before the run enters `latest`, which tells when a failing test last passed.
pub(crate) fn apply(
    transaction: &Transaction<'_>,
    number: i64,
    new: NewRun<'_>,
) -> rusqlite::Result<()> {
    let mut arrival = Arrival { transaction, number, new, same_content: HashMap::new() };
    arrival.resolve()?;
    for result in new.results {
        if result.outcome == Outcome::Failed {
            if !arrival.is_mended_since(result)? {
                arrival.open(result)?;
            }
        } else if result.flaky {
            arrival.pass_on_retry(result)?;
        }
    }
    Ok(())
}

struct Arrival<'a> {
    transaction: &'a Transaction<'a>,
    number: i64,
    new: NewRun<'a>,
    /// By the number of an earlier run.
    same_content: HashMap<i64, bool>,
}

/// A failure whose test has not passed since.
struct Waiting {
    test: String,
    file: Option<String>,
    is_closed: bool,
    failed_in: i64,
}

impl Arrival<'_> {
    fn resolve(&mut self) -> rusqlite::Result<()> {
        let (transaction, run) = (self.transaction, self.new.run);
        let waiting: Vec<_> = transaction
            .prepare(
                "SELECT test, test_file, status = 'resolved', failed_in FROM failures
                 LEFT JOIN latest USING (test, label)
                 WHERE verified_at IS NULL AND label = ?1 AND coalesce(time, last_seen) <= ?2",
            )?
            .query_map(params![run.label, Time(run.content_time())], |row| {
                Ok(Waiting {
                    test: row.get(0)?,
                    file: row.get(1)?,
                    is_closed: row.get(2)?,
                    failed_in: row.get(3)?,
                })
            })?
            .collect::<Result<_, _>>()?;
        if waiting.is_empty() {
            return Ok(());
        }
        let heard = Heard::of(self.new.results);
        let mut resolve = transaction.prepare_cached(RESOLVE)?;
        let mut forget = transaction
            .prepare("DELETE FROM latest WHERE test = ?1 AND label = ?2 AND outcome = 'failed'")?;
        for Waiting { test, file, is_closed, failed_in } in waiting {
            let own = heard.tests.get(test.as_str());
            let is_mended =
                own.map_or_else(|| heard.vouches_for(&test), |it| *it == Outcome::Passed);
            if is_mended {
                resolve.execute(params![test, run.label, Time(run.time)])?;
                if own.is_some() && self.saw_the_same_as(failed_in)? {
                    self.mark_flaky(&test)?;
                }
            }
            // Closed by hand, and its file now runs without it: no pass will ever come.
            let is_gone =
                is_closed && own.is_none() && file.is_some_and(|it| heard.files.contains(&*it));
            if is_mended || is_gone {
                forget.execute(params![test, run.label])?;
            }
        }
        Ok(())
    }

    /// Whether the test has passed on newer content than this run's, as when a slow run ends late.
    /// On the same content a failure always counts, and shows the test to be flaky.
    fn is_mended_since(&mut self, result: &TestResult) -> rusqlite::Result<bool> {
        let run = self.new.run;
        let later_pass: Option<i64> = self
            .transaction
            .prepare_cached(
                "SELECT run FROM latest
                 WHERE test = ?1 AND label = ?2 AND outcome = 'passed' AND time > ?3",
            )?
            .query_row(params![result.id.as_str(), run.label, Time(run.content_time())], |row| {
                row.get(0)
            })
            .optional()?;
        later_pass.map_or(Ok(false), |number| Ok(!self.saw_the_same_as(number)?))
    }

    /// A failure that returns takes up its session where it stood, unless that was complete.
    fn open(&mut self, result: &TestResult) -> rusqlite::Result<()> {
        let (test, run) = (result.id.as_str(), self.new.run);
        let passed_in: Option<i64> = self
            .transaction
            .prepare_cached(
                "SELECT run FROM latest WHERE test = ?1 AND label = ?2 AND outcome = 'passed'",
            )?
            .query_row([test, &run.label], |row| row.get(0))
            .optional()?;
        let is_flaky =
            passed_in.map(|number| self.saw_the_same_as(number)).transpose()? == Some(true);
        let later = "SELECT 1 FROM latest
            WHERE test = ?1 AND label = ?2 AND outcome = 'failed' AND time > ?3";
        let key = params![test, run.label, Time(run.content_time())];
        let is_newest = !self.transaction.prepare_cached(later)?.exists(key)?;
        let [id, session] = [(); 2].map(|()| uuid::Uuid::new_v4().to_string());
        self.transaction
            .prepare_cached(
                "UPDATE failures SET session = ?3, opened_at = ?4
                 WHERE test = ?1 AND label = ?2 AND status = 'resolved' AND ?5 =
                     (SELECT count(DISTINCT principle) FROM notes
                      WHERE notes.failure = failures.id AND notes.session = failures.session)",
            )?
            .execute(params![test, run.label, session, Time(run.time), Note::STEPS])?;
        self.transaction
            .prepare_cached(
                "INSERT INTO failures (id, test, label, test_file, status, first_seen, last_seen, count,
                                       failure, flaky, failed_in, passed_in, session, opened_at)
                 VALUES (?1, ?2, ?3, ?4, 'new', ?5, ?5, 1, ?6, ?7, ?8, ?9, ?10, ?5)
                 ON CONFLICT (test, label) DO UPDATE SET
                     status = iif(EXISTS (SELECT 1 FROM notes WHERE notes.failure = failures.id
                                          AND notes.session = failures.session), 'in_progress', 'new'),
                     reopened = reopened + (status = 'resolved'), resolved_at = NULL, verified_at = NULL,
                     removed = 0, count = count + 1, first_seen = min(first_seen, ?5), last_seen = max(last_seen, ?5),
                     failure = iif(?11, ?6, failure), flaky = flaky OR ?7,
                     failed_in = iif(?11, ?8, failed_in), passed_in = coalesce(?9, passed_in)",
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
                is_newest
            ])?;
        Ok(())
    }

    /// The failed attempt is kept, as a failure that is already resolved.
    fn pass_on_retry(&mut self, result: &TestResult) -> rusqlite::Result<()> {
        let key = params![result.id.as_str(), self.new.run.label, Time(self.new.run.time)];
        let later = "SELECT 1 FROM latest WHERE test = ?1 AND label = ?2 AND time > ?3";
        let began =
            params![result.id.as_str(), self.new.run.label, Time(self.new.run.content_time())];
        if !self.transaction.prepare_cached(later)?.exists(began)? {
            self.open(result)?;
            self.transaction.prepare_cached(RESOLVE)?.execute(key)?;
        }
        self.mark_flaky(result.id.as_str())
    }

    fn mark_flaky(&self, test: &str) -> rusqlite::Result<()> {
        self.transaction
            .prepare_cached("UPDATE failures SET flaky = 1 WHERE test = ?1 AND label = ?2")?
            .execute([test, &self.new.run.label])
            .map(drop)
    }

    /// Reports differ from run to run, and are no part of what a test ran on.
    fn saw_the_same_as(&mut self, earlier: i64) -> rusqlite::Result<bool> {
        if let Some(known) = self.same_content.get(&earlier) {
            return Ok(*known);
        }
        let seen: Option<(Json<Run>, Packed<Manifest>)> = self
            .transaction
            .query_row(
                "SELECT about, files FROM runs JOIN manifests ON manifests.number = manifest WHERE runs.number = ?1",
                [earlier],
                |row| Ok((row.get(0)?, row.get(1)?)),
            )
            .optional()?;
        let is_same = seen.is_some_and(|(Json(run), Packed(manifest))| {
            let reports: HashSet<_> = run.reports.iter().chain(&self.new.run.reports).collect();
            manifest.differences(self.new.manifest).iter().all(|path| reports.contains(path))
        });
        self.same_content.insert(earlier, is_same);
        Ok(is_same)
    }
}

/// A run's results, by what a failure may be named after.
#[derive(Default)]
struct Heard<'a> {
    tests: HashMap<&'a str, Outcome>,
    /// Files in which a test was collected.
    files: HashSet<&'a str>,
    /// Tests with parameters, named without them, and whether every case passed.
    families: HashMap<&'a str, bool>,
}

impl<'a> Heard<'a> {
    fn of(results: &'a [TestResult]) -> Self {
        let mut heard = Self::default();
        for result in results {
            let id = result.id.as_str();
            heard.tests.insert(id, result.outcome);
            heard.files.extend(result.file.as_deref().filter(|file| *file != id));
            if let Some((family, _)) = id.split_once('[').filter(|_| id.ends_with(']')) {
                *heard.families.entry(family).or_insert(true) &= result.outcome == Outcome::Passed;
            }
        }
        heard
    }

    /// For a name without a result of its own: a file that did not collect, or a test that was
    /// registered without its parameters.
    fn vouches_for(&self, name: &str) -> bool {
        self.files.contains(name) || self.families.get(name) == Some(&true)
    }
}
