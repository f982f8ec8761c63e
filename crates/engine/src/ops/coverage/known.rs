//! What reports and recorded runs say about the files as they are.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use knockon_model::{
    ContentId, Coverage, FileCoverage, Files, LineHashes, LineSet, Manifest, RepoPath, Suites,
    Warning, text,
};
use rayon::prelude::*;

use super::ReportUsed;
use super::counted::{Counted, counted};
use super::loaded::PythonRun;
use super::places::Folders;
use crate::reports::ReportFile;
use crate::{Call, Result};

pub(super) type Fingerprint = (ContentId, LineHashes);

/// Coverage, split by whether it can vouch for the files as they are.
#[derive(Debug, Default)]
pub(crate) struct Known {
    /// In today's line numbers.
    pub fresh: Coverage,
    /// The lines of `fresh` files that were edited since they were measured.
    pub edited: BTreeMap<RepoPath, LineSet>,
    /// The `fresh` files whose present content no run saw, as they were when last measured.
    pub before_edits: BTreeMap<RepoPath, (Fingerprint, FileCoverage)>,
    /// Of files that were edited in ways that are not known.
    pub outdated: Coverage,
    /// Empty if no coverage is known.
    pub sources: Vec<ReportUsed>,
    /// The sources that are files.
    pub reports: Vec<ReportFile>,
    /// The project's files that are reports, used or not.
    pub report_paths: BTreeSet<RepoPath>,
    pub warnings: Vec<Warning>,
}

impl Known {
    /// The `named` reports; with none, the newest evidence of each suite.
    pub fn find(
        call: Call<'_>,
        named: &[String],
        files: &dyn Files,
        suites: &Suites,
    ) -> Result<Self> {
        if named.is_empty() {
            return Self::newest(call, files, suites);
        }
        let mut known = Self::default();
        for report in &named.iter().map(|name| call.report(name)).collect::<Result<Vec<_>>>()? {
            known.add_report(report, call.read_coverage(report, files, suites)?, files);
        }
        Ok(known)
    }

    fn newest(call: Call<'_>, files: &dyn Files, suites: &Suites) -> Result<Self> {
        let (mut known, folders) = (Self::default(), Folders::of(files.tree(), suites));
        let store = call.workspace.history()?;
        let evidence = store
            .as_ref()
            .map(|it| call.workspace.evidence_in(it))
            .transpose()?
            .unwrap_or_default();
        let (mut recorded, mut today) = (Counted::default(), Manifest::default());
        if !evidence.coverage.is_empty() {
            today = call.manifest(files, None);
            recorded = counted(&evidence, files, &today);
        }
        let time = |run| evidence.runs[&run].measured_at.unwrap_or_default();
        for (folder, report) in folders.reports(call)? {
            known.report_paths.extend(report.inside.clone());
            let is_here = |path: &RepoPath| folders.sole_owner(path) == Some(folder);
            let is_later = |path: &RepoPath| {
                recorded.files.get(path).is_some_and(|all| all[0].time >= report.written)
            };
            if recorded.files.keys().any(|path| is_later(path) && is_here(path)) {
                continue;
            }
            let mut coverage = call.read_coverage(&report, files, suites)?;
            coverage.files.retain(|path, _| !is_later(path));
            if coverage.files.is_empty()
                && recorded.runs.iter().any(|run| time(run) >= report.written)
            {
                continue;
            }
            recorded.files.retain(|path, _| !is_here(path) && !coverage.files.contains_key(path));
            known.add_report(&report, coverage, files);
        }
        let used =
            recorded.files.values().flatten().flat_map(|it| it.runs.ranges().iter().copied());
        let mut used: Vec<_> = LineSet::from_ranges(used).iter().collect();
        used.sort_by_key(|&run| std::cmp::Reverse((time(run), run)));
        for number in used {
            let run = &evidence.runs[&number];
            known.fresh.merge(Coverage { unmatched: run.unmatched.clone(), ..Coverage::default() });
            known.sources.push(ReportUsed {
                path: None,
                run: Some(run.about.id.clone()),
                time: time(number),
            });
        }
        if let Some(store) = &store {
            known.add_recorded(store, recorded.files, (files, &today))?;
        }
        known.edited.retain(|_, lines| !lines.is_empty());
        Ok(known)
    }

    pub fn add_report(&mut self, report: &ReportFile, mut coverage: Coverage, files: &dyn Files) {
        if let Some(example) = coverage.unmatched.keys().next() {
            let paths = text::count(coverage.unmatched.len(), "path");
            let message = format!(
                "{} has {paths} that no single file of the project matches, such as {example}; \
                 if those are the project's files, write the report with paths relative to the project",
                report.name
            );
            self.warnings.push(Warning::new("unmatched_coverage", message));
        }
        // `knockon run` sees for itself what is edited meanwhile.
        let run =
            PythonRun::of(&report.root, report.location()).filter(|_| report.ran_in.is_none());
        let is_outdated = |path: &&RepoPath| {
            !files.stamp(path).is_ok_and(|stamp| stamp.modified <= report.written_stamp())
                || run
                    .as_ref()
                    .is_some_and(|run| run.loaded_other_text(&report.root.join(path.as_str())))
        };
        let paths = coverage.files.par_iter().map(|(path, _)| path);
        let outdated: Vec<_> = paths.filter(is_outdated).cloned().collect();
        let outdated = outdated.iter().filter_map(|it| coverage.files.remove_entry(it)).collect();
        self.outdated.merge(Coverage { files: outdated, ..Coverage::default() });
        self.fresh.merge(coverage);
        self.report_paths.extend(report.inside.clone());
        self.reports.push(report.clone());
        let path = Some(report.name.clone());
        self.sources.push(ReportUsed { path, run: None, time: report.written });
    }

    /// Every file that was measured.
    pub fn files(&self) -> impl Iterator<Item = &RepoPath> {
        self.fresh.files.keys().chain(self.outdated.files.keys())
    }

    /// When the newest source was written.
    pub fn time(&self) -> Timestamp {
        self.sources.iter().map(|source| source.time).max().unwrap_or_default()
    }

    /// The files that were edited since they were measured.
    pub fn stale_files(&self) -> BTreeSet<RepoPath> {
        self.outdated
            .files
            .keys()
            .chain(self.before_edits.keys())
            .chain(self.edited.keys())
            .cloned()
            .collect()
    }

    /// Every file as it was last measured, which is what totals count: an edit alone moves none.
    /// With it come today's lines of the files where those differ.
    pub fn into_measured(mut self) -> (Coverage, BTreeMap<RepoPath, FileCoverage>) {
        let mut today = BTreeMap::new();
        for (path, (_, measured)) in self.before_edits {
            let carried = self.fresh.files.insert(path.clone(), measured);
            today.insert(path, carried.unwrap_or_default());
        }
        self.fresh.merge(self.outdated);
        (self.fresh, today)
    }
}
