//! The artifacts that a change outdates.

use knockon_artifacts::{Entry, Listing};
use knockon_model::text::count;
use knockon_model::{Change, Explain, Files, Status, Warning};
use rustc_hash::FxHashSet;

use super::context::LoadedChange;
use crate::Call;
use crate::ops::artifacts::{Artifact, ArtifactState, Sources};

/// `present` has no ghosts. Trouble with the tree must not cost the four answers, so it only warns.
pub(super) fn artifacts(
    call: Call<'_>,
    present: &dyn Files,
    loaded: &LoadedChange,
    warnings: &mut Vec<Warning>,
) -> Vec<Artifact> {
    let tree = call.artifact_tree(present.settings());
    let (Listing { entries, damage, .. }, help) = match tree.entries() {
        Ok(listing) => (listing, "repair the index with `knockon artifacts rebuild`".to_owned()),
        Err(error) => {
            (Listing { damage: Some(error.to_string()), ..Listing::default() }, error.help())
        }
    };
    let mut strays = entries.iter().filter(|entry| entry.unindexed);
    if let Some(damage) = damage {
        let message = format!("knockon cannot tell which artifacts are outdated: {damage}; {help}");
        warnings.push(Warning::new("artifacts_unknown", message));
    } else if let Some(first) = strays.next() {
        let message = format!(
            "the artifacts folder {} holds {} that its index lacks, such as {}; a change there selects \
             no tests, so move out any file that is not an artifact, then run `knockon artifacts rebuild`",
            tree.root(),
            count(strays.count() + 1, "file"),
            first.artifact_path,
        );
        warnings.push(Warning::new("unindexed_artifacts", message));
    }
    if entries.is_empty() {
        return Vec::new();
    }
    let (touched, sources) = (Touched::by(&loaded.changes), Sources::new(call, present));
    let reached =
        entries.iter().filter(|entry| touched.reaches(entry) && !sources.is_history(entry));
    // Named paths count as changed, whatever they hold now.
    let is_supposed = loaded.base.is_none();
    let artifacts = reached.map(|entry| sources.artifact(entry));
    artifacts.filter(|it| is_supposed || it.state != ArtifactState::Fresh).collect()
}

#[derive(Default)]
struct Touched<'a> {
    files: FxHashSet<&'a str>,
    /// The folders above those files.
    folders: FxHashSet<&'a str>,
    /// The folders that gained or lost a file.
    relisted: FxHashSet<&'a str>,
}

impl<'a> Touched<'a> {
    fn by(changes: &'a [Change]) -> Self {
        let mut touched = Self::default();
        for change in changes {
            for path in change.from.iter().chain([&change.path]) {
                touched.files.insert(path);
                touched.folders.extend(path.folders());
                if change.status != Status::Modified {
                    touched.relisted.extend(path.folders());
                }
            }
        }
        touched
    }

    fn reaches(&self, entry: &Entry) -> bool {
        let (source, origin) = (entry.source_path.as_str(), &entry.origin);
        let is_of_all = origin.folder_hash.is_some() || !origin.is_known();
        self.files.contains(source)
            || self.relisted.contains(source)
            || (is_of_all && self.folders.contains(source))
            || origin.sources.keys().any(|path| self.files.contains(path.as_str()))
    }
}
