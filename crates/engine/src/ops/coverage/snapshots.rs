//! Coverage before and after.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use knockon_model::{Coverage, FileCoverage, LineMap, LineSet, Percent};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::recorded::{fingerprint, line_map};
use super::{ReportInput, ReportUsed, clip, measure};
use crate::paging::Ranked;
use crate::{Answer, Call, Error, Result};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SnapshotStarted {
    pub snapshot_id: String,
    /// Milliseconds since 1970.
    pub timestamp: i64,
    pub reports: Vec<ReportUsed>,
}

impl Answer for SnapshotStarted {}

pub fn start_snapshot(call: Call<'_>, input: ReportInput) -> Result<SnapshotStarted> {
    let (checkout, known) = measure(call, &input.named())?;
    let (id, time) = (uuid::Uuid::new_v4().to_string(), Timestamp::now());
    let reports = known.sources.clone();
    let mut snapshot = known.for_history(&checkout, time);
    snapshot.seen.sources = reports.iter().map(identity).collect();
    call.workspace.history_for_writing()?.save_snapshot(&id, &snapshot)?;
    Ok(SnapshotStarted { snapshot_id: id, timestamp: time.as_millisecond(), reports })
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SnapshotsInput {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SnapshotList {
    pub snapshots: Vec<ListedSnapshot>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ListedSnapshot {
    pub id: String,
    pub time: Timestamp,
}

impl Answer for SnapshotList {
    const LISTS: &'static [&'static str] = &["snapshots"];
}

pub(super) fn list_snapshots(call: Call<'_>, _: SnapshotsInput) -> Result<SnapshotList> {
    let taken = call.workspace.history()?.map_or(Ok(Vec::new()), |store| store.snapshots())?;
    let snapshots = taken.into_iter().map(|(id, time)| ListedSnapshot { id, time }).collect();
    Ok(SnapshotList { snapshots })
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EndInput {
    /// From start_coverage_snapshot
    pub snapshot_id: String,
    /// A coverage report in any format. Default: the newest found
    pub lcov_path: Option<String>,
    /// The command line may name several.
    #[serde(skip)]
    pub reports: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CoverageDelta {
    /// In points; null if either side has no line that can run.
    pub overall_change: Option<f64>,
    pub before: Option<Percent>,
    pub after: Option<Percent>,
    /// Edited since they were measured. The figures count them as they were then.
    pub lines_unknown: usize,
    /// Each file on both sides: losses, then gains, then the rest.
    pub file_changes: Ranked<f64>,
    pub new_files: Vec<String>,
    pub removed_files: Vec<String>,
    /// The files whose lines differ, in the same order.
    pub file_deltas: Ranked<FileDelta>,
    pub reports: Vec<ReportUsed>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileDelta {
    pub before: Option<Percent>,
    pub after: Option<Percent>,
    pub change: f64,
    /// Covered now, and not before.
    pub lines_added: usize,
    /// Covered before, still there, and uncovered now.
    pub lines_removed: usize,
    pub gained_lines: LineSet,
    pub lost_lines: LineSet,
    /// New or edited, and not covered.
    pub new_uncovered_lines: LineSet,
    /// Edited since they were measured; all of the file's if it cannot be told which.
    pub lines_unknown: usize,
    pub unknown_lines: LineSet,
    /// Why the lines above are not exact, if they are not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<&'static str>,
}

impl Answer for CoverageDelta {
    const LISTS: &'static [&'static str] =
        &["fileChanges", "newFiles", "removedFiles", "fileDeltas"];
}

pub fn end_snapshot(call: Call<'_>, input: EndInput) -> Result<CoverageDelta> {
    let id = input.snapshot_id.trim().to_lowercase();
    let missing = || {
        Error::new(
            "SNAPSHOT_NOT_FOUND",
            format!("the snapshot {id} was not found"),
            "give the id that starting a snapshot returned in this project, or start a new one",
        )
    };
    let store = call.workspace.history()?.ok_or_else(missing)?;
    let old = store.snapshot(&id)?.ok_or_else(missing)?;
    let named = ReportInput { lcov_path: input.lcov_path, reports: input.reports }.named();
    let (checkout, known) = measure(call, &named)?;
    let (reports, stale, edited) =
        (known.sources.clone(), known.stale_files(), known.edited.clone());
    let measured = known.for_history(&checkout, Timestamp::now());
    // Without this, deleting a file or a test would move the figures.
    let new = if has_no_new_run(&old.sources, &reports) { &old } else { &measured.seen };
    let measured_hashes: FxHashMap<_, _> = measured.hashes.iter().cloned().collect();
    let (then, now) = (by_name(&old.coverage), by_name(&new.coverage));

    let (mut deltas, mut lines_unknown) = (Vec::new(), 0);
    for (&name, &after) in &now {
        let (before, content_then) = (then.get(name).copied(), old.contents.get(name).copied());
        // A report that is older than the file, and says what it said at the start, is of that content.
        let content = new.contents.get(name).copied();
        let content = content.or(content_then.filter(|_| before == Some(after)));
        let today = stale.get(name).map(|path| fingerprint(&checkout, path));
        let mut hashes = BTreeMap::new();
        if content != content_then || today.is_some() {
            hashes = store.line_hashes(name)?;
            hashes.extend(content.and_then(|it| Some((it, measured_hashes.get(&it)?.clone()))));
            hashes.extend(today.clone().flatten());
        }
        let to_today =
            today.map_or(Some(LineMap::default()), |it| line_map(&hashes, content, Some(it?.0)));
        let awaited = edited.get(name).cloned().unwrap_or_default();
        let unknown =
            to_today.as_ref().map_or(after.total(), |map| map.edited().union(&awaited).len());
        lines_unknown += unknown;
        let Some(before) = before else { continue };
        let mut delta = if new.coverage.unmatched.contains_key(name) {
            let note = "no file of the project matches, so lines are compared by number";
            FileDelta { note: Some(note), ..followed(before, after, &LineMap::default()) }
        } else {
            match line_map(&hashes, content_then, content).zip(to_today) {
                Some((map, to_today)) => followed(before, after, &map).carried(&to_today),
                None => counted(before, after),
            }
        };
        (delta.lines_unknown, delta.unknown_lines) = (unknown, delta.unknown_lines.union(&awaited));
        let differs = before != after || delta.lines_added + delta.lines_removed + unknown > 0;
        for lines in [
            &mut delta.gained_lines,
            &mut delta.lost_lines,
            &mut delta.new_uncovered_lines,
            &mut delta.unknown_lines,
        ] {
            if clip(call, lines) {
                delta.note = Some("long lists of lines were cut");
            }
        }
        deltas.push((name.to_owned(), delta, differs));
    }
    deltas.sort_by_key(|(_, delta, differs)| {
        let lost = delta.change < 0.0 || delta.lines_removed > 0;
        (!lost, -(delta.change.abs() * 10.0).round() as i64, !differs)
    });

    let only_in = |ours: &BTreeMap<&str, _>, theirs: &BTreeMap<&str, _>| -> Vec<String> {
        ours.keys().filter(|it| !theirs.contains_key(*it)).map(|it| (*it).to_owned()).collect()
    };
    let overall = |(covered, total)| Percent::of(covered, total);
    let (before, after) = (overall(old.coverage.totals()), overall(new.coverage.totals()));
    Ok(CoverageDelta {
        overall_change: change(before, after),
        before,
        after,
        lines_unknown,
        file_changes: Ranked(
            deltas.iter().map(|(name, it, _)| (name.clone(), it.change)).collect(),
        ),
        new_files: only_in(&now, &then),
        removed_files: only_in(&then, &now),
        file_deltas: Ranked(
            deltas
                .into_iter()
                .filter_map(|(name, it, differs)| differs.then_some((name, it)))
                .collect(),
        ),
        reports,
    })
}

/// Tells one measurement from every other.
fn identity(source: &ReportUsed) -> String {
    let report = || format!("{} {}", source.time, source.path.as_deref().unwrap_or_default());
    source.run.clone().unwrap_or_else(report)
}

/// Whether coverage comes from runs, and from nothing that the snapshot did not have.
fn has_no_new_run(at_start: &BTreeSet<String>, now: &[ReportUsed]) -> bool {
    now.iter().any(|source| source.run.is_some())
        && now.iter().all(|source| at_start.contains(&identity(source)))
}

impl FileDelta {
    /// At today's line numbers, without the lines that were edited since they were measured.
    fn carried(self, map: &LineMap) -> Self {
        let (gained, lost) = (map.carry(&self.gained_lines), map.carry(&self.lost_lines));
        Self {
            lines_added: gained.len(),
            lines_removed: lost.len(),
            gained_lines: gained,
            lost_lines: lost,
            new_uncovered_lines: map.carry(&self.new_uncovered_lines),
            unknown_lines: map.edited(),
            ..self
        }
    }
}

fn by_name(coverage: &Coverage) -> BTreeMap<&str, &FileCoverage> {
    let unmatched = coverage.unmatched.iter().map(|(name, file)| (name.as_str(), file));
    unmatched.chain(coverage.files.iter().map(|(path, file)| (path.as_str(), file))).collect()
}

fn change(before: Option<Percent>, after: Option<Percent>) -> Option<f64> {
    Some(after?.since(before?))
}

fn followed(before: &FileCoverage, after: &FileCoverage, map: &LineMap) -> FileDelta {
    let covered = map.carry(&before.covered);
    let (gained, lost) =
        (after.covered.difference(&covered), after.uncovered.intersection(&covered));
    FileDelta {
        lines_added: gained.len(),
        lines_removed: lost.len(),
        gained_lines: gained,
        lost_lines: lost,
        new_uncovered_lines: after.uncovered.intersection(&map.edited()),
        note: None,
        ..counted(before, after)
    }
}

fn counted(before: &FileCoverage, after: &FileCoverage) -> FileDelta {
    FileDelta {
        before: before.percent(),
        after: after.percent(),
        change: change(before.percent(), after.percent()).unwrap_or(0.0),
        lines_added: after.covered.len().saturating_sub(before.covered.len()),
        lines_removed: before.covered.len().saturating_sub(after.covered.len()),
        note: Some("lines cannot be followed, as a report is older than the file; counts are net"),
        ..FileDelta::default()
    }
}
