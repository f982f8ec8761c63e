//! Splits a stream into lines, for the formats that have one record on each.

use std::io::{BufRead, ErrorKind};

use crate::error::{Fault, MAX_RECORD_BYTES};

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

    /// Lines that end in CR alone would be read as one record.
    pub fn refuse_cr(self) -> Result<(), Fault> {
        if self.text.contains(&b'\r') {
            let whole = Record { ended: true, ..self };
            return Err(whole.malformed("has lines that end in CR alone, not in LF or CRLF"));
        }
        Ok(())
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
        for end in line_breaks(chunk) {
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

pub fn is_conflict_marker(line: &[u8]) -> bool {
    line.starts_with(b"<<<<<<< ") || line.starts_with(b">>>>>>> ")
}

/// Whether a count is a hit. Counts also come negative, after an overflow, and as `1e+06`.
pub fn is_positive(count: &[u8]) -> Option<bool> {
    let count: f64 = str::from_utf8(count.trim_ascii()).ok()?.parse().ok()?;
    (!count.is_nan()).then_some(count > 0.0)
}

/// Reads a line number. One that is too large for its type saturates.
pub fn line_number(digits: &str) -> Option<u32> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(u32::MAX))
}

fn carry(carried: &mut Vec<u8>, more: &[u8], line: u64) -> Result<(), Fault> {
    if carried.len() + more.len() > MAX_RECORD_BYTES {
        return Err(Fault::LongRecord { line });
    }
    carried.extend_from_slice(more);
    Ok(())
}

/// Where each `\n` is. Records are about ten bytes long, so a search for each would be all set-up:
/// this marks the breaks of 64 bytes at once.
fn line_breaks(chunk: &[u8]) -> impl Iterator<Item = usize> {
    let (mut next, mut marks) = (0, 0u64);
    std::iter::from_fn(move || {
        while marks == 0 {
            let rest = chunk.get(next..)?;
            marks = rest.first_chunk().map_or_else(
                || memchr::memchr_iter(b'\n', rest).map(|at| 1 << at).sum(),
                mark_breaks,
            );
            next += 64;
        }
        let at = next - 64 + marks.trailing_zeros() as usize;
        marks &= marks - 1;
        Some(at)
    })
}

#[inline]
fn mark_breaks(block: &[u8; 64]) -> u64 {
    // The comparison becomes vector instructions; the product gathers eight flags in its top byte.
    let flags = block.map(|byte| u8::from(byte == b'\n'));
    flags.as_chunks().0.iter().rev().fold(0, |marks, &word| {
        marks << 8 | u64::from_le_bytes(word).wrapping_mul(0x0102_0408_1020_4080) >> 56
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn line_breaks_agree_with_memchr(text in "[a\nÊ]{0,200}") {
            let bytes = text.as_bytes();
            prop_assert!(line_breaks(bytes).eq(memchr::memchr_iter(b'\n', bytes)));
        }
    }
}
