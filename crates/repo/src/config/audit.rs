//! Settings against the files that they are about.

use knockon_model::{Files, Globs, RepoPath, SETTINGS_FILE, Warning};

use super::ConfigError;
use crate::Root;

const MAX_PAIRS: usize = 10_000_000;

/// A warning for each setting that matches nothing, as after a rename. Edges that would swamp the
/// graph are refused.
pub fn audit(root: &Root, files: &dyn Files) -> Result<Vec<Warning>, ConfigError> {
    let (tree, settings) = (files.tree(), files.settings());
    let count = |globs: &Globs| globs.files(tree).count();
    let pairs = settings.edges.iter().map(|edge| count(&edge.from).saturating_mul(count(&edge.to)));
    if pairs.fold(0, usize::saturating_add) > MAX_PAIRS {
        return Err(ConfigError::new(
            format!("has [[edges]] that join more pairs of files than the limit of {MAX_PAIRS}"),
            "narrow `from` or `to`; tests that depend on everything belong in `tests.always`",
        ));
    }

    let lists = [
        ("include", &settings.include),
        ("exclude", &settings.exclude),
        ("coverage.exclude", &settings.coverage_exclude),
        ("artifacts.include", &settings.artifacts.include),
        ("tests.patterns", &settings.tests.patterns),
    ];
    let ends =
        settings.edges.iter().flat_map(|edge| [("edges.from", &edge.from), ("edges.to", &edge.to)]);
    // Excluding what git ignores already is harmless.
    let is_on_disk = |text: &str| {
        root.confine(text.trim_matches(['/', '*']))
            .is_ok_and(|path| !path.is_root() && root.absolute(&path).exists())
    };
    let mut messages = Vec::new();
    for (key, globs) in lists.into_iter().chain(ends) {
        for pattern in globs.unused(tree.paths().iter().map(RepoPath::as_str)) {
            if key != "exclude" || !is_on_disk(&pattern.text) {
                let (line, text) = (pattern.line, &pattern.text);
                messages
                    .push(format!("{SETTINGS_FILE}:{line}: {text:?} in `{key}` matches no file"));
            }
        }
    }
    for folder in settings.source_roots.iter().filter(|folder| !tree.is_folder(folder)) {
        messages.push(format!(
            "{SETTINGS_FILE}: {folder} in `source_roots` is no folder of the project"
        ));
    }
    let file = RepoPath::from_normal(SETTINGS_FILE);
    Ok(messages.into_iter().map(|text| Warning::new("unmatched_setting", text).at(&file)).collect())
}
