//! Tells a report's format by its content, since names such as `coverage.json` say little.

use std::io::BufRead;

use crate::error::Fault;
use crate::records::is_conflict_marker;
use crate::sections::Sections;
use crate::{go, json, lcov, xml};

type Parser = fn(&mut dyn BufRead, &mut Sections) -> Result<(), Fault>;

/// What is often given in place of a report, by its first bytes.
const MISTAKES: [(&[u8], &str); 6] = [
    (b"SQLite format 3", "an SQLite database, such as coverage.py's own data file"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"PK\x03\x04", "a zip archive"),
    (b"version https://git-lfs", "a Git LFS pointer"),
    (b"[{", "a JSON array"),
    (b"[\n", "a JSON array"),
];

/// The parser for the report that starts with `head`.
pub fn parser_for(head: &[u8]) -> Result<Parser, Fault> {
    let start = head.trim_ascii_start();
    if start.is_empty() {
        return Err(Fault::Empty);
    }
    if lcov::starts(start) {
        return Ok(lcov::read);
    }
    let mut lines = (1..).zip(head.split(|&byte| byte == b'\n'));
    if let Some((line, _)) = lines.find(|(_, text)| is_conflict_marker(text)) {
        return Err(Fault::Conflict { line });
    }
    if is_html(start) {
        return Err(Fault::Html);
    }
    match start {
        [b'<', ..] => Ok(xml::read),
        [b'{', ..] => Ok(json::read),
        _ if start.starts_with(b"mode:") => Ok(go::read),
        _ => {
            let mistake = MISTAKES.iter().find(|(magic, _)| start.starts_with(magic));
            Err(mistake.map_or(Fault::Unknown, |(_, what)| Fault::Unsupported(what)))
        }
    }
}

/// Whether the first element, after any declaration and comments, is one that starts a page.
fn is_html(start: &[u8]) -> bool {
    let mut tags = start.split(|&byte| byte == b'<');
    if tags.next() != Some(b"") {
        return false;
    }
    let first = tags.find(|tag| !tag.starts_with(b"?") && !tag.starts_with(b"!--"));
    let first = first.unwrap_or_default().to_ascii_lowercase();
    ["!doctype html", "html", "head", "body"].iter().any(|name| first.starts_with(name.as_bytes()))
}
