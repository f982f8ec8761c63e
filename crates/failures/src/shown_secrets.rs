//! Secrets that a runner's account repeats without a name: those that it names elsewhere, those of
//! the environment, and those among the arguments and locals that pytest lists.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::LazyLock;

use knockon_secrets::{is_ordinary, is_secret_name, listed_strings, named_literals};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::quoted_source::QuotedSource;

const MASK: &str = "[redacted]";
/// A shorter value is found all over any text.
const MIN_SECRET: usize = 4;
/// A shorter value may be an ordinary word, and is wiped only where it stands alone.
const MIN_INSIDE_WORD: usize = 8;
/// Each costs a pass over the text.
const MAX_SECRETS: usize = 100;
/// pytest shortens a long value to its two ends, with this between them.
const ELLIPSIS: &str = "...";

const ESCAPED_IN_URL: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The values of this process's secret variables, which the tests that it starts inherit.
static ENVIRONMENT: LazyLock<Vec<String>> = LazyLock::new(|| {
    let secret = std::env::vars_os().filter(|(name, _)| is_secret_name(&name.to_string_lossy()));
    secret.flat_map(|(_, value)| spellings(&value.to_string_lossy())).collect()
});

/// The ways in which a runner may print a value.
fn spellings(secret: &str) -> Vec<String> {
    let json = serde_json::Value::from(secret).to_string();
    let python = secret.replace('\\', r"\\").replace('\n', r"\n");
    let bare = ["Bearer ", "Basic "].iter().find_map(|scheme| secret.strip_prefix(scheme));
    let lines = secret.lines().map(str::trim).filter(|line| line.len() >= MIN_INSIDE_WORD);
    let in_url = utf8_percent_encode(secret, ESCAPED_IN_URL).to_string();
    let forms = [secret, &in_url, &json[1..json.len() - 1], &python, &python.replace('\'', r"\'")];
    forms.into_iter().chain(bare).chain(lines).map(str::to_owned).collect()
}

/// A note without the values of the environment's secret variables, apart from ordinary words.
pub fn without_environment(note: &str) -> Cow<'_, str> {
    Secrets::new(ENVIRONMENT.iter().map(String::as_str).filter(|it| !is_ordinary(it)))
        .wipe(note, None)
}

/// Longest first.
pub struct Secrets<'a>(Vec<&'a str>);

impl<'a> Secrets<'a> {
    pub fn new(values: impl IntoIterator<Item = &'a str>) -> Self {
        let is_telling = |secret: &&str| {
            secret.len() >= MIN_SECRET
                && !secret.contains(MASK)
                && !MASK.contains(secret)
                && !["true", "false", "none"].iter().any(|word| secret.eq_ignore_ascii_case(word))
        };
        let mut secrets: Vec<_> = values.into_iter().filter(is_telling).collect();
        secrets.sort_by_key(|secret| (Reverse(secret.len()), *secret));
        secrets.dedup();
        Self(secrets)
    }

    /// The environment's, and the strings under secret names in `account`, at any depth.
    pub fn of(account: &'a str, source: &QuotedSource) -> Self {
        let named =
            account.lines().flat_map(|line| named_literals(line).filter(|_| !source.shows(line)));
        let listed = listed_strings(account).into_iter().filter(|(_, is_named)| *is_named);
        let shown = named.chain(listed.map(|(inside, _)| &account[inside]));
        let shown = Self::new(shown.flat_map(|value| value.split(ELLIPSIS))).0;
        Self::new(shown.into_iter().take(MAX_SECRETS).chain(ENVIRONMENT.iter().map(String::as_str)))
    }

    /// With `DB_PASSWORD=postgres`, the name in a `postgres.connect()` of `source` stays.
    pub fn wipe<'t>(&self, text: &'t str, source: Option<&QuotedSource>) -> Cow<'t, str> {
        let mut text = Cow::Borrowed(text);
        for secret in &self.0 {
            let source = source.filter(|_| is_ordinary(secret));
            let (mut clean, mut copied) = (String::new(), 0);
            for (start, _) in text.match_indices(secret) {
                let end = start + secret.len();
                let is_in_word = text[..start].ends_with(char::is_alphanumeric)
                    || text[end..].starts_with(char::is_alphanumeric);
                let is_code = source.is_some_and(|source| source.has_name_at(&text, start));
                if !is_code && (secret.len() >= MIN_INSIDE_WORD || !is_in_word) {
                    clean.extend([&text[copied..start], MASK]);
                    copied = end;
                }
            }
            if copied > 0 {
                text = Cow::Owned(clean + &text[copied..]);
            }
        }
        if self.0.is_empty() || !text.contains(ELLIPSIS) {
            return text;
        }
        Cow::Owned(self.without_ends(&text))
    }

    /// Masks the start of a secret before an ellipsis, and its end after one.
    fn without_ends(&self, text: &str) -> String {
        let mut parts: Vec<String> = text.split(ELLIPSIS).map(str::to_owned).collect();
        for at in 1..parts.len() {
            if parts[at - 1].len().max(parts[at].len()) < MIN_SECRET {
                continue;
            }
            for secret in &self.0 {
                let cuts = || secret.char_indices().map(|(at, _)| secret.split_at(at));
                let mut starts = cuts().rev().map(|it| it.0).filter(|it| it.len() >= MIN_SECRET);
                if let Some(kept) = starts.find_map(|start| parts[at - 1].strip_suffix(start)) {
                    parts[at - 1] = [kept, MASK].concat();
                }
                let mut ends = cuts().map(|it| it.1).filter(|it| it.len() >= MIN_SECRET);
                if let Some(kept) = ends.find_map(|end| parts[at].strip_prefix(end)) {
                    parts[at] = [MASK, kept].concat();
                }
            }
        }
        parts.join(ELLIPSIS)
    }
}

/// Masks the strings among pytest's listed variables that may be secrets of the machine that ran
/// the tests, whose environment a report does not tell. A string that the source spells out stays.
/// Any other goes if it looks like a password, or if the code names a secret variable.
pub fn without_unknown(message: &str, traceback: &str, source: &QuotedSource) -> [String; 2] {
    let names_secret = LazyLock::new(|| source.texts().chain([traceback]).any(names_variable));
    let (mut clean, mut copied, mut passwords) = (String::new(), 0, Vec::new());
    for (inside, _) in listed_strings(traceback) {
        let value = &traceback[inside.clone()];
        let is_password = value.split(ELLIPSIS).any(looks_like_password);
        if value.len() < MIN_SECRET
            || value.contains(MASK)
            || !(is_password || *names_secret)
            || source.texts().any(|text| text.contains(value))
        {
            continue;
        }
        clean.extend([&traceback[copied..inside.start], MASK]);
        copied = inside.end;
        // One sign alone does not justify taking a value out of the assertion that compares it.
        if is_password && *names_secret {
            passwords.extend(value.split(ELLIPSIS));
        }
    }
    clean.push_str(&traceback[copied..]);
    // pytest lists no variables for a group of exceptions, so only its source tells of a secret.
    if traceback.contains("+ Exception Group Traceback") && words(traceback).any(is_secret_name) {
        let messages = traceback.lines().filter_map(|line| line.split_once(": "));
        let parts = messages.flat_map(|(_, message)| message.split([' ', '\'', '"']));
        passwords.extend(parts.filter(|part| looks_like_password(part)));
    }
    let mut passwords = Secrets::new(passwords);
    passwords.0.truncate(MAX_SECRETS);
    [message, &clean].map(|text| passwords.wipe(text, None).into_owned())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

/// Whether `text` has a word such as `DB_PASSWORD`.
fn names_variable(text: &str) -> bool {
    words(text).any(|word| !word.contains(|c: char| c.is_ascii_lowercase()) && is_secret_name(word))
}

/// One word with digits, capitals and small letters; or a longer one with digits and letters.
fn looks_like_password(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    let is_long = value.len() >= 16 && value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    value.len() >= MIN_INSIDE_WORD
        && !value.contains([' ', '\\'])
        && !value.starts_with('/')
        && has(u8::is_ascii_digit)
        && (is_mixed || is_long && has(u8::is_ascii_alphabetic))
}
