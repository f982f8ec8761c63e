//! `knockon scan`

mod args;
mod text;

use std::io;
use std::path::Path;

use clap::ValueEnum;
use knockon_engine::ops::scan::{self, Report};
use knockon_engine::{Answer, Error, Result, Workspace};

pub use self::args::Args;
use self::args::Format;
use super::Context;
use crate::terminal::{PLAIN, Text, Ui};

pub fn run(root: Option<&Path>, ui: Ui, args: &Args) -> Result<()> {
    let format = format(args, ui)?;
    let workspace = match Workspace::discover(root) {
        Err(_) if root.is_none() => Workspace::without_project(),
        found => found,
    };
    let context = Context { workspace: workspace?, ui, is_quiet: false };
    let mut report = context.ask(scan::scan, args.options()?)?;
    if format == Format::Text && args.output.is_none() {
        return ui.show(&report, |text| text::render(text, &report));
    }
    if matches!(format, Format::Html | Format::Csv) {
        report.servers = ui.page.slice(&report.servers, usize::MAX).to_vec();
    }
    let content = render(&report, format, ui)
        .map_err(|error| Error::internal(format!("the report could not be rendered: {error}")))?;
    let Some(file) = &args.output else { return ui.show_document(&content) };
    scan::save(&report, &content, file)?;
    let mut note = Text::default();
    note.line(PLAIN, format_args!("Wrote {}. {}", file.display(), report.stats.phrase()));
    ui.aside(&note);
    Ok(())
}

fn format(args: &Args, ui: Ui) -> Result<Format> {
    let by_name = || Format::from_str(args.output.as_ref()?.extension()?.to_str()?, true).ok();
    match args.format {
        None | Some(Format::Json) if ui.json => Ok(Format::Json),
        Some(_) if ui.json => {
            Err(Error::invalid_arguments("--json and --format disagree", "give only one of them"))
        }
        format => Ok(format.or_else(by_name).unwrap_or(Format::Text)),
    }
}

fn render(report: &Report, format: Format, ui: Ui) -> io::Result<Vec<u8>> {
    Ok(match format {
        Format::Html => scan::html(report)?.into(),
        Format::Csv => scan::csv(report)?,
        Format::Json => {
            let mut value = serde_json::to_value(report)?;
            ui.page.cut(&mut value, Report::LISTS);
            scan::json(&value).into()
        }
        Format::Text => {
            let mut text = Text::new(ui.page);
            text::render(&mut text, report);
            anstream::adapter::strip_str(text.as_str()).to_string().into()
        }
    })
}
