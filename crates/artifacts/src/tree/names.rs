//! Types, and the names of the files that hold them.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::DateTime;

use super::layout::is_device;
use super::{Format, Result, TreeError};

const MAX_TYPE_LETTERS: usize = 64;
const MAX_NAME_BYTES: usize = 200;
/// Marks a folder's document whose plain name is that of a file in the folder.
pub const FOLDER_MARK: &str = "_folder-";
const STAMP: &str = "%Y-%m-%dT%H-%M-%S";

/// A kind of document, such as `test-plan`: lower-case words with hyphens between them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArtifactType(String);

impl ArtifactType {
    /// Takes `Test Plan` and `test_plan` too, and refuses whatever looks like a path.
    pub fn parse(typed: &str) -> Result<Self> {
        let lower = typed.trim().to_lowercase();
        let words = lower.split([' ', '_', '-']).filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("-");
        let is_valid = (1..=MAX_TYPE_LETTERS).contains(&name.chars().count())
            && name.chars().all(|letter| letter == '-' || letter.is_alphanumeric());
        if is_valid {
            Ok(Self(name))
        } else {
            Err(TreeError::BadType(typed.chars().take(100).collect()))
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ArtifactType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

pub fn file_name(pattern: &str, kind: &ArtifactType, format: Format) -> Result<String> {
    let name = pattern.replace("{type}", kind.as_str()).replace("{ext}", format.extension());
    let is_portable = name.len() <= MAX_NAME_BYTES
        && !name.ends_with(['.', ' '])
        && !name.contains(|letter: char| letter.is_control() || r#"/\:*?"<>|{}"#.contains(letter));
    if !is_portable || !is_document(&name) {
        return Err(TreeError::BadName(name));
    }
    Ok(if is_device(&name) { format!("_{name}") } else { name })
}

/// `summary-2025-01-01T10-15-00.md`, with `-2` and so on for further tries in one second.
pub fn stamped(name: &str, time: Timestamp, attempt: usize) -> String {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let count = if attempt > 1 { format!("-{attempt}") } else { String::new() };
    format!("{stem}-{}{count}{extension}", time.strftime(STAMP))
}

/// Nothing but Markdown and JSON is a document, whatever an index says.
pub fn is_document(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, it)| it.to_lowercase());
    !name.starts_with('.') && matches!(extension.as_deref(), Some("md" | "json"))
}

/// The type that a file's name suggests.
pub fn type_of(name: &str, pattern: &str) -> String {
    let name = name.strip_prefix(FOLDER_MARK).unwrap_or(name);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    // A conflict adds a time to the name.
    let is_stamp =
        |text: &str| text.starts_with(char::is_numeric) && DateTime::strptime(STAMP, text).is_ok();
    let stamp = (0..stem.len())
        .find(|&at| stem.get(at..at + "2025-01-01T10-15-00".len()).is_some_and(is_stamp));
    let stem = stamp.map_or(stem, |at| stem[..at].trim_end_matches('-'));
    let pattern = pattern.trim_end_matches(".{ext}").replace("{ext}", extension);
    let inner = pattern.split_once("{type}");
    let stem = inner
        .and_then(|(before, after)| stem.strip_prefix(before)?.strip_suffix(after))
        .unwrap_or(stem);
    ArtifactType::parse(stem).map_or_else(|_| stem.to_owned(), |kind| kind.0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_type_is_refused_or_gives_a_plain_name_that_leads_back(
            typed in r"[aB1é _-]{0,8}|[a./\\:\x00\n]{0,4}|NUL|com1",
            pattern in r"(ai-)?\{type\}(\.gen)?\.\{ext\}",
            attempt in 1..3usize,
        ) {
            if let Ok(kind) = ArtifactType::parse(&typed) {
                prop_assert_eq!(&ArtifactType::parse(kind.as_str()).unwrap(), &kind);
                let name = file_name(&pattern, &kind, Format::Json).unwrap();
                prop_assert!(!name.contains(['/', '\\', ':', '\0', '\n']) && !is_device(&name));
                prop_assert_eq!(type_of(&name, &pattern), kind.as_str());
                let later = stamped(&name, Timestamp::UNIX_EPOCH, attempt);
                prop_assert_eq!(type_of(&later, &pattern), kind.as_str());
            }
        }
    }
}
