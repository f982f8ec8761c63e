//! `knockon artifacts list`

use knockon_engine::Result;
use knockon_engine::ops::artifacts::{self, ListInput};

use super::{Context, rows};
use crate::terminal::{DIM, PLAIN};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only those about this file, or this folder and what is in it
    path: Option<String>,
    /// Only this type; may be repeated
    #[arg(long = "type", short = 't', value_name = "TYPE", value_delimiter = ',')]
    kinds: Vec<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let answer =
        context.ask(artifacts::list, ListInput { path: args.path, type_filter: args.kinds })?;
    context.ui.show(&answer, |out| {
        if answer.artifacts.is_empty() {
            out.add(PLAIN, "No artifacts");
            out.line(DIM, " (make one with `knockon artifacts generate` or `save`)");
        }
        rows::states(out, context.ui, &answer.artifacts);
        rows::warnings(out, &answer.warnings);
    })
}
