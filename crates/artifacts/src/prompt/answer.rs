//! Reads a model's answer, which is trusted no more than any other input.

use knockon_model::Explain;
use serde_json::Value;

use super::{Format, MAX_TYPES, Order};
use crate::tree::is_device;

const NAME_LETTERS: usize = 48;
const SUMMARY_LETTERS: usize = 600;

/// All the documents that were asked for.
#[derive(Debug, PartialEq, Eq)]
pub struct Drafts {
    pub summary: String,
    pub documents: Vec<Draft>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Draft {
    /// A type that was asked for, or the model's name for it in `a-z`, `0-9` and `-`.
    pub kind: String,
    pub content: String,
}

/// Finishes "the model's answer …".
#[derive(Debug, thiserror::Error)]
#[error("the model's answer {0}")]
pub struct UnusableAnswer(String);

impl Explain for UnusableAnswer {
    fn code(&self) -> &'static str {
        "MODEL_ANSWER_INVALID"
    }

    fn help(&self) -> String {
        "nothing was written; try again, or choose a model that supports structured output".into()
    }
}

impl Order {
    /// One unusable document refuses the whole answer, so that a part never passes for all.
    pub fn read(&self, answer: &str) -> Result<Drafts, UnusableAnswer> {
        let answer: Value = serde_json::from_str(unfenced(answer))
            .map_err(|error| UnusableAnswer(format!("is not JSON: {error}")))?;
        let given = named_contents(&answer["artifacts"])?;
        let chosen = if self.types.is_empty() { as_named(given)? } else { self.as_asked(&given)? };
        let draft = |(kind, content): (String, &Value)| match document(content, self.format) {
            Ok(content) => Ok(Draft { kind, content }),
            Err(fault) => Err(UnusableAnswer(format!("has a `{kind}` that {fault}"))),
        };
        let summary = answer["summary"].as_str().unwrap_or_default().trim();
        Ok(Drafts {
            summary: summary.chars().take(SUMMARY_LETTERS).collect(),
            documents: chosen.into_iter().map(draft).collect::<Result<_, _>>()?,
        })
    }

    fn as_asked<'a>(
        &self,
        given: &[(&str, &'a Value)],
    ) -> Result<Vec<(String, &'a Value)>, UnusableAnswer> {
        let find = |kind: &String| {
            let exact = given.iter().find(|(name, _)| name == kind);
            let found = exact.or_else(|| given.iter().find(|(name, _)| slug(name) == *kind));
            let (_, content) = found.ok_or_else(|| UnusableAnswer(format!("has no `{kind}`")))?;
            Ok((kind.clone(), *content))
        };
        self.types.iter().map(find).collect()
    }
}

/// Not every server enforces the schema, so either of its two shapes is taken.
fn named_contents(artifacts: &Value) -> Result<Vec<(&str, &Value)>, UnusableAnswer> {
    match artifacts {
        Value::Object(map) if !map.is_empty() => {
            Ok(map.iter().map(|(name, content)| (name.as_str(), content)).collect())
        }
        Value::Array(list) if !list.is_empty() => Ok(list
            .iter()
            .map(|item| (item["type"].as_str().unwrap_or_default(), &item["content"]))
            .collect()),
        _ => Err(UnusableAnswer("holds no artifact".to_owned())),
    }
}

/// Names that come out the same are numbered, so that no document replaces another.
fn as_named<'a>(given: Vec<(&str, &'a Value)>) -> Result<Vec<(String, &'a Value)>, UnusableAnswer> {
    if given.len() > MAX_TYPES {
        let count = given.len();
        return Err(UnusableAnswer(format!("holds {count} artifacts; the limit is {MAX_TYPES}")));
    }
    let mut named: Vec<(String, &Value)> = Vec::new();
    for (name, content) in given {
        let stem = slug(name);
        let (mut kind, mut number) = (stem.clone(), 1);
        while named.iter().any(|(taken, _)| *taken == kind) {
            number += 1;
            kind = format!("{stem}-{number}");
        }
        named.push((kind, content));
    }
    Ok(named)
}

/// Any text as a name that is safe in a path on every system.
fn slug(name: &str) -> String {
    let name = name.trim().to_ascii_lowercase();
    let name = name.trim_end_matches(".md").trim_end_matches(".json");
    let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    slug.truncate(NAME_LETTERS);
    let slug = slug.trim_end_matches('-');
    match slug {
        "" => "document".to_owned(),
        _ if is_device(slug) => format!("{slug}-document"),
        _ => slug.to_owned(),
    }
}

/// The error finishes "a document that …".
fn document(content: &Value, format: Format) -> Result<String, String> {
    let pretty = |value: &Value| match value {
        Value::Object(_) | Value::Array(_) => Ok(format!("{value:#}\n")),
        _ => Err("is not a JSON object or array".to_owned()),
    };
    match (content, format) {
        (Value::String(text), _) if text.trim().is_empty() => Err("is empty".to_owned()),
        (Value::String(text), _) if text.contains('\0') => Err("holds a NUL".to_owned()),
        (Value::String(text), Format::Markdown) => Ok(format!("{}\n", text.trim_end())),
        (Value::String(text), Format::Json) => match serde_json::from_str(unfenced(text)) {
            Ok(value) => pretty(&value),
            Err(error) => Err(format!("is not valid JSON: {error}")),
        },
        (value, Format::Json) => pretty(value),
        (_, Format::Markdown) => Err("is not text".to_owned()),
    }
}

/// Models often wrap JSON in a code block.
fn unfenced(text: &str) -> &str {
    let text = text.trim_start_matches('\u{feff}').trim();
    let inner = || Some(text.strip_prefix("```")?.strip_suffix("```")?.split_once('\n')?.1);
    inner().unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #[test]
        fn any_names_become_distinct_safe_types(
            names in prop::collection::vec("(\\.\\.|/|\\\\|a|A|-|2|é|\0| |nul|\\.md|x{30}){0,5}", 1..MAX_TYPES),
        ) {
            let order = Order {
                prompt: String::new(),
                types: Vec::new(),
                format: Format::Markdown,
            };
            let artifacts: Vec<_> = names.iter().map(|it| json!({"type": it, "content": "x"})).collect();
            let drafts = order.read(&json!({"artifacts": artifacts}).to_string()).unwrap();
            let kinds: BTreeSet<_> = drafts.documents.into_iter().map(|it| it.kind).collect();
            prop_assert_eq!(kinds.len(), names.len());
            for kind in kinds {
                let is_word = |word: &str| {
                    !word.is_empty() && word.bytes().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9'))
                };
                prop_assert!(kind.split('-').all(is_word) && kind != "nul" && kind.len() < 52, "{}", kind);
            }
        }
    }
}
