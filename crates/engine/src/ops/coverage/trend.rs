//! What each recorded run measured.

use std::collections::BTreeMap;

use jiff::Timestamp;
use knockon_model::{Coverage, Percent, Run, WholeRun};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::browse::place;
use crate::{Answer, Call, Result};

const MAX_RUNS: usize = 30;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrendInput {
    /// A file or folder. Default: the whole project
    pub path: Option<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct CoverageTrend {
    /// Those of the last 30 runs with coverage that measured the path, oldest first.
    pub runs: Vec<TrendPoint>,
    /// Whether there are earlier runs, which were not read.
    pub has_older: bool,
}

/// One run by itself. The shards of a split are one run.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TrendPoint {
    pub run: String,
    pub time: Timestamp,
    pub commit: Option<String>,
    pub label: String,
    pub complete: bool,
    /// How many ran. A run of a few tests covers little.
    pub tests: u32,
    /// The commonest among the measured files, which tells one suite's runs from another's.
    pub extension: Option<String>,
    pub covered: usize,
    pub total: usize,
    pub percent: Percent,
}

impl Answer for CoverageTrend {}

pub(super) fn trend(call: Call<'_>, input: TrendInput) -> Result<CoverageTrend> {
    let path = place(call, input.path.as_deref())?;
    let mut trend = CoverageTrend::default();
    let (evidence, mut read) = (call.workspace.evidence()?, 0);
    for WholeRun { run, shards } in WholeRun::all(evidence.all_runs()) {
        if read == MAX_RUNS {
            trend.has_older = true;
            break;
        }
        let mut coverage = Coverage::default();
        let ids = shards.map_or_else(|| vec![run.id.clone()], |it| it.runs);
        for (&number, part) in evidence.runs.iter().filter(|(_, it)| ids.contains(&it.about.id)) {
            let files =
                evidence.measurements(number).map(|(path, it)| (path.clone(), it.lines.clone()));
            coverage.merge(Coverage { files: files.collect(), unmatched: part.unmatched.clone() });
        }
        read += usize::from(coverage != Coverage::default());
        if !path.is_root() {
            coverage.files.retain(|file, _| file.is_in(&path));
            coverage.unmatched.clear();
        }
        trend.runs.extend(point(run, &coverage));
    }
    trend.runs.reverse();
    Ok(trend)
}

fn point(run: Run, coverage: &Coverage) -> Option<TrendPoint> {
    let (covered, total) = coverage.totals();
    let mut extensions = BTreeMap::<_, usize>::new();
    for extension in coverage.files.keys().filter_map(|file| file.extension()) {
        *extensions.entry(extension).or_default() += 1;
    }
    Some(TrendPoint {
        percent: Percent::of(covered, total)?,
        run: run.id,
        time: run.time,
        commit: run.commit,
        label: run.label,
        complete: run.complete,
        tests: run.counts.passed.saturating_add(run.counts.failed),
        extension: extensions.into_iter().max_by_key(|it| it.1).map(|it| it.0.to_owned()),
        covered,
        total,
    })
}
