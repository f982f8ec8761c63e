//! What reports and recorded runs say about the files as they are.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use knockon_model::{Coverage, FileCoverage, Files, LineSet, RepoPath, Suites, Warning, text};
use rayon::prelude::*;

use super::places::Folders;
use super::recorded::Fingerprint;
use super::{ReportUsed, recorded};
use crate::reports::ReportFile;
use crate::{Call, Result};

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
        let mut runs = store.as_ref().map_or(Ok(Vec::new()), |it| recorded::runs(it, files))?;
        for (folder, report) in folders.reports(call)? {
            known.report_paths.extend(report.inside.clone());
            let is_here = |path: &RepoPath| folders.sole_owner(path) == Some(folder);
            let later = runs.iter().filter(|(run, _)| run.time >= report.written);
            let later: Vec<_> = later.map(|(_, seen)| &seen.coverage.files).collect();
            if later.iter().any(|measured| measured.keys().any(is_here)) {
                continue;
            }
            let mut coverage = call.read_coverage(&report, files, suites)?;
            coverage.files.retain(|path, _| !later.iter().any(|it| it.contains_key(path)));
            if coverage.files.is_empty() && !later.is_empty() {
                continue;
            }
            for (_, seen) in &mut runs {
                seen.coverage
                    .files
                    .retain(|it, _| !is_here(it) && !coverage.files.contains_key(it));
            }
            known.add_report(&report, coverage, files);
        }
        if let Some(store) = &store {
            let today = recorded::fingerprints(files, &runs);
            known.before_edits = recorded::before_edits(store, &runs, &today)?;
            for (run, seen) in runs.into_iter().filter(|(_, it)| !it.coverage.files.is_empty()) {
                recorded::carry(store, seen, &today, &mut known)?;
                known.sources.push(ReportUsed { path: None, run: Some(run.id), time: run.time });
            }
        }
        known.edited.retain(|_, lines| !lines.is_empty());
        Ok(known)
    }

    pub fn add_report(&mut self, report: &ReportFile, mut coverage: Coverage, files: &dyn Files) {
        if let Some(example) = coverage.unmatched.keys().next() {
            let paths = text::count(coverage.unmatched.len(), "path");
            let message = format!(
                "{} has {paths} that no single file of the project matches, such as {example}",
                report.name
            );
            self.warnings.push(Warning::new("unmatched_coverage", message));
        }
        let is_outdated = |path: &&RepoPath| {
            !files.stamp(path).is_ok_and(|stamp| stamp.modified <= report.written_stamp())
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
        self.outdated.files.keys().chain(self.before_edits.keys()).cloned().collect()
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
