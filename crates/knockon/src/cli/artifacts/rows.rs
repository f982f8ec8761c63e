//! Artifacts as lines of text.

use knockon_engine::ops::artifacts::{Artifact, ArtifactState};
use knockon_model::Warning;

use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text, Ui};

/// One line for each, with its state and the reason for it.
pub fn states(out: &mut Text, ui: Ui, artifacts: &[Artifact]) {
    let shown = ui.part(artifacts, usize::MAX);
    shown.iter().for_each(|artifact| state(out, artifact));
    out.more(shown.len(), artifacts.len());
}

pub fn state(out: &mut Text, artifact: &Artifact) {
    let (style, word) = match artifact.state {
        ArtifactState::Fresh => (GOOD, "fresh"),
        ArtifactState::Stale => (DOUBT, "stale"),
        ArtifactState::Orphaned => (BAD, "orphaned"),
    };
    out.add(style, format_args!("{word:8}"));
    out.add(DIM, format_args!("  {:.8}  ", artifact.artifact_id))
        .add(PLAIN, &artifact.artifact_path);
    if artifact.edited {
        out.add(DIM, "  (edited)");
    }
    if let Some(reason) = &artifact.reason {
        out.add(DIM, format_args!("  {reason}"));
    }
    out.end();
}

/// What was done to it, such as `Saved`, and where the text that was there went.
pub fn done(out: &mut Text, verb: &str, artifact: &Artifact) {
    out.add(PLAIN, format_args!("{verb} ")).line(STRONG, &artifact.artifact_path);
    if let Some(backup) = &artifact.backup_path {
        out.line(DIM, format_args!("  the text that was there is kept in {backup}"));
    }
}

pub fn warnings(out: &mut Text, warnings: &[Warning]) {
    for warning in warnings {
        out.add(DOUBT, "warning: ").line(PLAIN, &warning.message);
    }
}
