//! One table. Its first column says what each row is, so that a filter gives any one kind.

use std::io;

use serde::Serialize;
use serde_json::Value;

use super::printable;
use crate::{Report, Server};

#[derive(Default, Serialize)]
struct Row {
    record: &'static str,
    name: Cell,
    server: Cell,
    status: &'static str,
    transport: &'static str,
    command: Cell,
    url: Cell,
    pid: Option<u32>,
    confidence: Option<f64>,
    confirmed: Option<bool>,
    declared: Cell,
    evidence: Cell,
    server_name: Cell,
    server_version: Cell,
    protocol_version: Cell,
    tools: Option<usize>,
    resources: Option<usize>,
    resource_templates: Option<usize>,
    prompts: Option<usize>,
    context_tokens: Option<u64>,
    probe_ms: Option<u64>,
    signature: Cell,
    detail: Cell,
}

/// Text that no spreadsheet takes for a formula.
#[derive(Default, Serialize)]
struct Cell(String);

fn cell(text: &str) -> Cell {
    let text = printable(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    Cell(if is_formula || text.starts_with(['\t', '\n']) { format!("'{text}") } else { text })
}

fn optional(text: &Option<String>) -> Cell {
    cell(text.as_deref().unwrap_or_default())
}

pub fn csv(report: &Report) -> io::Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    for server in &report.servers {
        table.serialize(server_row(server))?;
        let of_server = |record| Row { record, server: cell(&server.name), ..Row::default() };
        for offer in server.offers() {
            let (name, signature) = (cell(offer.name), cell(&offer.signature));
            let detail = cell(offer.description);
            table.serialize(Row { name, signature, detail, ..of_server(offer.kind) })?;
        }
        for error in &server.errors {
            table.serialize(Row { detail: cell(error), ..of_server("error") })?;
        }
    }
    let note = |record, name, detail| Row { record, name, detail, ..Row::default() };
    for it in &report.collisions {
        table.serialize(note("collision", cell(&it.tool), cell(&it.servers.join(", "))))?;
    }
    for problem in &report.errors {
        table.serialize(note("error", optional(&problem.path), cell(&problem.message)))?;
    }
    for (name, value) in serde_json::to_value(&report.stats)?.as_object().into_iter().flatten() {
        let value = match value {
            Value::String(text) => text.clone(),
            Value::Array(_) => report.stats.sources.join(" "),
            Value::Null => String::new(),
            number => number.to_string(),
        };
        table.serialize(note("statistic", cell(name), cell(&value)))?;
    }
    table.into_inner().map_err(|error| error.into_error())
}

fn server_row(server: &Server) -> Row {
    let it = &server.description;
    let listed = |count| it.interrogation_attempted.then_some(count);
    let declared: Vec<_> = server.declared.iter().map(|it| it.phrase()).collect();
    let evidence: Vec<_> = server.evidence.iter().map(|it| it.kind).collect();
    Row {
        record: "server",
        name: cell(&server.name),
        server: cell(&server.name),
        status: server.status(),
        transport: server.transport.name(),
        command: optional(&server.url.is_none().then(|| server.address())),
        url: optional(&server.url),
        pid: server.pid,
        confidence: Some(server.confidence),
        confirmed: Some(server.confirmed),
        declared: cell(&declared.join(" | ")),
        evidence: cell(&evidence.join(" ")),
        server_name: optional(&it.server_name),
        server_version: optional(&it.server_version),
        protocol_version: optional(&it.protocol_version),
        tools: listed(it.tools.len()),
        resources: listed(it.resources.len()),
        resource_templates: listed(it.resource_templates.len()),
        prompts: listed(it.prompts.len()),
        context_tokens: it.context_cost.map(|cost| cost.tokens),
        probe_ms: server.probe_ms,
        signature: Cell::default(),
        detail: optional(&server.not_probed.clone().or_else(|| server.inventory())),
    }
}
