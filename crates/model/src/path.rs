//! Paths inside the project.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A path relative to the root, with `/` between its parts and no `.`, `..` or empty part.
///
/// The root itself is the empty path, and is shown as `.`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, JsonSchema)]
#[schemars(inline, description = "")]
pub struct RepoPath(#[schemars(with = "String")] Arc<str>);

impl RepoPath {
    pub fn root() -> Self {
        Self::default()
    }

    /// Wraps a path that is already in normal form, such as one from the walk or from git.
    pub fn from_normal(path: &str) -> Self {
        Self(path.into())
    }

    /// Normalises a relative path, taking `\` as a separator too. `None` if it is absolute or
    /// climbs out of the root.
    pub fn parse(path: &str) -> Option<Self> {
        let path = path.replace('\\', "/");
        let has_drive =
            matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
        if has_drive { None } else { Self::root().join(&path) }
    }

    /// The path that `relative` names when read from this folder. `None` if `relative` is
    /// absolute or climbs out of the root.
    pub fn join(&self, relative: &str) -> Option<Self> {
        let mut joined = self.0.to_string();
        Self::push(&mut joined, relative).then(|| Self(joined.into()))
    }

    /// [`join`](Self::join) into a caller's buffer that holds the folder, for hot loops.
    /// Returns false, leaving the buffer unspecified, where `join` gives `None`.
    pub fn push(folder: &mut String, relative: &str) -> bool {
        if relative.starts_with('/') {
            return false;
        }
        for part in relative.split('/') {
            match part {
                "" | "." => {}
                ".." if folder.is_empty() => return false,
                ".." => folder.truncate(folder.rfind('/').unwrap_or(0)),
                _ => {
                    if !folder.is_empty() {
                        folder.push('/');
                    }
                    folder.push_str(part);
                }
            }
        }
        true
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The folder that holds this path; empty at the top.
    pub fn folder(&self) -> &str {
        parent(&self.0)
    }

    /// Every folder above this path, nearest first, ending with the root (`""`).
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        let inner = self.0.rmatch_indices('/').map(|(at, _)| &self.0[..at]);
        inner.chain((!self.is_root()).then_some(""))
    }

    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// What follows the last dot of the name. A dotfile such as `.env` has none.
    pub fn extension(&self) -> Option<&str> {
        let (stem, extension) = self.name().rsplit_once('.')?;
        (!stem.is_empty()).then_some(extension)
    }

    /// Whether this is `folder` or lies below it.
    pub fn is_in(&self, folder: &str) -> bool {
        self.relative_to(folder).is_some()
    }

    /// The rest of this path below `folder`; empty for the folder itself.
    pub fn relative_to(&self, folder: &str) -> Option<&str> {
        below(&self.0, folder)
    }

    fn shown(&self) -> &str {
        if self.is_root() { "." } else { &self.0 }
    }
}

/// [`RepoPath::folder`] for a path in normal form that is not wrapped.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The same for [`RepoPath::relative_to`].
pub fn below<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    match path.strip_prefix(folder)? {
        rest if folder.is_empty() || rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

impl Deref for RepoPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for RepoPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl PartialEq<&str> for RepoPath {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.shown())
    }
}

impl fmt::Debug for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.shown(), f)
    }
}

impl Serialize for RepoPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.shown())
    }
}

impl<'de> Deserialize<'de> for RepoPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::root()
            .join(&text)
            .ok_or_else(|| serde::de::Error::custom(format!("{text} is outside the project")))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn spellings_of_one_path_are_equal() {
        for spelling in ["a/b.py", "./a/b.py", "a\\b.py", "a//x/../b.py"] {
            assert_eq!(RepoPath::parse(spelling).unwrap(), "a/b.py");
        }
    }

    #[test]
    fn paths_outside_the_root_are_refused() {
        for outside in ["..", "a/../../b", "/etc/passwd", "C:\\x", "\\\\host\\share"] {
            assert_eq!(RepoPath::parse(outside), None, "{outside}");
        }
    }

    #[test]
    fn a_folder_does_not_hold_its_longer_namesake() {
        let path = RepoPath::from_normal("src2/a/b.py");
        assert!(!path.is_in("src"));
        assert_eq!(path.relative_to("src2"), Some("a/b.py"));
        assert_eq!(path.folders().collect::<Vec<_>>(), ["src2/a", "src2", ""]);
    }

    proptest! {
        #[test]
        fn parsed_paths_are_normal_and_survive_json(text in "[ab./\\\\ é]{0,16}") {
            if let Some(path) = RepoPath::parse(&text) {
                prop_assert!(path.is_root() || path.split('/').all(|part| !["", ".", ".."].contains(&part)));
                let json = serde_json::to_string(&path).unwrap();
                prop_assert_eq!(serde_json::from_str::<RepoPath>(&json).unwrap(), path);
            }
        }
    }
}
