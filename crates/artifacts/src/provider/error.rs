//! Why a model gave no answer, and what to do about it.

use std::time::Duration;

use knockon_model::Explain;
use knockon_secrets::redact;

use super::{Provider, Service};

const MAX_QUOTED_CHARS: usize = 400;

/// Its words never hold the key.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct ProviderError {
    code: &'static str,
    message: String,
    help: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    Setting,
    NoKey,
    NoModel,
    BadKey,
    Billing,
    Quota,
    RateLimit,
    UnknownModel,
    Rejected,
    InputTooLong,
    Blocked,
    Empty,
    Truncated,
    Failed,
    Malformed,
    Oversized,
    Redirect,
    Unavailable,
    TimedOut,
    Unreachable,
    Cancelled,
}

/// A fault as it was met. Only [`Provider::error`] makes it fit to show.
#[derive(Debug)]
pub(super) struct RawError {
    pub fault: Fault,
    /// What the service or the network said.
    pub said: String,
    /// How long the service wants to be left alone.
    pub delay: Option<Duration>,
}

impl Fault {
    pub(super) fn saying(self, said: impl Into<String>) -> RawError {
        RawError { fault: self, said: said.into(), delay: None }
    }

    /// The same request may succeed later. A time-out is left out, as it may have been billed.
    pub(super) fn may_pass(self) -> bool {
        matches!(self, Self::RateLimit | Self::Unavailable | Self::Unreachable)
    }

    /// Any other request to the same model would end the same way.
    pub(super) fn is_general(self) -> bool {
        use Fault::*;
        matches!(self, BadKey | Billing | Quota | UnknownModel | Redirect | Unreachable)
    }
}

impl From<Fault> for RawError {
    fn from(fault: Fault) -> Self {
        fault.saying("")
    }
}

impl ProviderError {
    pub(super) fn new(
        code: &'static str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self { code, message: message.into(), help: help.into() }
    }

    pub(super) fn bad_setting(message: String, help: impl Into<String>) -> Self {
        Self::new("INVALID_PROVIDER", message, help)
    }
}

impl Explain for ProviderError {
    fn code(&self) -> &'static str {
        self.code
    }

    fn help(&self) -> String {
        self.help.clone()
    }
}

impl Provider {
    pub(super) fn error(&self, raw: RawError) -> ProviderError {
        let (mut error, said) = (self.describe(&raw), self.quote(&raw.said));
        if !said.is_empty() {
            error.message += &format!(": {said}");
        }
        error
    }

    /// One short line of a service's text, without the key, which some services repeat.
    pub(super) fn quote(&self, said: &str) -> String {
        let said = self.key.as_ref().map_or(said.to_owned(), |key| said.replace(key, "[key]"));
        let said = redact(&said);
        let words = said.split(|letter: char| letter.is_whitespace() || letter.is_control());
        let mut letters = words
            .filter(|word| !word.is_empty())
            .flat_map(|word| std::iter::once(' ').chain(word.chars()));
        let line: String = letters.by_ref().skip(1).take(MAX_QUOTED_CHARS).collect();
        if letters.next().is_some() { line + "…" } else { line }
    }

    /// A row for each fault: its code and its cause, with the next step below them.
    #[rustfmt::skip]
    fn describe(&self, raw: &RawError) -> ProviderError {
        let (address, base) = (self.address(), self.service.base_variable());
        let (who, key) = match self.service {
            Service::Gemini => ("Gemini", "GEMINI_API_KEY (GOOGLE_API_KEY wins if both are set)"),
            Service::OpenAi => ("the model server", "OPENAI_API_KEY"),
        };
        let seconds = self.time_limit.as_secs();
        let when = match raw.delay {
            Some(delay) => format!("in {} s", delay.as_secs_f64().ceil()),
            None => "later, or with fewer paths".to_owned(),
        };
        macro_rules! row {
            ($code:literal, $message:literal, $help:literal) => {
                ProviderError::new($code, format!($message), format!($help))
            };
        }
        match raw.fault {
            Fault::Setting => row!("INVALID_PROVIDER", "{who} cannot be called",
                "check {base} and the proxy settings"),
            Fault::NoKey => row!("NO_API_KEY", "no key for {who} is set",
                "get one at https://aistudio.google.com/apikey and set GEMINI_API_KEY, or use a \
                 local model with KNOCKON_PROVIDER=openai and OPENAI_BASE_URL; an agent needs no \
                 key to write with save_artifact, nor do you with `knockon artifacts save`"),
            Fault::NoModel => row!("NO_MODEL", "no model is named, and the openai provider has no default",
                "name one that the server has, with --model or KNOCKON_MODEL"),
            Fault::BadKey if self.key.is_none() => row!("MODEL_KEY_REFUSED", "{who} wants a key",
                "set {key}"),
            Fault::BadKey => row!("MODEL_KEY_REFUSED", "{who} refused the key",
                "check {key}"),
            Fault::Billing => row!("MODEL_BILLING", "{who} does not serve this account",
                "check the account's billing, and that the service is offered in your region"),
            Fault::Quota => row!("MODEL_QUOTA", "the key's quota with {who} is used up",
                "wait until it is renewed, raise it, or pick another model with --model"),
            Fault::RateLimit => row!("MODEL_RATE_LIMIT", "{who} is limiting requests",
                "try again {when}"),
            Fault::UnknownModel => row!("MODEL_UNKNOWN", "{who} has no such model at {address}",
                "name another with --model or KNOCKON_MODEL; if the name is right, check {base}"),
            Fault::Rejected => row!("MODEL_REQUEST_REFUSED", "{who} refused the request",
                "--dry-run shows what is sent; some models take no temperature or no schema"),
            Fault::InputTooLong => row!("MODEL_INPUT_TOO_LONG", "the request is too long for the model",
                "lower token_budget under [artifacts] in knockon.toml, or name a smaller folder"),
            Fault::Blocked => row!("MODEL_BLOCKED", "{who} blocked the request or its answer",
                "reword the prompt, or leave out the file that sets it off"),
            Fault::Empty => row!("MODEL_ANSWER_EMPTY", "the model's answer is empty",
                "try again, or reword the prompt"),
            Fault::Truncated => row!("MODEL_ANSWER_TRUNCATED", "the model's answer was cut off",
                "raise max_output_tokens, which counts thought too, or ask for fewer types at once"),
            Fault::Failed => row!("MODEL_FAILED", "{who} did not finish the answer",
                "try again"),
            Fault::Malformed => row!("MODEL_PROTOCOL", "what {address} sent is not a model's answer",
                "check that {base} is the address of the API"),
            Fault::Oversized => row!("MODEL_ANSWER_TOO_LARGE", "the model's answer is too large",
                "set max_output_tokens"),
            Fault::Redirect => row!("MODEL_REDIRECT", "{address} redirects, and the key and the code are sent nowhere else",
                "set {base} to the final address"),
            Fault::Unavailable => row!("MODEL_UNAVAILABLE", "{who} is failing or overloaded",
                "try again later"),
            Fault::TimedOut => row!("MODEL_TIMEOUT", "{who} did not answer within {seconds} s",
                "raise KNOCKON_MODEL_TIMEOUT, or ask for less at once"),
            Fault::Unreachable => row!("MODEL_UNREACHABLE", "cannot reach {address}",
                "check the network, the proxy settings and {base}"),
            Fault::Cancelled => row!("CANCELLED", "the generation was cancelled",
                "run it again when you like"),
        }
    }
}
