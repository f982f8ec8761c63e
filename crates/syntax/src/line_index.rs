//! Byte offsets to line numbers.

#[derive(Default)]
pub(crate) struct LineIndex {
    newlines: Vec<usize>,
}

impl LineIndex {
    pub fn new(source: &str) -> Self {
        Self { newlines: memchr::memchr_iter(b'\n', source.as_bytes()).collect() }
    }

    /// Counted from 1.
    pub fn line(&self, offset: usize) -> u32 {
        self.newlines.partition_point(|&newline| newline < offset) as u32 + 1
    }
}
