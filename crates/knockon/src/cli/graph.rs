//! `knockon graph`

use knockon_engine::Result;
use knockon_engine::ops::graph::{ExportInput, export};

use super::Context;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Print the whole graph as JSON
    Export,
}

pub fn run(context: &Context, command: Command) -> Result<()> {
    match command {
        Command::Export => context.ui.show_json(&context.ask(export, ExportInput {})?),
    }
}
