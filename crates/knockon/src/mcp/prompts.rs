//! The prompts that a client offers its user, often as slash commands.

use knockon_engine::ops::prompts::{debug_failure, review_change};
use knockon_engine::registry::Toolset;
use knockon_engine::{Call, Error, Result};
use rmcp::ErrorData;
use rmcp::model::{JsonObject, Prompt, PromptArgument};
use serde_json::Value;

pub struct PromptDefinition {
    name: &'static str,
    description: &'static str,
    /// Whose tools the text tells the agent to call.
    toolset: Toolset,
    /// The name and description of its one argument, which may be left out.
    argument: (&'static str, &'static str),
    text: fn(Call<'_>, Option<&str>) -> Result<String>,
}

static PROMPTS: [PromptDefinition; 2] = [
    PromptDefinition {
        name: "review_change",
        description: "Review the current change: its reach, its tests and its untested lines",
        toolset: Toolset::Change,
        argument: ("base", "The git revision to compare with. Default: the merge base"),
        text: review_change,
    },
    PromptDefinition {
        name: "debug_failure",
        description: "Debug a recorded test failure, one principle at a time",
        toolset: Toolset::Failures,
        argument: ("failure_id", "From list_failures. Default: the largest open group"),
        text: debug_failure,
    },
];

pub fn list(toolsets: &[Toolset]) -> Vec<Prompt> {
    let prompt = |definition: &PromptDefinition| {
        let (name, about) = definition.argument;
        let argument = PromptArgument::new(name).with_description(about).with_required(false);
        Prompt::new(definition.name, Some(definition.description), Some(vec![argument]))
    };
    offered(toolsets).map(prompt).collect()
}

pub fn find(toolsets: &[Toolset], name: &str) -> Option<&'static PromptDefinition> {
    offered(toolsets).find(|definition| definition.name == name)
}

fn offered(toolsets: &[Toolset]) -> impl Iterator<Item = &'static PromptDefinition> {
    PROMPTS.iter().filter(|definition| toolsets.contains(&definition.toolset))
}

impl PromptDefinition {
    pub fn text(&self, call: Call<'_>, arguments: &JsonObject) -> Result<String> {
        let (name, _) = self.argument;
        let mut given = arguments.iter().filter(|(_, value)| !value.is_null());
        if given.any(|(key, value)| key != name || !value.is_string()) {
            let message = format!("{} takes only {name}, as text", self.name);
            return Err(Error::invalid_arguments(message, "correct it and ask again"));
        }
        // Clients send an empty string for a field that the user left blank.
        let value = arguments.get(name).and_then(Value::as_str).map(str::trim);
        (self.text)(call, value.filter(|value| !value.is_empty()))
    }
}

/// A prompt has no error result, so the next step goes into the message that the user sees.
pub fn refusal(error: &Error) -> ErrorData {
    let (message, data) = (format!("{error}; {}", error.help), Some(error.to_json()));
    if error.code == "INTERNAL_SERVER_ERROR" || error.code.starts_with("HISTORY_") {
        ErrorData::internal_error(message, data)
    } else {
        ErrorData::invalid_params(message, data)
    }
}
