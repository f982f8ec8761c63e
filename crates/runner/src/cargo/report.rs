//! The saved output of `cargo test`, to results with the ids that nextest's report gives.

use std::io::Read;

use knockon_failures::document::{Case, Class, Document, Fault};
use knockon_failures::naming::rust_module;
use knockon_failures::{Project, ReportFault, clean, named_results, read_diagnostic, read_junit};
use knockon_model::{Outcome, RepoPath, TestId, TestResult};
use serde::Deserialize;

use super::libtest::{self, Test};
use super::output::{MESSAGE, is_status};
use super::{discover, markers};
use crate::findings::Findings;

/// Something that Cargo has built.
#[derive(Deserialize)]
struct Artifact {
    manifest_path: String,
    target: Target,
    executable: Option<String>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    src_path: String,
    #[serde(default)]
    doctest: bool,
}

/// A test in the file that holds it.
struct Placed<'a> {
    file: &'a RepoPath,
    name: String,
    outcome: Outcome,
    output: String,
}

pub fn read(report: &mut dyn Read, project: &Project) -> Result<Vec<TestResult>, ReportFault> {
    let mut bytes = Vec::new();
    report.read_to_end(&mut bytes)?;
    if bytes.starts_with(b"<") {
        return Ok(read_junit("", &bytes[..], project).map_err(|error| error.fault)?.results);
    }
    let text = String::from_utf8_lossy(&bytes);
    let text = clean::plain(&text);
    let (messages, lines): (Vec<_>, Vec<_>) = text.lines().partition(|it| it.starts_with(MESSAGE));
    let artifacts: Vec<Artifact> =
        messages.iter().flat_map(|it| serde_json::from_str(it)).collect();

    let mut tests = Vec::new();
    for section in lines.chunk_by(|_, next| started_by(next, &artifacts).is_none()) {
        let Some(artifact) = started_by(section[0], &artifacts) else { continue };
        let Some(root) = find(project, &artifact.target.src_path) else { continue };
        tests.extend(match section[0].contains("Doc-tests") {
            true => doctests(&section[1..], artifact, root, project),
            false => program(&section[1..], root, project),
        });
    }
    let results = match tests.is_empty() {
        true => failed_builds(&lines, project),
        false => named_results(document(tests), project),
    };
    if results.is_empty() { Err(ReportFault::NoTests) } else { Ok(results) }
}

/// The artifact whose tests begin after this line, if any do.
fn started_by<'a>(line: &str, artifacts: &'a [Artifact]) -> Option<&'a Artifact> {
    let (verb, rest) = line.trim_start().split_once(' ').filter(|_| is_status(line))?;
    artifacts.iter().find(|Artifact { target, executable, .. }| match verb {
        "Doc-tests" => target.doctest && target.name.replace('-', "_") == rest.replace('-', "_"),
        // The folder is `deps` or `examples`, and a program's name ends in a hash.
        "Running" => executable.as_ref().is_some_and(|path| {
            let start = path.rmatch_indices(['/', '\\']).nth(1).map_or(0, |(at, _)| at);
            rest.contains(&path[start..]) && !rest.contains("--crate-name")
        }),
        _ => false,
    })
}

fn program<'a>(lines: &[&str], root: &'a RepoPath, project: &Project<'a>) -> Vec<Placed<'a>> {
    let is_error = |line: &&str| line.starts_with("error: test failed, to rerun");
    let failure = lines.iter().position(is_error);
    if !lines.iter().any(|line| libtest::is_start(line)) {
        // With a harness of its own, the program is one test.
        let outcome = if failure.is_some() { Outcome::Failed } else { Outcome::Passed };
        let output = lines[..failure.unwrap_or(0)].join("\n");
        return vec![Placed { file: root, name: "main".to_owned(), outcome, output }];
    }
    let place = |Test { name, outcome, output }| {
        let (file, name) = rust_module(project.files.tree(), root, name);
        Placed { file, name: name.to_owned(), outcome, output }
    };
    let mut tests: Vec<_> = libtest::tests(lines).into_iter().map(place).collect();
    // With several threads, nothing tells which test has ended the program.
    if let Some(end) = failure.filter(|_| tests.iter().all(|it| it.outcome != Outcome::Failed)) {
        let own = project.files.tree().below(root.folder()).map(|(_, path)| path);
        let has_tests = |path: &&RepoPath| {
            path.ends_with(".rs")
                && project.files.text(path).is_some_and(|it| markers::has_tests(&it))
        };
        let file = [root].into_iter().chain(own).find(has_tests).unwrap_or(root);
        let output = lines[end.saturating_sub(20)..lines.len().min(end + 5)].join("\n");
        tests.push(Placed {
            file,
            name: "(test program)".to_owned(),
            outcome: Outcome::Failed,
            output,
        });
    }
    tests
}

/// Their names are such as `src/lib.rs - Cart::total (line 9)`. An id leaves the line out, so that
/// it outlasts edits above it.
fn doctests<'a>(
    lines: &[&str],
    artifact: &Artifact,
    root: &'a RepoPath,
    project: &Project<'a>,
) -> Vec<Placed<'a>> {
    let package = find(project, &artifact.manifest_path).map_or("", |it| it.folder());
    // From edition 2024, those that can share a program run apart from the rest.
    let tests = lines.chunk_by(|_, next| !libtest::is_start(next)).flat_map(libtest::tests);
    let place = |Test { name, outcome, output }| {
        let (path, rest) = name.split_once(" - ")?;
        let (item, line) = rest.strip_suffix(')')?.rsplit_once("(line ")?;
        // The path starts at the workspace's root, or before Rust 1.72 at the package's.
        let path = path.replace('\\', "/");
        let (tree, folder) = (project.files.tree(), RepoPath::from_normal(package));
        let file = crate::findings::upwards(&folder)
            .filter_map(|it| Some(tree.path(tree.id(&it.join(&path)?)?)))
            .find(|it| it.is_in(package) && it.ends_with(".rs"));
        let name = format!("{item}(doctest)");
        let test = Placed { file: file.unwrap_or(root), name, outcome, output };
        Some((line.parse::<u32>().ok()?, test))
    };
    let mut placed: Vec<_> = tests.filter_map(place).collect();
    placed.sort_by_key(|(line, test)| (test.file, *line));
    placed.into_iter().map(|(_, test)| test).collect()
}

/// As with a file that does not load, the failure ends when a test in that file runs.
fn failed_builds(lines: &[&str], project: &Project) -> Vec<TestResult> {
    let starts = ["error: could not compile `", "error: failed to run custom build command for `"];
    let named = lines.iter().filter_map(|line| starts.iter().find_map(|it| line.strip_prefix(it)));
    let mut packages: Vec<_> = named.filter_map(|rest| rest.split(['`', ' ']).next()).collect();
    packages.dedup();
    if packages.is_empty() {
        return Vec::new();
    }
    let (mut findings, tree) = (Findings::new(project.files), project.files.tree());
    discover::find(&mut findings);
    let failure = read_diagnostic(&lines.join("\n"), project);
    let result = |package: &str| {
        let parts = findings.suites.iter().flat_map(|suite| &suite.parts);
        let files = parts.filter(|part| part.package == package).map(|part| tree.path(part.test));
        let file = files.min_by_key(|file| {
            let has_tests = project.files.text(file).is_some_and(|it| markers::has_tests(&it));
            (!has_tests, failure.location().is_none_or(|(path, _)| path != *file))
        })?;
        Some(TestResult {
            id: TestId(file.to_string()),
            file: Some(file.clone()),
            outcome: Outcome::Failed,
            flaky: false,
            seconds: None,
            failure: Some(Box::new(failure.clone())),
        })
    };
    packages.into_iter().filter_map(result).collect()
}

fn document(tests: Vec<Placed<'_>>) -> Document {
    let mut document = Document::default();
    for Placed { file, name, outcome, output } in tests {
        if document.classes.last().is_none_or(|class| class.file != file.as_str()) {
            let (name, file) = ("cargo test".to_owned(), file.to_string());
            document.classes.push(Class { name, file, suite: None });
        }
        let fault = (outcome == Outcome::Failed)
            .then(|| Box::new(Fault { text: output, ..Fault::default() }));
        let class = document.classes.len() - 1;
        document.cases.push(Case { class, name, seconds: None, outcome, fault });
    }
    document
}

fn find<'a>(project: &Project<'a>, path: &str) -> Option<&'a RepoPath> {
    project.matcher.find(path, project.hints).map(|file| project.files.tree().path(file))
}
