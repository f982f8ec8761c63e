//! Watches the bytes of an XML or JSON report for what its parser would pass over.

use std::io::{self, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::error::{Fault, MAX_DEPTH, MAX_STRING_BYTES};
use crate::records::is_conflict_marker;

const MARKER_BYTES: usize = "<<<<<<< ".len();

/// Valid UTF-8 with no conflict marker. A read that finds otherwise fails with a [`Fault`].
pub struct CheckedReader<R> {
    input: DecodeReaderBytes<R, Vec<u8>>,
    /// The line that has been read up to, which is ahead of the parser by a buffer.
    pub line: u64,
    /// Whether the parser has asked for more than there is.
    pub is_exhausted: bool,
    line_start: Vec<u8>,
    json: Option<JsonLimits>,
}

impl<R: Read> CheckedReader<R> {
    pub fn xml(input: R) -> BufReader<Self> {
        Self::buffered(input, None)
    }

    pub fn json(input: R) -> BufReader<Self> {
        Self::buffered(input, Some(JsonLimits::default()))
    }

    fn buffered(input: R, json: Option<JsonLimits>) -> BufReader<Self> {
        let input = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).build(input);
        BufReader::with_capacity(
            64 << 10,
            Self { input, line: 1, is_exhausted: false, line_start: Vec::new(), json },
        )
    }

    /// The cause of a parser's `fault`: it may have met the first half of a marker.
    pub fn explain(&mut self, fault: Fault) -> Fault {
        match self.read_exact(&mut [0; MARKER_BYTES]).map_err(Fault::from) {
            Err(conflict @ Fault::Conflict { .. }) => conflict,
            _ => fault,
        }
    }

    fn inspect(&mut self, chunk: &[u8]) -> Result<(), Fault> {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', chunk).chain([chunk.len()]) {
            let wanted = MARKER_BYTES - self.line_start.len();
            self.line_start.extend_from_slice(&chunk[start..end.min(start + wanted)]);
            if is_conflict_marker(&self.line_start) {
                return Err(Fault::Conflict { line: self.line });
            }
            if end < chunk.len() {
                self.line_start.clear();
                (start, self.line) = (end + 1, self.line + 1);
            }
        }
        self.json.as_mut().map_or(Ok(()), |limits| limits.check(chunk))
    }
}

impl<R: Read> Read for CheckedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.is_exhausted = length == 0;
        self.inspect(&buffer[..length]).map_err(io::Error::other)?;
        Ok(length)
    }
}

/// `serde_json` limits neither strings nor the depth of a value that it skips.
#[derive(Default)]
struct JsonLimits {
    depth: usize,
    /// The length so far of the open string.
    string: Option<usize>,
    escaped: bool,
}

impl JsonLimits {
    fn check(&mut self, chunk: &[u8]) -> Result<(), Fault> {
        for &byte in chunk {
            match (self.string, byte) {
                (Some(MAX_STRING_BYTES), _) => return Err(Fault::LongString),
                (Some(_), b'"') if !self.escaped => self.string = None,
                (Some(length), _) => {
                    self.escaped = byte == b'\\' && !self.escaped;
                    self.string = Some(length + 1);
                }
                (None, b'"') => self.string = Some(0),
                (None, b'[' | b'{') if self.depth == MAX_DEPTH => return Err(Fault::TooDeep),
                (None, b'[' | b'{') => self.depth += 1,
                (None, b']' | b'}') => self.depth = self.depth.saturating_sub(1),
                (None, _) => {}
            }
        }
        Ok(())
    }
}
