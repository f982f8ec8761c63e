//! The models that write documents: Gemini, or any server that speaks OpenAI's chat format.
//!
//! Where requests go, and with which key, comes from the environment alone, so that a checked-out
//! project cannot send its reader's code or key anywhere.

mod batch;
mod environment;
mod error;
mod exchange;
mod gemini;
mod openai;
mod refusal;
#[cfg(test)]
mod tests;

use std::ops::AddAssign;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use error::Fault;
pub use error::ProviderError;

/// A model service, and how to reach it. It has no `Debug`, as it holds the key.
pub struct Provider {
    service: Service,
    url: Url,
    key: Option<String>,
    /// `KNOCKON_MODEL`.
    model: Option<String>,
    time_limit: Duration,
    retries: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Service {
    Gemini,
    OpenAi,
}

/// One question, whose answer is JSON.
#[derive(Clone, Debug)]
pub struct Request {
    pub system: String,
    pub input: String,
    /// The answer's JSON Schema. OpenAI's strict mode wants every property in `required`, and
    /// `additionalProperties: false`.
    pub schema: Value,
    /// As [`Provider::model`] gives it.
    pub model: String,
    pub temperature: Option<f64>,
    pub max_output_tokens: Option<u32>,
}

/// A whole answer that is not empty. Nothing has held it to the schema yet.
#[derive(Clone, Debug)]
pub struct Reply {
    pub text: String,
    pub usage: Usage,
    /// The model that answered, or the one asked for if the service does not say.
    pub model: String,
}

/// Tokens, as the service counted them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub thought_tokens: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        self.thought_tokens = self.thought_tokens.saturating_add(more.thought_tokens);
    }
}

/// What one exchange gave.
#[derive(Debug)]
struct PartialReply {
    text: String,
    usage: Usage,
    model: Option<String>,
    /// The token that asks for the rest.
    continuation: Option<String>,
}

impl Provider {
    /// `gemini` or `openai`.
    pub fn name(&self) -> &'static str {
        match self.service {
            Service::Gemini => "gemini",
            Service::OpenAi => "openai",
        }
    }

    /// Where requests go, without what could be a secret.
    pub fn address(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }

    /// The model to ask: the one `asked` for in this call, then `KNOCKON_MODEL`, then the one
    /// `configured` in the project, then the service's default.
    pub fn model(
        &self,
        asked: Option<&str>,
        configured: Option<&str>,
    ) -> Result<String, ProviderError> {
        let default = (self.service == Service::Gemini).then_some(gemini::DEFAULT_MODEL);
        let choices = [asked, self.model.as_deref(), configured, default];
        let model = choices.into_iter().flatten().map(str::trim).find(|name| !name.is_empty());
        model.map(str::to_owned).ok_or_else(|| self.error(Fault::NoModel.into()))
    }

    /// Fails if no request could be sent for want of a key.
    pub fn ready(&self) -> Result<(), ProviderError> {
        match (self.service, &self.key) {
            (Service::Gemini, None) => Err(self.error(Fault::NoKey.into())),
            _ => Ok(()),
        }
    }

    /// Exactly what is sent for `request`. The key is no part of it.
    pub fn body(&self, request: &Request) -> Value {
        match self.service {
            Service::Gemini => gemini::body(request),
            Service::OpenAi => openai::body(request, &self.url),
        }
    }
}
