//! `knockon doctor`

use std::path::Path;
use std::process::ExitCode;

use knockon_engine::ops::doctor::{self, Diagnosis, Level};
use knockon_engine::{Result, Workspace};
use knockon_model::text::count;

use super::{Context, GATE_FAILED};
use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text, Ui};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Exit with status 1 if there is a problem or a warning
    #[arg(long)]
    strict: bool,
}

pub fn run(root: Option<&Path>, ui: Ui, args: &Args) -> Result<ExitCode> {
    let (workspace, no_project) = match Workspace::discover(root) {
        Err(error) if root.is_none() => (Workspace::without_project()?, Some(error)),
        found => (found?, None),
    };
    let found = Context { workspace, ui, is_quiet: false }.ask(doctor::diagnose, no_project)?;
    ui.show(&found, |text| render(text, &found))?;
    let fails = args.strict && found.problems + found.warnings > 0;
    Ok(if fails { ExitCode::from(GATE_FAILED) } else { ExitCode::SUCCESS })
}

fn render(text: &mut Text, found: &Diagnosis) {
    text.list(&found.findings, usize::MAX, |text, finding| {
        let (style, level) = match finding.level {
            Level::Ok => (GOOD, "ok"),
            Level::Note => (DIM, "note"),
            Level::Warning => (DOUBT, "warning"),
            Level::Problem => (BAD, "problem"),
        };
        text.add(style, format_args!("{level:9}"));
        text.add(STRONG, format_args!("{:11}", finding.check)).line(PLAIN, &finding.message);
        if let Some(fix) = &finding.fix {
            text.add(DIM, format_args!("{:20}fix: ", "")).line(PLAIN, fix);
        }
    });
    text.end();
    let counts =
        format!("{}, {}", count(found.problems, "problem"), count(found.warnings, "warning"));
    match (found.problems, found.warnings) {
        (0, 0) => text.line(GOOD, "No problem found"),
        (0, _) => text.line(DOUBT, counts),
        _ => text.line(BAD, counts),
    }
}
