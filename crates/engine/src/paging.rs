//! Cutting an answer's lists, and saying so.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

/// An operation's output.
pub trait Answer: Serialize + JsonSchema {
    /// The lists and maps that `limit` and `offset` apply to, as dotted paths.
    const LISTS: &'static [&'static str] = &[];
    /// A long text that they apply to instead, by characters.
    const TEXT: Option<&'static str> = None;
    /// Cuts further what an agent gets if it gives no `limit`.
    const SHORTEN: Option<fn(&mut Value)> = None;
}

/// A map whose entries keep their order, so that a cut drops the least important.
#[derive(Debug, Default, JsonSchema)]
#[schemars(inline, description = "", bound = "V: JsonSchema")]
pub struct Ranked<V>(#[schemars(with = "BTreeMap<String, V>")] pub Vec<(String, V)>);

impl<V: Serialize> Serialize for Ranked<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// Which part of each list is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Page {
    pub limit: Option<usize>,
    pub offset: usize,
}

impl Page {
    /// The wanted part of `items`, which is `usual` items long if there is no limit.
    pub fn slice<T>(self, items: &[T], usual: usize) -> &[T] {
        let rest = items.get(self.offset..).unwrap_or_default();
        &rest[..rest.len().min(self.limit.unwrap_or(usual))]
    }

    /// Cuts each of `lists`, and names what was left out under `omitted`.
    pub fn cut(self, answer: &mut Value, lists: &[&str]) {
        for list in lists {
            let Some(items) = answer.pointer_mut(&pointer(list)) else { continue };
            let total = length(items);
            match items {
                Value::Array(items) => *items = self.part(std::mem::take(items)).collect(),
                Value::Object(entries) => *entries = self.part(std::mem::take(entries)).collect(),
                _ => {}
            }
            let left_out = total - length(items);
            note_omitted(answer, list, left_out);
        }
    }

    /// Cuts the text in `field`, further if the answer would pass `bytes`, and counts the
    /// characters that were left out under `omitted`.
    pub(crate) fn cut_text(self, answer: &mut Value, field: &str, bytes: usize) {
        let Value::String(whole) = std::mem::replace(&mut answer[field], "".into()) else { return };
        let mut room = bytes.saturating_sub(answer.to_string().len()).max(bytes / 2);
        let fits = |letter: &char| {
            let weight = match letter {
                '"' | '\\' | '\n' | '\r' | '\t' => 2,
                ..' ' => r"\u0000".len(),
                _ => letter.len_utf8(),
            };
            room.checked_sub(weight).inspect(|left| room = *left).is_some()
        };
        let part: String = self.part(whole.chars()).take_while(fits).collect();
        let left_out = whole.chars().count() - part.chars().count();
        answer[field] = part.into();
        note_omitted(answer, field, left_out);
    }

    fn part<I: IntoIterator>(self, items: I) -> impl Iterator<Item = I::Item> {
        items.into_iter().skip(self.offset).take(self.limit.unwrap_or(usize::MAX))
    }
}

/// Drops items from the end of the heaviest list until the answer is about `bytes` long. Each
/// list keeps its first item.
pub(crate) fn shrink(answer: &mut Value, lists: &[&str], bytes: usize) {
    let mut excess = weight(answer).saturating_sub(bytes);
    while excess > 0 {
        let cuttable =
            |list: &&&str| answer.pointer(&pointer(list)).is_some_and(|items| length(items) > 1);
        let heaviest = lists
            .iter()
            .filter(cuttable)
            .max_by_key(|list| answer.pointer(&pointer(list)).map_or(0, weight));
        let Some(list) = heaviest else { return };
        let dropped = answer.pointer_mut(&pointer(list)).and_then(|items| match items {
            Value::Object(entries) => {
                let key = entries.keys().next_back()?.clone();
                Some(weight(&entries.shift_remove(&key)?) + key.len() + r#""":,"#.len())
            }
            _ => items.as_array_mut()?.pop().as_ref().map(weight),
        });
        excess = excess.saturating_sub(dropped.unwrap_or(excess));
        note_omitted(answer, list, 1);
    }
}

/// For what [`shrink`] cannot mend, such as one file with thousands of changed ranges. Halves the
/// heaviest list or text, at any depth, until the answer is at most `bytes` long.
pub(crate) fn trim(answer: &mut Value, bytes: usize) {
    while answer.to_string().len() > bytes {
        let Some((_, steps)) = heaviest_part(answer) else { return };
        let part = steps.iter().rev().try_fold(&mut *answer, |value, step| match value {
            Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
            _ => value.get_mut(step),
        });
        let dropped = match part {
            Some(Value::Array(items)) => items.split_off(items.len() / 2).len(),
            Some(Value::String(text)) => halve(text),
            _ => return,
        };
        let name = steps.into_iter().rev().collect::<Vec<_>>().join(".");
        note_omitted(answer, &name, dropped);
    }
}

/// Its weight, and the way to it, last step first.
fn heaviest_part(value: &Value) -> Option<(usize, Vec<String>)> {
    const SHORTEST_TEXT: usize = 200;
    let within = |step: String, child: &Value| {
        let (weight, mut steps) = heaviest_part(child)?;
        steps.push(step);
        Some((weight, steps))
    };
    match value {
        Value::String(text) if text.len() > SHORTEST_TEXT => Some((text.len(), Vec::new())),
        Value::Array(items) if items.len() > 1 => Some((value.to_string().len(), Vec::new())),
        Value::Array(items) => within("0".into(), items.first()?),
        Value::Object(fields) => {
            fields.iter().filter_map(|(key, child)| within(key.clone(), child)).max()
        }
        _ => None,
    }
}

/// Cuts after a comma or a space if it can, so that no number or word changes. Returns how many
/// characters went.
fn halve(text: &mut String) -> usize {
    let middle = text.floor_char_boundary(text.len() / 2);
    let end = text[..middle].rfind([',', ' ']).map_or(middle, |at| at + 1);
    let dropped = text.split_off(end).trim_end_matches('…').chars().count();
    text.push('…');
    dropped
}

pub(crate) fn weight(value: &Value) -> usize {
    value.to_string().len()
}

pub(crate) fn length_at(answer: &Value, list: &str) -> usize {
    answer.pointer(&pointer(list)).map_or(0, length)
}

fn length(items: &Value) -> usize {
    items.as_array().map(Vec::len).or(items.as_object().map(Map::len)).unwrap_or(0)
}

/// Adds to the count of what was left out of `part`.
fn note_omitted(answer: &mut Value, part: &str, count: usize) {
    if count > 0 {
        let total = &mut answer["omitted"][part];
        *total = (total.as_u64().unwrap_or(0) + count as u64).into();
    }
}

fn pointer(list: &str) -> String {
    format!("/{}", list.replace('.', "/"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_huge_text_at_any_depth_is_cut_between_its_numbers() {
        let lines = "1234,".repeat(1000);
        let mut answer = json!({"files": [{"lines": lines}]});
        trim(&mut answer, 1000);
        let kept = answer["files"][0]["lines"].as_str().unwrap().strip_suffix('…').unwrap();
        assert!(kept.ends_with(',') && kept.len() < 1000);
        assert_eq!(answer["omitted"]["files.0.lines"], lines.len() - kept.len());
    }

    #[test]
    fn an_offset_past_the_end_leaves_nothing() {
        let mut answer = json!({"a": [1, 2]});
        Page { limit: None, offset: 9 }.cut(&mut answer, &["a"]);
        assert_eq!(answer, json!({"a": [], "omitted": {"a": 2}}));
    }

    #[test]
    fn shrinking_takes_from_the_heaviest_list() {
        let mut answer = json!({"light": [1, 2, 3], "heavy": vec!["x".repeat(100); 10], "omitted": {"heavy": 5}});
        shrink(&mut answer, &["light", "heavy"], 400);
        assert_eq!(answer["light"], json!([1, 2, 3]));
        assert_eq!(answer["heavy"].as_array().unwrap().len(), 3);
        assert_eq!(answer["omitted"], json!({"heavy": 12}));
    }
}
