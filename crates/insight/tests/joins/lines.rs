use knockon_insight::{
    Case, ChangedSource, Inquiry, MeasuredFile, Project, Stale, patch_coverage, suspects,
};
use knockon_model::{
    Change, Coverage, Failure, FailureRecord, FailureStatus, FileCoverage, Frame, Hunk, Status,
    TestId,
};

use crate::{path, with_project};

const PROJECT: &str = "shop/__init__.py
    shop/setup.py: def f(x):⏎ # why⏎ if x:⏎  return g(⏎   x)⏎ return 0
    shop/apart.py: a = 1⏎b = 2
    test_a.py: import shop.setup⏎assert True";
const FILE: &str = "shop/setup.py";

/// Asks about a change to every line but the first of three files.
fn with_sources(ask: impl FnOnce(Project<'_>, &[ChangedSource<'_>])) {
    let changes =
        [(FILE, 5), ("shop/apart.py", 1), ("test_a.py", 1)].map(|(file, new_len)| Change {
            path: path(file),
            status: Status::Modified,
            from: None,
            hunks: vec![Hunk { old_start: 2, old_len: 1, new_start: 2, new_len }],
        });
    with_project(PROJECT, |project| {
        ask(project, &changes.each_ref().map(|it| ChangedSource::read(project, it).unwrap()));
    });
}

#[test]
fn only_a_fresh_report_vouches_for_lines() {
    let lines = FileCoverage {
        covered: [1, 3, 6].into_iter().collect(),
        uncovered: [4].into_iter().collect(),
    };
    let report = Coverage { files: [(path(FILE), lines)].into(), ..Coverage::default() };
    with_sources(|project, sources| {
        let all = |known: fn(FileCoverage) -> MeasuredFile| {
            report.files.clone().into_iter().map(|(path, lines)| (path, known(lines))).collect()
        };
        let fresh = patch_coverage(
            project,
            sources,
            &all(|lines| MeasuredFile { lines, stale: Stale::Nothing }),
        );
        assert_eq!((fresh.covered, fresh.total), (2, 5));
        assert_eq!(fresh.files[0].uncovered_lines.to_string(), "4-5");
        assert_eq!(fresh.unmeasured, [path("shop/apart.py")]);
        let outdated = patch_coverage(
            project,
            sources,
            &all(|_| MeasuredFile { stale: Stale::WholeFile, ..MeasuredFile::default() }),
        );
        assert_eq!((outdated.covered, outdated.total), (0, 5));
        assert_eq!(outdated.files[0].stale_lines.to_string(), "3-6");
    });
}

#[test]
fn the_line_that_raised_is_the_first_suspect_and_a_file_out_of_reach_is_none() {
    let frame = Frame { path: Some(path(FILE)), line: 6, ..Frame::default() };
    let record = FailureRecord {
        id: String::new(),
        test: TestId("test_a.py::test_a".to_owned()),
        test_file: Some(path("test_a.py")),
        label: String::new(),
        status: FailureStatus::New,
        first_seen: Default::default(),
        last_seen: Default::default(),
        count: 1,
        trail: Default::default(),
        failure: Failure { frames: vec![frame], ..Failure::default() },
    };
    with_sources(|project, sources| {
        let read = sources.iter().filter_map(|it| ChangedSource::read(project, it.change));
        let inquiry = Inquiry {
            changes: &[read.collect()],
            cases: &[Case { record: &record, changes: 0, witness: None }],
            passing: &[],
            coverage: &Coverage::default(),
        };
        let ranked = suspects(project, inquiry).ranked;
        let first = &ranked[0];
        assert_eq!(
            (first.path.as_str(), first.line, first.function.as_deref()),
            (FILE, 6, Some("f"))
        );
        assert!(ranked.iter().all(|suspect| suspect.path.as_str() != "shop/apart.py"));
    });
}
