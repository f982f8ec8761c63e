//! Where coverage is looked for when no report is named.

use std::collections::{BTreeMap, BTreeSet};

use knockon_model::{RepoPath, Runner, Suites, Tree};

use crate::reports::ReportFile;
use crate::{Call, Result};

/// From a suite's folder. The places of one row are written by the same kind of runner.
const USUAL_PLACES: &[&[&str]] = &[
    &["lcov.info", "coverage.lcov", "coverage.info", "cobertura.xml"],
    &["coverage.xml", "coverage.json"],
    &[
        "coverage/lcov.info",
        "coverage/coverage-final.json",
        "coverage/clover.xml",
        "coverage/cobertura-coverage.xml",
        "coverage/coverage.xml",
        "coverage-final.json",
        "clover.xml",
        "cobertura-coverage.xml",
    ],
    &["coverage.out", "cover.out"],
    &[
        "target/llvm-cov/lcov.info",
        "target/llvm-cov/coverage.json",
        "target/llvm-cov/cobertura.xml",
    ],
    &[
        "target/site/jacoco/jacoco.xml",
        "target/site/jacoco-aggregate/jacoco.xml",
        "build/reports/jacoco/test/jacocoTestReport.xml",
        "jacoco.xml",
    ],
];
/// Their modules have reports though knockon finds no suite in them.
const JAVA_BUILDS: &[&str] = &["pom.xml", "build.gradle", "build.gradle.kts"];
const MANIFESTS: &[&str] = &[
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "pytest.ini",
    "tox.ini",
    "manage.py",
    "package.json",
    "go.mod",
    "Cargo.toml",
];

/// Where a report may appear: in the root and in each package. Unlike finding the suites, this
/// reads no file, so a watcher can ask often.
pub(crate) fn usual_report_paths(tree: &Tree) -> Vec<RepoPath> {
    let is_manifest =
        |path: &&RepoPath| MANIFESTS.contains(&path.name()) || JAVA_BUILDS.contains(&path.name());
    let packages = tree.paths().iter().filter(is_manifest).map(|path| path.folder());
    let folders: BTreeSet<_> = packages.chain([""]).map(RepoPath::from_normal).collect();
    let places = USUAL_PLACES.concat();
    folders.iter().flat_map(|folder| places.iter().filter_map(|it| folder.join(it))).collect()
}

/// The folders that have coverage of their own, with the runners that work there.
pub(super) struct Folders(BTreeMap<String, Vec<Runner>>);

impl Folders {
    pub fn of(tree: &Tree, suites: &Suites) -> Self {
        let builds = tree.paths().iter().filter(|path| JAVA_BUILDS.contains(&path.name()));
        let folders = builds.map(|path| path.folder()).chain([""]);
        let mut all: BTreeMap<_, _> = folders.map(|it| (it.to_owned(), Vec::new())).collect();
        for suite in &suites.suites {
            let runners = all.entry(suite.cwd.as_str().to_owned()).or_default();
            if knockon_runner::runner_of(suite).measures_lines() && !runners.contains(&suite.runner)
            {
                runners.push(suite.runner);
            }
        }
        Self(all)
    }

    /// The nearest folder above `path`, unless several runners share it: the evidence of one of
    /// those does not replace that of another.
    pub fn sole_owner<'a>(&self, path: &'a RepoPath) -> Option<&'a str> {
        let (folder, runners) = path.folders().find_map(|it| Some((it, self.0.get(it)?)))?;
        (runners.len() <= 1).then_some(folder)
    }

    /// The newest report of each folder; of each kind, where several runners share the folder.
    pub fn reports(&self, call: Call<'_>) -> Result<Vec<(&str, ReportFile)>> {
        let mut reports = Vec::new();
        for (folder, runners) in &self.0 {
            let mut newest = Vec::new();
            for places in USUAL_PLACES {
                let paths = places.iter().filter_map(|it| RepoPath::from_normal(folder).join(it));
                let found = paths.map(|path| call.report_inside(&path)).filter(|found| {
                    found.as_ref().err().is_none_or(|error| error.code == "REPORT_TOO_LARGE")
                });
                let found = found.collect::<Result<Vec<_>>>()?;
                newest.extend(found.into_iter().rev().max_by_key(|report| report.written));
            }
            newest.sort_by_key(|report| std::cmp::Reverse(report.written));
            newest.truncate(if runners.len() > 1 { usize::MAX } else { 1 });
            reports.extend(newest.into_iter().map(|report| (folder.as_str(), report)));
        }
        Ok(reports)
    }
}
