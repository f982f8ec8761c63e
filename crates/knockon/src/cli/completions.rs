//! `knockon completions`

use clap::CommandFactory;
use clap_complete::Shell;
use knockon_engine::Result;

use super::Cli;
use crate::terminal::Ui;

#[derive(Debug, clap::Args)]
#[command(after_help = "For bash, add this to ~/.bashrc: eval \"$(knockon completions bash)\"")]
pub struct Args {
    /// The shell to complete in
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(ui: Ui, args: &Args) -> Result<()> {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "knockon", &mut script);
    ui.show_document(&script)
}
