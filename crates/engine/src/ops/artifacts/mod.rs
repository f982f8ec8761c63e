//! Documents about the project's files, and whether each still describes them.

mod answer;
mod check;
mod clean;
mod context;
mod delete;
mod facts;
mod generate;
mod generated;
mod get;
mod ignored;
mod jobs;
mod list;
mod options;
mod rebuild;
mod refresh;
mod relocate;
mod save;
mod sources;

pub use answer::{Artifact, ArtifactList, ArtifactState};
pub use check::{ArtifactCheck, check};
pub use clean::{CleanInput, Cleaned, clean};
pub use context::LeftOut;
pub use delete::{DeletedArtifact, delete};
pub use generate::{GenerateInput, generate};
pub use generated::{Generated, TargetError, UnsentRequest};
pub use get::{ArtifactContent, ArtifactRef, get};
use knockon_artifacts::{Changes, Tree, TreeError, Writer};
pub use knockon_artifacts::{Format, MAX_DOCUMENT_BYTES};
use knockon_model::{RepoPath, Settings, Warning};
pub use list::{ListInput, list};
pub use options::GenerateOptions;
pub use rebuild::{Rebuilt, rebuild};
pub use refresh::{RefreshInput, refresh};
pub use save::{SaveInput, save};
pub(crate) use sources::Sources;

use crate::operation::{Effect, Operation, Toolset};
use crate::{Call, Error, Result};

pub(crate) fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            "generate_artifact",
            "Have a model write documents about files or folders, from their source, tests, uncovered lines and failures. Sends that source to Gemini or the user's provider.",
            generate,
        )
        .tool(Toolset::Artifacts)
        .effect(Effect::Generates),
        Operation::new("refresh_artifacts", "Have the model remake the stale documents, each from its own prompt.", refresh)
            .effect(Effect::Generates),
        Operation::new(
            "save_artifact",
            "Save a document that you wrote about a file, a folder or the project. It turns stale when they change. Needs no API key.",
            save,
        )
        .tool(Toolset::Artifacts)
        .effect(Effect::Writes),
        Operation::new(
            "list_artifacts",
            "List saved documents about the code, each fresh, stale or orphaned.",
            list,
        )
        .tool(Toolset::Artifacts),
        Operation::new("get_artifact", "Read a saved document, by its path or id.", get)
            .tool(Toolset::Artifacts),
        Operation::new(
            "delete_artifact",
            "Delete a saved document, by its path or id. Saved or edited text is backed up.",
            delete,
        )
        .tool(Toolset::Artifacts)
        .effect(Effect::Deletes),
        Operation::new("clean_artifacts", "Delete the documents whose source is gone.", clean)
            .effect(Effect::Deletes),
        Operation::new("set_artifacts_root", "Name the folder for documents in knockon.toml. None is moved.", relocate::set_root)
            .own_root()
            .effect(Effect::Writes),
    ]
}

impl Call<'_> {
    pub(crate) fn artifact_tree(&self, settings: &Settings) -> Tree {
        let root = &self.workspace.root;
        Tree::open(root.path(), &root.state_folder(), &settings.artifacts)
    }

    fn lock_artifacts<'t>(&self, tree: &'t Tree) -> Result<Writer<'t>> {
        self.workspace.root.create_state_folder().map_err(TreeError::Lock)?;
        Ok(tree.lock()?)
    }
}

fn check_is_outside_tree(source: &RepoPath, settings: &Settings) -> Result<()> {
    if source.is_in(&settings.artifacts.root) {
        let message = format!("{source} is in the artifacts tree");
        let help = "name the file or folder that the document is about";
        return Err(Error::new("FILE_NOT_FOUND", message, help));
    }
    Ok(())
}

/// Says where the index went, if the change had to back it up.
fn index_backup_warning(changes: &Changes) -> Option<Warning> {
    let backup = changes.index_backup.as_ref()?;
    let message = format!(
        "the index was damaged or written by another tool, and was rewritten; the old one is kept in {backup}"
    );
    Some(Warning::new("artifact_index_backed_up", message).at(backup))
}
