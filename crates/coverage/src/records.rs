//! Splits a stream into lines, for the formats that have one record on each.

use std::io::{BufRead, ErrorKind};

use crate::error::Fault;

/// Far more than any path, or any name of a C++ template.
pub const MAX_RECORD_BYTES: usize = 1 << 20;

/// One line of a report, without the blanks around it.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub text: &'a [u8],
    pub line: u64,
    /// False for a last line with no line break, which may have been cut short.
    pub ended: bool,
}

impl Record<'_> {
    /// The fault of a record that does not parse.
    #[cold]
    pub fn malformed(self, problem: &'static str) -> Fault {
        if !self.ended {
            return Fault::Truncated { line: self.line };
        }
        let record = String::from_utf8_lossy(self.text).chars().take(60).collect();
        Fault::Malformed { line: self.line, record, problem }
    }
}

/// Visits each line where it lies in the reader's buffer. Only one that spans two is copied.
pub fn for_each(
    input: &mut dyn BufRead,
    mut visit: impl FnMut(Record) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut carried = Vec::new();
    let mut line = 1;
    loop {
        let chunk = match input.fill_buf() {
            Ok([]) => return visit(Record { text: carried.trim_ascii(), line, ended: false }),
            Ok(chunk) => chunk,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => return Err(error.into()),
        };
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', chunk) {
            let mut text = &chunk[start..end];
            if !carried.is_empty() {
                carry(&mut carried, text, line)?;
                text = &carried;
            }
            visit(Record { text: text.trim_ascii(), line, ended: true })?;
            carried.clear();
            (start, line) = (end + 1, line + 1);
        }
        carry(&mut carried, &chunk[start..], line)?;
        let length = chunk.len();
        input.consume(length);
    }
}

fn carry(carried: &mut Vec<u8>, more: &[u8], line: u64) -> Result<(), Fault> {
    if carried.len() + more.len() > MAX_RECORD_BYTES {
        return Err(Fault::LongRecord { line });
    }
    carried.extend_from_slice(more);
    Ok(())
}
