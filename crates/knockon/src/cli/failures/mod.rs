//! `knockon failures`

mod analyze;
mod evidence;
mod import;
mod list;
mod trail;

use knockon_engine::Result;
use knockon_engine::ops::failures::{
    AnalyzeInput, DebugInput, FailureInput, GroupBy, ImportInput, ListInput, PromptInput,
    PromptStyle, TimeRange, analyze, debug, import, info, list, preview, prompt, resolve,
};
use knockon_model::FailureStatus;

use super::{Context, one_of};

const STATUSES: [FailureStatus; 3] =
    [FailureStatus::New, FailureStatus::InProgress, FailureStatus::Resolved];
const KEYS: [GroupBy; 3] = [GroupBy::Pattern, GroupBy::ErrorType, GroupBy::FilePath];
const RANGES: [TimeRange; 4] =
    [TimeRange::All, TimeRange::Today, TimeRange::Week, TimeRange::Month];
const STYLES: [PromptStyle; 4] =
    [PromptStyle::Detailed, PromptStyle::Concise, PromptStyle::StepByStep, PromptStyle::RootCause];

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
        #[arg(long, value_parser = one_of(STATUSES))]
        status: Option<FailureStatus>,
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
    Analyze {
        /// What a group shares; a pattern is a cause: error type, place and message
        #[arg(long, value_name = "KEY", default_value = "pattern", ignore_case = true, value_parser = one_of(KEYS))]
        group_by: GroupBy,
        /// Only failures last seen since midnight, or in the last 7 or 30 days
        #[arg(long, value_name = "RANGE", default_value = "all", ignore_case = true, value_parser = one_of(RANGES))]
        time_range: TimeRange,
        /// Count resolved failures too
        #[arg(long)]
        include_resolved: bool,
    },
    /// Write a debugging prompt for a failure or a group
    Prompt {
        /// The id of a failure or of a group, or its first letters
        id: String,
        /// What the prompt asks for, and how much evidence it holds
        #[arg(long, default_value = "detailed", ignore_case = true, value_parser = one_of(STYLES))]
        style: PromptStyle,
    },
}

pub fn run(context: &Context, command: Command) -> Result<()> {
    match command {
        Command::Import { paths, label, coverage } => {
            context.show(import, ImportInput { paths, label, coverage }, import::render)
        }
        Command::List { status } => context.show(list, ListInput { status }, |out, answer| {
            list::render(out, answer, status.is_some());
        }),
        Command::Show { id } => {
            context.show(info, FailureInput { failure_id: id }, trail::render_info)
        }
        Command::Debug { id, analysis, principle } => {
            let operation = if analysis.is_some() { debug } else { preview };
            let analysis = analysis.unwrap_or_default();
            let input = DebugInput { failure_id: id, principle_number: principle, analysis };
            context.show(operation, input, trail::render_step)
        }
        Command::Resolve { id } => {
            context.show(resolve, FailureInput { failure_id: id }, trail::render_resolved)
        }
        Command::Analyze { group_by, time_range, include_resolved } => {
            let input = AnalyzeInput { group_by, time_range, include_resolved };
            context.show(analyze, input, |out, it| analyze::render(out, it, include_resolved))
        }
        Command::Prompt { id, style } => {
            let input = PromptInput { failure_id: Some(id), group_id: None, prompt_style: style };
            context.show(prompt, input, |out, answer| out.lines(&answer.prompt))
        }
    }
}
