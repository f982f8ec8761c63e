//! Takes secrets out of text before it is stored, shown or sent.
//!
//! One pass over the words of the text. Regular expressions for all of it would cost every
//! short-lived process more to compile than this takes to run.

mod code;
mod harmless;
mod named;
mod shapes;

use std::borrow::Cow;
use std::ops::Range;

use knockon_model::Language;

use self::code::LexedSource;
pub use self::harmless::is_parsers_word;
pub use self::named::is_secret_name;

const MASK: &str = "[redacted]";

/// What a text is, which decides whether a bare word under a secret name is a value or code.
#[derive(Clone, Copy)]
enum TextKind<'a> {
    /// What a program printed, or a file of settings.
    Output,
    /// What someone wrote, and the source files that it may quote.
    Prose(&'a [LexedSource<'a>]),
    Source(&'a LexedSource<'a>),
}

/// A program's output with each secret replaced by `[redacted]`: tokens of well-known shapes,
/// private keys, credentials in URLs, and the values of keys with [secret names](is_secret_name).
pub fn redact(text: &str) -> Cow<'_, str> {
    mask(text, TextKind::Output, false)
}

/// [`redact`], where lines must keep their numbers when a secret spans several.
pub fn redact_by_line(text: &str) -> Cow<'_, str> {
    mask(text, TextKind::Output, true)
}

/// [`redact_by_line`] for the file at `path`. In code, only a literal can be a secret.
pub fn redact_source<'a>(path: &str, text: &'a str) -> Cow<'a, str> {
    match Language::of(path) {
        Some(language) => mask(text, TextKind::Source(&LexedSource::of(text, language)), true),
        None => redact_by_line(text),
    }
}

/// [`redact`] for a note or a prompt. The names that `sources` use, each a path and its text, are code.
pub fn redact_prose<'a>(text: &'a str, sources: &[(&str, String)]) -> Cow<'a, str> {
    let code =
        sources.iter().filter_map(|(path, text)| Some(LexedSource::of(text, Language::of(path)?)));
    mask(text, TextKind::Prose(&code.collect::<Vec<_>>()), false)
}

/// The quoted values under secret names in a program's output, apart from a parser's words.
pub fn named_literals(text: &str) -> impl Iterator<Item = &str> {
    secrets(text, TextKind::Output).filter_map(|(name, secret)| {
        let (before, after) = (&text[..secret.start], &text[secret.end..]);
        let is_quoted = before.ends_with(['\'', '"']) && after.starts_with(['\'', '"']);
        Some(&text[secret]).filter(|value| is_quoted && !is_parsers_word(name, value))
    })
}

fn mask<'a>(text: &'a str, kind: TextKind, keeps_lines: bool) -> Cow<'a, str> {
    let (mut clean, mut copied) = (String::new(), 0);
    for (_, secret) in secrets(text, kind) {
        clean.push_str(&text[copied..secret.start]);
        clean.push_str(MASK);
        if keeps_lines {
            clean.extend(text[secret.clone()].matches('\n'));
        }
        copied = secret.end;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(clean + &text[copied..]) }
}

/// Each secret, after the word that gave it away.
fn secrets<'a>(text: &'a str, kind: TextKind) -> impl Iterator<Item = (&'a str, Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while at < text.len() {
            let start = at + span(text, at, |byte| !is_word(byte));
            at = start + span(text, start, is_word);
            let word = start..at;
            let secret = shapes::token(text, word.clone())
                .or_else(|| shapes::private_key(text, word.clone()))
                .or_else(|| shapes::url_credentials(text, word.clone()))
                .or_else(|| named::bearer(text, word.clone()))
                .or_else(|| {
                    let found = named::assignment(text, word.clone(), kind)?;
                    (!harmless::is_harmless(text, &found, kind)).then_some(found.value)
                });
            if let Some(secret) = secret {
                at = secret.end;
                return Some((&text[word], secret));
            }
        }
        None
    })
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// How many bytes from `start` on pass `test`.
fn span(text: &str, start: usize, test: impl Fn(u8) -> bool) -> usize {
    text.as_bytes()[start..].iter().take_while(|&&byte| test(byte)).count()
}
