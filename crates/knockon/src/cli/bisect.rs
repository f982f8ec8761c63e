//! `knockon bisect`

use std::ffi::OsString;
use std::time::Duration;

use knockon_engine::ops::bisect::{BisectInput, Bisected, Cause, CauseStatus, DiffLine, bisect};
use knockon_engine::ops::run::{Exit, Signals};
use knockon_engine::{Call, Door, Result};
use knockon_model::Progress;
use knockon_model::text::{count, shortened};

use super::Context;
use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text};

const DIFF_LINES: usize = 30;
const LINE_LETTERS: usize = 200;

#[derive(Debug, clap::Args)]
#[command(after_help = "The tests run in a copy of the project, so your files stay as they are. \
    Progress goes to stderr.")]
pub struct Args {
    /// A failure's id, the start of its id, or its test [default: all that are open]
    #[arg(value_name = "FAILURE")]
    failures: Vec<String>,
    /// Look among the edits since this revision [default: since the test last passed, else since
    /// the base of `knockon check`]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Stop after this long, and show what is narrowed down
    #[arg(long, value_name = "SECONDS", value_parser = super::seconds)]
    timeout: Option<Duration>,
    /// The test command [default: the suite's usual one]
    #[arg(last = true)]
    command: Vec<OsString>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let Args { failures, base, timeout, command } = args;
    let input = BisectInput { failures, base: base.filter(|it| !it.is_empty()), timeout, command };
    let (mut signals, progress) = (Signals::listen()?, &Progress::default());
    let call = Call { workspace: &context.workspace, door: Door::CommandLine, progress };
    let report = |words: &str| {
        let mut text = Text::default();
        text.line(DIM, format_args!("knockon: {words}"));
        context.ui.aside(&text);
    };
    let answer = bisect(call, &input, &mut signals, &report)?;
    context.ui.show(&answer, |out| render(out, &answer))?;
    match signals.received() {
        Some(signal) => Signals::end_like(Exit::Signal(signal)),
        None => Ok(()),
    }
}

fn render(out: &mut Text, answer: &Bisected) {
    if answer.causes.is_empty() {
        out.add(GOOD, "No open failures:").line(PLAIN, "  `knockon run` records them");
    }
    let mut is_first = true;
    out.list(&answer.causes, 10, |out, cause| {
        if !std::mem::take(&mut is_first) {
            out.end();
        }
        render_cause(out, cause);
    });
    out.warnings(&answer.warnings);
}

fn render_cause(out: &mut Text, cause: &Cause) {
    let (style, heading) = match cause.status {
        CauseStatus::Proven => (BAD, "Cause proven"),
        CauseStatus::NotTheChange => (DOUBT, "Not caused by the change"),
        CauseStatus::Flaky => (DOUBT, "Flaky"),
        CauseStatus::Undecided => (DOUBT, "Undecided"),
    };
    out.add(style, heading).line(PLAIN, format_args!(", after {}:", count(cause.runs, "run")));
    out.list(&cause.tests, 5, |out, test| {
        out.line(PLAIN, format_args!("  {}", shortened(test.as_str(), LINE_LETTERS)));
    });
    if let Some(reason) = &cause.reason {
        out.add(STRONG, "Why:").line(PLAIN, format_args!("  {reason}"));
    }
    if cause.diff.is_empty() {
        return;
    }
    let tests = if cause.tests.len() == 1 { "It passes" } else { "They pass" };
    let rest = if cause.status == CauseStatus::Proven { "" } else { ", and perhaps with less" };
    out.line(STRONG, format_args!("{tests} with this undone{rest}:"));
    out.list(&cause.diff, DIFF_LINES, |out, line| {
        let (style, mark, text) = match line {
            DiffLine::Heading(text) => (PLAIN, "", text),
            DiffLine::Removed(text) => (BAD, "- ", text),
            DiffLine::Added(text) => (GOOD, "+ ", text),
        };
        let text = shortened(&text.replace('\t', "    "), LINE_LETTERS);
        out.line(style, format_args!("  {mark}{text}"));
    });
    out.list(&cause.commits, 5, |out, commit| {
        let subject = shortened(&commit.subject, LINE_LETTERS);
        out.add(STRONG, "From commit").line(PLAIN, format_args!(" {:.7} {subject}", commit.id));
    });
}
