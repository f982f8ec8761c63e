//! The files that `knockon.toml` calls tests or excludes, applied to the suites that were found.

use knockon_model::{FileId, Language, RepoPath, SETTINGS_FILE, text};
use rustc_hash::FxHashSet;

use crate::findings::Findings;

/// Takes excluded tests out of their suites and returns them, sorted. Warns of settings that name
/// tests which no suite runs.
pub fn apply(findings: &mut Findings) -> Vec<FileId> {
    let (tree, settings) = (findings.tree, findings.files.settings());
    let is_excluded = |file: FileId| settings.excludes(tree.path(file));
    let mut excluded = Vec::new();
    for suite in &mut findings.suites {
        excluded.extend(suite.tests.extract_if(.., |test| is_excluded(*test)));
    }
    excluded.sort();
    excluded.dedup();
    findings.expected.retain(|&file| !is_excluded(file));
    findings.warnings.retain(|it| !it.path.as_ref().is_some_and(|path| settings.excludes(path)));
    if settings.tests.patterns.is_empty() && settings.tests.always.is_empty() {
        return excluded;
    }

    let claimed: FxHashSet<_> =
        findings.suites.iter().flat_map(|suite| &suite.tests).copied().collect();
    let named: Vec<_> = named_tests(findings).collect();
    let unclaimed: Vec<_> = named.iter().filter(|file| !claimed.contains(file)).collect();
    if let Some(&&first) = unclaimed.first() {
        let (first, files) = (tree.path(first), text::count(unclaimed.len(), "file"));
        let message = format!(
            "no runner takes {files} that `tests.patterns` matches, such as {first}; \
             name such tests in their runner's own configuration"
        );
        findings.warn("test_without_suite", message, first);
    }
    findings.expected.retain(|file| named.binary_search(file).is_err());
    findings.test_code.extend(named);
    for pattern in
        settings.tests.always.unused(claimed.iter().map(|&test| tree.path(test).as_str()))
    {
        let (line, text) = (pattern.line, &pattern.text);
        let message = format!(
            "{SETTINGS_FILE}:{line}: {text:?} in `tests.always` matches no test that a suite runs"
        );
        findings.warn("unmatched_setting", message, &RepoPath::from_normal(SETTINGS_FILE));
    }
    excluded
}

/// The source files that `tests.patterns` calls tests, in path order.
pub fn named_tests<'a>(findings: &Findings<'a>) -> impl Iterator<Item = FileId> + use<'a> {
    let (tree, settings) = (findings.tree, findings.files.settings());
    settings.tests.patterns.files(tree).filter(move |&file| {
        let path = tree.path(file);
        Language::of(path).is_some()
            && !matches!(path.name(), "conftest.py" | "__init__.py")
            && !tree.is_ghost(file)
            && !settings.excludes(path)
    })
}
