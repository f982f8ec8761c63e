//! `knockon artifacts`

mod clean;
mod generate;
mod generation;
mod interrupt;
mod save;
mod text;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use knockon_engine::Result;
use knockon_engine::ops::artifacts::{self, ArtifactRef, ArtifactState, ListInput, RefreshInput};

use self::generation::Sending;
use super::{Context, GATE_FAILED};
use crate::terminal::Text;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Have a model write documents about files, folders or the project
    Generate(Box<generate::Args>),
    /// Save a document that you wrote about a file, a folder or the project
    Save(save::Args),
    /// List the documents, each fresh, stale or orphaned
    List {
        /// Only those about this file, or this folder and what is in it
        path: Option<String>,
        /// Only this type; may be repeated
        #[arg(long = "type", short = 't', value_name = "TYPE", value_delimiter = ',')]
        kinds: Vec<String>,
    },
    /// Print a document
    Show(Document),
    /// Delete a document; an edited one is backed up
    Delete(Document),
    /// Exit with 1 if any document is stale or orphaned
    Check,
    /// Have the model remake the stale documents, each from its own prompt
    Refresh {
        /// Only the documents at or below these paths
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
        /// Remake this document, even if it is fresh
        #[arg(long = "id", value_name = "ID")]
        ids: Vec<String>,
        #[command(flatten)]
        sending: Sending,
    },
    /// Delete the documents whose source is gone, after showing them
    Clean(clean::Args),
    /// Repair a damaged, merge-conflicted or lost index
    Rebuild,
}

#[derive(Debug, clap::Args)]
pub struct Document {
    /// The document's path, or its id as `list` shows it
    #[arg(value_name = "ID|PATH")]
    artifact: String,
}

pub fn run(context: &Context, command: Command) -> Result<ExitCode> {
    match command {
        Command::Generate(args) => return generate::run(context, *args),
        Command::Refresh { paths, ids: artifact_ids, sending } => {
            let (Sending { provider, model, dry_run }, conflict_strategy) = (sending, None);
            let input =
                RefreshInput { paths, artifact_ids, model, conflict_strategy, dry_run, provider };
            return generation::run(context, artifacts::refresh, input);
        }
        Command::Save(args) => save::run(context, args)?,
        Command::List { path, kinds } => {
            context.show(artifacts::list, ListInput { path, type_filter: kinds }, text::list)?;
        }
        Command::Show(Document { artifact }) => show(context, ArtifactRef::typed(artifact))?,
        Command::Delete(Document { artifact }) => {
            context.show(artifacts::delete, ArtifactRef::typed(artifact), text::deleted)?;
        }
        Command::Check => {
            let answer = context.ask(artifacts::check, ())?;
            context.ui.show(&answer, |out| text::check(out, &answer))?;
            return Ok(if answer.passed { ExitCode::SUCCESS } else { GATE_FAILED.into() });
        }
        Command::Clean(args) => clean::run(context, &args)?,
        Command::Rebuild => context.show(artifacts::rebuild, (), text::rebuilt)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn show(context: &Context, wanted: ArtifactRef) -> Result<()> {
    let ui = context.ui;
    let answer = context.ask(artifacts::get, wanted)?;
    if !ui.json && answer.artifact.state != ArtifactState::Fresh {
        let mut note = Text::default();
        text::state(&mut note, &answer.artifact);
        ui.aside(&note);
    }
    // A pipe gets the document itself, and a terminal nothing that could act on it.
    if !ui.json && !io::stdout().is_terminal() {
        return ui.show_document(answer.content.as_bytes());
    }
    ui.show(&answer, |out| out.lines(&answer.content))
}
