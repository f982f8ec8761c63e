//! `knockon coverage`

use knockon_engine::Result;
use knockon_engine::ops::coverage::{CoverageFiles, FilesInput, files};
use knockon_model::text::count;

use super::Context;
use crate::terminal::{DIM, DOUBT, PLAIN, STRONG, Text, Ui};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List each file's coverage, worst first
    Files {
        /// Only these files or folders
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
        /// A coverage report; may be repeated [default: those in the usual places]
        #[arg(long = "report", value_name = "FILE")]
        reports: Vec<String>,
    },
}

pub fn run(context: &Context, command: Command) -> Result<()> {
    match command {
        Command::Files { paths, reports } => {
            let answer = context.ask(files, FilesInput { paths, reports })?;
            context.ui.show(&answer, |out| render_files(out, &answer, context.ui))
        }
    }
}

fn render_files(out: &mut Text, answer: &CoverageFiles, ui: Ui) {
    match answer.overall {
        Some(percent) => out.add(STRONG, percent).add(
            PLAIN,
            format_args!(" covered, {} of {}", answer.covered, count(answer.total, "line")),
        ),
        None => out.add(DOUBT, "Coverage not known:").add(PLAIN, " no line was measured here"),
    };
    let reports: Vec<_> = answer.reports.iter().map(|report| report.path.as_str()).collect();
    out.line(DIM, format_args!("  ({})", reports.join(", ")));
    let shown = ui.part(&answer.files, 30);
    let digits = shown.iter().map(|file| file.total.to_string().len()).max().unwrap_or(0);
    let width = shown.iter().map(|file| file.path.chars().count()).max().unwrap_or(0);
    for file in shown {
        let percent = file.percent.map_or("-".to_owned(), |percent| percent.to_string());
        out.add(
            PLAIN,
            format_args!("{percent:>7}  {:>digits$}/{:<digits$}  ", file.covered, file.total),
        );
        match file.uncovered_lines.ranges().len() {
            0 => out.line(PLAIN, &file.path),
            ranges => {
                let first = knockon_model::LineSet::from_ranges(
                    file.uncovered_lines.ranges().iter().take(8).copied(),
                );
                out.add(PLAIN, format_args!("{:width$}", file.path));
                out.line(DIM, format_args!("  {first}{}", if ranges > 8 { ",…" } else { "" }));
            }
        }
    }
    out.more(shown.len(), answer.files.len());
    if let Some(first) = answer.unmatched.first() {
        let paths = count(answer.unmatched.len(), "reported path");
        out.add(DOUBT, "warning:").line(
            PLAIN,
            format_args!(" no single file of the project matches {paths}, such as {first}"),
        );
    }
}
