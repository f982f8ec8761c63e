//! Gemini's Interactions API.

use serde_json::{Value, json};

use super::error::RawError;
use super::refusal::{self, items};
use super::{Fault, PartialReply, Request, Usage};

pub const BASE: &str = "https://generativelanguage.googleapis.com";
pub const DEFAULT_MODEL: &str = "gemini-4-hydrogen";

pub fn body(request: &Request) -> Value {
    let mut body = json!({
        "model": request.model,
        // Otherwise Google keeps the exchange.
        "store": false,
        "system_instruction": request.system,
        "input": request.input,
        "response_format": {"type": "text", "mime_type": "application/json", "schema": request.schema},
    });
    if let Some(temperature) = request.temperature {
        body["generation_config"]["temperature"] = temperature.into();
    }
    if let Some(tokens) = request.max_output_tokens {
        body["generation_config"]["max_output_tokens"] = tokens.into();
    }
    body
}

/// Every field but `status` may be missing, and steps of unknown types are skipped.
pub fn read(answer: &Value) -> Result<PartialReply, RawError> {
    let continuation = match answer["status"].as_str() {
        Some("completed") => None,
        Some("requires_continuation") => {
            Some(answer["continuation_token"].as_str().ok_or(Fault::Truncated)?.to_owned())
        }
        Some(status) => return Err(unfinished(status, answer)),
        None => return Err(refusal::in_place_of_answer(answer, "it has no status")),
    };
    let text: String = items(&answer["steps"])
        .filter(|step| step["type"] == "model_output")
        .flat_map(|step| items(&step["content"]))
        .filter(|item| item["type"] == "text")
        .filter_map(|item| item["text"].as_str())
        .collect();
    if text.trim().is_empty() && errors(answer).next().is_some() {
        return Err(unfinished("completed", answer));
    }
    let count = |name: &str| answer["usage"][name].as_u64().unwrap_or(0);
    let usage = Usage {
        input_tokens: count("total_input_tokens"),
        output_tokens: count("total_output_tokens"),
        thought_tokens: count("total_thought_tokens"),
    };
    let model = answer["model"].as_str().map(str::to_owned);
    Ok(PartialReply { text, usage, model, continuation })
}

fn unfinished(status: &str, answer: &Value) -> RawError {
    let said: Vec<_> = errors(answer)
        .filter_map(|error| error["message"].as_str().or(error["code"].as_str()))
        .collect();
    let said = said.join("; ");
    if errors(answer).any(refusal::is_block) {
        Fault::Blocked.saying(said)
    } else if status == "incomplete" {
        Fault::Truncated.saying(said)
    } else if said.is_empty() {
        Fault::Failed.saying(format!("its status is {status}"))
    } else {
        Fault::Failed.saying(said)
    }
}

fn errors(answer: &Value) -> impl Iterator<Item = &Value> {
    let of_steps = items(&answer["steps"]).map(|step| &step["error"]);
    items(&answer["errors"]).chain(of_steps).filter(|error| error.is_object())
}
