//! Vitest is told by a reporter, or by `--exclude` where a reporter would replace the user's.

use std::io;

use super::instrument::{configured_reporters, settings};
use crate::command::launch::Launch;
use crate::command::narrow::{LeftOut, Narrowed};
use crate::command::request::{Request, Start};
use crate::javascript::narrow::{with_options, write};

pub fn narrow(request: &Request, start: &Start, left_out: &LeftOut) -> io::Result<Narrowed> {
    let settings = settings(request, start);
    let mut options = Vec::new();
    if !start.arguments.has(&["--reporter"]) {
        // A reporter on the command line replaces the configured ones.
        let mut lost = Launch::default();
        let names = configured_reporters(&settings, &mut lost);
        if names.contains(&"junit") || !lost.notes.is_empty() {
            let paths = left_out.files.iter().filter_map(|path| path.relative_to(&start.folder));
            let excluded = paths.map(|path| format!("--exclude={}", escaped(path)).into());
            return Ok(with_options(request, start, excluded.collect()));
        }
        options.extend(names.iter().map(|name| format!("--reporter={name}").into()));
    }
    options.push(write(
        request,
        left_out,
        "reporter.mjs",
        include_str!("reporter.mjs"),
        "--reporter=",
    )?);
    Ok(with_options(request, start, options))
}

/// A glob that matches `path` alone.
fn escaped(path: &str) -> String {
    let escape = |c: char| "\\*?[]{}()!+@|".contains(c).then_some('\\').into_iter().chain([c]);
    path.chars().flat_map(escape).collect()
}
