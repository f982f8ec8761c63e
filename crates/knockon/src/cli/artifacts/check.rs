//! `knockon artifacts check`

use std::process::ExitCode;

use knockon_engine::Result;
use knockon_engine::ops::artifacts::{self, ArtifactCheck};
use knockon_model::text::count;

use super::{Context, rows};
use crate::cli::GATE_FAILED;
use crate::terminal::{BAD, DIM, GOOD, PLAIN};

pub fn run(context: &Context) -> Result<ExitCode> {
    let answer = context.ask(artifacts::check, ())?;
    let ArtifactCheck { passed, fresh, stale, orphaned, .. } = answer;
    context.ui.show(&answer, |out| {
        rows::states(out, context.ui, &answer.artifacts);
        rows::warnings(out, &answer.warnings);
        match (passed, fresh) {
            (true, 0) => out.line(PLAIN, "No artifacts"),
            (true, _) => out.line(GOOD, format_args!("{}, all fresh", count(fresh, "artifact"))),
            _ => out.line(BAD, format_args!("{stale} stale, {orphaned} orphaned, {fresh} fresh")),
        }
        if stale > 0 {
            out.line(
                DIM,
                "  `knockon artifacts refresh` remakes generated ones; save the others again",
            );
        }
        if orphaned > 0 {
            out.line(DIM, "  `knockon artifacts clean` removes orphans");
        }
    })?;
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::from(GATE_FAILED) })
}
