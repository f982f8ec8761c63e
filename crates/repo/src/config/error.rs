//! A fault in `knockon.toml`.

use knockon_model::{Explain, SETTINGS_FILE};

#[derive(Debug, thiserror::Error)]
#[error("{SETTINGS_FILE}{} {message}", line.map(|line| format!(":{line}:")).unwrap_or_default())]
pub struct ConfigError {
    pub(super) line: Option<usize>,
    message: String,
    help: String,
}

impl ConfigError {
    pub(super) fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line: None, message: message.into(), help: help.into() }
    }

    pub(super) fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl Explain for ConfigError {
    fn code(&self) -> &'static str {
        "INVALID_CONFIG"
    }

    fn help(&self) -> String {
        self.help.clone()
    }
}
