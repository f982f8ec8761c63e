//! `knockon init`

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use knockon_engine::ops::init::{self, Change, Client, InitInput, Part, Status};
use knockon_engine::{Error, Result};

use super::{COULD_NOT, Context};
use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text, Ui};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Add knockon to this client, such as claude-code, cursor or vscode, and ask nothing
    #[arg(long = "client", value_name = "ID", value_delimiter = ',')]
    clients: Vec<String>,
    /// Also install the stop hook, which keeps the agent working while its change breaks a test
    #[arg(long)]
    hooks: bool,
    /// Take out all that `init` wrote, for these clients or for all
    #[arg(long)]
    remove: bool,
    /// Show each change as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Write your own file, even where the client has one for the project
    #[arg(long)]
    user: bool,
    /// The binary that the client is to start [default: this one]
    #[arg(long, value_name = "PATH")]
    command: Option<PathBuf>,
}

pub fn run(context: &Context, args: Args) -> Result<ExitCode> {
    let Args { clients, hooks, remove, dry_run, user, command } = args;
    let clients = if clients.is_empty() && !remove {
        choose(context.ui)?
    } else {
        clients.iter().map(|id| init::client(id)).collect::<Result<_>>()?
    };
    let answer =
        context.ask(init::init, InitInput { clients, command, user, dry_run, hooks, remove })?;
    let any = |status| answer.changes.iter().any(|change| change.status == status);
    context.ui.show(&answer, |text| {
        answer.changes.iter().for_each(|change| render(text, change, dry_run));
        if remove && answer.changes.is_empty() {
            text.line(
                PLAIN,
                "There is nothing of knockon's to take out; --user looks in your own files.",
            );
        } else if dry_run || answer.changes.is_empty() {
            text.line(PLAIN, "Nothing was written.");
        } else if any(Status::Added) || any(Status::Updated) {
            text.line(PLAIN, "Restart the client, and approve the server if it asks.");
        }
    })?;
    Ok(if any(Status::Failed) { ExitCode::from(COULD_NOT) } else { ExitCode::SUCCESS })
}

fn choose(ui: Ui) -> Result<Vec<&'static Client>> {
    let installed = init::installed()?;
    if ui.json || !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        let ids = init::ids(installed.iter().copied());
        return Err(Error::new(
            "CLIENT_NEEDED",
            format!("no client was named; these are installed: {ids}"),
            format!("name each that you want, as in `knockon init --client {}`", installed[0].id),
        ));
    }
    let mut text = Text::default();
    text.line(STRONG, "Installed MCP clients");
    for (client, number) in installed.iter().zip(1..) {
        text.add(PLAIN, format_args!("{number:>3}  {:<20}", client.name)).line(DIM, client.id);
    }
    loop {
        text.add(STRONG, "Add knockon to which?")
            .add(PLAIN, " Numbers, ids, all, or Enter for none: ");
        ui.aside(&std::mem::take(&mut text));
        let line = io::stdin().lines().next().and_then(io::Result::ok).unwrap_or_default();
        match chosen(&line, &installed) {
            Ok(clients) => return Ok(clients),
            Err(error) => ui.error(&error),
        }
    }
}

fn chosen(line: &str, installed: &[&'static Client]) -> Result<Vec<&'static Client>> {
    if line.trim().eq_ignore_ascii_case("all") {
        return Ok(installed.to_vec());
    }
    let one = |word: &str| match word.parse::<usize>() {
        Ok(number) => installed.get(number.wrapping_sub(1)).copied().ok_or_else(|| {
            let help = format!("give a number from 1 to {}", installed.len());
            Error::new("UNKNOWN_CLIENT", format!("there is no client {number}"), help)
        }),
        Err(_) => init::client(word),
    };
    line.replace(',', " ").split_whitespace().map(one).collect()
}

fn render(text: &mut Text, change: &Change, dry_run: bool) {
    let (style, verb) = match change.status {
        Status::Added if dry_run => (GOOD, "would add to"),
        Status::Updated if dry_run => (GOOD, "would update"),
        Status::Removed if dry_run => (GOOD, "would remove from"),
        Status::Removed => (GOOD, "removed from"),
        Status::Added => (GOOD, "added to"),
        Status::Updated => (GOOD, "updated"),
        Status::Unchanged => (PLAIN, "already in"),
        Status::Skipped => (DOUBT, "skipped"),
        Status::Failed => (BAD, "could not change"),
    };
    text.add(STRONG, format_args!("{}: ", change.client)).add(style, verb);
    let part = match change.part {
        Part::Server => "",
        Part::Hook => " (the stop hook)",
        Part::Instructions => " (the instructions)",
    };
    text.add(PLAIN, format_args!(" {}", change.path)).line(DIM, part);
    if let Some(note) = &change.note {
        text.line(PLAIN, format_args!("  {note}"));
    }
    for line in change.diff.lines().filter(|_| dry_run) {
        let style = match line.as_bytes() {
            [b'-', b'-', b'-', ..] | [b'+', b'+', b'+', ..] | [b'@', ..] => DIM,
            [b'+', ..] => GOOD,
            [b'-', ..] => BAD,
            _ => PLAIN,
        };
        text.line(style, line.replace('\t', "    "));
    }
}
