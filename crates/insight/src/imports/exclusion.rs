//! Changes and tests that `knockon.toml` excludes. Neither is ever dropped in silence.

use knockon_model::{FileId, SETTINGS_FILE, Warning, text};

use super::dependents::Dependents;
use super::loaded::LoadedFiles;
use crate::Project;
use crate::file_role::FileRole;

/// For a changed file that is excluded: a note that says so, and whether it counts like any other.
pub(crate) fn of_change(
    project: Project<'_>,
    loaded: &LoadedFiles<'_>,
    file: FileId,
) -> Option<(Warning, bool)> {
    let (tree, settings) = (project.tree(), project.files.settings());
    let path = tree.path(file);
    if !settings.excludes(path) {
        return None;
    }
    // A `setup.py` beside the included folders still shapes their tests.
    let is_setup =
        matches!(FileRole::of(path, tree), FileRole::Setup(..)) && !settings.exclude.matches(path);
    let counts = is_setup || loaded.contains(file);
    let effect = if counts {
        "but tests depend on it, so they are selected"
    } else {
        "and no test imports it, so it selects no test"
    };
    let message = format!("{path} changed; {SETTINGS_FILE} excludes it, {effect}");
    Some((Warning::new("excluded_change", message).at(path), counts))
}

/// A note on the tests that the change reaches, and that are not selected as they are excluded.
pub(crate) fn of_tests(dependents: &Dependents<'_>) -> Option<Warning> {
    let excluded = dependents.project.suites.excluded.iter();
    let reached: Vec<_> = excluded.filter(|&&test| dependents.contains(test)).collect();
    let first = dependents.project.tree().path(**reached.first()?);
    let files = text::count(reached.len(), "test file");
    let message = format!(
        "{SETTINGS_FILE} excludes {files} that the change affects, such as {first}; to run them, change `include` or `exclude` there"
    );
    Some(Warning::new("excluded_tests", message).at(first))
}
