//! Sorts what a server sends into the awaited answer, its own requests, and noise.

use serde_json::{Value, json};

use super::failure::{Failure, quote};

pub type Answer = Result<Value, Failure>;

/// With the protocol version, which a legacy session has only after `initialize`.
pub enum Era {
    Modern(String),
    Legacy(Option<String>),
}

#[derive(Debug)]
pub enum Incoming {
    Answer(Answer),
    /// The server asked something, and may wait for this reply.
    Asked(Value),
    Noise,
}

pub fn sort(bytes: &[u8], awaited: &Value) -> Incoming {
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii();
    if !bytes.starts_with(b"{") {
        return Incoming::Noise;
    }
    let Ok(mut message) = serde_json::from_slice::<Value>(bytes) else { return Incoming::Noise };
    if message["jsonrpc"] != "2.0" {
        return Incoming::Noise;
    }
    if let Some(method) = message["method"].as_str() {
        return reply(method, &message["id"]).map_or(Incoming::Noise, Incoming::Asked);
    }
    if message["id"] != *awaited {
        return Incoming::Noise;
    }
    if let Some(refusal) = refusal(&message) {
        return Incoming::Answer(Err(refusal));
    }
    message.get_mut("result").map_or(Incoming::Noise, |result| Incoming::Answer(Ok(result.take())))
}

/// The error in a JSON-RPC message, whatever its `id`.
pub fn refusal(message: &Value) -> Option<Failure> {
    let error = &message["error"];
    let supported = error["data"]["supported"].as_array().into_iter().flatten();
    Some(Failure::Refused {
        code: error["code"].as_i64().filter(|_| message["jsonrpc"] == "2.0")?,
        message: quote(error["message"].as_str().unwrap_or_default()),
        supported: supported.filter_map(Value::as_str).map(str::to_owned).collect(),
        status: None,
    })
}

/// Only what a server may ask gets a reply. A reply to an echo would come back as an answer.
fn reply(method: &str, id: &Value) -> Option<Value> {
    let (key, value) = match method {
        _ if id.is_null() => return None,
        "ping" => ("result", json!({})),
        "roots/list" => ("result", json!({"roots": []})),
        "sampling/createMessage" | "elicitation/create" => {
            ("error", json!({"code": -32601, "message": "Method not found"}))
        }
        _ => return None,
    };
    Some(json!({"jsonrpc": "2.0", "id": id, key: value}))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sorted(text: &str) -> Incoming {
        sort(text.as_bytes(), &json!(1))
    }

    #[test]
    fn banners_logs_echoes_and_other_answers_are_noise() {
        for line in [
            "",
            "Listening…",
            "{not json",
            r#"{"level":"info","id":1,"result":{}}"#,
            r#"{"jsonrpc":"2.0","id":1,"method":"initialize"}"#,
            r#"{"jsonrpc":"2.0","method":"ping"}"#,
            r#"{"jsonrpc":"2.0","id":2,"result":{}}"#,
            r#"{"jsonrpc":"2.0","id":1}"#,
        ] {
            assert!(matches!(sorted(line), Incoming::Noise), "{line}");
        }
    }

    #[test]
    fn an_answer_may_have_a_bom_crlf_and_a_null_error() {
        let line = "\u{feff}{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":7,\"error\":null}\r\n";
        assert!(matches!(sorted(line), Incoming::Answer(Ok(result)) if result == 7));
    }

    #[test]
    fn a_ping_with_the_awaited_id_is_a_request() {
        let incoming = sorted(r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#);
        assert!(matches!(incoming, Incoming::Asked(reply) if reply["result"] == json!({})));
    }

    #[test]
    fn only_three_codes_prove_mcp() {
        let proves = |code: &i64| {
            refusal(&json!({"jsonrpc": "2.0", "error": {"code": code}})).unwrap().proves_mcp()
        };
        assert_eq!((-33000..0).filter(proves).collect::<Vec<_>>(), [-32022, -32021, -32020]);
    }
}
