//! Writing the pytest plugin out, for tests that run out of reach.

use std::path::PathBuf;

use knockon_runner::pytest::plugin::{self, MODULE};
use serde::Serialize;

use crate::{Answer, Call, Error, Result};

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct Written {
    /// The folder to put on `PYTHONPATH`.
    pub path: String,
    /// The name for `pytest -p`.
    pub module: &'static str,
}

impl Answer for Written {}

/// It writes outside the root, so it is for the command line alone.
pub fn write(_: Call<'_>, dir: PathBuf) -> Result<Written> {
    let path = dir.to_string_lossy().into_owned();
    plugin::write(&dir).map_err(|error| {
        let message = format!("the plugin cannot be written to {path}: {error}");
        Error::new("PLUGIN_UNWRITABLE", message, "name a folder that you may write to")
    })?;
    Ok(Written { path, module: MODULE })
}
