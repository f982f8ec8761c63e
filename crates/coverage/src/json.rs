//! Streams the JSON of coverage.py, Istanbul or llvm-cov, a file at a time. The keys of its root
//! tell whose it is.

mod coverage_py;
mod istanbul;
mod llvm;
mod values;

use std::fmt;
use std::io::{self, BufRead};

use serde::Deserializer as _;
use serde::de::{Error, IgnoredAny, MapAccess, Visitor};
use serde_json::error::Category;

use self::values::{Entries, PAST_LAST_LINE};
use crate::checked_reader::CheckedReader;
use crate::error::Fault;
use crate::sections::Sections;

pub fn read(input: &mut dyn BufRead, sections: &mut Sections) -> Result<(), Fault> {
    let mut input = CheckedReader::json(input);
    let mut root = RootVisitor { sections, is_known: false, has_stranger: false, refusal: None };
    let mut parser = serde_json::Deserializer::from_reader(&mut input);
    let Err(error) = parser.deserialize_map(&mut root).and_then(|()| parser.end()) else {
        return if root.has_stranger && root.sections.is_empty() { Err(OTHER) } else { Ok(()) };
    };
    let (line, message) = (error.line() as u64, error.to_string());
    Err(match error.classify() {
        Category::Io => io::Error::from(error).into(),
        Category::Eof => Fault::Truncated { line },
        // A skipped number that was cut, such as `1.`, is called invalid.
        Category::Syntax if input.get_ref().is_exhausted => Fault::Truncated { line },
        Category::Data if message.starts_with(PAST_LAST_LINE) => Fault::LineNumber { line },
        Category::Data if root.refusal.is_some() || !root.is_known => root.refusal.unwrap_or(OTHER),
        _ => {
            let reason = message.rsplit_once(" at line ").map_or(&*message, |(reason, _)| reason);
            let place = format!("line {line}, column {}", error.column());
            input.get_mut().explain(Fault::invalid(reason, place))
        }
    })
}

const OTHER: Fault = Fault::Unsupported("JSON of another kind");

struct RootVisitor<'a> {
    sections: &'a mut Sections,
    /// Whether anything so far was part of a coverage report.
    is_known: bool,
    has_stranger: bool,
    /// Why the visit was broken off.
    refusal: Option<Fault>,
}

impl RootVisitor<'_> {
    fn refuse_summary<E: Error>(&mut self, remedy: &'static str) -> E {
        self.refusal = Some(Fault::Summary { remedy });
        E::custom("a summary")
    }
}

impl<'de> Visitor<'de> for &mut RootVisitor<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a coverage report")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            // Istanbul's keys are the paths of files.
            self.is_known |= key == "data" || (key.contains(['/', '\\']) && key.contains('.'));
            match key.as_str() {
                "meta" | "totals" | "type" | "version" | "cargo_llvm_cov" => {
                    self.is_known |= key == "meta";
                    map.next_value::<IgnoredAny>()?;
                }
                "files" => map.next_value_seed(Entries::new(|path, file: coverage_py::File| {
                    self.is_known = true;
                    self.sections.add(path, &mut file.lines());
                }))?,
                "data" => {
                    let exports: Vec<llvm::Export> = map.next_value()?;
                    for file in exports.into_iter().flat_map(|export| export.files) {
                        let segments =
                            file.segments.ok_or_else(|| self.refuse_summary(llvm::REMEDY));
                        self.sections.add(file.filename, &mut segments?.lines);
                    }
                }
                _ => match map.next_value::<istanbul::Entry>()?.read() {
                    istanbul::Content::File { path, mut lines } => {
                        self.is_known = true;
                        self.sections.add(path.unwrap_or(key), &mut lines);
                    }
                    istanbul::Content::Totals => return Err(self.refuse_summary(istanbul::REMEDY)),
                    istanbul::Content::Incomplete => {
                        self.is_known = true;
                        return Err(Error::custom("a file's `statementMap` and `s` do not agree"));
                    }
                    istanbul::Content::Other => self.has_stranger = true,
                },
            }
        }
        Ok(())
    }
}
