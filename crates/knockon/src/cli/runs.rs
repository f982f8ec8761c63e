//! `knockon runs`

use std::path::PathBuf;

use knockon_engine::Result;
use knockon_engine::ops::runs::{self, PruneInput};
use knockon_model::text::count;
use knockon_model::{Filter, LineSet, WholeRun};

use super::Context;
use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text};

const RUNS: usize = 20;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List the recorded runs, newest first
    List,
    /// Write every run, with its evidence, to a file that another machine can import
    Export {
        /// The file to write
        file: PathBuf,
    },
    /// Add the runs in exported files; shards merge into one run
    Import {
        /// Files written by `knockon runs export`
        #[arg(required = true, value_name = "FILE")]
        files: Vec<String>,
    },
    /// Delete the runs that no answer needs, and old coverage snapshots
    Prune {
        /// Keep this many of the newest runs, needed or not
        #[arg(long, value_name = "N", default_value_t = 1)]
        keep: u32,
        /// Keep the snapshots of this many days
        #[arg(long, value_name = "N", default_value_t = 30)]
        snapshot_days: u16,
    },
}

pub fn run(context: &Context, command: Command) -> Result<()> {
    match command {
        Command::List => context.show(runs::list, (), |out, answer| {
            if answer.total == 0 {
                out.add(PLAIN, "No runs are recorded")
                    .line(DIM, " (record one with `knockon run`)");
            }
            out.list(&answer.runs, RUNS, render);
            if answer.audit.runs > 0 {
                let style = if answer.audit.missed == 0 { GOOD } else { DOUBT };
                out.add(style, "Audit:").line(PLAIN, format_args!(" {}", answer.audit));
            }
        }),
        Command::Export { file } => context.show(runs::export, file, |out, answer| {
            let (runs, size) = (count(answer.runs, "run"), answer.bytes.div_ceil(1024));
            out.line(PLAIN, format_args!("Wrote {runs} to {} ({size} KB)", answer.path));
        }),
        Command::Import { files } => context.show(runs::import, files, |out, answer| {
            out.add(PLAIN, format_args!("Imported {}", count(answer.imported, "run")));
            if answer.already_imported > 0 {
                out.add(DIM, format_args!(" ({} already here)", answer.already_imported));
            }
            out.end();
            out.warnings(&answer.warnings);
        }),
        Command::Prune { keep, snapshot_days } => {
            context.show(runs::prune, PruneInput { keep, snapshot_days }, |out, answer| {
                let (runs, kept) = (count(answer.pruned, "run"), count(answer.kept, "run"));
                let snapshots = count(answer.pruned_snapshots, "snapshot");
                out.line(PLAIN, format_args!("Deleted {runs} and {snapshots}; kept {kept}"));
            })
        }
    }
}

fn render(out: &mut Text, WholeRun { run, shards }: &WholeRun) {
    let (counts, commit) = (run.counts, run.commit.as_deref().unwrap_or("-"));
    out.add(STRONG, format_args!("{:.8}", run.id));
    out.add(DIM, format_args!("  {:.0}  {commit:7.7}  ", run.time));
    if counts.failed > 0 {
        out.add(BAD, format_args!("{} failed", counts.failed)).add(PLAIN, ", ");
    }
    let is_green = run.complete && counts.failed == 0;
    out.add(if is_green { GOOD } else { PLAIN }, format_args!("{} passed", counts.passed));
    if counts.skipped > 0 {
        out.add(PLAIN, format_args!(", {} skipped", counts.skipped));
    }
    if run.scope.filters().contains(&Filter::Step) {
        out.add(DIM, "  a step");
    }
    if !run.label.is_empty() {
        out.add(PLAIN, format_args!("  [{}]", run.label));
    }
    let missing: LineSet = shards.iter().flat_map(|it| &it.missing).copied().collect();
    if let Some(shards) = shards {
        out.add(DIM, format_args!("  {}", count(shards.count as usize, "shard")));
    }
    if !missing.is_empty() {
        out.add(DOUBT, format_args!("  incomplete: shard {missing} is missing"));
    } else if !run.complete {
        out.add(DOUBT, "  incomplete");
    }
    out.end();
}
