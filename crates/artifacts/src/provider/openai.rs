//! OpenAI's chat completions, which local servers speak too.

use serde_json::{Value, json};
use url::Url;

use super::error::RawError;
use super::{Fault, PartialReply, Request, Usage, refusal};

pub const BASE: &str = "https://api.openai.com/v1";

pub fn body(request: &Request, url: &Url) -> Value {
    let mut body = json!({
        "model": request.model,
        "messages": [
            {"role": "system", "content": request.system},
            {"role": "user", "content": request.input},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "artifacts", "strict": true, "schema": request.schema},
        },
    });
    if let Some(temperature) = request.temperature {
        body["temperature"] = temperature.into();
    }
    if let Some(tokens) = request.max_output_tokens {
        // OpenAI has deprecated the older name, which is the one that other servers all know.
        // Its regional hosts are such as eu.api.openai.com.
        let is_openai =
            url.host_str().is_some_and(|it| format!(".{it}").ends_with(".api.openai.com"));
        body[if is_openai { "max_completion_tokens" } else { "max_tokens" }] = tokens.into();
    }
    body
}

pub fn read(answer: &Value) -> Result<PartialReply, RawError> {
    let choice = &answer["choices"][0];
    let message = &choice["message"];
    if let Some(refusal) = message["refusal"].as_str().filter(|text| !text.is_empty()) {
        return Err(Fault::Blocked.saying(refusal));
    }
    match choice["finish_reason"].as_str() {
        Some("length") => return Err(Fault::Truncated.into()),
        Some("content_filter") => return Err(Fault::Blocked.into()),
        Some(reason @ ("error" | "abort")) => {
            return Err(Fault::Failed.saying(format!("its finish_reason is {reason}")));
        }
        _ if !message.is_object() => {
            return Err(refusal::in_place_of_answer(answer, "it has no choices"));
        }
        _ => {}
    }
    let count = |count: &Value| count.as_u64().unwrap_or(0);
    let usage = &answer["usage"];
    // Unlike Gemini's, this count of the output includes the thought.
    let thought_tokens = count(&usage["completion_tokens_details"]["reasoning_tokens"]);
    Ok(PartialReply {
        text: message["content"].as_str().unwrap_or_default().to_owned(),
        usage: Usage {
            input_tokens: count(&usage["prompt_tokens"]),
            output_tokens: count(&usage["completion_tokens"]).saturating_sub(thought_tokens),
            thought_tokens,
        },
        model: answer["model"].as_str().map(str::to_owned),
        continuation: None,
    })
}
