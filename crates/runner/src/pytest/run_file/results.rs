//! A run file's verdicts and collections, to the results and lists of the project's tests.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use knockon_model::{Failure, Frame, MAX_LINE, Outcome, RepoPath, TestId, TestList, TestResult};
use knockon_secrets::{IdMasker, is_secret_name, redact};
use rustc_hash::FxHashMap;

use knockon_failures::{Project, append, clean, naming, read_failure};

use super::lines::{Account, Call, Event, RunFile, SkippedBy, Verdict};

const MAX_LOCAL: usize = 1_000;

/// The project's file for each path that the plugin saw.
type Places<'r, 'p> = FxHashMap<&'r str, &'p RepoPath>;

impl RunFile {
    /// One result for each test, under the id that it has in a JUnit report.
    pub fn results(&self, project: &Project) -> Vec<TestResult> {
        let files: Vec<String> = self.events.iter().map(|event| self.file_of(event)).collect();
        let places = self.places(&files, project);
        let mut results: Vec<TestResult> = Vec::new();
        // For each id, its result and whether a failure of it is final.
        let mut seen: FxHashMap<TestId, (usize, bool)> = FxHashMap::default();
        for (event, file) in self.events.iter().zip(&files) {
            let result = result(event, places.get(file.as_str()).copied(), &places, project);
            let is_final = event.outcome == Verdict::Failed;
            match seen.entry(result.id.clone()) {
                Entry::Vacant(entry) => {
                    entry.insert((results.len(), is_final));
                    results.push(result);
                }
                Entry::Occupied(mut entry) => {
                    let (at, has_failed) = entry.get_mut();
                    // The failed subtests of an attempt do not outlast it.
                    *has_failed &= event.outcome != Verdict::Rerun;
                    merge(&mut results[*at], result, *has_failed);
                    *has_failed |= is_final;
                }
            }
        }
        // The plugin masks ids, but anything may have written the file.
        IdMasker::from_environment().mask_results(&mut results);
        results
    }

    /// The tests whose skips were decided as they ran.
    pub fn late_skips(&self, project: &Project) -> Vec<(TestId, SkippedBy)> {
        let mut masker = IdMasker::from_environment();
        let skip = |event: &Event| {
            let by = event.skipped_by?;
            let file = project.matcher.find(&self.file_of(event), project.hints)?;
            Some((test_id(project.files.tree().path(file), &event.id, &mut masker), by))
        };
        self.events.iter().filter_map(skip).collect()
    }

    /// The tests of each file that was collected whole.
    pub fn lists(&self, project: &Project) -> Vec<TestList> {
        let paths: Vec<_> = self.collected.iter().map(|it| it.file.as_str()).collect();
        let (mut lists, mut masker) = (BTreeMap::new(), IdMasker::from_environment());
        for (some, file) in
            self.collected.iter().zip(project.matcher.find_all(&paths, project.hints))
        {
            let Some(file) = file.map(|file| project.files.tree().path(file)) else { continue };
            let list = lists
                .entry(file)
                .or_insert_with(|| TestList { file: file.clone(), ..TestList::default() });
            list.tests.extend(some.ids.iter().map(|node| test_id(file, node, &mut masker)));
            list.deselected
                .extend(some.deselected.iter().map(|node| test_id(file, node, &mut masker)));
        }
        // The order of collection may be random, and equal lists are stored once.
        for ids in lists.values_mut().flat_map(|list| [&mut list.tests, &mut list.deselected]) {
            ids.sort();
            ids.dedup();
        }
        lists.into_values().collect()
    }

    fn file_of(&self, event: &Event) -> String {
        let beside_rootdir = || format!("{}/{}", self.start.rootdir, split(&event.id).0);
        event.file.clone().unwrap_or_else(beside_rootdir)
    }

    /// All paths are matched at once, so that together they tell where a container had the project.
    fn places<'r, 'p>(&'r self, files: &'r [String], project: &Project<'p>) -> Places<'r, 'p> {
        let calls = self.events.iter().flat_map(|event| &event.failure).flat_map(|it| &it.frames);
        let frames = calls.filter(|call| !call.library).map(|call| &call.file);
        let mut paths: Vec<&str> = files.iter().chain(frames).map(String::as_str).collect();
        paths.dedup();
        let found = project.matcher.find_all(&paths, project.hints);
        let tree = project.files.tree();
        paths.into_iter().zip(found).filter_map(|(path, id)| Some((path, tree.path(id?)))).collect()
    }
}

pub(super) fn test_id(file: &RepoPath, node: &str, masker: &mut IdMasker) -> TestId {
    let mut id = naming::id([file.as_str(), split(node).1].into_iter());
    masker.mask(&mut id);
    TestId(id)
}

/// A node id's path, and the names after it.
fn split(node: &str) -> (&str, &str) {
    node.split_once("::").unwrap_or((node, ""))
}

fn result(
    event: &Event,
    file: Option<&RepoPath>,
    places: &Places,
    project: &Project,
) -> TestResult {
    let (path, names) = split(&event.id);
    let id = match file {
        Some(file) => naming::id([file.as_str(), names].into_iter()),
        None => id_without_file(path, names),
    };
    let outcome = match event.outcome {
        Verdict::Passed => Outcome::Passed,
        Verdict::Skipped => Outcome::Skipped,
        Verdict::Failed | Verdict::Rerun => Outcome::Failed,
    };
    let failure = (outcome == Outcome::Failed).then(|| {
        // The paths in pytest's own account are relative to where it ran.
        let base = file.and_then(|file| file.strip_suffix(path)).map(|it| it.trim_end_matches('/'));
        let hints: Vec<&str> = base.into_iter().chain(project.hints.iter().copied()).collect();
        let project = Project { hints: &hints, ..*project };
        Box::new(event.failure.as_ref().map(|it| failure(it, places, &project)).unwrap_or_default())
    });
    let (id, file) = (TestId(id), file.cloned());
    TestResult { id, file, outcome, flaky: false, seconds: event.seconds, failure }
}

/// `classname::name`, as pytest's JUnit report has them.
fn id_without_file(path: &str, names: &str) -> String {
    let module = path.strip_suffix(".py").unwrap_or(path).replace('/', ".");
    let (class, name) = match names[..names.find('[').unwrap_or(names.len())].rfind("::") {
        Some(at) => (format!("{module}.{}", names[..at].replace("::", ".")), &names[at + 2..]),
        None => (module, names),
    };
    let id = naming::id([class.as_str(), name].into_iter());
    if id.is_empty() { "(unnamed)".to_owned() } else { id }
}

fn merge(first: &mut TestResult, later: TestResult, has_failed: bool) {
    first.seconds = first.seconds.into_iter().chain(later.seconds).reduce(|a, b| a + b);
    match (&mut first.failure, later.failure) {
        (Some(failure), Some(later)) if has_failed => append(failure, &later.traceback),
        _ if has_failed => {}
        (_, failure @ Some(_)) => {
            (first.outcome, first.flaky, first.failure) = (Outcome::Failed, false, failure);
        }
        (earlier, None) if later.outcome == Outcome::Passed => {
            (first.outcome, first.flaky) = (Outcome::Passed, earlier.is_some());
        }
        (_, None) if first.outcome == Outcome::Failed => {
            (first.outcome, first.failure) = (Outcome::Skipped, None);
        }
        (_, None) => {}
    }
}

fn failure(account: &Account, places: &Places, project: &Project) -> Failure {
    let mut failure =
        read_failure(Some(&account.kind), &account.message, &account.traceback, project);
    let live: Vec<Frame> = account.frames.iter().map(|call| frame(call, places)).collect();
    let is_same = |a: &Frame, b: &Frame| a.path.is_some() && a.path == b.path && a.line == b.line;
    let deepest = live.iter().rfind(|frame| frame.path.is_some());
    // The text knows better where a syntax error, a doctest or a group of exceptions went wrong.
    let is_live_better = match (failure.location(), deepest) {
        (Some((_, printed)), Some(deepest)) => is_same(printed, deepest),
        (Some(_), None) => false,
        (None, _) => !live.is_empty(),
    };
    if is_live_better {
        failure.frames = live;
    } else {
        for frame in &mut failure.frames {
            if let Some(twin) = live.iter().rfind(|twin| is_same(twin, frame)) {
                frame.locals.clone_from(&twin.locals);
            }
        }
    }
    failure
}

/// The plugin has redacted already, but anything may have written the file.
fn frame(call: &Call, places: &Places) -> Frame {
    let text = |text: &str| clean::stored(&clean::plain(text), MAX_LOCAL);
    let local = |(name, value): (&String, &String)| {
        (text(name), if is_secret_name(name) { "[redacted]".to_owned() } else { text(value) })
    };
    Frame {
        file: redact(&clean::plain(&call.file)).into_owned(),
        path: places.get(call.file.as_str()).filter(|_| !call.library).map(|&path| path.clone()),
        line: call.line.min(MAX_LINE),
        function: Some(text(&call.function)),
        locals: call.locals.iter().map(local).collect(),
    }
}
