//! The output of `llvm-cov export`. A segment gives the count from its place to the next one's.

use serde::{Deserialize, Deserializer};

use super::values::{Hit, Line, each_item};
use crate::sections::Lines;

pub const REMEDY: &str =
    "export it without `-summary-only`, as in `cargo llvm-cov --lcov --output-path lcov.info`";

#[derive(Deserialize)]
pub struct Export {
    pub files: Vec<File>,
}

#[derive(Deserialize)]
pub struct File {
    pub filename: String,
    pub segments: Option<Segments>,
}

/// The lines that `llvm-cov show` gives a count, gathered as the segments pass.
#[derive(Default)]
pub struct Segments {
    pub lines: Lines,
    /// What the latest segment says of the code after it, if it has a count.
    carried: Option<bool>,
    open: Option<OpenLine>,
}

/// An array in the report. Before LLVM 11 it lacks the last field.
#[derive(Deserialize)]
struct Segment {
    line: Line,
    _column: f64,
    count: Hit,
    has_count: bool,
    starts_region: bool,
    #[serde(default)]
    is_gap: bool,
}

struct OpenLine {
    number: u32,
    is_measured: bool,
    hit: bool,
}

impl<'de> Deserialize<'de> for Segments {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut segments = Self::default();
        each_item(deserializer, |segment| segments.take(&segment))?;
        segments.close();
        Ok(segments)
    }
}

impl Segments {
    fn take(&mut self, segment: &Segment) -> Result<(), &'static str> {
        let (Line(number), Hit(hit)) = (segment.line, segment.count);
        let previous = self.open.as_ref().map(|line| line.number);
        if previous > Some(number) {
            return Err("the segments are out of order");
        }
        if let Some(previous) = previous.filter(|&previous| previous < number) {
            self.close();
            if let Some(hit) = self.carried {
                self.lines.span(previous + 1, number - 1, hit);
            }
        }
        // A region with no count is code that the preprocessor left out.
        let starts_skipped = segment.starts_region && !segment.has_count;
        let line = self.open.get_or_insert(OpenLine {
            number,
            is_measured: self.carried.is_some() && !starts_skipped,
            hit: self.carried == Some(true),
        });
        if segment.starts_region && segment.has_count {
            line.is_measured = true;
            line.hit |= hit && !segment.is_gap;
        }
        self.carried = segment.has_count.then_some(hit);
        Ok(())
    }

    fn close(&mut self) {
        if let Some(line) = self.open.take().filter(|line| line.is_measured) {
            self.lines.record(line.number, line.hit);
        }
    }
}
