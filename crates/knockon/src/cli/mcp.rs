//! `knockon mcp`

use std::path::Path;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use knockon_engine::Result;
use knockon_engine::registry::Toolset;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Offer only these sets of tools, separated by commas [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 1.., value_parser = toolset())]
    toolsets: Vec<Toolset>,
}

pub fn run(root: Option<&Path>, Args { toolsets }: Args) -> Result<()> {
    let toolsets = if toolsets.is_empty() { Toolset::ALL.to_vec() } else { toolsets };
    crate::mcp::serve_stdio(root, toolsets)
}

fn toolset() -> impl TypedValueParser<Value = Toolset> {
    PossibleValuesParser::new(Toolset::ALL.map(Toolset::name)).try_map(|name| {
        Toolset::ALL.into_iter().find(|it| it.name() == name).ok_or("no such toolset")
    })
}
