//! Secrets that pytest's `--showlocals` names, which the rest of its account repeats without a name.

use std::borrow::Cow;
use std::cmp::Reverse;

use knockon_model::is_secret_name;

const MASK: &str = "[redacted]";
/// A shorter value is found all over any text.
const MIN_SECRET: usize = 4;
/// A shorter value may be an ordinary word, and is wiped only where it stands alone.
const MIN_INSIDE_WORD: usize = 8;
/// Each costs a pass over the text.
const MAX_SECRETS: usize = 100;

/// The values in lines such as `password   = 'x'`, longest first.
pub fn find(traceback: &str) -> Vec<&str> {
    let mut secrets: Vec<_> = traceback.lines().filter_map(secret_local).collect();
    secrets.sort_by_key(|secret| (Reverse(secret.len()), *secret));
    secrets.dedup();
    secrets.truncate(MAX_SECRETS);
    secrets
}

fn secret_local(line: &str) -> Option<&str> {
    let (name, value) = line.split_once(" = ")?;
    let name = name.trim();
    if !name.chars().all(|c| c.is_alphanumeric() || c == '_') || !is_secret_name(name) {
        return None;
    }
    let value = value.strip_prefix('b').unwrap_or(value).trim_end();
    let quote = value.chars().next().filter(|c| matches!(c, '\'' | '"'))?;
    value[1..].strip_suffix(quote).filter(|it| it.len() >= MIN_SECRET && !MASK.contains(it))
}

pub fn wipe<'a>(text: &'a str, secrets: &[&str]) -> Cow<'a, str> {
    let mut text = Cow::Borrowed(text);
    for secret in secrets {
        let (mut clean, mut copied) = (String::new(), 0);
        for (start, _) in text.match_indices(secret) {
            let end = start + secret.len();
            let is_in_word = text[..start].ends_with(char::is_alphanumeric)
                || text[end..].starts_with(char::is_alphanumeric);
            if secret.len() >= MIN_INSIDE_WORD || !is_in_word {
                clean.extend([&text[copied..start], MASK]);
                copied = end;
            }
        }
        text = Cow::Owned(clean + &text[copied..]);
    }
    text
}
