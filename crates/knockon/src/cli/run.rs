//! `knockon run`

use std::ffi::OsString;

use knockon_engine::ops::run::{
    Doubt, Execution, Exit, Job, Ran, RunInput, RunOutcome, Runs, Share, Signals, adapt, outcome,
    plan, record,
};
use knockon_engine::{Call, Error, Result};
use knockon_model::text::count;
use knockon_model::{TestId, Warning};

use super::{COULD_NOT, Context};
use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text};

const EMPTY: &str = "empty_selection";

#[derive(Debug, clap::Args)]
#[command(after_help = "Exits with the command's status. knockon's own lines go to stderr; \
    with --json, the command's stdout does too.")]
pub struct Args {
    /// Run only the tests that `knockon check` selects
    #[arg(long)]
    affected: bool,
    /// Like --affected, without the tests that have passed on the current code
    #[arg(long)]
    pending: bool,
    /// Run the pending tests after each save, and show the verdict
    #[arg(long, conflicts_with = "shard")]
    watch: bool,
    /// Like --affected, for the change since this revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Run the Ith of N shares, split by recorded durations
    #[arg(long, value_name = "I/N")]
    shard: Option<Share>,
    /// Run only this test or test file, as `check` names it; may be repeated
    #[arg(long, value_name = "ID", conflicts_with_all = ["affected", "pending", "watch", "base", "shard"])]
    test: Vec<String>,
    /// Run this suite only, from its folder
    #[arg(long, value_name = "NAME")]
    suite: Option<String>,
    /// The environment, such as py3.12; only a pass under the same label resolves a failure
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// Record outcomes only
    #[arg(long)]
    no_coverage: bool,
    /// The test command [default: each suite's usual one]
    #[arg(trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let Args { affected, pending, watch, base, shard, test, suite, label, no_coverage, command } =
        args;
    let tests = test.into_iter().map(TestId).collect();
    let (label, coverage) = (label.unwrap_or_default(), !no_coverage);
    // An empty base is what an unset variable leaves in a script.
    let (affected, base) = (affected || base.is_some(), base.filter(|base| !base.is_empty()));
    let without = Vec::new();
    let input = RunInput {
        command,
        suite,
        label,
        coverage,
        affected,
        pending,
        base,
        shard,
        tests,
        without,
    };
    if watch {
        return super::watch::run(context, &RunInput { pending: true, ..input });
    }
    let (runs, exit) = run_jobs(context, input, &mut Signals::listen()?)?;
    if context.ui.json
        && let Err(error) = context.ui.show_json(&runs)
    {
        context.ui.error(&error);
    }
    if exit != Exit::Status(0) {
        Signals::end_like(exit);
    }
    Ok(())
}

/// Runs and records all that is asked for. Also gives how knockon is to end.
pub(super) fn run_jobs(
    context: &Context,
    input: RunInput,
    signals: &mut Signals,
) -> Result<(Runs, Exit)> {
    let mut jobs = context.ask(plan, input)?;
    let (mut runs, mut exit) = (Vec::new(), Exit::Status(0));
    while let Some(job) = &jobs.next(runs.last()) {
        if let Ok(Some(adapted)) = context.ask(adapt, job) {
            jobs.replace(adapted);
            continue;
        }
        let execution = context.ask(|tree, job| Ok(Execution::prepare(tree, job)), job.clone())?;
        if let Some(signal) = signals.received() {
            exit = Exit::Signal(signal);
            break;
        }
        announce(context, job, execution.has_work());
        let (ended, outcome) = execute(context, execution, signals);
        if signals.drops_run(outcome.as_ref().map_or(0, |it| it.ran.counts.failed)) {
            exit = ended.unwrap_or(exit);
            break;
        }
        if let Some(again) = outcome.as_ref().ok().and_then(|it| doubt(context, job, it, signals)) {
            jobs.replace(vec![again]);
            continue;
        }
        let recorded = outcome.and_then(|outcome| context.ask(record, outcome));
        let mut text = Text::default();
        runs.push(match recorded {
            Ok(ran) => {
                render(&mut text, &ran);
                ran
            }
            Err(error) => {
                render_error(&mut text, &error, ended.is_some());
                Ran { error: Some(error.to_json()), ..Ran::of(job, ended) }
            }
        });
        context.aside(&text);
        if exit == Exit::Status(0) && !job.is_quiet() {
            exit = ended.unwrap_or(Exit::Status(COULD_NOT.into()));
        }
    }
    let (warnings, mut text) = (jobs.not_run(&runs), Text::default());
    // Said of one suite, it would read as the outcome of those before it.
    if exit == Exit::Status(0) && !signals.is_cut_off() && runs.iter().all(is_empty) {
        text.line(GOOD, "knockon: no tests to run");
    }
    render_warnings(&mut text, &warnings);
    context.aside(&text);
    Ok((Runs { status: exit.status(), runs, warnings }, exit))
}

/// How the command ended, if it started, and what became of it.
fn execute(
    context: &Context,
    execution: Execution,
    signals: &mut Signals,
) -> (Option<Exit>, Result<RunOutcome>) {
    match execution.execute(signals, context.ui.json) {
        Ok(ended) => {
            (Some(ended.exit), context.ask(|call, it| outcome(call, it, &ended), execution))
        }
        Err(error) => (None, Err(error)),
    }
}

/// The job to run in place of one that failed only through what knockon did to it.
fn doubt(context: &Context, job: &Job, outcome: &RunOutcome, signals: &mut Signals) -> Option<Job> {
    let settle = |call: Call<'_>, ()| {
        let attempt = |job| {
            signals.received().is_none().then_some(())?;
            let execution = Execution::prepare(call, job);
            let ended = execution.execute(signals, true).ok()?;
            knockon_engine::ops::run::outcome(call, execution, &ended).ok()
        };
        Ok(Doubt::of(call, job, outcome).and_then(|doubt| doubt.settle(call, attempt)))
    };
    context.ask(settle, ()).ok()?
}

fn announce(context: &Context, job: &Job, has_work: bool) {
    let mut text = Text::default();
    for note in job.notes() {
        text.add(STRONG, "knockon:").line(PLAIN, format_args!(" {note}"));
    }
    if let Some(suite) = job.suite.as_ref().filter(|_| has_work && !job.is_quiet()) {
        text.add(STRONG, format_args!("knockon: running {suite}:"))
            .line(PLAIN, format_args!("  {}", job.line()));
    }
    context.aside(&text);
}

fn is_empty(ran: &Ran) -> bool {
    ran.warnings.iter().any(|warning| warning.code == EMPTY)
}

fn render(out: &mut Text, ran: &Ran) {
    let counts = ran.counts;
    if is_empty(ran) {
        return render_warnings(out, &ran.warnings);
    }
    if ran.run.is_none() {
        out.line(DOUBT, "knockon: nothing was recorded");
    } else if let Some(step) = &ran.step {
        let (style, outcome) = if counts.failed > 0 { (BAD, "failed") } else { (PLAIN, "passed") };
        out.add(STRONG, "knockon: recorded").line(style, format_args!(" that {step} {outcome}"));
    } else {
        out.add(STRONG, "knockon: recorded")
            .add(PLAIN, format_args!(" {} passed, ", counts.passed));
        let style = if counts.failed > 0 { BAD } else { PLAIN };
        out.add(style, format_args!("{} failed", counts.failed));
        out.add(PLAIN, format_args!(", {} skipped", counts.skipped));
        if counts.flaky > 0 {
            out.add(PLAIN, ", ").add(DOUBT, format_args!("{} flaky", counts.flaky));
        }
        if ran.measured_files > 0 {
            out.add(PLAIN, format_args!(", coverage of {}", count(ran.measured_files, "file")));
        }
        if ran.resolved > 0 {
            out.add(PLAIN, "; ")
                .add(GOOD, format_args!("{} resolved", count(ran.resolved, "failure")));
        }
        out.end();
    }
    render_warnings(out, &ran.warnings);
    if counts.failed > 0 {
        out.line(DIM, "  next: `knockon check` names the suspect lines, and `knockon bisect` proves the cause");
    }
}

fn render_warnings(out: &mut Text, warnings: &[Warning]) {
    for warning in warnings.iter().filter(|warning| warning.code != EMPTY) {
        let (style, word) =
            if warning.code == "runner" { (DIM, "note") } else { (DOUBT, "warning") };
        out.add(style, format_args!("  {word}:")).line(PLAIN, format_args!(" {}", warning.message));
    }
}

fn render_error(out: &mut Text, error: &Error, has_run: bool) {
    let loss = if has_run { "knockon did not record this run: " } else { "" };
    out.error(format_args!("{loss}{}", error.message), &error.help);
}
