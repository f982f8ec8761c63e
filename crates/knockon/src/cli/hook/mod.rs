//! `knockon hook`

mod clients;

use std::ffi::OsString;
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clients::{Client, Stopping};
use knockon_engine::ops::hook::{self, Decision, Next, StopInput};
use knockon_engine::ops::run::{Cutoff, RunInput, Signals};
use knockon_engine::{Error, Result, Workspace};

use super::Context;
use crate::terminal::{PLAIN, Text, Ui};

const MAX_MESSAGE_BYTES: u64 = 10 << 20;
/// Of the client's time, this share and these seconds are kept for ending the tests and answering.
const SPARE_SHARE: f64 = 0.05;
const SPARE_SECONDS: f64 = 4.0;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Run the pending tests as a coding agent stops, and keep it working if one fails
    Stop(Args),
}

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Reads the client's message from stdin, and answers on stdout. It never exits \
    with 2, which clients take for \"keep working\". `knockon init --hooks` installs it."
)]
pub struct Args {
    /// The coding agent that calls it
    #[arg(long, value_enum, value_name = "ID")]
    client: Client,
    /// How long the client waits for it [default: that client's own default]
    #[arg(long, value_name = "SECONDS", value_parser = super::seconds)]
    timeout: Option<Duration>,
    /// The test command [default: each suite's usual one]
    #[arg(last = true)]
    command: Vec<OsString>,
}

pub fn run(root: Option<&Path>, ui: Ui, Command::Stop(args): Command) {
    let seconds =
        args.timeout.map_or(args.client.default_seconds(), |it| it.as_secs_f64().min(1e6));
    let usable = (seconds * (1.0 - SPARE_SHARE) - SPARE_SECONDS).max(seconds / 2.0);
    let deadline = Instant::now() + Duration::from_secs_f64(usable);
    let decision = read_message().map(|stopping| decide_all(root, ui, &args, &stopping, deadline));
    let decision = decision.unwrap_or_else(release_after);
    if let (Client::Cursor, Decision::Release(Some(note))) = (args.client, &decision) {
        // Cursor has no field for it, and shows this in its log of hooks.
        let mut text = Text::default();
        note.lines().for_each(|line| text.line(PLAIN, line));
        ui.aside(&text);
    }
    if let Some(answer) = args.client.answer(&decision) {
        let _ = writeln!(io::stdout(), "{answer}");
    }
}

fn release_after(error: Error) -> Decision {
    Decision::Release(Some(format!("knockon could not run the tests: {error}; {}", error.help)))
}

fn read_message() -> Result<Stopping> {
    let (mut bytes, mut stdin) = (Vec::new(), io::stdin().lock().take(MAX_MESSAGE_BYTES));
    // A client may leave the pipe open after its message.
    while !io::stdin().is_terminal() {
        let Ok(part @ [_, ..]) = stdin.fill_buf() else { break };
        bytes.extend_from_slice(part);
        let length = part.len();
        stdin.consume(length);
        let may_be_whole = bytes.trim_ascii_end().ends_with(b"}");
        if may_be_whole && serde_json::from_slice::<serde_json::Value>(&bytes).is_ok() {
            break;
        }
    }
    let text = knockon_model::text::decode(&bytes);
    if text.trim().is_empty() {
        return Ok(Stopping::default());
    }
    let message = serde_json::from_str(&text).map_err(|error| {
        Error::invalid_arguments(
            format!("the client's message is not JSON ({error})"),
            "check the hook's --client",
        )
    })?;
    Ok(Client::read(&message))
}

/// An editor may have several folders open.
fn decide_all(
    root: Option<&Path>,
    ui: Ui,
    args: &Args,
    stopping: &Stopping,
    deadline: Instant,
) -> Decision {
    let (mut texts, mut is_held) = (Vec::new(), false);
    let here = [PathBuf::from(".")];
    let folders =
        if root.is_some() || stopping.folders.is_empty() { &here[..] } else { &stopping.folders };
    for folder in folders.iter().filter(|_| !stopping.is_unfinished) {
        let workspace =
            root.map_or_else(|| Workspace::around(folder), |_| Workspace::discover(root));
        // The home folder is no project, and an agent may be started there.
        let Ok(workspace) = workspace else { continue };
        // A command of the user's is meant for the root, wherever the client starts its hooks.
        let _ = std::env::set_current_dir(workspace.root());
        let context = Context { workspace, ui, is_quiet: true };
        match decide(&context, args, stopping, deadline).unwrap_or_else(release_after) {
            Decision::Hold(text) => (_, is_held) = (texts.push(text), true),
            Decision::Release(text) => texts.extend(text),
        }
    }
    let text = texts.join("\n\n");
    if is_held {
        Decision::Hold(text)
    } else {
        Decision::Release(Some(text).filter(|it| !it.is_empty()))
    }
}

fn decide(
    context: &Context,
    args: &Args,
    stopping: &Stopping,
    deadline: Instant,
) -> Result<Decision> {
    let Some(work) = context.ask(hook::work, stopping.began)? else {
        return Ok(Decision::Release(None));
    };
    let (mut signals, mut runs, mut without) = (Signals::listen()?, Vec::new(), Vec::new());
    loop {
        if work.has_pending_tests {
            let is_due = Box::new(move || Instant::now() >= deadline);
            signals.cut_off_by(Some(Cutoff { is_due, is_quiet: true, keeps_failures: true }));
            let input = RunInput {
                command: args.command.clone(),
                coverage: true,
                pending: true,
                base: work.base.clone(),
                without: without.clone(),
                ..RunInput::default()
            };
            runs = super::run::run_jobs(context, input, &mut signals)?.0.runs;
        }
        let ran_out_of_time = signals.is_cut_off();
        signals.cut_off_by(None);
        if signals.received().is_some() {
            return Ok(Decision::Release(None));
        }
        let input = StopInput {
            command: &args.command,
            base: work.base.as_deref(),
            without: &without,
            deadline,
            was_held: stopping.was_held,
            runs: &runs,
            ran_out_of_time,
        };
        match context.ask(|call, ()| hook::decide(call, &input, &mut signals), ())? {
            Next::Answer(decision) => return Ok(decision),
            Next::RunWithout(tests) => without = tests,
        }
    }
}
