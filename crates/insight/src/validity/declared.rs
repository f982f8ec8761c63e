//! The tests that a file's text declares, for a report that does not say what was left out.

use knockon_model::{Function, Language, Outcome, RepoPath, TestId};
use rustc_hash::{FxHashMap, FxHashSet};

/// How JavaScript marks a test to be skipped.
const SKIPS: [&str; 9] =
    [".skip", ".todo", ".runIf", "skip:", "skip(", "todo:", "xit(", "xtest(", "xdescribe("];

/// Whether the text shows that a filter left a test out of those that `ran`.
pub(super) fn lacks_a_test(path: &RepoPath, source: &str, ran: &[(&TestId, Outcome)]) -> bool {
    let ids = ran.iter().map(|(id, _)| *id);
    match Language::of(path) {
        Some(Language::Python) => lacks_python_test(path, source, ids),
        Some(Language::Go) => lacks_go_test(source, ids),
        // Under `-t`, Jest and Vitest report the other tests as skipped.
        Some(_) => {
            ran.iter().any(|(_, outcome)| *outcome == Outcome::Skipped)
                && !SKIPS.iter().any(|word| source.contains(word))
        }
        None => false,
    }
}

/// Whether a Python file has only comments and the import that Django's `startapp` writes.
pub(super) fn is_without_tests(path: &RepoPath, source: &str) -> bool {
    let is_idle = |line: &str| {
        line.starts_with('#') || ["", "from django.test import TestCase"].contains(&line)
    };
    Language::of(path) == Some(Language::Python) && source.lines().map(str::trim).all(is_idle)
}

fn lacks_go_test<'a>(source: &str, ran: impl Iterator<Item = &'a TestId>) -> bool {
    let ran: FxHashSet<_> = ran.filter_map(|test| test.name().split('/').next()).collect();
    let headers = source.lines().filter_map(|line| line.strip_prefix("func ")?.split_once('('));
    let mut tests =
        headers.filter(|(name, rest)| name.starts_with("Test") && rest.contains("testing.T)"));
    tests.any(|(name, _)| !ran.contains(name))
}

/// A test may run under a subclass's name, so the classes that share a test name are only counted.
fn lacks_python_test<'a>(
    path: &RepoPath,
    source: &str,
    ran: impl Iterator<Item = &'a TestId>,
) -> bool {
    let mut runs = FxHashMap::<_, FxHashSet<_>>::default();
    ran.for_each(|test| _ = runs.entry(test.name()).or_default().insert(test.without_parameters()));
    let mut classes = FxHashMap::<String, usize>::default();
    for (owner, name) in python_tests(path, source) {
        // A class such as `BaseTests` may be a mixin, which pytest does not collect.
        *classes.entry(name).or_default() +=
            usize::from(owner.is_empty() || owner.starts_with("Test"));
    }
    classes.iter().any(|(name, &count)| runs.get(name.as_str()).is_none_or(|it| it.len() < count))
}

/// The class and name of each function that pytest collects by default.
fn python_tests(path: &RepoPath, source: &str) -> FxHashSet<(String, String)> {
    let outline = knockon_syntax::outline(path, source);
    let lines: Vec<_> = source.lines().collect();
    let collected = |function: Function| {
        let (owner, name) = function.name.rsplit_once('.').unwrap_or(("", &function.name));
        let in_test_class = owner.split('.').all(|class| {
            class.starts_with("Test")
                || ["Test", "Tests", "TestCase"].iter().any(|it| class.ends_with(it))
        });
        let header = lines.get(function.span.first as usize - 1..function.body.first as usize);
        let is_fixture = header.unwrap_or_default().iter().any(|line| {
            line.trim_start().starts_with('@')
                && line.contains("fixture")
                && !line.contains("usefixtures")
        });
        (name.starts_with("test") && (owner.is_empty() || in_test_class) && !is_fixture)
            .then(|| (owner.to_owned(), name.to_owned()))
    };
    outline.into_iter().flat_map(|outline| outline.functions).filter_map(collected).collect()
}
