//! Splits a selection among machines.
//!
//! A split depends only on the files and the recorded runs. A shard's run changes what is selected
//! next, so a checkout remembers the selection that it split, for the shards that follow there.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use knockon_model::{Files, Shard, Suite, Tree};
use knockon_repo::Git;
use knockon_runner::{LeftOut, Narrowing, ShardRule, runner_of};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::durations::{Durations, durations};
use crate::ops::run::job::{RunInput, Share};
use crate::{Call, Result};

/// The shard of each test, file or package, by its name.
type Places = BTreeMap<String, u32>;

#[derive(Debug, Serialize, Deserialize)]
struct Split {
    /// Of the commit and the options.
    request: u64,
    /// Of the files, and the last run that was no shard.
    state: u64,
    group: String,
    spared: LeftOut,
    places: Places,
    started: BTreeSet<u32>,
}

/// Narrows `spared` to what the group's first shard in this checkout left out too, and gives it
/// the places.
pub(super) fn split(
    call: Call<'_>,
    input: &RunInput,
    Share { index, count }: Share,
    (files, suites): (&dyn Files, &[&Suite]),
    (spared, passed): (&mut LeftOut, &LeftOut),
) -> Result<Shard> {
    let workspace = call.workspace;
    let commit = Git::open(&workspace.root).and_then(|git| git.head().ok().flatten());
    let reports =
        workspace.history()?.map(|store| store.report_paths()).transpose()?.unwrap_or_default();
    let evidence = workspace.evidence()?;
    let durations = durations(&evidence, &input.label, commit.as_deref());
    let unsplit = evidence.all_runs().filter(|run| run.shard.is_none());
    let last_whole_run = unsplit.max_by_key(|run| (run.label == input.label, run.time));
    let mut content = call.manifest(files, None);
    content.0.retain(|(path, _)| !reports.contains(path));
    let names: Vec<_> = suites.iter().map(|suite| &suite.name).collect();
    let subject = digest(&(names, &input.label, count));
    let request = digest(&(&commit, input.is_selective(), input.pending, &input.base));
    let state = digest(&(&content, last_whole_run.map(|run| &run.id)));

    let name = format!("shards-{subject:016x}.json");
    let earlier = workspace.cache_file(&name).and_then(|it| fs::read(it).ok());
    let earlier = earlier.and_then(|bytes| serde_json::from_slice::<Split>(&bytes).ok());
    let mut split = earlier
        .filter(|it| it.request == request && (it.state == state || !it.started.contains(&index)))
        .unwrap_or_else(|| {
            let mut left_out = spared.clone();
            left_out.add(passed);
            let places = balance(weights(files.tree(), suites, &left_out, &durations), count);
            let group = format!("{:016x}", digest(&(subject, &content, &left_out, &places)));
            let (spared, started) = (spared.clone(), BTreeSet::new());
            Split { request, state, group, spared, places, started }
        });
    split.started.insert(index);
    workspace.save_cache(&name, |file| save(&split, file));
    *spared = spared.common(&split.spared);
    spared.shard = Some(ShardRule { index, count, places: split.places });
    Ok(Shard { index, count, group: split.group })
}

/// The shard of a file or a package. One that was selected only after the split goes by its name.
pub(in crate::ops::run) fn place(rule: &ShardRule, unit: &str) -> u32 {
    let by_name = || (xxh3_64(unit.as_bytes()) % u64::from(rule.count)) as u32 + 1;
    rule.places.get(unit).copied().unwrap_or_else(by_name)
}

/// The microseconds of each thing that a runner can run alone; `None` if it has never run.
fn weights<'a>(
    tree: &'a Tree,
    suites: &[&'a Suite],
    left_out: &LeftOut,
    durations: &Durations<'a>,
) -> BTreeMap<&'a str, Option<u64>> {
    // Runners round short times to nothing, and no test is free.
    let micros = |seconds: f64| ((seconds * 1e6) as u32).max(1_000).into();
    let mut weights = BTreeMap::new();
    for suite in suites {
        for &file in suite.tests.iter().filter(|&&it| !left_out.files.contains(tree.path(it))) {
            let tests = durations.get(tree.path(file)).into_iter().flatten();
            let tests = tests.filter(|(test, _)| !left_out.tests.contains(*test));
            let tests = tests.map(|(test, seconds)| (test.as_str(), micros(*seconds)));
            if runner_of(suite).narrowing() == Narrowing::LeavesOutTests {
                // The plugin spreads the tests that have never run, since only it can list them.
                weights.extend(tests.map(|(test, time)| (test, Some(time))));
            } else {
                let weight = weights.entry(runner_of(suite).unit(suite, tree, file)).or_default();
                *weight = tests.map(|it| it.1).chain(*weight).reduce(|a: u64, b| a + b);
            }
        }
    }
    weights
}

/// The longest first, each to the shard with the least to do. What never ran counts as average.
fn balance(weights: BTreeMap<&str, Option<u64>>, count: u32) -> Places {
    let known: Vec<_> = weights.values().flatten().collect();
    let average = known.iter().copied().sum::<u64>().checked_div(known.len() as u64).unwrap_or(1);
    let mut units: Vec<_> =
        weights.iter().map(|(unit, time)| (Reverse(time.unwrap_or(average)), *unit)).collect();
    units.sort_unstable();
    let mut loads: BTreeSet<(u64, u32)> = (1..=count).map(|index| (0, index)).collect();
    let assign = |(Reverse(time), unit): (Reverse<u64>, &str)| {
        let (load, index) = loads.pop_first()?;
        loads.insert((load + time, index));
        Some((unit.to_owned(), index))
    };
    units.into_iter().filter_map(assign).collect()
}

fn digest(value: &impl Serialize) -> u64 {
    xxh3_64(&serde_json::to_vec(value).unwrap_or_default())
}

/// Shards may run side by side in one checkout, so none must see half a file.
fn save(split: &Split, file: &Path) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(Path::new(".")))?;
    draft.write_all(&serde_json::to_vec(split)?)?;
    Ok(draft.persist(file).map(drop)?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn shards_differ_by_no_more_than_the_longest_test(
            times in prop::collection::btree_map("[a-z]{1,3}", 1..1000u64, 1..40),
            count in 1..6u32,
        ) {
            let places = balance(times.iter().map(|(name, time)| (&**name, Some(*time))).collect(), count);
            prop_assert!(places.keys().eq(times.keys()));
            let mut loads = vec![0; count as usize];
            for (name, index) in &places {
                loads[*index as usize - 1] += times[name];
            }
            loads.sort_unstable();
            prop_assert!(loads[loads.len() - 1] - loads[0] <= *times.values().max().unwrap());
        }
    }
}
