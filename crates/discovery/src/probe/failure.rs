//! The ways in which a request goes wrong. No text here holds a URL's path, query or password.

use std::time::Duration;

use reqwest::StatusCode;

/// The most that is read while waiting for one answer, noise included.
pub const MAX_ANSWER_BYTES: usize = 8 << 20;
const MAX_QUOTED_BYTES: usize = 300;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Trying another era or transport would end the same way.
    #[error("{0}")]
    Unreachable(String),
    #[error("needs a login")]
    Login { names_metadata: bool },
    #[error("gave no answer within {}s ({flag} allows more){stderr}", seconds(*limit))]
    Silent { limit: Duration, flag: &'static str, stderr: String },
    #[error("{0}")]
    Ended(String),
    #[error("sent over {} MiB without finishing an answer", MAX_ANSWER_BYTES >> 20)]
    Flood,
    #[error("answered with HTTP {0}")]
    Status(StatusCode),
    #[error("answered with JSON-RPC error {code}: {message}")]
    Refused { code: i64, message: String, supported: Vec<String>, status: Option<StatusCode> },
    #[error("answered a POST with a legacy SSE stream")]
    LegacyStream,
    #[error("{0}")]
    Unexpected(String),
}

impl Failure {
    pub fn no_handshake(limit: Duration, stderr: String) -> Self {
        Self::Silent { limit, flag: "--timeout", stderr }
    }

    pub fn is_final(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Login { .. })
    }

    /// Whether it is one of the three errors that only a modern MCP server sends.
    pub fn proves_mcp(&self) -> bool {
        matches!(self, Self::Refused { code: -32022..=-32020, .. })
    }

    pub fn suggests_sse(&self) -> bool {
        match self {
            Self::Status(status) | Self::Refused { status: Some(status), .. } => {
                matches!(status.as_u16(), 400 | 404 | 405) && !self.proves_mcp()
            }
            other => matches!(other, Self::LegacyStream),
        }
    }
}

/// Shortens a server's text between words, since half of a secret would escape redaction.
pub fn quote(text: &str) -> String {
    let text = text.trim();
    if text.len() <= MAX_QUOTED_BYTES {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(MAX_QUOTED_BYTES)];
    format!("{}…", &head[..head.rfind(char::is_whitespace).unwrap_or(0)])
}

/// A limit that is what was left of another has digits down to the nanosecond.
fn seconds(limit: Duration) -> f64 {
    limit.as_millis().div_ceil(10) as f64 / 100.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silence_names_a_round_limit_and_its_flag() {
        let failure = Failure::no_handshake(Duration::from_nanos(4_999_987_123), String::new());
        assert_eq!(failure.to_string(), "gave no answer within 5s (--timeout allows more)");
    }

    #[test]
    fn a_long_text_is_cut_between_words() {
        assert_eq!(quote(&format!("bad key {}", "é".repeat(400))), "bad key…");
        assert_eq!(quote(&"x".repeat(400)), "…");
        assert_eq!(quote(" short\r\n"), "short");
    }
}
