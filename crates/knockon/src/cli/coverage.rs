//! `knockon coverage`

use jiff::Timestamp;
use knockon_engine::Result;
use knockon_engine::ops::coverage::{
    CoverageDelta, CoverageFiles, CoverageSummary, EndInput, FilesInput, ReportInput, ReportUsed,
    end_snapshot, files, start_snapshot, summary,
};
use knockon_model::text::count;
use knockon_model::{LineSet, Percent};

use super::Context;
use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Print the share of lines that tests ran
    Summary(Scope),
    /// List each file's coverage, worst first
    Files(Scope),
    /// Compare coverage before and after some work
    #[command(subcommand)]
    Snapshot(Snapshot),
}

#[derive(Debug, clap::Subcommand)]
pub enum Snapshot {
    /// Save today's coverage, and print the snapshot's id
    Start(Reports),
    /// Show how coverage changed since a snapshot
    End {
        /// The id that `start` printed
        id: String,
        #[command(flatten)]
        from: Reports,
    },
}

#[derive(Debug, clap::Args)]
pub struct Scope {
    /// Only these files or folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    #[command(flatten)]
    from: Reports,
}

#[derive(Debug, clap::Args)]
pub struct Reports {
    /// A coverage report; may be repeated [default: the newest recorded or found]
    #[arg(long = "report", value_name = "FILE")]
    reports: Vec<String>,
}

pub fn run(context: &Context, command: Command) -> Result<()> {
    match command {
        Command::Summary(Scope { paths, from }) => {
            context.show(summary, FilesInput { paths, reports: from.reports }, render_summary)
        }
        Command::Files(Scope { paths, from }) => {
            context.show(files, FilesInput { paths, reports: from.reports }, render_files)
        }
        Command::Snapshot(Snapshot::Start(Reports { reports })) => {
            let input = ReportInput { lcov_path: None, reports };
            context.show(start_snapshot, input, |out, answer| out.line(PLAIN, &answer.snapshot_id))
        }
        Command::Snapshot(Snapshot::End { id, from }) => {
            let input = EndInput { snapshot_id: id, lcov_path: None, reports: from.reports };
            context.show(end_snapshot, input, render_delta)
        }
    }
}

fn render_summary(out: &mut Text, answer: &CoverageSummary) {
    match answer.overall {
        Some(percent) => out.add(STRONG, percent).add(
            PLAIN,
            format_args!(" covered, {} of {}", answer.covered, count(answer.total, "line")),
        ),
        None => out.add(DOUBT, "Coverage not measured:").add(PLAIN, " no line was measured here"),
    };
    out.line(DIM, format_args!("  ({})", sources(&answer.reports)));
    if answer.stale_files > 0 {
        let stale = count(answer.stale_files, "file");
        out.warning(format_args!("{stale} changed after the tests ran"));
    }
}

/// `lcov.info, 3 minutes old; run 1f0c2a9e, 2 days old`
fn sources(used: &[ReportUsed]) -> String {
    let describe = |source: &ReportUsed| {
        let run = || format!("run {:.8}", source.run.as_deref().unwrap_or_default());
        let minutes = usize::try_from(Timestamp::now().duration_since(source.time).as_mins());
        let age = match minutes.unwrap_or(0) {
            0 => "under a minute".to_owned(),
            minutes @ ..120 => count(minutes, "minute"),
            minutes @ ..2880 => count(minutes / 60, "hour"),
            minutes => count(minutes / 1440, "day"),
        };
        format!("{}, {age} old", source.path.clone().unwrap_or_else(run))
    };
    used.iter().map(describe).collect::<Vec<_>>().join("; ")
}

fn render_delta(out: &mut Text, answer: &CoverageDelta) {
    let change = answer.overall_change.map_or("-".to_owned(), |it| format!("{it:+.1} points"));
    out.add(STRONG, change)
        .add(PLAIN, format_args!(", {} to {}", share(answer.before), share(answer.after)))
        .line(DIM, format_args!("  ({})", sources(&answer.reports)));
    if answer.lines_unknown > 0 {
        out.add(DOUBT, format_args!("{} not measured:", count(answer.lines_unknown, "line")))
            .line(PLAIN, " edited after the tests ran. Run them again to measure the edits");
    }
    out.list(&answer.file_deltas.0, 30, |out, (path, delta)| {
        out.add(PLAIN, format_args!("{:>+7.1}  {path}", delta.change));
        for (style, word, lines) in [
            (BAD, "lost", &delta.lost_lines),
            (BAD, "new and uncovered", &delta.new_uncovered_lines),
            (GOOD, "gained", &delta.gained_lines),
            (DOUBT, "not known", &delta.unknown_lines),
        ] {
            if !lines.is_empty() {
                out.add(style, format_args!("  {word} {}", first_ranges(lines)));
            }
        }
        out.line(DIM, delta.note.map(|note| format!("  ({note})")).unwrap_or_default());
    });
    for (word, paths) in [("new", &answer.new_files), ("removed", &answer.removed_files)] {
        out.list(paths, 10, |out, path| out.line(PLAIN, format_args!("{word:>7}  {path}")));
    }
}

fn share(percent: Option<Percent>) -> String {
    percent.map_or("-".to_owned(), |percent| percent.to_string())
}

fn first_ranges(lines: &LineSet) -> String {
    let first = LineSet::from_ranges(lines.ranges().iter().take(8).copied());
    format!("{first}{}", if lines.ranges().len() > 8 { ",…" } else { "" })
}

fn render_files(out: &mut Text, answer: &CoverageFiles) {
    render_summary(out, &answer.summary);
    let shown = out.page.slice(&answer.files, 30);
    let digits = shown.iter().map(|file| file.total.to_string().len()).max().unwrap_or(0);
    let width = shown.iter().map(|file| file.path.chars().count()).max().unwrap_or(0);
    for file in shown {
        let (percent, covered, total) = (share(file.percent), file.covered, file.total);
        out.add(PLAIN, format_args!("{percent:>7}  {covered:>digits$}/{total:<digits$}  "));
        if file.uncovered_lines.is_empty() {
            out.line(PLAIN, &file.path);
        } else {
            out.add(PLAIN, format_args!("{:width$}", file.path));
            out.line(DIM, format_args!("  {}", first_ranges(&file.uncovered_lines)));
        }
    }
    out.more(shown.len(), answer.files.len());
    if let Some(first) = answer.unmatched.first() {
        let paths = count(answer.unmatched.len(), "reported path");
        out.warning(format_args!("no single file of the project matches {paths}, such as {first}"));
    }
}
