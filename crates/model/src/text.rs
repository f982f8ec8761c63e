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
