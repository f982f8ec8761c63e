//! Go profiles: `mode: set`, then `path:line.column,line.column statements count` for each block.

use std::io::BufRead;

use knockon_model::MAX_LINE;

use crate::error::Fault;
use crate::records::{self, is_conflict_marker, is_positive, line_number};
use crate::sections::{Lines, Sections};

pub fn read(input: &mut dyn BufRead, sections: &mut Sections) -> Result<(), Fault> {
    sections.path_context.by_import_path = true;
    let mut open: Option<String> = None;
    let mut lines = Lines::default();
    records::for_each(input, |record| {
        if is_conflict_marker(record.text) {
            return Err(Fault::Conflict { line: record.line });
        }
        record.refuse_cr()?;
        let text = String::from_utf8_lossy(record.text);
        // Profiles that were joined repeat their mode.
        let mode = text.strip_prefix("mode:").map(str::trim);
        if text.is_empty() || matches!(mode, Some("set" | "count" | "atomic")) {
            return Ok(());
        }
        let block = Block::parse(&text)
            .ok_or_else(|| record.malformed("is not a block of a Go profile"))?;
        if block.last > MAX_LINE {
            return Err(Fault::LineNumber { line: record.line });
        }
        if open.as_deref() != Some(block.path)
            && let Some(path) = open.replace(block.path.to_owned())
        {
            sections.add(path, &mut lines);
        }
        if block.has_statements {
            lines.span(block.first, block.last, block.hit);
        }
        Ok(())
    })?;
    if let Some(path) = open {
        sections.add(path, &mut lines);
    }
    Ok(())
}

struct Block<'a> {
    path: &'a str,
    first: u32,
    last: u32,
    has_statements: bool,
    hit: bool,
}

impl<'a> Block<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (path, fields) = text.rsplit_once(':')?;
        let mut fields = fields.split_ascii_whitespace();
        let (start, end) = fields.next()?.split_once(',')?;
        let line = |position: &str| line_number(position.split_once('.')?.0);
        let block = Self {
            path,
            first: line(start)?,
            last: line(end)?,
            has_statements: is_positive(fields.next()?.as_bytes())?,
            hit: is_positive(fields.next()?.as_bytes())?,
        };
        (fields.next().is_none() && !path.is_empty() && block.first <= block.last).then_some(block)
    }
}
