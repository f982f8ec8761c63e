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
    pub fault: Fault,
    message: String,
    help: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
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
pub(super) struct Setback {
    pub fault: Fault,
    /// What the service or the network said.
    pub said: String,
    /// How long the service wants to be left alone.
    pub delay: Option<Duration>,
}

impl Fault {
    pub(super) fn saying(self, said: impl Into<String>) -> Setback {
        Setback { fault: self, said: said.into(), delay: None }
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

impl From<Fault> for Setback {
    fn from(fault: Fault) -> Self {
        fault.saying("")
    }
}

impl ProviderError {
    pub(super) fn new(fault: Fault, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { fault, message: message.into(), help: help.into() }
    }
}

impl Explain for ProviderError {
    fn code(&self) -> &'static str {
        match self.fault {
            Fault::Setting => "INVALID_PROVIDER",
            Fault::NoKey => "NO_API_KEY",
            Fault::NoModel => "NO_MODEL",
            Fault::BadKey => "MODEL_KEY_REFUSED",
            Fault::Billing => "MODEL_BILLING",
            Fault::Quota => "MODEL_QUOTA",
            Fault::RateLimit => "MODEL_RATE_LIMIT",
            Fault::UnknownModel => "MODEL_UNKNOWN",
            Fault::Rejected => "MODEL_REQUEST_REFUSED",
            Fault::InputTooLong => "MODEL_INPUT_TOO_LONG",
            Fault::Blocked => "MODEL_BLOCKED",
            Fault::Empty => "MODEL_ANSWER_EMPTY",
            Fault::Truncated => "MODEL_ANSWER_TRUNCATED",
            Fault::Failed => "MODEL_FAILED",
            Fault::Malformed => "MODEL_PROTOCOL",
            Fault::Oversized => "MODEL_ANSWER_TOO_LARGE",
            Fault::Redirect => "MODEL_REDIRECT",
            Fault::Unavailable => "MODEL_UNAVAILABLE",
            Fault::TimedOut => "MODEL_TIMEOUT",
            Fault::Unreachable => "MODEL_UNREACHABLE",
            Fault::Cancelled => "CANCELLED",
        }
    }

    fn help(&self) -> String {
        self.help.clone()
    }
}

impl Provider {
    pub(super) fn error(&self, setback: Setback) -> ProviderError {
        let (mut message, help) = self.words(&setback);
        let said = self.quote(&setback.said);
        if !said.is_empty() {
            message = format!("{message}: {said}");
        }
        ProviderError::new(setback.fault, message, help)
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

    fn words(&self, setback: &Setback) -> (String, String) {
        let (address, base) = (self.address(), self.service.base_variable());
        let (who, key) = match self.service {
            Service::Gemini => ("Gemini", "GEMINI_API_KEY (GOOGLE_API_KEY wins if both are set)"),
            Service::OpenAi => ("the model server", "OPENAI_API_KEY"),
        };
        macro_rules! words {
            ($message:literal, $help:literal) => {
                (format!($message), format!($help))
            };
        }
        match setback.fault {
            Fault::Setting => {
                words!("{who} cannot be called", "check {base} and the proxy settings")
            }
            Fault::NoKey => words!(
                "no key for {who} is set",
                "get one at https://aistudio.google.com/apikey and set GEMINI_API_KEY, or use a \
                 local model with KNOCKON_PROVIDER=openai and OPENAI_BASE_URL; an agent needs no \
                 key to write with save_artifact, nor do you with `knockon artifacts save`"
            ),
            Fault::NoModel => words!(
                "no model is named, and the openai provider has no default",
                "name one that the server has, with --model or KNOCKON_MODEL"
            ),
            Fault::BadKey if self.key.is_none() => words!("{who} wants a key", "set {key}"),
            Fault::BadKey => words!("{who} refused the key", "check {key}"),
            Fault::Billing => words!(
                "{who} does not serve this account",
                "check the account's billing, and that the service is offered in your region"
            ),
            Fault::Quota => words!(
                "the key's quota with {who} is used up",
                "wait until it is renewed, raise it, or pick another model with --model"
            ),
            Fault::RateLimit => match setback.delay.map(|delay| delay.as_secs_f64().ceil()) {
                Some(wait) => words!("{who} is limiting requests", "try again in {wait} s"),
                None => {
                    words!("{who} is limiting requests", "try again later, or with fewer paths")
                }
            },
            Fault::UnknownModel => words!(
                "{who} has no such model at {address}",
                "name another with --model or KNOCKON_MODEL; if the name is right, check {base}"
            ),
            Fault::Rejected => words!(
                "{who} refused the request",
                "--dry-run shows what is sent; some models take no temperature or no schema"
            ),
            Fault::InputTooLong => words!(
                "the request is too long for the model",
                "lower token_budget under [artifacts] in knockon.toml, or name a smaller folder"
            ),
            Fault::Blocked => words!(
                "{who} blocked the request or its answer",
                "reword the prompt, or leave out the file that sets it off"
            ),
            Fault::Empty => {
                words!("the model's answer is empty", "try again, or reword the prompt")
            }
            Fault::Truncated => words!(
                "the model's answer was cut off",
                "raise max_output_tokens, which counts thought too, or ask for fewer types at once"
            ),
            Fault::Failed => words!("{who} did not finish the answer", "try again"),
            Fault::Malformed => words!(
                "what {address} sent is not a model's answer",
                "check that {base} is the address of the API"
            ),
            Fault::Oversized => words!("the model's answer is too large", "set max_output_tokens"),
            Fault::Redirect => words!(
                "{address} redirects, and the key and the code are sent nowhere else",
                "set {base} to the final address"
            ),
            Fault::Unavailable => words!("{who} is failing or overloaded", "try again later"),
            Fault::TimedOut => {
                let seconds = self.time_limit.as_secs();
                words!(
                    "{who} did not answer within {seconds} s",
                    "raise KNOCKON_MODEL_TIMEOUT, or ask for less at once"
                )
            }
            Fault::Unreachable => {
                words!("cannot reach {address}", "check the network, the proxy settings and {base}")
            }
            Fault::Cancelled => {
                words!("the generation was cancelled", "run it again when you like")
            }
        }
    }
}
