//! Each folder of `cases/` holds reports, and a `case.toml` with a project and what they say of it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use knockon_coverage::{CoverageError, Report};
use knockon_model::{Coverage, Files, MemoryFiles, Percent, Progress, RepoPath};
use knockon_paths::PathMatcher;
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    about: String,
    reports: Vec<String>,
    files: BTreeMap<String, String>,
    overall: Option<f64>,
    #[serde(default)]
    expected: BTreeMap<String, Lines>,
    /// A word of the message, which follows the report's name.
    error: Option<String>,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Lines {
    covered: Vec<u32>,
    uncovered: Vec<u32>,
}

#[test]
fn every_case_gives_what_it_expects() {
    let cases = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
    let folders: Vec<_> = cases.map(|case| case.unwrap().path()).filter(|p| p.is_dir()).collect();
    assert!(!folders.is_empty());
    folders.iter().for_each(|folder| check(folder));
}

fn check(folder: &Path) {
    let case: Case =
        toml::from_str(&fs::read_to_string(folder.join("case.toml")).unwrap()).unwrap();
    let about = format!("{}: {}", folder.display(), case.about);
    match (load(folder, &case), &case.error) {
        (Ok(coverage), None) => {
            let found = coverage.files.iter().map(|(path, file)| {
                let [covered, uncovered] =
                    [&file.covered, &file.uncovered].map(|lines| lines.iter().collect());
                (path.to_string(), Lines { covered, uncovered })
            });
            assert_eq!(found.collect::<BTreeMap<_, _>>(), case.expected, "{about}");
            let (covered, total) = coverage.totals();
            assert_eq!(Percent::of(covered, total).map(Percent::value), case.overall, "{about}");
        }
        (Err(error), Some(word)) => {
            let message = error.to_string();
            let cause = message.strip_prefix(&case.reports[0]).expect(&about);
            assert!(cause.to_lowercase().contains(word), "{about}: {message}");
        }
        (outcome, _) => panic!("{about}: {outcome:?}"),
    }
}

fn load(folder: &Path, case: &Case) -> Result<Coverage, CoverageError> {
    let files = MemoryFiles::new(&case.files);
    let matcher = PathMatcher::new(files.tree(), "/project");
    let mut coverage = Coverage::default();
    for name in &case.reports {
        let report =
            Report::read(name, File::open(folder.join(name)).unwrap(), &Progress::default())?;
        let path = RepoPath::from_normal(name);
        coverage.merge(report.resolve(&files, &matcher, &path.folders().collect::<Vec<_>>()));
    }
    Ok(coverage)
}
