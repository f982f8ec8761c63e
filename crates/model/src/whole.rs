//! Shards, put together again.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use crate::{Filter, Run, Scope};

/// A run, or the shards of one split taken as one run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct WholeRun {
    #[serde(flatten)]
    pub run: Run,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shards: Option<Shards>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Shards {
    pub count: u32,
    /// The ids of those that are recorded, in the order of their indexes.
    pub runs: Vec<String>,
    /// The indexes of those that are not.
    pub missing: Vec<u32>,
}

impl WholeRun {
    /// Newest first. A shard that was run again counts by its newest try.
    pub fn all<'a>(runs: impl IntoIterator<Item = &'a Run>) -> Vec<Self> {
        let mut runs: Vec<Run> = runs.into_iter().cloned().collect();
        runs.sort_by_key(|run| run.time);
        let (mut all, mut splits) = (Vec::new(), BTreeMap::<_, BTreeMap<_, _>>::new());
        for run in runs {
            if let Some(shard) = &run.shard {
                splits.entry((run.whole_id(), shard.count)).or_default().insert(shard.index, run);
            } else {
                all.push(Self { run, shards: None });
            }
        }
        all.extend(splits.into_iter().filter_map(|((id, count), it)| Self::merge(id, count, &it)));
        all.sort_by_key(|whole| whole.run.time);
        all.reverse();
        all
    }

    fn merge(id: String, count: u32, parts: &BTreeMap<u32, Run>) -> Option<Self> {
        let missing: Vec<_> = (1..=count).filter(|index| !parts.contains_key(index)).collect();
        let newest = parts.values().max_by_key(|run| run.time)?;
        let mut run = Run {
            id,
            complete: missing.is_empty() && parts.values().all(|run| run.complete),
            assumed: parts.values().any(|run| run.assumed),
            reports: parts.values().flat_map(|run| run.reports.clone()).collect(),
            started: parts.values().map(|run| run.started).min().flatten(),
            shard: None,
            scope: match &newest.scope {
                Scope::Filtered(filters) if missing.is_empty() => {
                    Scope::of(filters.iter().filter(|it| **it != Filter::Shard).cloned().collect())
                }
                scope => scope.clone(),
            },
            ..newest.clone()
        };
        run.reports.sort();
        run.reports.dedup();
        let sum = |of: fn(&Run) -> u32| parts.values().map(of).fold(0, u32::saturating_add);
        run.counts = crate::Counts {
            passed: sum(|run| run.counts.passed),
            failed: sum(|run| run.counts.failed),
            skipped: sum(|run| run.counts.skipped),
            flaky: sum(|run| run.counts.flaky),
        };
        let runs = parts.values().map(|run| run.id.clone()).collect();
        Some(Self { run, shards: Some(Shards { count, runs, missing }) })
    }
}

impl Run {
    /// The id of the whole that it is part of, the same on every machine. Its own, if not a shard.
    pub fn whole_id(&self) -> String {
        let Some(shard) = &self.shard else { return self.id.clone() };
        let key = format!("{}\0{}\0{}", shard.count, shard.group, self.label);
        format!("{:032x}", xxh3_128(key.as_bytes()))
    }
}
