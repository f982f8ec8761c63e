//! How long tests took, as every machine with the same runs sees it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use knockon_model::{RepoPath, Run, TestId, TestResult};

use crate::columns::{Json, Packed};
use crate::{Store, StoreError};

/// A test that none of so many runs had counts as new.
const MOST_RUNS: usize = 200;

#[derive(Debug, Default)]
pub struct Durations {
    /// The newest time of each test in seconds, by its file.
    pub files: BTreeMap<RepoPath, BTreeMap<TestId, f64>>,
    /// The id of the newest run that is no shard.
    pub last_whole_run: Option<String>,
}

impl Store {
    /// Under any label, with `label` first. Shards of `commit` do not count, nor those of a split
    /// that lacks one: a machine that has run its shard must still split as the others do.
    pub fn durations(&self, label: &str, commit: Option<&str>) -> Result<Durations, StoreError> {
        let mut query = self
            .connection
            .prepare("SELECT number, about FROM runs ORDER BY label = ?1 DESC, time DESC, id")?;
        let rows =
            query.query_map([label], |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))?;
        let runs: Vec<(i64, Run)> = rows.collect::<Result<_, _>>()?;
        let mut groups = HashMap::<&str, BTreeSet<u32>>::new();
        for shard in runs.iter().filter_map(|(_, run)| run.shard.as_ref()) {
            groups.entry(&shard.group).or_default().insert(shard.index);
        }
        let counts = |run: &Run| {
            run.shard.as_ref().is_none_or(|shard| {
                run.commit.as_deref() != commit
                    && groups[shard.group.as_str()].len() == shard.count as usize
            })
        };
        let last_whole_run = runs.iter().find(|(_, run)| run.shard.is_none());
        let last_whole_run = last_whole_run.map(|(_, run)| run.id.clone());
        let mut durations = Durations { last_whole_run, ..Durations::default() };
        let mut query = self.connection.prepare("SELECT results FROM runs WHERE number = ?1")?;
        for (number, _) in runs.iter().filter(|(_, run)| counts(run)).take(MOST_RUNS) {
            let Packed::<Vec<TestResult>>(results) = query.query_row([number], |row| row.get(0))?;
            for TestResult { id, file, seconds, .. } in results {
                if let Some(file) = file {
                    let tests = durations.files.entry(file).or_default();
                    tests.entry(id).or_insert(seconds.unwrap_or(0.0));
                }
            }
        }
        Ok(durations)
    }
}
