//! Finds the reports that a command wrote, wherever in the project it put them.
//!
//! Files are compared with how they were before the command, never with a clock: a mounted
//! folder's clock may be another machine's.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, DirEntry, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use knockon_model::{Stamp, text};
use rayon::prelude::*;

const EXTENSIONS: &[&str] = &["xml", "info", "lcov", "json", "out", "cov", "coverprofile"];
const NEVER_SEARCHED: &[&str] = &[
    ".git",
    ".hg",
    ".knockon",
    ".mypy_cache",
    ".fingerprint",
    "__pycache__",
    "node_modules",
    "site-packages",
];
/// Cargo fills these, beside its `.fingerprint`.
const BUILD_OUTPUT: &[&str] = &["build", "deps", "incremental"];
const HEAD_BYTES: u64 = 8 << 10;

/// Of coverage formats, the one that tells lines most exactly comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::ops::run) enum ReportFormat {
    Junit,
    CoverageLines,
    CoverageXml,
    CoverageJson,
}

/// The files that could be reports, by their names.
pub(in crate::ops::run) struct Candidates(BTreeMap<PathBuf, Stamp>);

impl Candidates {
    /// Below `root`, ignored folders included, and wherever a word of the command points.
    pub fn find(root: &Path, command: &[OsString], cwd: &Path) -> Self {
        let words = command.iter().filter_map(|word| word.to_str());
        let named = words.flat_map(|word| {
            let values = word.match_indices(['=', ':']).map(|(at, _)| &word[at + 1..]);
            values.take(3).chain([word])
        });
        let named = named.map(|word| cwd.join(word)).filter(|path| has_report_name(path));
        let paths = named.filter_map(knockon_repo::resolve).chain(search(root));
        Self(paths.filter_map(|path| Some((path.clone(), stamp(&path)?))).collect())
    }

    /// The reports that are new or were written again since `before`.
    pub fn reports_since(&self, before: &Self) -> Vec<(ReportFormat, PathBuf)> {
        let is_written = |path: &PathBuf| !before.is_unchanged(path);
        let written = self.0.par_iter().map(|(path, _)| path).filter(|path| is_written(path));
        let mut reports: Vec<_> =
            written.filter_map(|path| Some((kind_of(path)?, path.clone()))).collect();
        reports.sort();
        reports
    }

    /// Whether the file is as it was, and so tells of an earlier run.
    pub fn is_unchanged(&self, path: &Path) -> bool {
        let known = self.0.get(path).zip(stamp(path));
        known.is_some_and(|(then, now)| (then.size, then.modified) == (now.size, now.modified))
    }

    /// Remembers a file that has no usual name or place.
    pub fn add(&mut self, path: &Path) {
        self.0.extend(stamp(path).map(|stamp| (path.to_owned(), stamp)));
    }
}

fn search(folder: &Path) -> Vec<PathBuf> {
    let entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    let is_cargo_profile = entries.iter().any(|entry| entry.file_name() == ".fingerprint");
    let look = |entry: &DirEntry| {
        let is_among = |names: &[&str]| names.iter().any(|name| entry.file_name() == *name);
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => {
                let path = entry.path();
                let is_skipped = is_among(NEVER_SEARCHED)
                    || (is_cargo_profile && is_among(BUILD_OUTPUT))
                    // Another checkout has tests of its own, which may be running too.
                    || is_other_worktree(&path);
                if is_skipped { Vec::new() } else { search(&path) }
            }
            Ok(_) if has_report_name(entry.file_name().as_ref()) => vec![entry.path()],
            _ => Vec::new(),
        }
    };
    entries.par_iter().flat_map_iter(look).collect()
}

fn is_other_worktree(folder: &Path) -> bool {
    let link = folder.join(".git");
    link.is_file() && fs::read_to_string(link).is_ok_and(|link| link.contains("/worktrees/"))
}

fn has_report_name(path: &Path) -> bool {
    path.extension().is_some_and(|it| EXTENSIONS.iter().any(|known| it.eq_ignore_ascii_case(known)))
}

/// Of a regular file only: a link may lead out of the project, and a pipe would block.
fn stamp(path: &Path) -> Option<Stamp> {
    knockon_repo::stamp(&path.symlink_metadata().ok().filter(fs::Metadata::is_file)?).ok()
}

fn kind_of(path: &Path) -> Option<ReportFormat> {
    let mut head = Vec::new();
    File::open(path).ok()?.take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    kind(&path.file_name()?.to_string_lossy().to_ascii_lowercase(), &text::decode(&head))
}

/// By its first bytes, so that a report that is cut off is still found, and then refused.
fn kind(name: &str, head: &str) -> Option<ReportFormat> {
    let head = head.trim_start();
    let starts = |starts: &[&str]| starts.iter().any(|start| head.starts_with(start));
    if head.is_empty() {
        let is_named_so = name.starts_with("test-") || name.contains("junit");
        return (is_named_so && name.ends_with(".xml")).then_some(ReportFormat::Junit);
    }
    if starts(&["TN:", "SF:", "mode: set", "mode: count", "mode: atomic"]) {
        return Some(ReportFormat::CoverageLines);
    }
    if head.starts_with('{') {
        let marks = ["\"statementMap\"", "\"executed_lines\"", "\"segments\":[["];
        return marks.iter().any(|mark| head.contains(mark)).then_some(ReportFormat::CoverageJson);
    }
    let mut tags = head.strip_prefix('<')?.split('<');
    let first = tags.find(|tag| !tag.starts_with(['?', '!']))?;
    match first.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-').next()? {
        "testsuites" | "testsuite" => Some(ReportFormat::Junit),
        "coverage" => Some(ReportFormat::CoverageXml),
        "report" if head.contains("JACOCO") => Some(ReportFormat::CoverageXml),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reports_are_told_from_other_files_by_their_start() {
        let cases = [
            (
                "a.xml",
                "<?xml version=\"1.0\"?>\r\n<!-- a -->\n<testsuites>",
                Some(ReportFormat::Junit),
            ),
            ("a.xml", "\n<testsuite name=\"cut", Some(ReportFormat::Junit)),
            ("junit.xml", "", Some(ReportFormat::Junit)),
            ("a.xml", "", None),
            ("phpunit.xml", "<phpunit><testsuites>", None),
            ("a.xml", "<!DOCTYPE coverage>\n<coverage>", Some(ReportFormat::CoverageXml)),
            ("a.xml", "<report>", None),
            (
                "a.xml",
                "<!DOCTYPE report PUBLIC \"-//JACOCO\"><report>",
                Some(ReportFormat::CoverageXml),
            ),
            ("lcov.info", "SF:a.py\n", Some(ReportFormat::CoverageLines)),
            ("c.out", "mode: set\n", Some(ReportFormat::CoverageLines)),
            ("a.json", "{\"a.js\": {\"statementMap\": {", Some(ReportFormat::CoverageJson)),
            ("coverage-summary.json", "{\"total\": {\"lines\": {", None),
        ];
        for (name, head, expected) in cases {
            assert_eq!(kind(name, head), expected, "{name}: {head}");
        }
    }

    proptest! {
        #[test]
        fn only_the_first_element_makes_a_test_report(rest in "\\PC*") {
            prop_assert_eq!(kind("a.xml", &format!("<testsuite {rest}")), Some(ReportFormat::Junit));
            prop_assert_eq!(kind("a.xml", &format!("<project>{rest}<testsuite>")), None);
        }
    }
}
