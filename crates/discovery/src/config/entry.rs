//! One entry of a file, in any client's spelling.

use std::path::PathBuf;

use serde_json::Value;

use super::command_line;
use crate::clients::{CLIENTS, Client, Os};
use crate::{Endpoint, Launch, Target};

/// Goose lists these beside its servers.
const NOT_SERVERS: [&str; 4] = ["builtin", "platform", "frontend", "inlinepython"];

pub struct Entry<'a> {
    pub target: Target,
    pub switched_off: bool,
    /// Why it cannot be reached as it is written.
    pub fault: Option<&'static str>,
    pub fields: &'a Value,
}

impl<'a> Entry<'a> {
    /// `None` for what is not a server.
    pub fn read(fields: &'a Value, client: &Client, os: Os) -> Option<Entry<'a>> {
        let kind = text(&fields["type"]).or_else(|| text(&fields["transportType"]));
        let kind = kind.unwrap_or_default().to_ascii_lowercase().replace(['-', '_', ' '], "");
        if !fields.is_object() || NOT_SERVERS.contains(&kind.as_str()) {
            return None;
        }
        let remote = endpoint(fields, &kind, client).map(|endpoint| {
            let fault = (kind == "ws").then_some("it speaks WebSocket, which a scan does not");
            (Target::Endpoint(endpoint), fault)
        });
        let (target, fault) = match kind.as_str() {
            "http" | "streamablehttp" | "sse" | "ws" => remote.or_else(|| launch(fields, os)),
            _ => launch(fields, os).or(remote),
        }?;
        let switched_off = says(&fields["disabled"], "true") || says(&fields["enabled"], "false");
        Some(Entry { target, switched_off, fault, fields })
    }
}

fn launch(fields: &Value, os: Os) -> Option<(Target, Option<&'static str>)> {
    let mut spelled = CLIENTS.iter().map(|client| &fields[client.spelling.command]);
    let command = spelled.find(|value| text(value).is_some())?;
    // Zed once nested the command, with its arguments and environment.
    let (command, rest) =
        if command.is_object() { (&command["path"], command) } else { (command, fields) };
    let (words, mut closed) = match command {
        Value::Array(_) => (list(command), true),
        Value::String(line) => command_line::split(line, os),
        _ => return None,
    };
    let Launch { command, mut args, env: assigned, .. } = command_line::launch_of(words);
    if command.trim().is_empty() {
        return None;
    }
    let env = CLIENTS.iter().flat_map(|it| map(&rest[it.spelling.env])).chain(assigned).collect();
    if let Value::String(line) = &rest["args"] {
        let (words, whole) = command_line::words(line, os);
        args.extend(words);
        closed &= whole;
    } else {
        args.extend(list(&rest["args"]));
    }
    let launch = Launch { command, args, env, cwd: text(&fields["cwd"]).map(PathBuf::from) };
    let fault = (!closed).then_some("its command has a quote that is never closed");
    Some((Target::Launch(launch), fault))
}

fn endpoint(fields: &Value, kind: &str, client: &Client) -> Option<Endpoint> {
    let mut names =
        std::iter::once("httpUrl").chain(CLIENTS.iter().filter_map(|client| client.spelling.url));
    let (name, url) = names.find_map(|name| {
        Some((name, fields[name].as_str().map(str::trim).filter(|url| !url.is_empty())?))
    })?;
    let path = url.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/');
    let sse = match kind {
        "sse" => true,
        "http" | "streamablehttp" | "ws" => false,
        _ => {
            name != "httpUrl"
                && (client.untyped_is_sse || path.ends_with("/sse") && !path.ends_with("//sse"))
        }
    };
    let headers = CLIENTS
        .iter()
        .flat_map(|client| {
            map(client.spelling.headers.iter().fold(fields, |value, key| &value[key]))
        })
        .collect();
    Some(Endpoint { url: url.to_owned(), headers, sse })
}

fn says(value: &Value, word: &str) -> bool {
    text(value).is_some_and(|text| text.trim().eq_ignore_ascii_case(word))
}

/// A field's value, unless it is null or empty.
pub fn text(value: &Value) -> Option<String> {
    scalar(value).filter(|text| !text.trim().is_empty())
}

pub fn list(value: &Value) -> Vec<String> {
    match value {
        Value::Array(items) => items.iter().filter_map(scalar).collect(),
        Value::Object(_) => Vec::new(),
        _ => text(value).into_iter().collect(),
    }
}

pub fn map(value: &Value) -> impl Iterator<Item = (String, String)> {
    let pairs = value.as_object().into_iter().flatten();
    pairs.filter_map(|(name, value)| Some((name.clone(), scalar(value)?)))
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        // As JavaScript, which most clients are written in, turns a list into text.
        Value::Array(_) => Some(list(value).join(",")),
        _ => Some(value.to_string()),
    }
}
