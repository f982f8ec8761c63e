//! `knockon artifacts clean`

use std::io::{self, IsTerminal};

use knockon_engine::ops::artifacts::{self, Artifact, CleanInput};
use knockon_engine::{Error, Result};
use knockon_model::text::count;

use super::Context;
use super::text::{done, state};
use crate::terminal::{PLAIN, STRONG, Text, Ui};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Delete without asking
    #[arg(long, short)]
    yes: bool,
    /// Only show what would be deleted
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let ui = context.ui;
    let first = CleanInput { dry_run: args.dry_run || !args.yes, artifact_ids: None };
    let mut answer = context.ask(artifacts::clean, first)?;
    if !args.dry_run && !args.yes && !answer.artifacts.is_empty() && confirm(ui, &answer.artifacts)?
    {
        // Only what was shown, however long the question stood.
        let shown = answer.artifacts.into_iter().map(|it| it.artifact_id).collect();
        answer = context
            .ask(artifacts::clean, CleanInput { dry_run: false, artifact_ids: Some(shown) })?;
    }
    ui.show(&answer, |out| {
        if answer.artifacts.is_empty() {
            out.line(PLAIN, "No orphaned artifacts to delete");
        } else if answer.dry_run && !args.dry_run {
            out.line(PLAIN, "Nothing was deleted");
        } else {
            let verb = if answer.dry_run { "Would delete" } else { "Deleted" };
            answer.artifacts.iter().for_each(|artifact| done(out, verb, artifact));
        }
        out.warnings(&answer.warnings);
    })
}

fn confirm(ui: Ui, orphans: &[Artifact]) -> Result<bool> {
    let (mut text, these) = (Text::default(), count(orphans.len(), "orphaned artifact"));
    orphans.iter().for_each(|artifact| state(&mut text, artifact));
    if !io::stdin().is_terminal() {
        ui.aside(&text);
        let message = format!("{these} would be deleted, and there is no terminal to ask on");
        return Err(Error::new("CONFIRMATION_NEEDED", message, "run it again with --yes"));
    }
    ui.aside(text.add(STRONG, format_args!("Delete {these}? [y/N] ")));
    let reply = io::stdin().lines().next().and_then(io::Result::ok).unwrap_or_default();
    Ok(["y", "yes"].contains(&reply.trim().to_lowercase().as_str()))
}
