//! An entry of Istanbul's `coverage-final.json`, as Jest, Vitest, nyc and c8 write it.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::values::{Hit, Line};
use crate::sections::Lines;

pub const REMEDY: &str = "use the `json` or `lcov` reporter in place of `json-summary`, as in \
                          `vitest run --coverage --coverage.reporter=lcov`";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    path: Option<String>,
    statement_map: Option<FxHashMap<String, Statement>>,
    s: Option<FxHashMap<String, Hit>>,
    /// Some versions of nyc and Jest wrap each file.
    data: Option<Box<Entry>>,
    /// The totals of `json-summary`.
    statements: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Statement {
    start: Position,
}

#[derive(Deserialize)]
struct Position {
    line: Option<Line>,
}

pub enum Content {
    File {
        path: Option<String>,
        lines: Lines,
    },
    Totals,
    /// Statements without counts would pass as a file with nothing to cover.
    Incomplete,
    Other,
}

impl Entry {
    /// A statement counts on its first line alone, as in Istanbul's own LCOV.
    pub fn read(self) -> Content {
        match (self.statement_map, self.s, self.data) {
            (Some(statements), Some(counts), _) => {
                let mut lines = Lines::default();
                for (id, statement) in statements {
                    let Some(&Hit(hit)) = counts.get(&id) else { return Content::Incomplete };
                    lines.record(statement.start.line.map_or(0, |line| line.0), hit);
                }
                Content::File { path: self.path, lines }
            }
            (None, None, Some(inner)) => inner.read(),
            (None, None, None) if self.statements.is_some() => Content::Totals,
            (None, None, None) => Content::Other,
            _ => Content::Incomplete,
        }
    }
}
