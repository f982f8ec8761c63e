//! Tells the code of a source file from its strings and comments.

use std::ops::Range;

use knockon_model::Language;
use rustc_hash::FxHashMap;

use super::span;

pub struct LexedSource<'a> {
    /// The inside of each string and comment, in order.
    texts: Vec<Range<usize>>,
    /// How often the code uses each name.
    names: FxHashMap<&'a str, usize>,
}

impl<'a> LexedSource<'a> {
    pub fn of(source: &'a str, language: Language) -> Self {
        let mut code = Self { texts: Vec::new(), names: FxHashMap::default() };
        let mut at = 0;
        while at < source.len() {
            let name = span(source, at, is_in_name);
            if name > 0 {
                *code.names.entry(&source[at..at + name]).or_default() += 1;
                at += name;
            } else if let Some((inside, end)) = text_at(source.as_bytes(), at, language) {
                code.texts.push(inside);
                at = end;
            } else {
                at += 1;
            }
        }
        code
    }

    /// The inside of the string or comment that holds the byte `at`.
    pub fn text_around(&self, at: usize) -> Option<&Range<usize>> {
        let next = self.texts.partition_point(|text| text.end <= at);
        self.texts.get(next).filter(|text| text.start <= at)
    }

    pub fn uses_of(&self, name: &str) -> usize {
        self.names.get(name).copied().unwrap_or(0)
    }
}

pub fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// The inside and the end of the string, comment or regular expression that opens at `at`.
fn text_at(bytes: &[u8], at: usize, language: Language) -> Option<(Range<usize>, usize)> {
    use Language::{Go, Python, Rust};
    let until = |opener: usize, closer: &[u8], has_escapes: bool, spans_lines: bool| {
        let mut end = at + opener;
        while end < bytes.len() && !bytes[end..].starts_with(closer) {
            match bytes[end..] {
                [b'\n', ..] if !spans_lines => return Some((at + opener..end, end)),
                [b'\\', b'\r', b'\n', ..] if has_escapes => end += 3,
                [b'\\', _, ..] if has_escapes => end += 2,
                _ => end += 1,
            }
        }
        Some((at + opener..end, end + closer.len()))
    };
    let (before, rest) = bytes.split_at(at);
    match (language, rest) {
        (Python, [b'#', ..]) => until(1, b"\n", false, false),
        (Python, [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..]) => {
            until(3, &rest[..3], true, true)
        }
        (Python, [b'/' | b'`', ..]) => None,
        (_, [b'/', b'/', ..]) => until(2, b"\n", false, false),
        (_, [b'/', b'*', ..]) => until(2, b"*/", false, true),
        (Rust, [b'"', ..]) => {
            let hashes = before.iter().rev().take_while(|&&byte| byte == b'#').count();
            let is_raw = before[..at - hashes].ends_with(b"r");
            until(1, &[b"\"", &before[at - hashes..]].concat(), !is_raw, true)
        }
        (Rust, [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..]) => until(1, b"'", true, false),
        // A lifetime, or a division.
        (Rust, _) | (Go, [b'/', ..]) => None,
        (_, [b'"' | b'\'', ..]) => until(1, &rest[..1], true, false),
        (_, [b'`', ..]) => until(1, b"`", language != Go, true),
        (_, [b'/', ..]) => {
            let last = before.trim_ascii_end().last()?;
            b"=(,:[!&|?;".contains(last).then(|| until(1, b"/", true, false))?
        }
        _ => None,
    }
}
