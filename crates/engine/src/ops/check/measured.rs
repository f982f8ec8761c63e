//! Coverage, split by whether it can vouch for the files as they are.

use std::collections::BTreeMap;

use knockon_insight::{MeasuredFile, Stale};
use knockon_model::{Coverage, RepoPath, Warning, text};

use crate::ops::coverage::read_report;
use crate::reports::ReportFile;
use crate::snapshot::Snapshot;
use crate::{Call, Result};

#[derive(Debug, Default)]
pub(super) struct Measured {
    pub fresh: Coverage,
    /// Of files that were written after the report.
    pub outdated: Coverage,
    pub warnings: Vec<Warning>,
}

impl Measured {
    pub fn read(call: Call<'_>, snapshot: &Snapshot, reports: &[ReportFile]) -> Result<Self> {
        let mut measured = Self::default();
        for report in reports {
            let coverage = read_report(call, report, &*snapshot.files, &snapshot.suites)?;
            if let Some(example) = coverage.unmatched.keys().next() {
                let paths = text::count(coverage.unmatched.len(), "path");
                let message = format!(
                    "{} has {paths} that no single file of the project matches, such as {example}",
                    report.name
                );
                measured.warnings.push(Warning::new("unmatched_coverage", message));
            }
            for (path, file) in coverage.files {
                let is_fresh = snapshot
                    .files
                    .stamp(&path)
                    .is_ok_and(|stamp| stamp.modified <= report.written_stamp());
                let side = if is_fresh { &mut measured.fresh } else { &mut measured.outdated };
                side.files.entry(path).or_default().merge(file);
            }
        }
        Ok(measured)
    }

    pub fn by_file(&self) -> BTreeMap<RepoPath, MeasuredFile> {
        let outdated = self.outdated.files.keys().map(|path| {
            (path.clone(), MeasuredFile { stale: Stale::WholeFile, ..MeasuredFile::default() })
        });
        let fresh = self.fresh.files.iter().map(|(path, lines)| {
            (path.clone(), MeasuredFile { lines: lines.clone(), stale: Stale::Nothing })
        });
        outdated.chain(fresh).collect()
    }
}
