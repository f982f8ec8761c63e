//! `knockon failures`

use knockon_engine::Result;
use knockon_engine::ops::failures::{FailureList, ImportInput, Imported, ListInput, import, list};
use knockon_model::FailureStatus;

use super::Context;
use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text, Ui};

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
            ui.show(&answer, |out| render_import(out, &answer))
        }
        Command::List { status } => {
            let status = status.map(|status| match status {
                Status::New => FailureStatus::New,
                Status::InProgress => FailureStatus::InProgress,
                Status::Resolved => FailureStatus::Resolved,
            });
            let answer = context.ask(list, ListInput { status })?;
            ui.show(&answer, |out| render_list(out, &answer, ui))
        }
    }
}

fn render_import(out: &mut Text, answer: &Imported) {
    let counts = answer.counts;
    out.add(STRONG, if answer.already_imported { "Already recorded:" } else { "Recorded:" });
    out.add(PLAIN, format_args!("  {} passed, ", counts.passed));
    out.add(if counts.failed > 0 { BAD } else { PLAIN }, format_args!("{} failed", counts.failed));
    out.add(PLAIN, format_args!(", {} skipped", counts.skipped));
    if counts.flaky > 0 {
        out.add(PLAIN, ", ").add(DOUBT, format_args!("{} flaky", counts.flaky));
    }
    out.end();
}

fn render_list(out: &mut Text, answer: &FailureList, ui: Ui) {
    if answer.total == 0 {
        return out
            .add(PLAIN, "No failures are recorded")
            .line(DIM, " (record results with `knockon failures import junit.xml`)");
    }
    let shown = ui.part(&answer.failures, 20);
    for failure in shown {
        let (style, status) = match failure.status {
            FailureStatus::New => (BAD, "new"),
            FailureStatus::InProgress => (DOUBT, "in progress"),
            FailureStatus::Resolved => (GOOD, "resolved"),
        };
        out.add(DIM, format_args!("{:.8}  ", failure.id))
            .add(style, status)
            .line(STRONG, format_args!("  {}", failure.test_name));
        out.add(PLAIN, " ".repeat(10));
        if let (Some(path), Some(line)) = (&failure.file_path, failure.line_number) {
            out.add(PLAIN, format_args!("{path}:{line}  "));
        }
        let parts =
            [failure.error_type.as_str(), failure.error_message.lines().next().unwrap_or_default()];
        let error: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        out.line(PLAIN, format_args!("{:.160}", error.join(": ")));
    }
    out.more(shown.len(), answer.total);
}
