//! `knockon mcp`

use std::path::Path;

use knockon_engine::Result;
use knockon_engine::registry::Toolset;

use super::one_of;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Offer only these sets of tools, separated by commas [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 1.., value_parser = one_of(Toolset::ALL))]
    toolsets: Vec<Toolset>,
}

pub fn run(root: Option<&Path>, Args { toolsets }: Args) -> Result<()> {
    let toolsets = if toolsets.is_empty() { Toolset::ALL.to_vec() } else { toolsets };
    crate::mcp::serve_stdio(root, toolsets)
}
