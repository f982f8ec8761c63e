//! `knockon failures`

mod import;
mod list;

use knockon_engine::Result;
use knockon_engine::ops::failures::{ImportInput, ListInput, import, list};
use knockon_model::FailureStatus;

use super::Context;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Record JUnit XML reports as one run
    Import {
        /// JUnit XML files
        #[arg(value_name = "FILE", required = true)]
        paths: Vec<String>,
        /// The environment, such as py3.12; only a pass under the same label resolves a failure
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
        /// A coverage report of the same run; may be repeated
        #[arg(long, value_name = "FILE")]
        coverage: Vec<String>,
    },
    /// List recorded failures, open ones first
    List {
        /// Only failures with this status
        #[arg(long)]
        status: Option<Status>,
    },
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Status {
    New,
    InProgress,
    Resolved,
}

pub fn run(context: &Context, command: Command) -> Result<()> {
    let ui = context.ui;
    match command {
        Command::Import { paths, label, coverage } => {
            let answer = context.ask(import, ImportInput { paths, label, coverage })?;
            ui.show(&answer, |out| import::render(out, &answer))
        }
        Command::List { status } => {
            let status = status.map(|status| match status {
                Status::New => FailureStatus::New,
                Status::InProgress => FailureStatus::InProgress,
                Status::Resolved => FailureStatus::Resolved,
            });
            let answer = context.ask(list, ListInput { status })?;
            ui.show(&answer, |out| list::render(out, &answer, ui))
        }
    }
}
