//! The choices that one generation may make over the project's settings.

use knockon_artifacts::Format;
use knockon_model::{ArtifactSettings, Conflict, Globs, Pattern};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::context::Limits;
use crate::{Error, Result};

const MOST_TOKENS: u32 = 10_000_000;
const MOST_FILES: u32 = 100_000;
const MOST_KB: u32 = 16 << 10;
const MODEL_BYTES: usize = 200;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(description = "")]
pub struct GenerateOptions {
    pub model: Option<String>,
    pub temperature: Option<f64>,
    pub format: Option<Format>,
    pub max_output_tokens: Option<u32>,
    pub max_files_per_folder: Option<u32>,
    #[serde(rename = "maxFileSizeKB")]
    pub max_file_size_kb: Option<u32>,
    pub conflict_strategy: Option<Conflict>,
    pub token_budget: Option<u32>,
    pub include_globs: Vec<String>,
    pub exclude_globs: Vec<String>,
    /// Only show what would be sent
    pub dry_run: Option<bool>,
}

impl GenerateOptions {
    /// Checks all the options, and gives those that limit the context.
    pub(super) fn limits(&self, settings: &ArtifactSettings) -> Result<Limits> {
        if self.temperature.is_some_and(|it| !(0.0..=2.0).contains(&it)) {
            return Err(invalid("the temperature is not from 0 to 2".to_owned()));
        }
        let is_no_name = |it: &String| it.len() > MODEL_BYTES || it.contains(char::is_control);
        if self.model.as_ref().is_some_and(is_no_name) {
            return Err(invalid("the model's name is too long or not one line".to_owned()));
        }
        for (name, number, most) in [
            ("the limit on output tokens", self.max_output_tokens, MOST_TOKENS),
            ("the limit on files", self.max_files_per_folder, MOST_FILES),
            ("the limit on a file's size in KB", self.max_file_size_kb, MOST_KB),
            ("the token budget", self.token_budget, MOST_TOKENS),
        ] {
            if number.is_some_and(|it| !(1..=most).contains(&it)) {
                return Err(invalid(format!("{name} is not from 1 to {most}")));
            }
        }
        Ok(Limits {
            files: self
                .max_files_per_folder
                .map_or(settings.max_files_per_folder, |it| it as usize),
            file_bytes: self.max_file_size_kb.map_or(settings.max_file_size_kb, u64::from) << 10,
            tokens: self.token_budget.map_or(settings.token_budget, u64::from) as usize,
            include: globs(&self.include_globs)?,
            exclude: globs(&self.exclude_globs)?,
        })
    }

    /// As the index keeps them. The provider is noted only so that a refresh can refuse to
    /// change it unasked; the index never chooses one.
    pub(super) fn recorded(&self, provider: &str) -> Value {
        let mut options = json!(Self { dry_run: None, conflict_strategy: None, ..self.clone() });
        if let Value::Object(fields) = &mut options {
            fields.retain(|_, value| !value.is_null() && *value != json!([]));
        }
        options["provider"] = provider.into();
        options
    }

    pub(super) fn from_recorded(options: &Value) -> serde_json::Result<Self> {
        let mut options = options.as_object().cloned().unwrap_or_default();
        options.shift_remove("provider");
        serde_json::from_value(options.into())
    }
}

fn globs(texts: &[String]) -> Result<Globs> {
    let pattern = |text: &String| {
        Pattern::new(text, 0).map_err(|why| invalid(format!("the pattern `{text:.100}` {why}")))
    };
    Globs::new(texts.iter().map(pattern).collect::<Result<_>>()?)
        .map_err(|why| invalid(format!("the list of globs {why}")))
}

fn invalid(message: String) -> Error {
    Error::invalid_arguments(message, "correct it, or leave it out")
}
