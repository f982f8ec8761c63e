//! Artifacts as lines of text.

use knockon_engine::ops::artifacts::{
    Artifact, ArtifactCheck, ArtifactList, ArtifactState, DeletedArtifact, Rebuilt,
};
use knockon_model::text::count;

use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text};

pub fn list(out: &mut Text, answer: &ArtifactList) {
    if answer.artifacts.is_empty() {
        out.add(PLAIN, "No artifacts");
        out.line(DIM, " (make one with `knockon artifacts generate` or `save`)");
    }
    out.list(&answer.artifacts, usize::MAX, state);
    out.warnings(&answer.warnings);
}

pub fn check(out: &mut Text, answer: &ArtifactCheck) {
    let ArtifactCheck { passed, fresh, stale, orphaned, .. } = *answer;
    out.list(&answer.artifacts, usize::MAX, state);
    out.warnings(&answer.warnings);
    match (passed, fresh) {
        (true, 0) => out.line(PLAIN, "No artifacts"),
        (true, _) => out.line(GOOD, format_args!("{}, all fresh", count(fresh, "artifact"))),
        _ => out.line(BAD, format_args!("{stale} stale, {orphaned} orphaned, {fresh} fresh")),
    }
    if stale > 0 {
        let advice = "`knockon artifacts refresh` remakes generated ones; save the others again";
        out.line(DIM, format_args!("  {advice}"));
    }
    if orphaned > 0 {
        out.line(DIM, "  `knockon artifacts clean` removes orphans");
    }
}

pub fn deleted(out: &mut Text, answer: &DeletedArtifact) {
    done(out, "Deleted", &answer.deleted);
    out.warnings(&answer.warnings);
}

pub fn rebuilt(out: &mut Text, Rebuilt { list, backup_path }: &Rebuilt) {
    out.list(&list.artifacts, usize::MAX, state);
    out.warnings(&list.warnings);
    let artifacts = count(list.artifacts.len(), "artifact");
    out.line(PLAIN, format_args!("Rebuilt the index; the tree has {artifacts}"));
    if let Some(backup) = backup_path {
        out.line(DIM, format_args!("  the old index is kept in {backup}"));
    }
}

/// One line, with its state and the reason for it.
pub fn state(out: &mut Text, artifact: &Artifact) {
    let (style, word) = match artifact.state {
        ArtifactState::Fresh => (GOOD, "fresh"),
        ArtifactState::Stale if artifact.superseded => (DIM, "superseded"),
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
