//! What a report says, before and after its paths are matched.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::mem;

use encoding_rs_io::DecodeReaderBytesBuilder;
use knockon_model::{Coverage, FileCoverage, FileId, Files, Progress};
use knockon_paths::PathMatcher;

use crate::error::{CoverageError, Fault};
use crate::input::{CHUNK_BYTES, ProgressReader};
use crate::paths::PathContext;
use crate::sections::{Lines, Sections};
use crate::{format, parts};

/// The lines of each file of a report, by the path that the report gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// Sorted by path, and never empty.
    files: Vec<(String, FileCoverage)>,
    path_context: PathContext,
}

impl Report {
    /// Streams a report, whose content tells its format. `name` is for messages, and `progress`
    /// advances by the bytes read.
    pub fn read(name: &str, reader: impl Read, progress: &Progress) -> Result<Self, CoverageError> {
        Self::parse(&mut ProgressReader { reader, progress })
            .map_err(|fault| CoverageError { name: name.to_owned(), fault })
    }

    /// As [`read`](Self::read), on all cores where the format allows it. `open` gives the same
    /// bytes each time.
    pub fn read_file<R: Read + Seek>(
        name: &str,
        open: impl Fn() -> io::Result<R> + Sync,
        progress: &Progress,
    ) -> Result<Self, CoverageError> {
        if let Some(files) = parts::read_lcov(&open, parts::LEAST_BYTES, progress) {
            return Ok(Self { files, path_context: PathContext::default() });
        }
        let reader = open().map_err(|it| CoverageError { name: name.to_owned(), fault: it.into() });
        Self::read(name, reader?, progress)
    }

    /// Matches the report's paths to `files`. `hints` are the folders that the paths may be
    /// relative to, best first: the report's own, and those above it.
    pub fn resolve(&self, files: &dyn Files, matcher: &PathMatcher, hints: &[&str]) -> Coverage {
        let paths: Vec<_> = self.files.iter().map(|(path, _)| path.as_str()).collect();
        let mut matched = Vec::<(FileId, &FileCoverage)>::new();
        let mut unmatched = BTreeMap::new();
        let found = self.path_context.find_all(&paths, files, matcher, hints);
        for ((path, lines), file) in self.files.iter().zip(found) {
            if let Some(file) = file {
                matched.push((file, lines));
            } else {
                unmatched.insert(path.clone(), lines.clone());
            }
        }
        matched.sort_by_key(|(file, _)| *file);
        let by_file = matched.chunk_by(|a, b| a.0 == b.0);
        let joined = by_file.map(|same| (files.tree().path(same[0].0).clone(), Lines::union(same)));
        Coverage { files: joined.collect(), unmatched }
    }

    fn parse(bytes: &mut dyn Read) -> Result<Self, Fault> {
        let mut text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let mut head = Vec::new();
        text.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut head)?;
        let parse = format::parser_for(&head)?;

        let input: &mut dyn BufRead =
            &mut head.as_slice().chain(BufReader::with_capacity(CHUNK_BYTES, text));
        let mut sections = Sections::default();
        parse(input, &mut sections)?;
        let path_context = mem::take(&mut sections.path_context);
        let files = sections.finish();
        if files.is_empty() { Err(Fault::NoFiles) } else { Ok(Self { files, path_context }) }
    }
}
