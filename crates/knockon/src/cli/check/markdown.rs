//! A comment for a pull request. The project's own text only ever stands in a code span.

use std::fmt::Display;
use std::path::Path;

use knockon_engine::ops::check::{Check, OpenFailure, Verdict};
use knockon_model::text::{count, shortened};

use super::text::{self, TOLD_ELSEWHERE};
use crate::terminal::{PLAIN, Text};

/// Bytes of list items. GitHub refuses a comment of more than 65,536 characters.
const BUDGET: usize = 30_000;
const LONGEST_SPAN: usize = 400;

pub fn render(out: &mut Text, check: &Check) {
    let verdict = match check.verdict {
        Verdict::Pass => "pass",
        Verdict::Fail => "fail",
        Verdict::Unknown => "unknown",
    };
    out.line(PLAIN, format_args!("### knockon: {verdict}"));
    out.end();
    let files = count(check.changed.len(), "file");
    let affected = count(check.affected.len(), "other file");
    let coverage = text::coverage_summary(check);
    out.line(PLAIN, format_args!("{files} changed, {affected} affected. {coverage}"));

    let (stale, current): (Vec<_>, Vec<_>) = check.failures.iter().partition(|it| it.stale);
    section(out, "Failing tests", current.into_iter().map(failure));
    section(out, "Failed before the latest edits", stale.into_iter().map(failure));
    if let Some(lines) = check.coverage.as_ref().map(|coverage| &coverage.lines) {
        let places = |kind| text::places(&lines.files, kind).map(code);
        section(out, "Untested lines", places(|file| &file.uncovered_lines));
        section(out, "Edited since measured", places(|file| &file.stale_lines));
        section(out, "Not measured by any report", lines.unmeasured.iter().map(code));
    }
    let suites = check.tests.suites.iter().filter(|suite| suite.command.is_some()).map(|suite| {
        let command = text::pasteable(check, suite, Path::new(&check.root));
        // Part of a command would run part of the tests.
        let command = if command.len() > LONGEST_SPAN {
            format!("{}, with the command that `knockon check` prints", code(&suite.name))
        } else {
            code(command)
        };
        format!("{} {command}", text::heading(check, suite))
    });
    section(out, "Tests", suites);
    let outdated = check.outdated_artifacts.iter().map(|it| code(&it.artifact_path));
    section(out, "Outdated artifacts", outdated);
    let warnings = check.warnings.iter().filter(|it| {
        matches!(&*it.code, "no_coverage" | "no_suite") || !TOLD_ELSEWHERE.contains(&&*it.code)
    });
    let is_far = text::is_far(check);
    section(out, "Warnings", warnings.filter(|it| !is_far(it)).map(|it| code(&it.message)));
}

fn section(out: &mut Text, title: &str, items: impl Iterator<Item = String>) {
    let items: Vec<_> = items.collect();
    if items.is_empty() {
        return;
    }
    out.end();
    out.line(PLAIN, format_args!("**{title}**"));
    out.end();
    let mut left = items.len();
    for item in out.page.slice(&items, 10) {
        if out.as_str().len() + item.len() > BUDGET {
            break;
        }
        out.line(PLAIN, format_args!("- {item}"));
        left -= 1;
    }
    if left > 0 {
        out.line(PLAIN, format_args!("- and {left} more"));
    }
}

fn failure(failure: &OpenFailure) -> String {
    let message = failure.summary.error_message.lines().find(|line| !line.trim().is_empty());
    let message = message.map(|line| format!(": {}", code(line))).unwrap_or_default();
    let is_blamed = failure.suspect.is_some() || !failure.candidates.is_empty();
    let suspect = is_blamed.then(|| format!(", {}", text::blame(failure, code)));
    format!("{}{message}{}", code(&failure.summary.test_name), suspect.unwrap_or_default())
}

/// A span on one line, fenced by more backticks than it holds in a row.
fn code(content: impl Display) -> String {
    let mut escaped = Text::default();
    let shown = shortened(escaped.add(PLAIN, content).as_str(), LONGEST_SPAN);
    // GitHub's parser takes no more than 80 backticks for a fence.
    let shown = shown.replace(&"`".repeat(40), "`…");
    let longest = shown.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{pad}{shown}{pad}{fence}")
}
