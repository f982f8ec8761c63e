//! A fault in `knockon.toml`.

use knockon_model::text::LineIndex;
use knockon_model::{Explain, SETTINGS_FILE};

#[derive(Debug, thiserror::Error)]
#[error("{SETTINGS_FILE}{} {message}", line.map(|line| format!(":{line}:")).unwrap_or_default())]
pub struct ConfigError {
    pub(super) line: Option<u32>,
    message: String,
    help: String,
}

impl ConfigError {
    pub(super) fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line: None, message: message.into(), help: help.into() }
    }

    pub(super) fn at(self, line: u32) -> Self {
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

pub(super) fn syntax_error(text: &str, error: &toml::de::Error) -> ConfigError {
    // The parser gives up at 80 levels. No setting has more than three.
    let fault = if error.message().contains("recurs") {
        ConfigError::new("the nesting is too deep", "no setting holds more than a list of strings")
    } else {
        let help = "correct the TOML; strings need quotes, and folders are separated by /";
        ConfigError::new(error.message(), help)
    };
    match error.span() {
        Some(span) => fault.at(LineIndex::new(text).line(span.start)),
        None => ConfigError::new(format!("is not usable: {}", error.message()), "correct the TOML"),
    }
}
