//! The coverage of a change, and the gate on it.

use std::collections::{BTreeMap, BTreeSet};

use knockon_insight::{ChangedSource, MeasuredFile, PatchCoverage, Project};
use knockon_model::{Change, Language, Percent, RepoPath, Warning, text};
use knockon_runner::pytest::Omitted;

use super::Gate;
use crate::reports::ReportFile;

type Known = BTreeMap<RepoPath, MeasuredFile>;

pub(super) fn changed_lines(
    project: Project<'_>,
    changes: &[Change],
    sources: &[ChangedSource<'_>],
    known: &Known,
) -> PatchCoverage {
    let omitted = std::cell::LazyCell::new(|| Omitted::read(project.files, project.suites));
    let counted = sources.iter().filter(|source| {
        known.contains_key(&source.change.path) || !omitted.contains(&source.change.path)
    });
    // A measured file shows that its extension is that of code. A header may only declare.
    let kinds = known.keys().filter_map(|path| path.extension());
    let kinds: BTreeSet<_> =
        kinds.filter(|it| !matches!(*it, "h" | "hh" | "hpp" | "hxx")).collect();
    let measured = changes.iter().filter(|Change { path, .. }| {
        known.contains_key(path)
            || (Language::of(path).is_none()
                && path.extension().is_some_and(|it| kinds.contains(it)))
    });
    let others: Vec<_> = measured.filter_map(|it| ChangedSource::read_other(project, it)).collect();
    knockon_insight::patch_coverage(project, counted.chain(&others), known)
}

/// Where the rounded percentage would look like a pass that it is not, it is rounded down.
pub(super) fn judge(lines: &mut PatchCoverage, fail_under: f64) -> Gate {
    // One division rounds as the parsing of `fail_under` did, so equal ratios compare equal.
    let passed =
        lines.total == 0 || (lines.covered * 100) as f64 / lines.total as f64 >= fail_under;
    if !passed && lines.percent.is_some_and(|percent| percent.value() >= fail_under) {
        lines.percent = Percent::of(lines.covered * 1000 / lines.total, 1000);
    }
    Gate { fail_under, passed }
}

/// Left out on purpose, or by a report of other content: the report cannot say which.
pub(super) fn unlisted(lines: &PatchCoverage) -> Option<Warning> {
    let (path, example) = lines.unlisted.first()?;
    let number = text::count(lines.unlisted.iter().map(|(_, it)| it.len()).sum(), "changed line");
    let message = format!(
        "the coverage report leaves out {number} of code, such as {path}:{}, so the percentage \
         ignores them; unless you exclude them on purpose, run the tests with coverage again",
        example.first()?
    );
    Some(Warning::new("unlisted_lines", message))
}

/// A checkout gives every file the present time, so a report from an earlier job looks stale.
pub(super) fn older_than_checkout(
    project: Project<'_>,
    lines: &PatchCoverage,
    known: &Known,
    reports: &[ReportFile],
) -> Vec<Warning> {
    if lines.files.iter().all(|file| file.stale_lines.is_empty()) {
        return Vec::new();
    }
    let predates_all = |report: &&ReportFile| {
        let mut stamps = known.keys().filter_map(|path| project.files.stamp(path).ok());
        stamps.all(|stamp| stamp.modified > report.written_stamp())
    };
    let warning = |report: &ReportFile| {
        let message = format!(
            "every measured file is newer than {}, as when a report is downloaded into a fresh \
             checkout; if the report is of this same code, run `touch {}`, and otherwise run the tests again",
            report.name,
            crate::quote(&report.path_from_here())
        );
        Warning::new("report_predates_checkout", message)
    };
    reports.iter().filter(predates_all).map(warning).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(covered: usize, total: usize, least: f64) -> (bool, f64) {
        let percent = Percent::of(covered, total);
        let mut lines = PatchCoverage { covered, total, percent, ..PatchCoverage::default() };
        (judge(&mut lines, least).passed, lines.percent.unwrap().value())
    }

    #[test]
    fn a_ratio_meets_its_own_percentage_and_a_failure_never_shows_the_threshold() {
        for tenths in 0..=1000 {
            let least = format!("{}.{}", tenths / 10, tenths % 10).parse().unwrap();
            assert_eq!(judged(tenths, 1000, least), (true, least));
        }
        assert_eq!(judged(7999, 10_000, 80.0), (false, 79.9));
    }
}
