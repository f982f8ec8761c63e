//! `knockon artifacts`

mod check;
mod clean;
mod delete;
mod generate;
mod generation;
mod interrupt;
mod list;
mod rebuild;
mod refresh;
mod rows;
mod save;
mod show;

use std::process::ExitCode;

use knockon_engine::Result;

use super::Context;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Have a model write documents about files, folders or the project
    Generate(Box<generate::Args>),
    /// Save a document that you wrote about a file, a folder or the project
    Save(save::Args),
    /// List the documents, each fresh, stale or orphaned
    List(list::Args),
    /// Print a document
    Show(show::Args),
    /// Delete a document; an edited one is backed up
    Delete(delete::Args),
    /// Exit with 1 if any document is stale or orphaned
    Check,
    /// Have the model remake the stale documents, each from its own prompt
    Refresh(refresh::Args),
    /// Delete the documents whose source is gone, after showing them
    Clean(clean::Args),
    /// Mend a damaged, merge-conflicted or lost index
    Rebuild,
}

pub fn run(context: &Context, command: Command) -> Result<ExitCode> {
    match command {
        Command::Generate(args) => return generate::run(context, *args),
        Command::Refresh(args) => return refresh::run(context, args),
        Command::Save(args) => save::run(context, args)?,
        Command::List(args) => list::run(context, args)?,
        Command::Show(args) => show::run(context, args)?,
        Command::Delete(args) => delete::run(context, args)?,
        Command::Check => return check::run(context),
        Command::Clean(args) => clean::run(context, &args)?,
        Command::Rebuild => rebuild::run(context)?,
    }
    Ok(ExitCode::SUCCESS)
}
