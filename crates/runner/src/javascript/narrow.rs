//! Jest, Vitest and Mocha read what to leave out from a file, so no list is too long.

use std::ffi::OsString;
use std::{fs, io};

use serde_json::json;

use super::modules;
use crate::command::narrow::{LeftOut, Narrowed};
use crate::command::request::{Request, Start};

/// Writes the list beside the modules.
pub fn write(request: &Request, left_out: &LeftOut) -> io::Result<()> {
    let tests: Vec<_> =
        left_out.tests.iter().map(|id| id.as_str().split_at(id.file().len())).collect();
    let list = json!({ "files": left_out.files, "tests": tests });
    fs::create_dir_all(modules::path(request.scratch, ""))?;
    fs::write(modules::path(request.scratch, "left-out.json"), list.to_string())
}

pub fn with_options(request: &Request, start: &Start, mut options: Vec<OsString>) -> Narrowed {
    if !start.arguments.has(&["--passWithNoTests", "--pass-with-no-tests"]) {
        options.push("--passWithNoTests=true".into());
    }
    Narrowed::Command(start.with_options(request.command, options))
}
