use knockon_graph::{Cache, build};
use knockon_insight::{ChangedSource, MeasuredFile, Project, Stale, patch_coverage};
use knockon_model::{
    Change, Coverage, FileCoverage, Files, Hunk, MemoryFiles, Progress, RepoPath, Status,
};

/// Each line of `listing` is `PATH` or `PATH: TEXT`, with `⏎` for a line end.
fn with_project<T>(listing: &str, ask: impl FnOnce(Project<'_>) -> T) -> T {
    let lines = listing.lines().map(str::trim);
    let files = lines.map(|line| {
        let (path, text) = line.split_once(": ").unwrap_or((line, ""));
        (path, text.replace('⏎', "\n"))
    });
    let files: &dyn Files = &MemoryFiles::new(files);
    let graph = build(files, &mut Cache::default(), &Progress::default());
    ask(Project { files, graph: &graph, suites: &knockon_runner::find_suites(files) })
}

fn path(text: &str) -> RepoPath {
    RepoPath::from_normal(text)
}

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
