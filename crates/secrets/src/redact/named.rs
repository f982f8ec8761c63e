//! Secrets that show by the name of their key.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{MASK, TextKind, is_word, span};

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

/// What may stand around a literal and leave it one. Most calls take a label or a key instead.
const WRAPPERS: [&str; 6] =
    ["(", "String::from(", "Some(", "SecretStr(", "[]byte(", "Buffer.from("];

/// A type and the `=` after it, as in `str | None =`, `Final[str] =` or `&'static str =`.
static ANNOTATION: LazyLock<Regex> = LazyLock::new(|| {
    let kind = r"(?:&'static |&)?[A-Za-z0-9_.:]+(?:[\[<][^=\n]*[\]>])?";
    Regex::new(&format!(r"^{kind}(?: \| {kind})* ?=[ \r\n]")).expect("the pattern is valid")
});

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
pub fn assignment(text: &str, word: Range<usize>, kind: TextKind) -> Option<Assignment> {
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
        [b's', ..] if text[sign..].starts_with("string = ") => sign + "string =".len(),
        _ => environment_default(text, word.start, sign)?,
    };
    // A parser's "Unexpected token: x" names no secret.
    let before = text[..word.start].trim_end_matches(' ');
    if !is_secret_name(key) || (key == "token" && before.ends_with("expected")) {
        return None;
    }

    let is_colon = text[..after].ends_with(':');
    let mut start = blanks(after);
    if is_colon && let Some(annotation) = ANNOTATION.find(&text[start..]) {
        start = blanks(start + annotation.end());
    }
    let is_header = ["authorization", "cookie"].iter().any(|it| key.to_lowercase().ends_with(it));
    let string = literal(text, start);
    let is_quoted = string.is_some();
    let value = match string {
        Some(value) => value,
        None if is_header && is_colon && key_end == word.end => header(text, start, kind),
        None => bare(text, start, key, sign > key_end || key_end > word.end)?,
    };
    let content = text[value.start..].trim_start_matches('\\');
    let is_placeholder = ["${", "{{", MASK].iter().any(|it| content.starts_with(it));
    let found = Assignment { key: word, sign, value, is_quoted };
    (!found.value.is_empty() && !is_placeholder).then_some(found)
}

/// Where the string starts in `getenv("KEY", "…")` or `process.env.KEY ?? "…"`.
fn environment_default(text: &str, key: usize, sign: usize) -> Option<usize> {
    let joint = [",", "??", "||", ") or "].iter().find(|it| text[sign..].starts_with(**it))?;
    literal(text, sign + joint.len())?;
    let before = text[..key].trim_end_matches(['"', '\'', '(', ' ', '\r', '\n']);
    let callee = before.rsplit(|c: char| !c.is_alphanumeric() && !"._".contains(c)).next()?;
    (callee.contains("env") || callee.contains("Env")).then_some(sign + joint.len())
}

/// The inside of the string that follows `start`, or of all those that share its brackets.
fn literal(text: &str, start: usize) -> Option<Range<usize>> {
    let gaps = |from| from + span(text, from, |byte| byte.is_ascii_whitespace());
    let mut open = gaps(start);
    while let Some(wrapper) = WRAPPERS.iter().find(|it| text[open..].starts_with(**it)) {
        open = gaps(open + wrapper.len());
    }
    let mut value = quoted(text, open)?;
    while text[start..open].contains('(')
        && let Some(rest) = text.get(value.end + 1..)
        && let Some(next) = quoted(text, gaps(value.end + 1 + usize::from(rest.starts_with(','))))
    {
        value.end = next.end;
    }
    // Below a colon stands a docstring or another key, unless a comma shows that it is the value.
    let is_below = text[..start].ends_with(':') && text[start..].starts_with(['\r', '\n']);
    (!is_below || text.as_bytes().get(value.end + 1) == Some(&b',')).then_some(value)
}

/// The rest of a header's line. Where a person wrote it, it ends where the sentence goes on.
fn header(text: &str, start: usize, kind: TextKind) -> Range<usize> {
    let line = &text[start..start + span(text, start, |byte| !b"\r\n'\"`\\".contains(&byte))];
    let goes_on = |at: &usize| {
        let word = line[at + 1..].split_once(' ').map(|it| it.0.trim_end_matches(['.', ',']));
        word.is_some_and(|word| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase()))
    };
    let end = line.match_indices(' ').map(|(at, _)| at).find(goes_on);
    start..start + end.filter(|_| !matches!(kind, TextKind::Output)).unwrap_or(line.len())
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
    let is_end = |byte: u8| byte <= b' ' || b"&,;'\"`)]}".contains(&byte);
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
