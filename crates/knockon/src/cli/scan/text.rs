//! A scan for the terminal: each server in a few lines, and each bare socket in one.

use anstyle::Style;
use knockon_engine::ops::scan::{Report, Server};
use knockon_model::text::count;

use crate::terminal::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text};

/// One long name must not push every other line to the right.
const WIDEST_NAME: usize = 32;
const WIDEST_OFFER: usize = 48;
const LONGEST_DESCRIPTION: usize = 60;

pub fn render(text: &mut Text, report: &Report) {
    let shown = text.page.slice(&report.servers, usize::MAX);
    let (sockets, servers): (Vec<_>, Vec<_>) = shown.iter().partition(|it| it.is_bare_socket());
    headline(text, report);
    let width = widest(servers.iter().map(|it| it.name.as_str()), WIDEST_NAME);
    for it in servers {
        text.end();
        server(text, it, width);
    }
    section(text, STRONG, "Other listening sockets", sockets.len());
    let width = widest(sockets.iter().map(|it| it.name.as_str()), WIDEST_NAME);
    for socket in sockets {
        text.add(PLAIN, format_args!("  {:width$}  {}", socket.name, socket.address()));
        let pid = socket.pid.map(|pid| format!("  pid {pid}")).unwrap_or_default();
        let probed = match (&socket.not_probed, socket.probe_ms) {
            (Some(why), _) => format!("  not probed: {why}"),
            (None, Some(_)) => "  no MCP answer".to_owned(),
            (None, None) => String::new(),
        };
        text.line(DIM, format_args!("{pid}{probed}"));
    }
    text.more(shown.len(), report.servers.len());

    section(text, DOUBT, "Tool names that collide", report.collisions.len());
    let width = widest(report.collisions.iter().map(|it| it.tool.as_str()), WIDEST_NAME);
    for it in &report.collisions {
        text.line(PLAIN, format_args!("  {:width$}  {}", it.tool, it.servers.join(", ")));
    }
    section(text, BAD, "Could not be read", report.errors.len());
    for problem in &report.errors {
        text.line(PLAIN, format_args!("  {}", problem.phrase()));
    }
    text.end();
    text.line(DIM, report.stats.phrase());
    if report.stats.mode == "passive" && !report.servers.is_empty() {
        text.line(DIM, "Nothing was started or contacted. `knockon scan --mode both` tests them.");
    }
}

fn headline(text: &mut Text, report: &Report) {
    let likely = report.servers.iter().filter(|it| !it.is_bare_socket()).count();
    match (likely, report.stats.mode) {
        (0, _) => text.add(STRONG, "No MCP server found"),
        (_, "passive") => text.add(STRONG, format_args!("{} found", count(likely, "MCP server"))),
        _ => {
            let (confirmed, all) = (report.stats.confirmed, count(likely, "MCP server"));
            text.add(STRONG, format_args!("{confirmed} of {all} confirmed"))
        }
    };
    let costs = report.servers.iter().filter_map(|it| it.description.context_cost);
    let tools: usize = report.servers.iter().map(|it| it.description.tools.len()).sum();
    if tools > 0 {
        let (tools, tokens) = (count(tools, "tool"), costs.map(|it| it.tokens).sum::<u64>());
        let is_cut = report.servers.iter().any(Server::has_unlisted_tools);
        let over = if is_cut { "over " } else { "" };
        text.add(PLAIN, format_args!(", with {over}{tools} in about {tokens} tokens of context"));
    }
    text.end();
}

fn server(text: &mut Text, server: &Server, width: usize) {
    let style = match server.status() {
        "confirmed" | "running" => GOOD,
        "needs login" => DOUBT,
        "not confirmed" => BAD,
        _ => PLAIN,
    };
    text.add(STRONG, format_args!("{:width$}", server.name));
    text.add(style, format_args!("  {:13}", server.status()));
    let (transport, confidence) = (server.transport.name(), server.confidence);
    let pid = server.pid.map(|pid| format!("  pid {pid}")).unwrap_or_default();
    let time = server.probe_ms.map(|ms| format!("  {ms} ms")).unwrap_or_default();
    text.line(DIM, format_args!("  {transport:5}  confidence {confidence:.2}{pid}{time}"));

    let mut fact = |label: &str, style: Style, value: &str| {
        if !value.is_empty() {
            text.add(DIM, format_args!("  {label:10}  ")).line(style, value);
        }
    };
    fact(if server.url.is_some() { "url" } else { "command" }, PLAIN, &server.address());
    server.declared.iter().for_each(|it| fact("declared", PLAIN, &it.phrase()));
    server.signs().iter().for_each(|sign| fact("evidence", PLAIN, sign));
    server.identity().iter().for_each(|identity| fact("server", PLAIN, identity));
    server.not_probed.iter().for_each(|why| fact("not probed", DOUBT, why));
    server.errors.iter().for_each(|error| fact("error", BAD, error));
    server.inventory().iter().for_each(|inventory| fact("offers", STRONG, inventory));

    let offers = server.offers();
    let heads: Vec<_> = offers.iter().map(|it| format!("{} {}", it.name, it.signature)).collect();
    let width = widest(heads.iter().map(String::as_str), WIDEST_OFFER);
    for (offer, head) in offers.iter().zip(&heads) {
        text.add(DIM, format_args!("  {:10}  ", offer.kind));
        match gist(offer.description).as_str() {
            "" => text.line(PLAIN, head),
            gist => text.add(PLAIN, format_args!("{head:width$}  ")).line(DIM, gist),
        }
    }
}

fn section(text: &mut Text, style: Style, title: &str, items: usize) {
    if items > 0 {
        text.end();
        text.line(style, title);
    }
}

fn widest<'a>(texts: impl Iterator<Item = &'a str>, most: usize) -> usize {
    texts.map(|text| text.chars().count()).filter(|width| *width <= most).max().unwrap_or(0)
}

fn gist(description: &str) -> String {
    let line = description.trim().lines().next().unwrap_or_default();
    match line.char_indices().nth(LONGEST_DESCRIPTION) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line.to_owned(),
    }
}
