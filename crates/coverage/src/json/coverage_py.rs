//! An entry of `files` in the output of `coverage json`.

use knockon_model::LineSet;
use serde::{Deserialize, Deserializer};

use super::values::{Line, each_item};
use crate::sections::Lines;

#[derive(Deserialize)]
pub struct File {
    #[serde(deserialize_with = "line_set")]
    executed_lines: LineSet,
    #[serde(deserialize_with = "line_set")]
    missing_lines: LineSet,
    #[serde(default, deserialize_with = "line_set")]
    excluded_lines: LineSet,
}

impl File {
    /// An excluded line counts neither way, even if it is also listed as executed.
    pub fn lines(&self) -> Lines {
        let mut lines = Lines::default();
        for (listed, hit) in [(&self.executed_lines, true), (&self.missing_lines, false)] {
            for &(first, last) in listed.difference(&self.excluded_lines).ranges() {
                lines.span(first, last, hit);
            }
        }
        lines
    }
}

fn line_set<'de, D: Deserializer<'de>>(deserializer: D) -> Result<LineSet, D::Error> {
    let mut lines = Lines::default();
    each_item(deserializer, |Line(line)| {
        lines.record(line, true);
        Ok(())
    })?;
    Ok(lines.take().covered)
}
