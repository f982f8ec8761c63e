//! Sets one value in a text by splicing. A library that prints the document again would also
//! change line ends and spacing, so the parsers only say where things are.

mod json;
mod list;
mod remove;
mod toml;
mod yaml;

use std::ops::Range;

pub use remove::remove;
use serde_json::{Value, json};

use crate::clients::Format;
use crate::config::document::parse_on_own_stack;

/// One step on the way to a value.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Key(&'static str),
    /// One past the end of a list adds to it.
    Item(usize),
}

/// Ranges in rising order, each with the text that takes its place.
type Splices = Vec<(Range<usize>, String)>;

/// `text` with `value` at `path`. `None` unless the result means exactly that and no more.
pub fn put(text: &str, format: Format, path: &[Step], value: &Value) -> Option<String> {
    let mut expected = parse(text, format).ok()?;
    let old = get(&expected, path).as_array().cloned();
    set(&mut expected, path, value)?;
    let splices = match format {
        Format::Json => json::put(text, path, value),
        Format::Toml => toml::put(text, path, value),
        Format::Yaml => yaml::put(text, path, value),
    }?;
    if let (Some(old), Some(new), [(range, _)]) = (old, value.as_array(), splices.as_slice())
        && list::has_comment(&text[range.clone()], &old)
    {
        let read = |text: &str| Some(get(&parse(text, format).ok()?, path).clone());
        let edited = list::edit(text, range.start, &old, new, read)?;
        return (parse(&edited, format).ok()? == expected).then_some(edited);
    }
    let crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
    let mut edited = text.to_owned();
    for (range, new) in splices.into_iter().rev() {
        edited.replace_range(range, &if crlf { new.replace('\n', "\r\n") } else { new });
    }
    (parse(&edited, format).ok()? == expected).then_some(edited)
}

/// A file with nothing in it is null.
pub fn parse(text: &str, format: Format) -> Result<Value, String> {
    parse_on_own_stack(text, Some(format))
}

pub fn get<'a>(document: &'a Value, path: &[Step]) -> &'a Value {
    path.iter().fold(document, |at, step| match *step {
        Step::Key(key) => &at[key],
        Step::Item(index) => &at[index],
    })
}

pub fn set(at: &mut Value, path: &[Step], value: &Value) -> Option<()> {
    match (path, at) {
        ([], at) | (_, at @ Value::Null) => *at = nest(path, value),
        ([Step::Key(key), rest @ ..], Value::Object(map)) => {
            set(map.entry(*key).or_insert(Value::Null), rest, value)?;
        }
        ([Step::Item(index), rest @ ..], Value::Array(items)) => match items.get_mut(*index) {
            Some(item) => set(item, rest, value)?,
            None => items.push(nest(rest, value)),
        },
        _ => return None,
    }
    Some(())
}

/// The smallest value that has `value` at `path`.
fn nest(path: &[Step], value: &Value) -> Value {
    path.iter().rfold(value.clone(), |inner, step| match *step {
        Step::Key(key) => json!({ key: inner }),
        Step::Item(_) => json!([inner]),
    })
}

/// JSON on one line. Of strings and their lists, that is TOML and YAML too.
fn inline(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(", ")),
        _ => value.to_string(),
    }
}

/// Adds `lines` below the text, which ends with a line break afterwards only if it did before.
fn append(text: &str, lines: &str) -> Splices {
    let ended = text.is_empty() || text.ends_with('\n');
    let new = if ended { format!("{lines}\n") } else { format!("\n{lines}") };
    vec![(text.len()..text.len(), new)]
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    /// In these, `_` is a level of indent, `@` the place of a comment, and `$` any string.
    const LAYOUTS: [(Format, &str); 17] = [
        (Format::Json, ""),
        (Format::Json, "@\n"),
        (Format::Json, "{}"),
        (Format::Json, "{\"a\":$,\"s\":{\"b\":{}}}"),
        (Format::Json, "@\n{@\n_\"a\": $@\n}"),
        (Format::Json, "{\n_\"s\": {@\n__\"b\": [$],@\n__@\n_},\n\n_\"z\": 1.50,\n}@"),
        (Format::Json, "{\n_\"s\": { /* } */ }@\n}"),
        (Format::Toml, "@"),
        (Format::Toml, "a = $@\n\n[s.b]@\n_c = 0x10\n[z]\nq.a = 1\nr = 2\nq.b = 3"),
        (Format::Toml, "s = { b = { c = $ } }@"),
        (Format::Toml, "s.b.c = $@\n[[z]]"),
        (Format::Yaml, "@"),
        (Format::Yaml, "---\na: $@"),
        (Format::Yaml, "s:@\nz: 1"),
        (Format::Yaml, "'s':@\n_b:\n__c:\n__- $@\n\n@\nz: |\n_s:\n_# text\ny: 1"),
        (Format::Yaml, "s: &all\n_b: $@"),
        (Format::Yaml, "s: {b: $}@"),
    ];

    fn keeps(before: &str, after: &str) -> bool {
        let mut after = after.bytes();
        before.bytes().all(|byte| after.any(|other| other == byte))
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 300,
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn an_entry_is_added_and_updated_and_every_other_byte_stays(
            (format, layout) in select(LAYOUTS.to_vec()),
            indent in select(vec![" ", "  ", "    "]),
            newline in select(vec!["\n", "\r\n"]),
            ending in select(vec!["", "\n", "\n\n"]),
            comment in prop::option::of("[ -#%-~é]{0,12}"),
            string in "[ -~é日]{0,12}",
        ) {
            let opener = if format == Format::Json { "//" } else { "#" };
            let comment = comment.map(|it| format!(" {opener}{it}")).unwrap_or_default();
            let before = (layout.replace('_', indent).replace('@', &comment) + ending)
                .replace('$', &json!(string).to_string())
                .replace('\n', newline);
            let path = [Step::Key("s"), Step::Key("knockon"), Step::Key("command")];
            let entry = json!({"command": "OLD-PATH", "args": ["--root", string]});
            let added = put(&before, format, &path[..2], &entry);
            prop_assert!(added.as_ref().is_some_and(|it| keeps(&before, it)), "{before}\n{added:?}");
            let added = added.unwrap();
            if before.contains('\r') {
                prop_assert!(!added.replace("\r\n", "").contains('\n'), "{added:?}");
            }
            let removed = remove(&added, format, &path[..2], "knockon");
            let meaning = |text: &str| parse(text, format).unwrap();
            let is_gone = |it: &String| get(&meaning(it), &path[..2]).is_null() && meaning(it)["a"] == meaning(&before)["a"];
            prop_assert!(removed.as_ref().is_some_and(is_gone), "{added}\n{removed:?}");
            // Whether an empty container was there before cannot be told.
            if meaning(&before).as_object().is_some_and(|it| !it.is_empty() && it.get("s").is_none_or(|it| it.get("b").is_some())) {
                prop_assert_eq!(removed, Some(before.clone()));
            }
            // YAML in braces can be added to, and no more.
            if !layout.starts_with("s: {") {
                let updated = added.replace("\"OLD-PATH\"", &json!(string).to_string());
                prop_assert_eq!(put(&added, format, &path, &json!(string)), Some(updated));
            }
        }
    }
}
