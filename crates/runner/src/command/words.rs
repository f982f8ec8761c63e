//! The options in a runner's command line.

use std::ffi::OsString;
use std::path::Path;

#[derive(Debug, Default)]
pub struct Words(pub Vec<String>);

impl Words {
    /// Whether an option with any of these names is given, with a value or without.
    pub fn has(&self, names: &[&str]) -> bool {
        self.0.iter().any(|word| names.contains(&word.split('=').next().unwrap_or(word)))
    }

    /// Like [`has`](Self::has), for a flag that `=false` turns off.
    pub fn is_on(&self, names: &[&str]) -> bool {
        let last =
            self.0.iter().rfind(|word| names.contains(&word.split('=').next().unwrap_or("")));
        last.is_some_and(|word| !word.ends_with("=false"))
    }

    pub fn values(&self, names: &[&str]) -> Vec<&str> {
        let values =
            self.0.iter().enumerate().filter_map(|(at, word)| match word.split_once('=') {
                Some((name, value)) => names.contains(&name).then_some(value),
                None if names.contains(&word.as_str()) => self.0.get(at + 1).map(String::as_str),
                None => None,
            });
        values.collect()
    }

    pub fn value(&self, names: &[&str]) -> Option<&str> {
        self.values(names).pop()
    }

    pub fn first(&self) -> &str {
        self.0.first().map_or("", String::as_str)
    }
}

/// `prefix` and `path` as one word, whatever the path's encoding.
pub fn with_path(prefix: &str, path: &Path) -> OsString {
    let mut word = OsString::from(prefix);
    word.push(path);
    word
}

/// A program without its folder, its version and its extension.
pub fn name(word: &str) -> &str {
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let file = file.split('@').next().unwrap_or(file);
    [".exe", ".cmd", ".js", ".mjs"].iter().find_map(|end| file.strip_suffix(end)).unwrap_or(file)
}

/// An inherited environment variable's value, or nothing.
pub fn variable(name: &str) -> String {
    std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned()
}
