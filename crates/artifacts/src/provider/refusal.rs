//! Reads an HTTP error of either service: what kind it is, and how long to wait.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::StatusCode;
use serde_json::Value;

use super::Fault;
use super::error::RawError;

const BLOCKS: &[&str] = &[
    "blocklist",
    "content_blocked",
    "content_filter",
    "language",
    "prohibited_content",
    "recitation",
    "safety",
    "spii",
];
const KEYS: &[&str] =
    &["api_key_invalid", "authentication", "invalid_api_key", "permission_denied"];
const BILLING: &[&str] = &["failed_precondition", "payment_required"];
const QUOTAS: &[&str] = &["insufficient_quota", "quota_exceeded"];
const TOO_LONG: &[&str] = &["context_length_exceeded", "exceed_context_size_error"];

pub fn read(status: StatusCode, retry_after: Option<&str>, body: &[u8]) -> RawError {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let error = error_in(&body);
    let message = message(error).unwrap_or_default();
    let fault = match status.as_u16() {
        300..=399 => Fault::Redirect,
        401 | 403 => Fault::BadKey,
        402 => Fault::Billing,
        404 => Fault::UnknownModel,
        413 => Fault::InputTooLong,
        // A daily quota can come with a short delay, so the delay cannot tell the two apart.
        429 if is_spent(error, message) => Fault::Quota,
        429 => Fault::RateLimit,
        408 | 409 | 500.. => Fault::Unavailable,
        _ if has_code(error, KEYS) => Fault::BadKey,
        _ if is_block(error) => Fault::Blocked,
        _ if has_code(error, BILLING) => Fault::Billing,
        _ if has_code(error, TOO_LONG) => Fault::InputTooLong,
        _ if has_code(error, &["model_not_found"]) => Fault::UnknownModel,
        _ => Fault::Rejected,
    };
    let said = match message {
        "" => format!("HTTP {status}"),
        message => format!("{message} (HTTP {})", status.as_u16()),
    };
    let delay = retry_after.and_then(header_delay).max(body_delay(error, message));
    let per_minute = || has_quota(error, "PerMinute").then_some(Duration::from_secs(60));
    RawError { fault, said, delay: delay.or_else(per_minute) }
}

/// Some gateways send an error with status 200.
pub fn in_place_of_answer(body: &Value, otherwise: &str) -> RawError {
    match message(&body["error"]) {
        Some(message) => Fault::Failed.saying(message),
        None => Fault::Malformed.saying(otherwise),
    }
}

pub fn is_block(error: &Value) -> bool {
    has_code(error, BLOCKS)
}

/// Google may wrap the body in a list, and some local servers leave out the `error` around it.
fn error_in(body: &Value) -> &Value {
    let body = body.get(0).unwrap_or(body);
    body.get("error").unwrap_or(body)
}

fn message(error: &Value) -> Option<&str> {
    error.as_str().or(error["message"].as_str())
}

fn has_code(error: &Value, codes: &[&str]) -> bool {
    let reasons = items(&error["details"]).map(|detail| &detail["reason"]);
    let fields = [&error["code"], &error["status"], &error["type"]].into_iter().chain(reasons);
    fields.filter_map(Value::as_str).any(|code| codes.contains(&code.to_lowercase().as_str()))
}

fn is_spent(error: &Value, message: &str) -> bool {
    has_code(error, QUOTAS)
        || has_quota(error, "PerDay")
        || has_quota(error, "Daily")
        || knockon_model::text::holds_name(message, "limit: 0")
}

fn has_quota(error: &Value, period: &str) -> bool {
    let mut violations = items(&error["details"]).flat_map(|detail| items(&detail["violations"]));
    violations.any(|violation| violation["quotaId"].as_str().is_some_and(|id| id.contains(period)))
}

/// `Retry-After` holds seconds or a date.
fn header_delay(value: &str) -> Option<Duration> {
    seconds(value.trim()).or_else(|| {
        let date = DateTimeParser::new().parse_timestamp(value.trim()).ok()?;
        // A date in the past leaves the wait to our own backoff.
        date.duration_since(Timestamp::now()).try_into().ok()
    })
}

fn body_delay(error: &Value, message: &str) -> Option<Duration> {
    let stated = items(&error["details"]).find_map(|detail| detail["retryDelay"].as_str());
    let text = stated.or_else(|| message.split_once("retry in ")?.1.split_whitespace().next())?;
    let text = text.trim_end_matches('.');
    match text.strip_suffix("ms") {
        Some(number) => Some(seconds(number)? / 1000),
        None => seconds(text.strip_suffix('s')?),
    }
}

fn seconds(number: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(number.parse().ok()?).ok()
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
