//! What tools write: coverage, results, tracebacks, run files, exports and diffs.
#![no_main]

#[path = "../../crates/repo/src/git/patch.rs"]
mod patch;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use flate2::Compression;
use flate2::write::GzEncoder;
use knockon_coverage::Report;
use knockon_failures::{Project, Registered};
use knockon_model::{
    Files, LineSet, MAX_LINE, MemoryFiles, Progress, RepoPath, Suites, TestResult, text,
};
use knockon_paths::PathMatcher;
use knockon_runner::pytest::RunFile;
use knockon_runner::{OutputFilter, Request};
use knockon_secrets::{redact, redact_by_line, redact_source};
use knockon_store::Export;
use tempfile::TempDir;

static FILES: LazyLock<MemoryFiles> = LazyLock::new(|| {
    MemoryFiles::new([
        ("src/calc.py", "def add(a, b): ..."),
        ("tests/test_calc.py", "def test_add(): ..."),
        ("web/calc.ts", ""),
        ("web/calc.test.ts", "describe('calc', () => { it('adds', f) })"),
        ("go.mod", "module till"),
        ("calc_test.go", "func TestAdd(t *testing.T) {}"),
        ("Cargo.toml", "[package]\nname = 'calc'"),
        ("src/lib.rs", "#[test] fn adds() {}"),
    ])
});
static MATCHER: LazyLock<PathMatcher> = LazyLock::new(|| PathMatcher::new(FILES.tree(), "/app"));
static SCRATCH: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
static GO_OUTPUT: LazyLock<Arc<dyn OutputFilter>> = LazyLock::new(|| {
    let request = Request {
        command: &["go".into(), "test".into()],
        cwd: Path::new("/app"),
        root: Path::new("/app"),
        files: &*FILES,
        suites: &Suites::default(),
        scratch: SCRATCH.path(),
        coverage: false,
    };
    knockon_runner::instrument(&request).unwrap().0.filter.unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let project = Project { files: &*FILES, matcher: &MATCHER, hints: &["web", ""] };
    let text = text::decode(bytes);
    coverage(bytes, &project);
    results(bytes, &project);
    traceback(&text, &project);
    export(bytes);
    patch::parse(bytes);
    lines_and_paths(&text);
    assert_eq!(redact_by_line(&text).matches('\n').count(), text.matches('\n').count());
    for path in ["a.py", "a.ts", "a.rs", "a.go"] {
        assert_eq!(redact_source(path, &text).matches('\n').count(), text.matches('\n').count());
    }
    redact(&text);
});

fn coverage(bytes: &[u8], project: &Project) {
    let Ok(report) = Report::read("report", bytes, &Progress::default()) else { return };
    let coverage = report.resolve(project.files, project.matcher, project.hints);
    for file in coverage.files.values().chain(coverage.unmatched.values()) {
        assert!(file.covered.intersection(&file.uncovered).is_empty());
    }
}

fn results(bytes: &[u8], project: &Project) {
    for runner in knockon_runner::RUNNERS {
        if let Ok(results) = runner.read(&mut &*bytes, project) {
            assert!(!results.is_empty());
            can_be_stored(&results);
        }
    }
    if let Ok(Some(run)) = RunFile::parse("run", bytes) {
        can_be_stored(&run.results(project));
        run.traces(project);
        run.lists(project);
    }
    // The filter writes a file, and passes on whatever is no event.
    if bytes.starts_with(b"{") {
        GO_OUTPUT.copy(&mut &*bytes, &mut io::sink(), &mut io::sink()).unwrap();
    }
}

fn can_be_stored(results: &[TestResult]) {
    let ids: BTreeSet<_> = results.iter().map(|result| &result.id).collect();
    assert_eq!(ids.len(), results.len(), "two results have one id");
    for result in results {
        if let Some(failure) = &result.failure {
            assert!(failure.frames.iter().all(|frame| frame.line <= MAX_LINE));
            knockon_failures::group_id(&result.id, failure);
        }
    }
}

fn traceback(text: &str, project: &Project) {
    let first = text.lines().next().unwrap_or_default();
    let typed = Registered {
        test_name: first,
        file_path: "tests/test_calc.py",
        line: 1,
        message: first,
        traceback: text,
        locals: Default::default(),
        secrets: Vec::new(),
    };
    let result = knockon_failures::read_registered(&typed, project, |_| vec!["test_add".into()]);
    knockon_failures::pattern(&result.id, &result.failure.unwrap());
}

/// No mutation would get past gzip's checksum, so the input is what is inside.
fn export(bytes: &[u8]) {
    if bytes.starts_with(br#"{"format""#) {
        let mut packed = GzEncoder::new(Vec::new(), Compression::none());
        packed.write_all(bytes).unwrap();
        let _ = Export::read(packed.finish().unwrap().as_slice(), 1 << 20);
    }
}

fn lines_and_paths(text: &str) {
    if let Ok(lines) = text.parse::<LineSet>() {
        assert_eq!(lines.to_string().parse(), Ok(lines));
    }
    if let Some(path) = RepoPath::parse(text).filter(|path| !path.is_empty()) {
        assert!(path.split('/').all(|part| !["", ".", ".."].contains(&part)));
    }
    MATCHER.find_all(&Vec::from_iter(text.lines().take(3)), &["web"]);
}
