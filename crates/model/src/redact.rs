//! Takes secrets out of text before it is stored, shown or sent.
//!
//! One pass over the words of the text. Regular expressions would cost every short-lived process
//! more to compile than this takes to run.

mod named;
mod shapes;

use std::borrow::Cow;

pub use self::named::is_secret_name;

const MASK: &str = "[redacted]";

/// `text` with each secret replaced by `[redacted]`: tokens of well-known shapes, private keys,
/// credentials in URLs, and the values of keys with [secret names](is_secret_name).
pub fn redact(text: &str) -> Cow<'_, str> {
    mask(text, false)
}

/// [`redact`] for source code, whose lines must keep their numbers when a secret spans several.
pub fn redact_by_line(text: &str) -> Cow<'_, str> {
    mask(text, true)
}

fn mask(text: &str, keeps_lines: bool) -> Cow<'_, str> {
    let mut clean = String::new();
    let (mut copied, mut at) = (0, 0);
    while at < text.len() {
        let start = at + span(text, at, |byte| !is_word(byte));
        at = start + span(text, start, is_word);
        let word = start..at;
        let secret = shapes::token(text, word.clone())
            .or_else(|| shapes::private_key(text, word.clone()))
            .or_else(|| shapes::url_credentials(text, word.clone()))
            .or_else(|| named::value(text, word));
        if let Some(secret) = secret {
            clean.push_str(&text[copied..secret.start]);
            clean.push_str(MASK);
            if keeps_lines {
                clean.extend(text[secret.clone()].matches('\n'));
            }
            (copied, at) = (secret.end, secret.end);
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(clean + &text[copied..]) }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// How many bytes from `start` on pass `test`.
fn span(text: &str, start: usize, test: impl Fn(u8) -> bool) -> usize {
    text.as_bytes()[start..].iter().take_while(|&&byte| test(byte)).count()
}
