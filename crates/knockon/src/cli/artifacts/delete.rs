//! `knockon artifacts delete`

use knockon_engine::Result;
use knockon_engine::ops::artifacts::{self, ArtifactRef};

use super::{Context, rows};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The document's path, or its id as `list` shows it
    #[arg(value_name = "ID|PATH")]
    artifact: String,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let answer = context.ask(artifacts::delete, ArtifactRef::typed(args.artifact))?;
    context.ui.show(&answer, |out| {
        rows::done(out, "Deleted", &answer.deleted);
        rows::warnings(out, &answer.warnings);
    })
}
