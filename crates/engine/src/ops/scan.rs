//! The MCP servers on this machine.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use knockon_discovery::ScanError;
pub use knockon_discovery::probe::{Interrogation, ProbeOptions};
pub use knockon_discovery::{
    Active, Options, Report, Server, Source, csv, given_command, given_url, html, json,
};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::operation::{Operation, Toolset};
use crate::{Answer, Call, Error, Result};

pub(crate) fn operations() -> Vec<Operation> {
    let description = "List the MCP servers on this machine, from clients' configuration files, \
        processes, sockets and containers, with evidence. Starts and contacts none of them.";
    let scan = Operation::new("scan_mcp_servers", description, scan_passively);
    vec![scan.tool(Toolset::Discovery).project_optional()]
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ScanInput {
    /// Where to look; all by default
    #[serde(default)]
    sources: Vec<Source>,
    /// From 0 to 1; 0.5 leaves out bare sockets
    min_confidence: Option<f64>,
}

impl Answer for Report {
    const LISTS: &'static [&'static str] = &["servers", "errors"];
}

fn scan_passively(call: Call<'_>, input: ScanInput) -> Result<Report> {
    let sources = if input.sources.is_empty() { Source::ALL.into() } else { input.sources };
    let min_confidence = input.min_confidence.unwrap_or_default();
    scan(call, Options { sources, min_confidence, ..Options::default() })
}

/// It can start programs, so it is for the command line alone.
pub fn scan(call: Call<'_>, options: Options) -> Result<Report> {
    if !(0.0..=1.0).contains(&options.min_confidence) {
        let message = format!("{} is not a confidence", options.min_confidence);
        return Err(Error::invalid_arguments(message, "give a number from 0 to 1"));
    }
    let options = Options { project: Some(call.workspace.root().to_owned()), ..options };
    knockon_discovery::scan(&options, call.progress).map_err(|error| {
        let (code, help) = match error {
            ScanError::Interrupted => ("INTERRUPTED", "a lower --timeout makes it end sooner"),
            ScanError::Runtime(_) => ("SCAN_FAILED", "raise the limit on open files"),
        };
        Error::new(code, error.to_string(), help)
    })
}

/// Replaces `file` with `content`, the rendered `report`, whole or not at all.
pub fn save(report: &Report, content: &[u8], file: &Path) -> Result<()> {
    let refuse = |cause: &dyn std::fmt::Display| {
        let message = format!("the report cannot be written to {}: {cause}", file.display());
        Error::new("REPORT_UNWRITABLE", message, "name another file, in a folder you may write to")
    };
    let real = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let declaring = report.servers.iter().flat_map(|it| &it.declared).map(|it| &it.path);
    let mut read = declaring.chain(report.errors.iter().flat_map(|problem| &problem.path));
    if read.any(|path| Path::new(path).canonicalize().is_ok_and(|path| path == real)) {
        return Err(refuse(&"it is a client's configuration"));
    }
    replace(&real, content).map_err(|error| refuse(&error))
}

fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    // A device or a pipe must be written to, and not replaced.
    if file.metadata().is_ok_and(|it| !it.is_file()) {
        return fs::write(file, content);
    }
    let folder = file.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(content)?;
    Ok(draft.persist(file).map(drop)?)
}
