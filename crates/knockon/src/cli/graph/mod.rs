//! `knockon graph`

mod text;

use knockon_engine::Result;
use knockon_engine::ops::graph::{
    self, CyclesInput, DependenciesInput, Direction, ExportInput, NoInput, PathInput, SearchInput,
};

use super::Context;
use crate::terminal::PLAIN;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Find files by part of their path, in any letter case
    Search {
        #[arg(value_name = "TEXT")]
        query: String,
    },
    /// List what a file imports
    Deps(Neighbours),
    /// List what imports a file
    Dependents(Neighbours),
    /// Show a shortest chain of imports from one file to another
    Path { from: String, to: String },
    /// List groups of files that import each other, each with a shortest cycle
    Cycles {
        /// Also count edges that do not exist at load time, such as type and lazy imports
        #[arg(long)]
        all_edges: bool,
    },
    /// Rank files by how many import them and how often they change
    Hotspots,
    /// List source files that nothing imports, apart from tests and entry points
    Orphans,
    /// Print the graph, whole or around one file
    Export {
        #[arg(long, value_enum, default_value = "json")]
        format: Format,
        /// Only this file, what it imports and what imports it
        #[arg(long, value_name = "FILE")]
        around: Option<String>,
        /// How many imports away from that file; 0 for any number [default: 1]
        #[arg(long, value_name = "N", requires = "around")]
        depth: Option<u32>,
    },
}

#[derive(Debug, clap::Args)]
pub struct Neighbours {
    /// A file of the project
    file: String,
    /// How many imports away to look; 0 for any number [default: 1]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Format {
    Json,
    Dot,
    Mermaid,
    Depcruise,
}

pub fn run(context: &Context, command: Command) -> Result<()> {
    let neighbours = |Neighbours { file, depth }, direction| {
        let input = DependenciesInput { file, direction, depth };
        context.show(graph::get_dependencies, input, text::dependencies)
    };
    match command {
        Command::Search { query } => {
            context.show(graph::search_files, SearchInput { query }, text::matches)
        }
        Command::Deps(args) => neighbours(args, Direction::Dependencies),
        Command::Dependents(args) => neighbours(args, Direction::Dependents),
        Command::Path { from, to } => {
            context.show(graph::find_dependency_path, PathInput { from, to }, text::path)
        }
        Command::Cycles { all_edges } => {
            let input = CyclesInput { all_edges };
            context.show(graph::find_cycles, input, |out, it| text::cycles(out, it, all_edges))
        }
        Command::Hotspots => context.show(graph::find_hotspots, NoInput {}, text::hotspots),
        Command::Orphans => context.show(graph::find_orphans, NoInput {}, text::orphans),
        Command::Export { format, around, depth } => {
            export(context, format, ExportInput { around, depth })
        }
    }
}

fn export(context: &Context, format: Format, input: ExportInput) -> Result<()> {
    let ui = context.ui;
    let diagram = match format {
        Format::Json => return ui.show_json(&context.ask(graph::export, input)?),
        Format::Depcruise => return ui.show_json(&context.ask(graph::export_depcruise, input)?),
        Format::Dot => context.ask(graph::export_dot, input)?,
        Format::Mermaid => context.ask(graph::export_mermaid, input)?,
    };
    for warning in &diagram.warnings {
        anstream::eprintln!("warning: {}", warning.message);
    }
    ui.show(&diagram, |out| diagram.text.lines().for_each(|line| out.line(PLAIN, line)))
}
