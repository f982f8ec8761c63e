//! `knockon failures`

mod analyze;
mod evidence;
mod import;
mod list;
mod prompt;
mod trail;

use knockon_engine::Result;
use knockon_engine::ops::failures::{
    DebugInput, FailureInput, ImportInput, ListInput, debug, import, info, list, preview, resolve,
};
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
    /// List recorded failures by cause, open ones first
    List {
        /// Only failures with this status
        #[arg(long)]
        status: Option<Status>,
    },
    /// Show one failure, with its source, what changed, and its notes
    Show {
        /// The failure's id, the start of its id, or its test's whole id
        id: String,
    },
    /// Show the next of nine debugging steps, or save what you found at one
    Debug {
        /// The failure's id, the start of its id, or its test's whole id
        id: String,
        /// What you did and found; without it, nothing is saved
        analysis: Option<String>,
        /// The step, from 1 to 9 [default: the first without a note]
        #[arg(long, value_name = "N")]
        principle: Option<i64>,
    },
    /// Close a failure without a passing run
    Resolve {
        /// The failure's id, the start of its id, or its test's whole id
        id: String,
    },
    /// Count failures by cause, error type or file
    Analyze(analyze::Args),
    /// Write a debugging prompt for a failure or a group
    Prompt(prompt::Args),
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
        Command::Show { id } => {
            let answer = context.ask(info, FailureInput { failure_id: id })?;
            ui.show(&answer, |out| trail::render_info(out, &answer, ui))
        }
        Command::Debug { id, analysis, principle } => {
            let operation = if analysis.is_some() { debug } else { preview };
            let analysis = analysis.unwrap_or_default();
            let input = DebugInput { failure_id: id, principle_number: principle, analysis };
            let answer = context.ask(operation, input)?;
            ui.show(&answer, |out| trail::render_step(out, &answer, ui))
        }
        Command::Resolve { id } => {
            let answer = context.ask(resolve, FailureInput { failure_id: id })?;
            ui.show(&answer, |out| trail::render_resolved(out, &answer))
        }
        Command::Analyze(args) => analyze::run(context, args),
        Command::Prompt(args) => prompt::run(context, args),
        Command::List { status } => {
            let status = status.map(|status| match status {
                Status::New => FailureStatus::New,
                Status::InProgress => FailureStatus::InProgress,
                Status::Resolved => FailureStatus::Resolved,
            });
            let answer = context.ask(list, ListInput { status })?;
            ui.show(&answer, |out| list::render(out, &answer, status.is_some(), ui))
        }
    }
}
