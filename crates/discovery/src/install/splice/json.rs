//! JSON, with comments and trailing commas.

use jsonc_parser::ast::{Object, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_json::Value;

use super::{Splices, Step, append, inline, line_end, line_start, nest};

pub fn put(text: &str, mut path: &[Step], value: &Value) -> Option<Splices> {
    let collect = CollectOptions { tokens: true, ..CollectOptions::default() };
    let parsed = parse_to_ast(text, &collect, &ParseOptions::default()).ok()?;
    let Some(mut node) = parsed.value.as_ref() else {
        return Some(append(text, &block(&nest(path, value), "", "  ")));
    };
    let first = node.as_object().and_then(|top| top.properties.first());
    let unit = first.map(|it| indent_at(text, it.range.start)).filter(|it| !it.is_empty());
    let unit = unit.unwrap_or("  ");
    while let ([Step::Key(key), rest @ ..], Node::Object(object)) = (path, node) {
        // Of two equal keys, the last counts.
        let Some(known) = object.properties.iter().rfind(|it| it.name.as_str() == *key) else {
            let tokens = parsed.tokens.as_ref()?;
            let last = tokens.iter().rfind(|it| it.range.end < object.range.end)?;
            let on_one_line = first.is_some() && !text.trim().contains('\n');
            let style = Style { unit, on_one_line, trailing_comma: last.token == Token::Comma };
            return Some(add(text, object, key, &nest(rest, value), &style));
        };
        (node, path) = (&known.value, rest);
    }
    let new = block(&nest(path, value), indent_at(text, node.start()), unit);
    Some(vec![(node.start()..node.end(), new)])
}

struct Style<'a> {
    /// One level of indent.
    unit: &'a str,
    on_one_line: bool,
    trailing_comma: bool,
}

fn add(text: &str, object: &Object, key: &str, value: &Value, style: &Style) -> Splices {
    let (open, close) = (object.range.start, object.range.end - 1);
    let last = object.properties.last().map(|it| it.range);
    let mut splices = Splices::new();
    if let Some(last) = last.filter(|_| !style.trailing_comma) {
        splices.push((last.end..last.end, ",".to_owned()));
    }
    let comma = if style.trailing_comma { "," } else { "" };
    // After the comments, which belong to what is above them.
    let filled = text[..close].trim_end().len();
    let at = line_end(text, filled).min(close);
    let spread = text[open..close].contains('\n');
    if style.on_one_line || last.is_some() && !spread {
        splices.push((filled..filled, format!("\"{key}\":{value}{comma}")));
        return splices;
    }
    let outer = indent_at(text, open);
    let indent = match last.filter(|last| line_start(text, last.start) > open) {
        Some(last) => indent_at(text, last.start).to_owned(),
        None => format!("{outer}{}", style.unit),
    };
    let mut new = format!("\n{indent}\"{key}\": {}{comma}", block(value, &indent, style.unit));
    if !spread {
        new += &format!("\n{outer}");
    }
    splices.push((at..at, new));
    splices
}

fn block(value: &Value, indent: &str, unit: &str) -> String {
    let Value::Object(map) = value else { return inline(value) };
    let inner = format!("{indent}{unit}");
    let fields =
        map.iter().map(|(key, it)| format!("{inner}\"{key}\": {}", block(it, &inner, unit)));
    format!("{{\n{}\n{indent}}}", Vec::from_iter(fields).join(",\n"))
}

fn indent_at(text: &str, at: usize) -> &str {
    let line = &text[line_start(text, at)..at];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
