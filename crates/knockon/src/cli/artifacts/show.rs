//! `knockon artifacts show`

use std::io::{self, IsTerminal};

use knockon_engine::Result;
use knockon_engine::ops::artifacts::{self, ArtifactRef, ArtifactState};

use super::{Context, rows};
use crate::terminal::{PLAIN, Text};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The document's path, or its id as `list` shows it
    #[arg(value_name = "ID|PATH")]
    artifact: String,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let ui = context.ui;
    let answer = context.ask(artifacts::get, ArtifactRef::typed(args.artifact))?;
    if !ui.json && answer.artifact.state != ArtifactState::Fresh {
        let mut note = Text::default();
        rows::state(&mut note, &answer.artifact);
        ui.aside(&note);
    }
    // A pipe gets the document itself, and a terminal nothing that could act on it.
    if !ui.json && !io::stdout().is_terminal() {
        return ui.show_document(answer.content.as_bytes());
    }
    ui.show(&answer, |out| {
        answer.content.lines().for_each(|line| out.line(PLAIN, line.replace('\t', "    ")));
    })
}
