//! TOML, whose tables can be written with a header, in braces or as dotted keys.

use serde_json::Value;
use toml_edit::{Document, Item};

use super::{Splices, Step, append, inline, line_end, line_start};

pub fn put(text: &str, path: &[Step], value: &Value) -> Option<Splices> {
    let keys = path.iter().map(|step| match step {
        Step::Key(key) => Some(*key),
        Step::Item(_) => None,
    });
    let keys: Vec<_> = keys.collect::<Option<_>>()?;
    let document = Document::parse(text).ok()?;
    let mut item = document.as_item();
    for (depth, key) in keys.iter().enumerate() {
        match item.as_table_like()?.get(key) {
            Some(inner) => item = inner,
            None => return add(text, item, &keys, depth, value),
        }
    }
    Some(vec![(item.as_value()?.span()?, braced(value))])
}

/// `table` is at the first `depth` of `keys`, and lacks the next.
fn add(text: &str, table: &Item, keys: &[&str], depth: usize, value: &Value) -> Option<Splices> {
    let pair = format!("{} = {}", keys[depth..].join("."), braced(value));
    if let Some(braces) = table.as_inline_table() {
        let at = braces.span()?.start + 1;
        return Some(vec![(
            at..at,
            format!(" {pair}{}", if braces.is_empty() { " " } else { "," }),
        )]);
    }
    if let Value::Object(fields) = value {
        let gap = if text.trim().is_empty() { "" } else { "\n" };
        let lines = fields.iter().map(|(key, value)| format!("\n{key} = {}", braced(value)));
        return Some(append(
            text,
            &format!("{gap}[{}]{}", keys.join("."), String::from_iter(lines)),
        ));
    }
    // Below a neighbour, with its indent and whatever dotted keys lead to it.
    let table = table.as_table()?;
    let (name, neighbour) = table.iter().filter(|(_, item)| item.is_value()).last()?;
    let key = table.key(name)?.span()?.start;
    let at = line_end(text, neighbour.span()?.end);
    Some(vec![(at..at, format!("\n{}{pair}", &text[line_start(text, key)..key]))])
}

fn braced(value: &Value) -> String {
    let Value::Object(fields) = value else { return inline(value) };
    let pairs = fields.iter().map(|(key, value)| format!("{key} = {}", braced(value)));
    format!("{{ {} }}", Vec::from_iter(pairs).join(", "))
}
