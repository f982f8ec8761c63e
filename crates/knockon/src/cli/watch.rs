//! `knockon run --watch`

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use knockon_engine::ops::check::{CheckInput, TestState, Verdict, check};
use knockon_engine::ops::run::{Content, Cutoff, Exit, RunInput, Signals};
use knockon_engine::{Error, Result, Workspace};

use super::Context;
use crate::http::changes_of;
use crate::terminal::{BAD, DIM, DOUBT, GOOD, Text};

const LOOK_EVERY: Duration = Duration::from_millis(20);
/// A file that changes during so many runs in a row is the tests' own, and must not start them for ever.
const OWN_AFTER_ROUNDS: u32 = 4;

pub fn run(context: &Context, input: &RunInput) -> Result<()> {
    let workspace = Arc::new(Workspace::discover(Some(context.workspace.root()))?);
    let changes = changes_of(workspace.clone()).map_err(Error::internal)?;
    let mut signals = Signals::listen()?;
    // For each file that is no code, in how many rounds in a row it has changed meanwhile.
    let mut rewrites = BTreeMap::new();
    loop {
        let content = Content::of(&workspace);
        let (workspace_for_cutoff, changes_for_cutoff, mut looked) =
            (workspace.clone(), changes.clone(), None);
        let at_start = content.clone();
        let is_due = Box::new(move || {
            let now = changes_for_cutoff();
            looked.replace(now) != Some(now)
                && Content::of(&workspace_for_cutoff).differs_in_code(&at_start)
        });
        signals.cut_off_by(Some(Cutoff { is_due, is_quiet: false, keeps_failures: false }));
        if let Err(error) = round(context, input, &mut signals) {
            context.ui.error(&error);
        }
        signals.cut_off_by(None);
        let after = Content::of(&workspace);
        let written = after.differences(&content);
        rewrites.retain(|path, rounds| *rounds >= OWN_AFTER_ROUNDS || written.contains(path));
        written.iter().for_each(|path| *rewrites.entry(path.clone()).or_insert(0) += 1);
        let is_by_tests = !after.differs_in_code(&content)
            && written.iter().all(|path| rewrites[path] >= OWN_AFTER_ROUNDS);
        let seen = if is_by_tests { after } else { content };
        let mut looked = None;
        loop {
            if let Some(signal) = signals.received() {
                Signals::end_like(Exit::Signal(signal));
            }
            let now = changes();
            if looked.replace(now) != Some(now) && Content::of(&workspace) != seen {
                break;
            }
            std::thread::sleep(LOOK_EVERY);
        }
    }
}

/// Runs the pending tests, and shows the verdict.
fn round(context: &Context, input: &RunInput, signals: &mut Signals) -> Result<()> {
    let ask =
        || context.ask(check, CheckInput { base: input.base.clone(), ..CheckInput::default() });
    let (mut answer, mut text) = (ask()?, Text::default());
    let is_pending = answer.tests.selected.iter().any(|test| test.state == TestState::NotRun);
    if is_pending
        || answer.evidence.is_empty() && answer.changed.is_empty() && answer.failures.is_empty()
    {
        super::run::run_jobs(context, input.clone(), signals)?;
        if signals.is_cut_off() {
            text.line(DIM, "knockon: a newer save has outdated this run, so it is dropped");
            context.ui.aside(&text);
        }
        if signals.received().is_some() {
            return Ok(());
        }
        answer = ask()?;
    }
    let here = std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default();
    context.ui.show(&answer, |out| {
        out.end();
        super::check::render(out, &answer, &here);
        let (style, verdict) = match answer.verdict {
            Verdict::Pass => (GOOD, "pass"),
            Verdict::Fail => (BAD, "fail"),
            Verdict::Unknown => (DOUBT, "unknown"),
        };
        out.add(style, format_args!("Verdict: {verdict}"))
            .line(DIM, "  waiting for a save; Ctrl-C ends this");
    })
}
