//! Secrets that show by their shape. Each function looks at one word and what follows it.

use std::ops::Range;

use super::{is_word, span};

/// How a token starts, and its least length.
#[rustfmt::skip]
const TOKENS: [(&str, usize); 31] = [
    ("ghp_", 24), ("gho_", 24), ("ghu_", 24), ("ghs_", 24), ("ghr_", 24), ("github_pat_", 30),
    ("glpat-", 24), ("xoxb-", 15), ("xoxp-", 15), ("xoxa-", 15), ("xoxs-", 15), ("xapp-", 15),
    ("sk-", 20), ("sk_live_", 18), ("sk_test_", 18), ("rk_live_", 18), ("whsec_", 24),
    ("AKIA", 20), ("ASIA", 20), ("AIza", 35), ("GOCSPX-", 24), ("ya29.", 24), ("npm_", 36),
    ("pypi-", 50), ("hf_", 33), ("gsk_", 40), ("dop_v1_", 40), ("dckr_pat_", 24), ("shpat_", 30),
    ("SG.", 50), ("eyJ", 30),
];

pub fn token(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    // In escaped text, the `n` of a line break runs into the word.
    let escaped = text[..word.start].ends_with('\\') && text[word.clone()].starts_with(['n', 't']);
    let start = word.start + usize::from(escaped);
    let rest = &text[start..];
    let first = rest.as_bytes().first()?;
    let &(prefix, least) = TOKENS
        .iter()
        .find(|(prefix, _)| prefix.as_bytes()[0] == *first && rest.starts_with(prefix))?;
    let dotted = prefix.ends_with('.') || prefix == "eyJ";
    let length = span(text, start, |byte| is_word(byte) || (dotted && byte == b'.'));
    let token = rest[..length].trim_end_matches('.');
    let body = token.get(prefix.len()..)?;
    // Names such as `npm_config_registry` or `sk-fading-circle` are lower-case words.
    let is_words = body.contains(['_', '-'])
        && !body.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    let is_constant = prefix.starts_with("AS") && body.contains('_');
    (token.len() >= least && (dotted || !(is_words || is_constant)))
        .then(|| start..start + token.len())
}

/// From `-----BEGIN … PRIVATE KEY` to its end line, or as far as a key that was cut off goes.
pub fn private_key(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let start = word.start + text[word.clone()].strip_suffix("-----BEGIN")?.len();
    let label = |from| from + span(text, from, |byte| byte.is_ascii_uppercase() || byte == b' ');
    let body = label(word.end);
    if !text[word.end..body].contains("PRIVATE KEY") {
        return None;
    }
    let dashes = |from| from + span(text, from, |byte| byte == b'-');
    let body = dashes(body);
    let next = text[body..].find("-----").map(|at| body + at);
    let end = match next.filter(|&at| text[at..].starts_with("-----END")) {
        Some(at) => dashes(label(dashes(at))),
        None => {
            body + span(text, body, |b| b.is_ascii_alphanumeric() || b"+/=\\\r\n .".contains(&b))
        }
    };
    Some(start..end)
}

/// The password of `scheme://user:password@host`, or a long user without one, which is a token.
pub fn url_credentials(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    text[word.end..].strip_prefix("://")?;
    let start = word.end + 3;
    let length = span(text, start, |byte| byte > b' ' && !b"/\"'<>".contains(&byte));
    let (user, _) = text[start..start + length].rsplit_once('@')?;
    let (name, password) = match user.split_once(':') {
        Some((name, password)) if name.len() < 20 => (name.len() + 1, password),
        _ if user.len() >= 20 => (0, user),
        _ => return None,
    };
    let is_secret =
        !password.is_empty() && !password.starts_with('{') && !password.starts_with("${");
    (is_secret && !user.contains('?')).then(|| start + name..start + user.len())
}
