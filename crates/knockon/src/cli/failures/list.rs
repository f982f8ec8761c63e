//! `knockon failures list`

use std::collections::HashMap;

use knockon_engine::ops::failures::{FailureList, FailureSummary};
use knockon_model::FailureStatus;
use knockon_model::text::count;

use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text};

const GROUPS: usize = 10;
const TESTS_PER_GROUP: usize = 5;

pub fn render(out: &mut Text, answer: &FailureList, is_filtered: bool) {
    if answer.total == 0 && is_filtered {
        return out.line(PLAIN, "No failure has that status");
    }
    if answer.total == 0 {
        return out
            .add(PLAIN, "No failures are recorded")
            .line(DIM, " (record results with `knockon run`)");
    }
    let groups = by_cause(&answer.failures);
    let open = answer.failures.iter().filter(|failure| !is_resolved(failure)).count();
    out.add(if open > 0 { BAD } else { GOOD }, format_args!("{open} open"));
    let causes = groups.iter().filter(|group| !is_resolved(group[0])).count();
    if open > 1 {
        out.add(PLAIN, format_args!(" with {}", count(causes, "cause")));
    }
    if open < answer.total {
        out.add(PLAIN, format_args!(", {} resolved", answer.total - open));
    }
    out.end();
    let shown = out.page.slice(&groups, GROUPS);
    for group in shown {
        out.end();
        render_group(out, group, out.page.limit.unwrap_or(TESTS_PER_GROUP));
    }
    if shown.len() < groups.len() {
        out.end();
        let more = groups.len() - shown.len();
        out.line(DIM, format_args!("Groups not shown: {more} (--limit N shows more)"));
    }
}

/// Open groups first, and the largest of them first.
fn by_cause(failures: &[FailureSummary]) -> Vec<Vec<&FailureSummary>> {
    let (mut groups, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for failure in failures {
        let place = *places.entry((is_resolved(failure), &failure.group_id)).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[place].push(failure);
    }
    groups.sort_by_key(|group| (is_resolved(group[0]), std::cmp::Reverse(group.len())));
    groups
}

fn is_resolved(failure: &FailureSummary) -> bool {
    failure.status == FailureStatus::Resolved
}

fn render_group(out: &mut Text, group: &[&FailureSummary], limit: usize) {
    let first = group[0];
    if let (Some(path), Some(line)) = (&first.file_path, first.line_number) {
        out.add(STRONG, format_args!("{path}:{line}")).add(PLAIN, "  ");
    }
    let parts = [first.error_type.as_str(), first.error_message.lines().next().unwrap_or_default()];
    let error: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    let error = if error.is_empty() { "(no message)".to_owned() } else { error.join(": ") };
    out.add(PLAIN, format_args!("{error:.160}"));
    if group.len() > 1 {
        out.add(DIM, format_args!("  ({} failures, group {:.8})", group.len(), first.group_id));
    }
    out.end();
    for failure in group.iter().take(limit) {
        let (style, status) = match failure.status {
            FailureStatus::New => (BAD, "new"),
            FailureStatus::InProgress => (DOUBT, "in progress"),
            FailureStatus::Resolved if failure.removed => (DIM, "removed"),
            FailureStatus::Resolved => (GOOD, "resolved"),
        };
        out.add(DIM, format_args!("  {:.8}  ", failure.id)).add(style, status);
        out.add(PLAIN, format_args!("  {}", failure.test_name));
        if failure.flaky {
            out.add(DOUBT, "  flaky");
        }
        if !failure.label.is_empty() {
            out.add(DIM, format_args!("  on {}", failure.label));
        }
        out.end();
    }
    out.more(group.len().min(limit), group.len());
}
