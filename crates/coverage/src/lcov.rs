//! LCOV tracefiles: `SF:path`, then `DA:line,count[,checksum]` for each line, then `end_of_record`.
//!
//! Producers disagree about `LF` and `LH`, so only the `DA` records count.

use std::io::BufRead;

use knockon_model::MAX_LINE;

use crate::error::Fault;
use crate::records::{self, Record, is_conflict_marker, is_positive};
use crate::sections::{Lines, Sections};

pub fn read(input: &mut dyn BufRead, sections: &mut Sections) -> Result<(), Fault> {
    let mut parser = Parser { sections, path: None, lines: Lines::default(), has_totals: false };
    let mut last = 0;
    records::for_each(input, |record| {
        if record.text.is_empty() {
            return Ok(());
        }
        last = record.line;
        parser.take(record)
    })?;
    parser.refuse_cut_section(last)?;
    parser.close();
    Ok(())
}

/// Whether `head` is the start of a tracefile.
pub fn starts(head: &[u8]) -> bool {
    let mut lines = head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"#"));
    first.is_some_and(|line| matches!(line.get(..3), Some(b"TN:" | b"SF:" | b"KF:" | b"DA:")))
}

struct Parser<'a> {
    sections: &'a mut Sections,
    /// The file of the open section.
    path: Option<String>,
    lines: Lines,
    /// Whether `LF` or `LH` has followed the last line of the open section.
    has_totals: bool,
}

impl Parser<'_> {
    #[inline]
    fn take(&mut self, record: Record) -> Result<(), Fault> {
        match record.text {
            [b'D', b'A', b':', fields @ ..] => self.line(record, fields),
            // Most of what is not a line: branches and functions.
            [b'B', b'R', b'D', b'A', b':', ..] | [b'F', b'N', b':' | b'D', ..] => Ok(()),
            _ => self.other(record),
        }
    }

    #[inline]
    fn line(&mut self, record: Record, fields: &[u8]) -> Result<(), Fault> {
        let Some((line, hit)) = line_and_hit(fields) else {
            return Err(record.malformed("is not DA:line,count"));
        };
        if line > MAX_LINE {
            return Err(Fault::LineNumber { line: record.line });
        }
        if self.path.is_none() {
            return Err(record.malformed("has no SF record before it"));
        }
        self.lines.record(line, hit);
        self.has_totals = false;
        Ok(())
    }

    #[inline(never)]
    fn other(&mut self, record: Record) -> Result<(), Fault> {
        let mut text = record.text;
        record.refuse_cr()?;
        // `cat` puts the next report on this line if the first has no final line break.
        if let Some(rest) = text.strip_prefix(b"end_of_record") {
            self.close();
            text = rest;
        }
        match text {
            [] | [b'#', ..] => {}
            [b'S' | b'K', b'F', b':', path @ ..] => {
                let path = path.trim_ascii();
                if path.is_empty() {
                    return Err(record.malformed("names no file"));
                }
                self.refuse_cut_section(record.line)?;
                self.close();
                self.path = Some(String::from_utf8_lossy(path).into_owned());
            }
            // An `SF` that ran into this line would give its lines to the file before it.
            [b'L', b'F' | b'H', b':', total @ ..] => {
                if total.contains(&b':') {
                    return Err(record.malformed("has two records on one line"));
                }
                self.has_totals = true;
            }
            _ if is_conflict_marker(text) => return Err(Fault::Conflict { line: record.line }),
            // Each version of the format adds records; none changes what `DA` means.
            _ if is_record(text) => {}
            _ => return Err(record.malformed("is not an LCOV record")),
        }
        Ok(())
    }

    /// The totals come after the lines, so they show as well as an end does that none is missing.
    fn refuse_cut_section(&self, line: u64) -> Result<(), Fault> {
        if self.path.is_some() && !self.has_totals {
            Err(Fault::Truncated { line })
        } else {
            Ok(())
        }
    }

    fn close(&mut self) {
        if let Some(path) = self.path.take() {
            self.sections.add(path, &mut self.lines);
        }
        self.has_totals = false;
    }
}

fn is_record(text: &[u8]) -> bool {
    let name = text.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
    name >= 2 && text.get(name) == Some(&b':') && !text.starts_with(b"DA:")
}

/// Reads `line,count[,checksum]`. A line number too large for its type saturates.
#[inline]
fn line_and_hit(fields: &[u8]) -> Option<(u32, bool)> {
    let mut line = 0u32;
    let mut rest = fields;
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        line = line.saturating_mul(10).saturating_add(u32::from(digit - b'0'));
        rest = tail;
    }
    if rest.len() == fields.len() {
        return None;
    }
    let count = rest.strip_prefix(b",")?;
    let hit = match count {
        b"0" => false,
        [b'1'..=b'9', more @ ..] if more.iter().all(u8::is_ascii_digit) => true,
        _ => is_positive(count.split(|&byte| byte == b',').next()?)?,
    };
    Some((line, hit))
}
