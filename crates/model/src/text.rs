//! Bytes to text.

use std::borrow::Cow;

/// Decodes UTF-8, or UTF-16 after a byte order mark. The mark is dropped, and bytes that are not
/// valid become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first `letters` of `text`, and an ellipsis if it has more.
pub fn shortened(text: &str, letters: usize) -> String {
    match text.char_indices().nth(letters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Whether `name` stands in `text` other than as the start of a longer identifier.
pub fn holds_name(text: &str, name: &str) -> bool {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.match_indices(name).any(|(at, _)| !text[at + name.len()..].starts_with(is_word))
}

/// Byte offsets to line numbers.
#[derive(Default)]
pub struct LineIndex {
    newlines: Vec<usize>,
}

impl LineIndex {
    pub fn new(source: &str) -> Self {
        Self { newlines: memchr::memchr_iter(b'\n', source.as_bytes()).collect() }
    }

    /// Counted from 1.
    pub fn line(&self, offset: usize) -> u32 {
        self.newlines.partition_point(|&newline| newline < offset) as u32 + 1
    }
}
