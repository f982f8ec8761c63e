//! Counts the bytes of a report as they are read.

use std::io::{self, Read};

use knockon_model::Progress;

/// How much of a report tells its format, and how much is read at a time.
pub const CHUNK_BYTES: usize = 64 << 10;

pub struct ProgressReader<'a, R> {
    pub reader: R,
    pub progress: &'a Progress,
}

impl<R: Read> Read for ProgressReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.reader.read(buffer).inspect(|&bytes| self.progress.advance(bytes as u64))
    }
}
