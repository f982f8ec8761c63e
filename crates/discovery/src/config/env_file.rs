//! The `NAME=value` lines of an `envFile`.
//!
//! The dotenv crates fill `$NAME` in from this process's environment, which clients do not.

use super::command_line::is_name;

pub fn parse(text: &str) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        let from_line = std::mem::replace(&mut rest, after);
        let Some(equals) = line.find('=') else { continue };
        let name = line[..equals].trim();
        let name = name.strip_prefix("export ").unwrap_or(name).trim();
        if !is_name(name) {
            continue;
        }
        let value = match quoted(from_line[equals + 1..].trim_start_matches([' ', '\t'])) {
            Some((value, after)) => {
                rest = after.split_once('\n').map_or("", |(_, next)| next);
                value
            }
            None => line[equals + 1..].split(" #").next().unwrap_or_default().trim().to_owned(),
        };
        pairs.push((name.to_owned(), value));
    }
    pairs
}

/// The value in quotes at the start of `text`, which may span lines, and what follows it.
fn quoted(text: &str) -> Option<(String, &str)> {
    let quote = text.chars().next().filter(|first| matches!(first, '"' | '\'' | '`'))?;
    let text = &text[1..];
    let mut ends = text.match_indices(quote).map(|(at, _)| at);
    let end = ends.find(|&at| quote != '"' || !text[..at].ends_with('\\'))?;
    let mut value = text[..end].replace("\r\n", "\n");
    if quote == '"' {
        value = value.replace("\\n", "\n").replace("\\\"", "\"");
    }
    Some((value, &text[end + 1..]))
}
