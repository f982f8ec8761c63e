//! What the stop hook says. Claude Code cuts a hook's text at 10,000 characters.

use knockon_insight::Suspect;
use knockon_model::text::{count, shortened};
use knockon_secrets::redact;

use super::StopInput;
use crate::ops::check::{Check, OpenFailure, TestState};
use crate::ops::run::Ran;

const MOST_FAILURES: usize = 6;
const MOST_NAMES: usize = 5;
const OUTPUT_LINES: usize = 30;
const LINE_LETTERS: usize = 200;

pub(super) fn failures(broken: &[&OpenFailure]) -> Option<String> {
    let first = broken.first()?;
    let mut lines = vec![format!("this change breaks {}.", count(broken.len(), "test"))];
    for failure in broken.iter().take(MOST_FAILURES) {
        let summary = &failure.summary;
        lines.push(format!("- {}", one_line(summary.test_name.as_str())));
        let error = summary.error();
        lines.extend(
            error
                .lines()
                .filter(|it| !it.trim().is_empty())
                .take(3)
                .map(|it| format!("  {}", one_line(it))),
        );
        lines.extend(match &failure.suspect {
            Some(it) if it.proven => Some(format!("  proven cause: {}", place(it))),
            Some(it) => Some(format!("  suspect: {}", place(it))),
            None if failure.candidates.is_empty() => None,
            None => Some(format!(
                "  no clear suspect: {}",
                some_of(failure.candidates.iter().take(3).map(place))
            )),
        });
    }
    lines.extend(
        (broken.len() > MOST_FAILURES)
            .then(|| format!("- and {} more", broken.len() - MOST_FAILURES)),
    );
    lines.push(format!(
        "Fix the code, or the test if its behaviour was meant to change. `knockon failures show {:.8}` has the traceback, and `knockon run --pending` tries again.",
        first.summary.id
    ));
    Some(lines.join("\n"))
}

pub(super) fn crash(ran: &Ran) -> String {
    let output = redact(&ran.output);
    let all: Vec<_> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    let last = all[all.len().saturating_sub(OUTPUT_LINES)..]
        .iter()
        .map(|it| format!("\n  {}", one_line(it)));
    format!(
        "the tests no longer run: `{}` exited with status {}.{}\nFix that; `knockon run --pending` tries again.",
        one_line(&ran.command),
        ran.status.unwrap_or_default(),
        String::from_iter(last)
    )
}

/// What holds no agent.
pub(super) fn notes(
    answer: &Check,
    input: &StopInput<'_>,
    excused: &[&OpenFailure],
) -> Vec<String> {
    let mut notes = Vec::new();
    let not_run = answer.tests.selected.iter().filter(|test| test.state == TestState::NotRun);
    let not_run: Vec<_> = not_run.map(|test| one_line(&test.id)).collect();
    if !not_run.is_empty() {
        let part = |name| input.runs.iter().find_map(|ran| ran.error.as_ref()?[name].as_str());
        let error = part("error");
        let first = part("help").map(|help| format!("First {}. Then ", one_line(help)));
        let why = if input.ran_out_of_time { Some("the time ran out") } else { error };
        let crash = input.runs.iter().find(|ran| super::has_crashed(ran)).and_then(|ran| {
            let last = ran.output.lines().rfind(|line| !line.trim().is_empty())?;
            Some(format!("the runner failed ({})", redact(last).trim()))
        });
        let why = why.or(crash.as_deref());
        let why = why.map(|why| format!(", as {}", one_line(why))).unwrap_or_default();
        notes.push(format!(
            "Not run{why}: {}. {}`knockon run --pending` runs them.",
            some_of(not_run.into_iter()),
            first.unwrap_or_default()
        ));
    }
    if !excused.is_empty() {
        let tests = excused.iter().map(|it| one_line(it.summary.test_name.as_str()));
        notes.push(format!("Failing, but flaky or older than the change: {}.", some_of(tests)));
    }
    let files = answer.coverage.iter().flat_map(|coverage| &coverage.lines.files);
    let untested = files.filter(|file| !file.uncovered_lines.is_empty());
    let untested: Vec<_> =
        untested.map(|it| one_line(&format!("{}:{}", it.path, it.uncovered_lines))).collect();
    notes.extend(
        (!untested.is_empty()).then(|| {
            format!("Changed lines that no test runs: {}.", some_of(untested.into_iter()))
        }),
    );
    notes
}

pub(super) fn joined(parts: impl Iterator<Item = String>) -> String {
    format!("knockon: {}", Vec::from_iter(parts).join("\n"))
}

fn place(suspect: &Suspect) -> String {
    let function =
        suspect.function.as_ref().map(|name| format!(" in {name}()")).unwrap_or_default();
    one_line(&format!("{}:{}{function}", suspect.path, suspect.line))
}

fn some_of(names: impl Iterator<Item = String>) -> String {
    let all: Vec<_> = names.collect();
    let rest = all.len().saturating_sub(MOST_NAMES);
    let more = if rest > 0 { format!(" and {rest} more") } else { String::new() };
    all[..all.len() - rest].join(", ") + &more
}

/// The project's text can neither act on a terminal nor pass for a line of this message.
fn one_line(text: &str) -> String {
    shortened(&text.replace(char::is_control, " "), LINE_LETTERS)
}
