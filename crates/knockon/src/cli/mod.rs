//! The command line: a module for each command, which parses, calls the engine and renders.

mod artifacts;
mod bisect;
mod browser;
mod check;
mod completions;
mod coverage;
mod doctor;
mod failures;
mod find_tests;
mod graph;
mod hook;
mod init;
mod mcp;
mod plugin;
mod run;
mod runs;
mod scan;
mod serve;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Parser, Subcommand};
use knockon_engine::{Answer, Call, Door, Error, Page, Result, Workspace};
use knockon_model::Progress;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tracing::Level;

use crate::terminal::{Text, Ui, with_spinner};

const GATE_FAILED: u8 = 1;
pub const COULD_NOT: u8 = 2;

/// What a change affects, which tests to run, which changed lines are untested, and which line
/// broke a test.
#[derive(Debug, Parser)]
#[command(name = "knockon", version, max_term_width = 100)]
#[command(after_help = "Start with `knockon check`.\n\
    Exit status: 0 done, 1 a gate that was asked for failed, 2 it could not be done.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The project's folder [default: the nearest with a knockon.toml, else the git top level,
    /// else the current folder]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    root: Option<PathBuf>,
    /// Print the answer as JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// Show at most this many items of each list
    #[arg(long, global = true, value_name = "N", help_heading = "Global options")]
    limit: Option<usize>,
    /// Leave out the first items of each list
    #[arg(long, global = true, value_name = "N", help_heading = "Global options")]
    offset: Option<usize>,
    /// Log what knockon does to stderr
    #[arg(short, long, global = true, help_heading = "Global options")]
    verbose: bool,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Show what a change affects, the tests to run, the untested lines and the suspects
    Check(check::Args),
    /// Run tests, and record their outcomes and coverage
    Run(run::Args),
    /// Prove which edit broke a test, by undoing edits in a copy of the project
    Bisect(bisect::Args),
    /// List the tests that run a file, a line or a function
    Tests(find_tests::Args),
    /// List, export, import and prune recorded runs
    #[command(subcommand)]
    Runs(runs::Command),
    /// Ask about the import graph
    #[command(subcommand)]
    Graph(graph::Command),
    /// Ask about coverage reports
    #[command(subcommand)]
    Coverage(coverage::Command),
    /// Record test results and look at failures
    #[command(subcommand)]
    Failures(failures::Command),
    /// Keep documents about the code that know when they are out of date
    #[command(subcommand)]
    Artifacts(artifacts::Command),
    /// Add knockon to the MCP clients on this machine
    Init(init::Args),
    /// What a coding agent's hooks call
    #[command(subcommand)]
    Hook(hook::Command),
    /// Find the MCP servers on this machine, and test them if asked
    Scan(Box<scan::Args>),
    /// Check git, the project, its test runners, the history, the model and the MCP clients
    Doctor(doctor::Args),
    /// Print a script that completes knockon's commands in a shell
    Completions(completions::Args),
    /// Write out the pytest plugin, for tests that run in a container
    Plugin(plugin::Args),
    /// Serve the tools to a coding agent, over MCP on stdin and stdout
    Mcp(mcp::Args),
    /// Serve the dashboard, the HTTP API, and MCP at /mcp, on 127.0.0.1
    Serve(serve::Args),
}

/// What every command is given.
struct Context {
    workspace: Workspace,
    ui: Ui,
    /// Nothing is written but the answer.
    is_quiet: bool,
}

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return usage(&error),
    };
    let level = if cli.verbose { Level::DEBUG } else { Level::WARN };
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(level)
        .log_internal_errors(false)
        .with_target(false)
        .init();
    let ui =
        Ui { json: cli.json, page: Page { limit: cli.limit, offset: cli.offset.unwrap_or(0) } };
    run(cli, ui).unwrap_or_else(|error| {
        ui.error(&error);
        ExitCode::from(COULD_NOT)
    })
}

fn run(cli: Cli, ui: Ui) -> Result<ExitCode> {
    let discover = || Workspace::discover(cli.root.as_deref());
    // The process is about to end, so freeing a large graph piece by piece would be wasted time.
    let context = || {
        discover()
            .map(|workspace| &*Box::leak(Box::new(Context { workspace, ui, is_quiet: false })))
    };
    match cli.command {
        Command::Check(args) => return check::run(context()?, args),
        Command::Run(args) => run::run(context()?, args)?,
        Command::Bisect(args) => bisect::run(context()?, args)?,
        Command::Tests(args) => find_tests::run(context()?, args)?,
        Command::Hook(command) => hook::run(cli.root.as_deref(), ui, command),
        Command::Runs(command) => runs::run(context()?, command)?,
        Command::Graph(command) => graph::run(context()?, command)?,
        Command::Coverage(command) => coverage::run(context()?, command)?,
        Command::Failures(command) => failures::run(context()?, command)?,
        Command::Artifacts(command) => return artifacts::run(context()?, command),
        Command::Init(args) => return init::run(context()?, args),
        Command::Scan(args) => scan::run(cli.root.as_deref(), ui, &args)?,
        Command::Doctor(args) => return doctor::run(cli.root.as_deref(), ui, &args),
        Command::Completions(args) => completions::run(ui, &args)?,
        Command::Plugin(args) => plugin::run(context()?, args)?,
        Command::Mcp(args) => mcp::run(cli.root.as_deref(), args)?,
        Command::Serve(args) => serve::run(discover()?, ui, args)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// A program that asked for JSON gets JSON, even when the rest of its arguments make no sense.
fn usage(error: &clap::Error) -> ExitCode {
    let is_fault = !matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion);
    if is_fault && std::env::args_os().take_while(|word| word != "--").any(|word| word == "--json")
    {
        let text = error.to_string();
        let cause: Vec<_> =
            text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
        let cause = cause.join(" ");
        let error =
            Error::invalid_arguments(cause.trim_start_matches("error: "), "see `knockon --help`");
        Ui { json: true, page: Page::default() }.error(&error);
    } else {
        let _ = error.print();
    }
    // A coding agent takes 2 from a hook for "keep working".
    let is_hook = std::env::args_os().take_while(|word| word != "--").any(|word| word == "hook");
    ExitCode::from(match (is_fault, is_hook) {
        (false, _) => 0,
        (true, true) => GATE_FAILED,
        (true, false) => COULD_NOT,
    })
}

/// Reads one of `values`, spelled as it is in JSON.
fn one_of<T, const N: usize>(values: [T; N]) -> impl TypedValueParser<Value = T>
where
    T: Serialize + DeserializeOwned + Clone + Send + Sync + 'static,
{
    // clap takes only names that last as long as the process.
    let name = |value: T| &*serde_json::json!(value).as_str().unwrap_or_default().to_owned().leak();
    PossibleValuesParser::new(values.map(name))
        .try_map(|name| serde_json::from_value(name.to_lowercase().into()))
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    duration.filter(|it| !it.is_zero()).ok_or("give a number of seconds above 0")
}

type Operation<I, O> = fn(Call<'_>, I) -> Result<O>;

impl Context {
    /// Prints the operation's answer as JSON, or as `render` writes it.
    fn show<I, O: Answer>(
        &self,
        operation: Operation<I, O>,
        input: I,
        render: impl FnOnce(&mut Text, &O),
    ) -> Result<()> {
        let answer = self.ask(operation, input)?;
        self.ui.show(&answer, |out| render(out, &answer))
    }

    fn ask<I, O>(&self, operation: impl FnOnce(Call<'_>, I) -> Result<O>, input: I) -> Result<O> {
        let progress = Progress::default();
        let call =
            Call { workspace: &self.workspace, door: Door::CommandLine, progress: &progress };
        if self.is_quiet {
            operation(call, input)
        } else {
            with_spinner(&progress, || operation(call, input))
        }
    }

    fn aside(&self, text: &Text) {
        if !self.is_quiet {
            self.ui.aside(text);
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    /// What `--help` prints after `words`, and after each subcommand below.
    fn help_of(words: &[&str], command: &clap::Command, pages: &mut Vec<String>) {
        let asked = [words, &["--help"]].concat();
        let page = Cli::command().term_width(100).try_get_matches_from(asked).unwrap_err();
        assert_eq!(page.kind(), clap::error::ErrorKind::DisplayHelp);
        let page = page.to_string();
        let is_own = |part: &&str| words.len() == 1 || !part.starts_with("Global options:");
        pages.push(page.split_inclusive("\n\n").filter(is_own).collect());
        for inner in command.get_subcommands() {
            help_of(&[words, &[inner.get_name()]].concat(), inner, pages);
        }
    }

    #[test]
    fn help_is_as_reviewed() {
        let mut pages = Vec::new();
        help_of(&["knockon"], &Cli::command(), &mut pages);
        insta::assert_snapshot!(pages.join("---\n"));
    }
}
