//! Tells a report's format by its content, since names such as `coverage.json` say little.

use std::io::BufRead;

use crate::error::Fault;
use crate::sections::Sections;
use crate::{go, json, lcov, xml};

#[derive(Clone, Copy)]
pub enum Format {
    Lcov,
    Go,
    /// Cobertura, Clover or JaCoCo.
    Xml,
    /// coverage.py, Istanbul or llvm-cov.
    Json,
}

/// What is often given in place of a report, by its first bytes.
const MISTAKES: [(&[u8], &str); 6] = [
    (b"SQLite format 3", "an SQLite database, such as coverage.py's own data file"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"PK\x03\x04", "a zip archive"),
    (b"version https://git-lfs", "a Git LFS pointer"),
    (b"[{", "a JSON array"),
    (b"[\n", "a JSON array"),
];

impl Format {
    /// The format of the report that starts with `head`.
    pub fn of(head: &[u8]) -> Result<Self, Fault> {
        let start = head.trim_ascii_start();
        if start.is_empty() {
            return Err(Fault::Empty);
        }
        if lcov::starts(start) {
            return Ok(Self::Lcov);
        }
        let mut lines = (1..).zip(head.split(|&byte| byte == b'\n'));
        if let Some((line, _)) = lines.find(|(_, text)| is_conflict_marker(text)) {
            return Err(Fault::Conflict { line });
        }
        if is_html(start) {
            return Err(Fault::Html);
        }
        match start {
            [b'<', ..] => Ok(Self::Xml),
            [b'{', ..] => Ok(Self::Json),
            _ if start.starts_with(b"mode:") => Ok(Self::Go),
            _ => {
                let mistake = MISTAKES.iter().find(|(magic, _)| start.starts_with(magic));
                Err(mistake.map_or(Fault::Unknown, |(_, what)| Fault::Unsupported(what)))
            }
        }
    }

    pub fn read(self, input: &mut dyn BufRead, sections: &mut Sections) -> Result<(), Fault> {
        match self {
            Self::Lcov => lcov::read(input, sections),
            Self::Go => go::read(input, sections),
            Self::Xml => xml::read(input, sections),
            Self::Json => json::read(input, sections),
        }
    }
}

pub fn is_conflict_marker(line: &[u8]) -> bool {
    line.starts_with(b"<<<<<<< ") || line.starts_with(b">>>>>>> ")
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
