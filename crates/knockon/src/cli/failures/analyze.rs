//! `knockon failures analyze`

use knockon_engine::ops::failures::{Analysis, FailureGroup, GroupBy, TimeRange};
use knockon_model::text::count;

use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text};

const GROUPS: usize = 20;

pub fn render(out: &mut Text, answer: &Analysis, with_resolved: bool) {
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
        out.add(STRONG, count(answer.total_failures, noun))
            .line(PLAIN, format_args!("{when}, in {}", count(answer.total_groups, "group")));
    }
    let shown = out.page.slice(&answer.groups, GROUPS);
    let width = shown.first().map_or(0, |group| group.count.to_string().len());
    out.list(&answer.groups, GROUPS, |out, group| render_group(out, group, answer.group_by, width));
    if answer.open_before_range > 0 {
        let earlier = count(answer.open_before_range, "open failure");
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
