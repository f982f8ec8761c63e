//! `knockon plugin`

use std::path::PathBuf;

use knockon_engine::ops::plugin;
use knockon_engine::{Result, quote};

use super::Context;
use crate::terminal::{PLAIN, STRONG};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder to write the package knockon_pytest into
    dir: PathBuf,
}

pub fn run(context: &Context, Args { dir }: Args) -> Result<()> {
    context.show(plugin::write, dir, |text, written| {
        let (path, module) = (quote(&written.path), written.module);
        text.line(PLAIN, format_args!("Wrote {module} to {path}. Where the tests run, use:"));
        text.line(STRONG, format_args!("  PYTHONPATH={path} pytest -p {module}"));
        text.line(
            PLAIN,
            "It saves each run in .knockon/runs, and the next knockon command records it.",
        );
    })
}
