//! Reading a coverage report once, however often a server is asked about it.

use std::sync::Arc;
use std::time::SystemTime;

use knockon_coverage::Report;
use knockon_model::{Coverage, Files, Stamp, Suites};

use crate::reports::ReportFile;
use crate::workspace::lock;
use crate::{Call, Result};

const MOST_REPORTS: usize = 64;
/// Of the reports on disk. The one read last is kept whatever its size.
const MOST_BYTES: u64 = 2 << 30;

/// The least recently used comes first.
#[derive(Default)]
pub(crate) struct ParsedReports(Vec<(String, Stamp, Arc<Report>)>);

impl Call<'_> {
    pub(crate) fn read_coverage(
        &self,
        report: &ReportFile,
        files: &dyn Files,
        suites: &Suites,
    ) -> Result<Coverage> {
        let parsed = lock(&self.workspace.reports).read(*self, report)?;
        Ok(parsed.resolve(files, &self.matcher(files.tree()), &report.hints(suites)))
    }
}

impl ParsedReports {
    fn read(&mut self, call: Call<'_>, report: &ReportFile) -> Result<Arc<Report>> {
        let known = self.0.iter().position(|(name, ..)| *name == report.name);
        let known = known.map(|at| self.0.remove(at)).filter(|(_, it, _)| *it == report.stamp);
        // A second write within the same tick of the file clock would leave the stamp as it is.
        let settled = report.stamp.is_settled(SystemTime::now());
        let parsed = if let Some((.., parsed)) = known {
            parsed
        } else {
            call.progress.begin("Reading coverage", report.stamp.size);
            let open = || std::fs::File::open(report.location());
            Arc::new(Report::read_file(&report.name, open, call.progress)?)
        };
        if settled {
            while self.0.len() >= MOST_REPORTS
                || (!self.0.is_empty() && self.bytes() + report.stamp.size > MOST_BYTES)
            {
                self.0.remove(0);
            }
            self.0.push((report.name.clone(), report.stamp, parsed.clone()));
        }
        Ok(parsed)
    }

    fn bytes(&self) -> u64 {
        self.0.iter().map(|(_, stamp, _)| stamp.size).sum()
    }
}
