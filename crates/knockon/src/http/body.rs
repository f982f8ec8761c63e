//! The JSON body of a request, and the limit on its size.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use futures_util::StreamExt;
use knockon_engine::{Error, Result};
use serde_json::{Map, Value};

use super::refusal::{Refusal, Reply};
use crate::mcp::MAX_MESSAGE_BYTES;

/// The JSON object in `bytes`, whatever the Content-Type says; `None` if they are blank.
pub fn object(bytes: &[u8]) -> Result<Option<Map<String, Value>>> {
    let help = "send one JSON object in UTF-8, nested less than 128 levels deep";
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if bytes.trim_ascii().is_empty() {
        return Ok(None);
    }
    match serde_json::from_slice(bytes) {
        Ok(Value::Object(fields)) => Ok(Some(fields)),
        Ok(_) => Err(Error::new("MISSING_BODY", "the body is not a JSON object", help)),
        Err(error) => {
            Err(Error::new("JSON_PARSE_ERROR", format!("the body is not JSON: {error}"), help))
        }
    }
}

/// Passes a request on with its whole body in memory, or refuses it.
pub async fn limit(request: Request, next: Next) -> Reply {
    let (head, body) = request.into_parts();
    let declared_too_large = body.size_hint().lower() > MAX_MESSAGE_BYTES as u64;
    let mut chunks = body.into_data_stream();
    if declared_too_large {
        // A client that waits for leave to send would take a read as leave.
        return Err(too_large((!head.headers.contains_key(header::EXPECT)).then_some(chunks)));
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| {
            Error::new("MISSING_BODY", "the body was cut short", "send the request again")
        })?;
        if bytes.len() + chunk.len() > MAX_MESSAGE_BYTES {
            return Err(too_large(Some(chunks)));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(next.run(Request::from_parts(head, Body::from(bytes))).await)
}

/// Many clients read nothing until they have sent everything, and would see a broken pipe instead
/// of the refusal. So the `rest` is taken and dropped, for a while.
fn too_large(rest: Option<BodyDataStream>) -> Refusal {
    if let Some(mut rest) = rest {
        let discard = async move { while let Some(Ok(_)) = rest.next().await {} };
        tokio::spawn(tokio::time::timeout(Duration::from_secs(5), discard));
    }
    Refusal::new(
        StatusCode::PAYLOAD_TOO_LARGE,
        "REQUEST_TOO_LARGE",
        "the body is larger than the limit of 10 MB",
        "send less; a report is named by its path, not sent",
    )
}
