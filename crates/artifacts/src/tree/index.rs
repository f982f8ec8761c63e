//! `.index.json`: writing it, and reading what can be read of it.

use knockon_model::{RepoPath, text};
use serde::Deserialize;
use serde_json::{Deserializer, Value};

use super::disk::Disk;
use super::{Entry, Result, TreeError};

pub const MAX_INDEX_BYTES: u64 = 256 << 20;
const VERSION: u64 = 1;

#[derive(Debug, Default)]
pub struct Index {
    pub entries: Vec<Entry>,
    pub damage: Option<String>,
}

#[derive(Deserialize)]
struct Stored {
    version: u64,
    artifacts: Vec<Entry>,
}

impl Index {
    pub fn read(disk: &Disk, path: &RepoPath) -> Result<Self> {
        if !disk.exists(path) {
            return Ok(Self::default());
        }
        Self::parse(&text::decode(&disk.read(path, MAX_INDEX_BYTES)?), path)
    }

    fn parse(text: &str, path: &RepoPath) -> Result<Self> {
        let cause = match serde_json::from_str::<Stored>(text) {
            Ok(Stored { version: VERSION, artifacts }) => {
                return Ok(Self { entries: artifacts, damage: None });
            }
            Ok(Stored { version, .. }) => format!("there is no version {version}"),
            Err(error) => error.to_string(),
        };
        let (sides, damage) = match sides(text) {
            Some(sides) => (sides.to_vec(), format!("{path} has a merge conflict")),
            None => (vec![text.to_owned()], format!("{path} is damaged ({cause})")),
        };
        let version = |side: &String| serde_json::from_str::<Value>(side).ok()?["version"].as_u64();
        if let Some(version) = sides.iter().filter_map(version).find(|it| *it > VERSION) {
            return Err(TreeError::NewerIndex { path: path.clone(), version });
        }
        let entries = sides.iter().flat_map(|side| whole_entries(side)).collect();
        Ok(Self { entries, damage: Some(damage) })
    }
}

/// An entry to a line: spread over several, entries look alike, and git's merge mixes them up.
pub fn render(entries: Vec<&Entry>) -> serde_json::Result<String> {
    let line = |entry| serde_json::to_string(entry).map(|json| format!("\n    {json}"));
    let lines = entries.into_iter().map(line).collect::<serde_json::Result<Vec<_>>>()?.join(",");
    Ok(format!("{{\n  \"version\": {VERSION},\n  \"artifacts\": [{lines}\n  ]\n}}\n"))
}

/// Whether knockon could have written this index, in any formatting. Writing over another one
/// would drop what could not be read, and the fields that only another tool knows.
pub fn is_ours(text: &str) -> bool {
    let reads_back = || -> serde_json::Result<bool> {
        let stored: Stored = serde_json::from_str(text)?;
        let again = render(stored.artifacts.iter().collect())?;
        Ok(again == text || again.parse::<Value>()? == text.parse::<Value>()?)
    };
    reads_back().unwrap_or(false)
}

/// The text as each side of a merge had it; `None` if it holds no conflict.
fn sides(text: &str) -> Option<[String; 2]> {
    let (mut sides, mut open, mut conflicted) = ([String::new(), String::new()], 0..2, false);
    for line in text.split_inclusive('\n') {
        match line.get(..7) {
            Some("<<<<<<<") => (open, conflicted) = (0..1, true),
            Some("|||||||") => open = 0..0,
            Some("=======") => open = 1..2,
            Some(">>>>>>>") => open = 0..2,
            _ => sides[open.clone()].iter_mut().for_each(|side| side.push_str(line)),
        }
    }
    conflicted.then_some(sides)
}

/// The entries that are intact, whatever lies between them.
fn whole_entries(text: &str) -> impl Iterator<Item = Entry> {
    // A parse error is located by counting lines from the start of its input, which is here.
    text.match_indices('{')
        .filter_map(|(at, _)| Entry::deserialize(&mut Deserializer::from_str(&text[at..])).ok())
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use proptest::prelude::*;

    use super::super::layout::INDEX;
    use super::*;

    proptest! {
        #[test]
        fn a_cut_index_keeps_the_entries_before_the_cut(prompt in r#"[{}"<=\n\\a]{0,20}"#, cut in 0..700usize) {
            let found = Entry::found(RepoPath::root(), "summary".into(), Timestamp::UNIX_EPOCH);
            let entry = Entry { prompt: Some(prompt), ..found };
            let whole = render(vec![&entry; 3]).unwrap();
            let text = &whole[..cut.min(whole.len())];
            let index = Index::parse(text, &RepoPath::from_normal(INDEX)).unwrap();
            prop_assert_eq!(index.entries.len(), text.matches(&serde_json::to_string(&entry).unwrap()).count());
            prop_assert_eq!(index.damage.is_none(), text.trim_end() == whole.trim_end());
            prop_assert_eq!(is_ours(text), index.damage.is_none());
            prop_assert!(index.entries.iter().all(|it| it.prompt == entry.prompt));
        }
    }
}
