//! `knockon artifacts refresh`

use std::process::ExitCode;

use knockon_engine::Result;
use knockon_engine::ops::artifacts::{self, RefreshInput};

use super::Context;
use super::generation::{self, Sending};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only the documents at or below these paths
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Remake this document, even if it is fresh
    #[arg(long = "id", value_name = "ID")]
    ids: Vec<String>,
    #[command(flatten)]
    sending: Sending,
}

pub fn run(context: &Context, args: Args) -> Result<ExitCode> {
    let Sending { provider, model, dry_run } = args.sending;
    let input = RefreshInput {
        paths: args.paths,
        artifact_ids: args.ids,
        model,
        conflict_strategy: None,
        dry_run,
        provider,
    };
    generation::run(context, artifacts::refresh, input)
}
