//! Secrets that show by the name of their key.

use std::ops::Range;

use super::{MASK, is_word, span};

/// A name that ends in one of these holds a secret.
#[rustfmt::skip]
const ENDINGS: [&str; 24] = [
    "password", "passwd", "passphrase", "secret", "token", "credential", "credentials",
    "authorization", "cookie", "apikey", "accesskey", "secretkey", "privatekey", "signingkey",
    "encryptionkey", "masterkey", "accountkey", "licensekey", "authkey", "subscriptionkey",
    "secretkeybase", "connectionstring", "sessionid", "webhookurl",
];

/// Too short to tell from the end of another word, as in `bypass`.
const LAST_WORDS: [&str; 5] = ["pass", "pwd", "pat", "dsn", "auth"];

/// Words that stand where a value could, in source code.
#[rustfmt::skip]
const KEYWORDS: [&str; 20] = [
    "none", "null", "nil", "undefined", "true", "false", "await", "new", "not", "lambda", "async",
    "function", "str", "string", "bytes", "int", "number", "bool", "boolean", "any",
];

/// Whether a variable, header, option or key of this name holds a secret: `DB_PASSWORD` and
/// `apiKey` do, `max_tokens` and `token_type` do not.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
    let letters = || name.bytes().rev().filter(u8::is_ascii_alphanumeric);
    let ends_in = |ending: &str| {
        letters().take(ending.len()).map(|b| b.to_ascii_lowercase()).eq(ending.bytes().rev())
    };
    let last_word = name.rsplit_once(['_', '-', '.']).map(|(_, last)| last);
    let is_variable = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    ENDINGS.iter().any(|ending| ends_in(ending))
        || name == "pwd"
        || last_word.is_some_and(|last| {
            (is_variable && last == "KEY")
                || LAST_WORDS.iter().any(|w| last.eq_ignore_ascii_case(w))
        })
}

/// The token after `word`, if that is `Bearer`.
pub fn bearer(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    (&text[word.clone()] == "Bearer").then_some(())?;
    let start = word.end + span(text, word.end, |byte| b" \t\\'\"]".contains(&byte));
    let end = start + span(text, start, |byte| is_word(byte) || b"./+=~".contains(&byte));
    (end - start >= 16).then_some(start..end)
}

/// A secret name and what stands under it.
pub struct Assignment {
    pub key: Range<usize>,
    /// Where the `=` or `:` is.
    pub sign: usize,
    /// Without its quotes.
    pub value: Range<usize>,
    pub is_quoted: bool,
}

/// Reads `k=v`, `k: v`, `'k': 'v'` or `--k v`, if `word` is a secret name.
pub fn assignment(text: &str, word: Range<usize>) -> Option<Assignment> {
    let key = &text[word.clone()];
    let blanks = |from| from + span(text, from, |byte| byte == b' ' || byte == b'\t');
    let key_end = word.end + span(text, word.end, |byte| b"\\'\"]".contains(&byte));
    let sign = blanks(key_end);
    let is_option = key.starts_with("--");
    let after = match &text.as_bytes()[sign..] {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b':', b'=', ..] | [b'=', b'>', ..] => sign + 2,
        [b'=' | b':', ..] => sign + 1,
        [b',', ..] if is_option && key_end > word.end => sign + 1,
        [next, ..] if is_option && sign > word.end && *next != b'-' => sign,
        _ => return None,
    };
    // A parser's "Unexpected token: x" names no secret.
    let before = text[..word.start].trim_end_matches(' ');
    if !is_secret_name(key) || (key == "token" && before.ends_with("expected")) {
        return None;
    }

    let mut start = blanks(after);
    // `password: str = "…"`
    let annotation = blanks(start + span(text, start, |byte| is_word(byte) || byte == b'&'));
    if text[sign..].starts_with(':') && text[annotation..].starts_with("= ") {
        start = blanks(annotation + 1);
    }
    let content = text[start..].trim_start_matches(['\\', '\'', '"', '`']);
    if ["${", "{{", MASK].iter().any(|placeholder| content.starts_with(placeholder)) {
        return None;
    }
    let is_header = ["authorization", "cookie"].iter().any(|name| {
        key.len() >= name.len() && key[key.len() - name.len()..].eq_ignore_ascii_case(name)
    });
    let string = quoted(text, start);
    let is_quoted = string.is_some();
    let value = match string {
        Some(value) => value,
        None if is_header && text[sign..].starts_with(':') && key_end == word.end => {
            start..start + span(text, start, |byte| !b"\r\n'\"\\".contains(&byte))
        }
        None => bare(text, start, key, sign > key_end || key_end > word.end)?,
    };
    (!value.is_empty()).then_some(Assignment { key: word, sign, value, is_quoted })
}

/// The inside of the string at `start`. One that is never closed ends with its line.
fn quoted(text: &str, start: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let prefix = start + span(text, start, |byte| b"bruf".contains(&byte)).min(2);
    let open = prefix + if prefix > start { span(text, prefix, |byte| byte == b'#') } else { 0 };
    // JSON inside a string has its quotes escaped.
    let escapes = span(text, open, |byte| byte == b'\\').min(7);
    let quote = *bytes.get(open + escapes).filter(|byte| b"'\"`".contains(byte))?;
    let is_triple = bytes[open..].starts_with(&[quote; 3]);
    let inside = open + if is_triple { 3 } else { escapes + 1 };
    let closer = &bytes[open..inside];
    let mut end = inside;
    while end < bytes.len() && !bytes[end..].starts_with(closer) {
        match bytes[end..] {
            [b'\r' | b'\n', ..] if !is_triple => break,
            [b'\\', b'\\' | b'\'' | b'"', ..] => end += 2,
            _ => end += 1,
        }
    }
    Some(inside..end)
}

/// The value at `start` that has no quotes, unless it reads as code. `spaced` says that the key
/// is written as in source code, and not as in a shell or a URL.
fn bare(text: &str, mut start: usize, key: &str, spaced: bool) -> Option<Range<usize>> {
    let rest = &text[start..];
    if let Some(scheme) = ["Bearer ", "Basic "].iter().find(|scheme| rest.starts_with(**scheme)) {
        start += scheme.len();
    }
    let name_end = start + span(text, start, |b| b.is_ascii_alphabetic() || b"_.".contains(&b));
    let name = &text[start..name_end];
    let is_end = |byte: u8| byte <= b' ' || b"&,;'\")]}".contains(&byte);
    let is_code = match text.as_bytes()[name_end..] {
        [b'(' | b'[' | b'<', ..] | [b':', b':', ..] | [b'!', b'(', ..] => true,
        [b'{', ..] | [b'$', b'A'..=b'Z' | b'(', ..] if name.is_empty() => true,
        [next, ..] if !is_end(next) => false,
        _ => {
            let field = name.rsplit_once('.').map(|(_, field)| field);
            name == key
                || KEYWORDS.iter().any(|keyword| name.eq_ignore_ascii_case(keyword))
                || field.is_some_and(is_secret_name)
                || (spaced && name.contains(['.', '_']))
        }
    };
    (!is_code).then(|| start..start + span(text, start, |byte| !is_end(byte)))
}
