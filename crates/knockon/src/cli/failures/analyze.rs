//! `knockon failures analyze`

use knockon_engine::Result;
use knockon_engine::ops::failures::{
    Analysis, AnalyzeInput, FailureGroup, GroupBy, TimeRange, analyze,
};

use crate::cli::Context;
use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text, Ui};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What a group shares; a pattern is a cause: error type, place and message
    #[arg(long, value_name = "KEY", default_value = "pattern", ignore_case = true)]
    group_by: Key,
    /// Only failures last seen since midnight, or in the last 7 or 30 days
    #[arg(long, value_name = "RANGE", default_value = "all", ignore_case = true)]
    time_range: Range,
    /// Count resolved failures too
    #[arg(long)]
    include_resolved: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
enum Key {
    Pattern,
    ErrorType,
    FilePath,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Range {
    All,
    Today,
    Week,
    Month,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let input = AnalyzeInput {
        group_by: match args.group_by {
            Key::Pattern => GroupBy::Pattern,
            Key::ErrorType => GroupBy::ErrorType,
            Key::FilePath => GroupBy::FilePath,
        },
        time_range: match args.time_range {
            Range::All => TimeRange::All,
            Range::Today => TimeRange::Today,
            Range::Week => TimeRange::Week,
            Range::Month => TimeRange::Month,
        },
        include_resolved: args.include_resolved,
    };
    let answer = context.ask(analyze, input)?;
    context.ui.show(&answer, |out| render(out, &answer, args.include_resolved, context.ui))
}

fn render(out: &mut Text, answer: &Analysis, with_resolved: bool, ui: Ui) {
    let noun = if with_resolved { "failure" } else { "open failure" };
    let when = match answer.time_range {
        TimeRange::All => "",
        TimeRange::Today => " today",
        TimeRange::Week => " in the last 7 days",
        TimeRange::Month => " in the last 30 days",
    };
    if answer.groups.is_empty() {
        out.line(PLAIN, format_args!("No {noun}s are recorded{when}"));
    } else {
        out.add(STRONG, counted(answer.total_failures, noun))
            .line(PLAIN, format_args!("{when}, in {}", counted(answer.total_groups, "group")));
    }
    let shown = ui.part(&answer.groups, 20);
    let width = shown.first().map_or(0, |group| group.count.to_string().len());
    for group in shown {
        render_group(out, group, answer.group_by, width);
    }
    out.more(shown.len(), answer.total_groups);
    if answer.open_before_range > 0 {
        let earlier = counted(answer.open_before_range, "open failure");
        out.line(DOUBT, format_args!("Left out: {earlier} last seen before that"));
    }
    if let Some(first) = shown.first() {
        let id = &first.group_id;
        out.line(DIM, format_args!("`knockon failures prompt {id:.8}` writes a debugging prompt"));
    }
}

fn render_group(out: &mut Text, group: &FailureGroup, by: GroupBy, width: usize) {
    out.add(DIM, format_args!("  {:.8}  ", group.group_id));
    out.add(if group.open > 0 { BAD } else { GOOD }, format_args!("{:width$}  ", group.count));
    if let (GroupBy::Pattern, Some(path)) = (by, &group.file_path) {
        let line = group.line_number.map(|line| format!(":{line}")).unwrap_or_default();
        out.add(STRONG, format_args!("{path}{line}")).add(PLAIN, "  ");
    }
    out.add(PLAIN, format_args!("{:.120}", group.name));
    if group.causes > 1 {
        out.add(DIM, format_args!("  ({} causes)", group.causes));
    }
    if group.open < group.count {
        out.add(DIM, format_args!("  ({} resolved)", group.count - group.open));
    }
    out.end();
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
