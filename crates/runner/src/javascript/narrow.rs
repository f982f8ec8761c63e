//! Jest and Vitest read what to leave out from a module, so no list is too long.

use std::ffi::OsString;
use std::{fs, io};

use serde_json::json;

use crate::command::narrow::{LeftOut, Narrowed};
use crate::command::request::{Request, Start};
use crate::command::words::with_path;

/// Writes a module with the list beside it, and returns the option that names the module.
pub fn write(
    request: &Request,
    left_out: &LeftOut,
    name: &str,
    source: &str,
    option: &str,
) -> io::Result<OsString> {
    let list = json!({ "root": request.root.to_string_lossy(), "files": left_out.files });
    fs::write(request.scratch.join("left-out.json"), list.to_string())?;
    let module = request.scratch.join(name);
    fs::write(&module, source)?;
    Ok(with_path(option, &module))
}

pub fn with_options(request: &Request, start: &Start, mut options: Vec<OsString>) -> Narrowed {
    if !start.arguments.has(&["--passWithNoTests", "--pass-with-no-tests"]) {
        options.push("--passWithNoTests=true".into());
    }
    Narrowed::Command(start.with_options(request.command, options))
}
