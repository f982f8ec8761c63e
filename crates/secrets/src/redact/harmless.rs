//! What stands under a secret name and yet is no secret: code, and a parser's tokens.

use super::code::{LexedSource, is_in_name};
use super::named::Assignment;
use super::{TextKind, is_secret_name, span};

/// With one of these in its name, a token is a credential and not a parser's.
#[rustfmt::skip]
const CREDENTIAL_WORDS: [&str; 12] = [
    "access", "admin", "api", "auth", "bearer", "bot", "csrf", "jwt", "private", "refresh",
    "secret", "session",
];
/// People choose these, so any word may be one. A service issues the other kinds of secret.
const CHOSEN_BY_PEOPLE: [&str; 2] = ["pass", "pwd"];
const SHORTEST_SECRET: usize = 4;
const LONGEST_WORD: usize = 12;

pub fn is_harmless(text: &str, found: &Assignment, kind: TextKind) -> bool {
    let (key, value) = (&text[found.key.clone()], &text[found.value.clone()]);
    let is_parsers = is_parsers_token(key);
    let bare = (!found.is_quoted).then(|| value.trim_end_matches(['.', ':']));
    let is_name = bare.is_some_and(is_made_of_words);
    let is_spaced = text[found.key.end..].starts_with(" =") || text[found.sign..].starts_with(":=");
    let is_fetch_option =
        key == "credentials" && matches!(value, "include" | "omit" | "same-origin");
    if is_fetch_option
        || is_parsers && (is_name && is_spaced || found.is_quoted && value.len() < SHORTEST_SECRET)
    {
        return true;
    }
    let line = || text[..found.key.start].rsplit('\n').next().unwrap_or_default();
    let is_wording = || {
        let is_code = is_spaced || value.contains('_');
        is_description(text, found) || is_code && is_quoted_in_sentence(line(), key)
    };
    match kind {
        TextKind::Output => false,
        TextKind::Prose(quoted) => {
            let is_in_backticks = line().matches('`').count() % 2 == 1;
            // The backtick after `password=` ends the code, and opens no string.
            let Some(bare) = bare else {
                return is_in_backticks && text[..found.value.start].ends_with('`');
            };
            let is_argument = line().contains('(') && line().trim_end().ends_with(['(', ',']);
            let is_code = (is_in_backticks || is_argument)
                && !text[found.sign..].starts_with(": ")
                && !line().ends_with(['?', '&', ';'])
                && !is_setting(key);
            bare.len() < SHORTEST_SECRET
                || is_variable(bare) && quoted.iter().any(|code| code.uses_of(bare) > 0)
                || is_name && (is_parsers || is_code || is_wording())
        }
        TextKind::Source(code) => match code.text_around(found.sign) {
            None if !found.is_quoted => is_expression(text, found.value.start, code),
            // The quote in `"token: " + name` ends a string, and opens none.
            Some(around) if found.value.start >= around.end => true,
            Some(_) if is_name && is_wording() => true,
            _ => is_template(value) || is_parsers && is_syntax(value),
        },
    }
}

/// Whether `value` is a parser's input, which its messages and its code are full of.
pub fn is_parsers_word(key: &str, value: &str) -> bool {
    is_parsers_token(key) && is_made_of_words(value)
}

fn is_parsers_token(key: &str) -> bool {
    let lower = key.to_ascii_lowercase();
    lower.ends_with("token")
        && !is_setting(key)
        && !CREDENTIAL_WORDS.iter().any(|word| lower.contains(word))
}

/// An option or an environment variable.
fn is_setting(key: &str) -> bool {
    key.starts_with('-') || !key.contains(|c: char| c.is_ascii_lowercase())
}

/// Outside strings and comments only a number is a literal. A name that mixes letters and digits
/// must also be used elsewhere, in case the file's quotes were misread, as they can be in markup.
fn is_expression(text: &str, start: usize, code: &LexedSource) -> bool {
    let name = &text[start..start + span(text, start, is_in_name)];
    name.len() < SHORTEST_SECRET
        || is_variable(name)
            && (!name.contains(|c: char| c.is_ascii_digit())
                || text[start + name.len()..].starts_with(['(', '[', '.'])
                || is_secret_name(name)
                || code.uses_of(name) > 1)
}

fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
}

/// `prev`, `EOF`, `nextChar` or `Name.Class`, and not what a service would issue.
fn is_made_of_words(name: &str) -> bool {
    let is_word = |part: &str| {
        let is_constant = part.bytes().all(|byte| byte.is_ascii_uppercase());
        let mut humps = part.split(|c: char| c.is_ascii_uppercase()).enumerate();
        let is_hump = |(at, hump): (usize, &str)| {
            (at == 0 || hump.len() >= 2)
                && hump.len() <= LONGEST_WORD
                && hump.bytes().all(|byte| byte.is_ascii_lowercase())
        };
        if is_constant { part.len() <= LONGEST_WORD } else { humps.all(is_hump) }
    };
    !name.is_empty() && name.split(['.', '_']).all(is_word)
}

/// An assignment that begins its line may have been pasted from a file of settings.
fn is_quoted_in_sentence(before: &str, key: &str) -> bool {
    let is_chosen = |word: &&str| key.to_ascii_lowercase().contains(word);
    !before.trim_end().is_empty() && !CHOSEN_BY_PEOPLE.iter().any(is_chosen)
}

/// Documentation, as in `:param password: The user's own`.
fn is_description(text: &str, found: &Assignment) -> bool {
    let after = text[found.value.end..].strip_prefix(' ');
    text[found.sign..].starts_with(": ")
        && after.is_some_and(|after| after.starts_with(char::is_alphabetic))
}

/// Nothing but places for values, as in `Bearer {token}` or `%s`.
fn is_template(value: &str) -> bool {
    let value = ["Bearer ", "Basic "].iter().find_map(|it| value.strip_prefix(it)).unwrap_or(value);
    let field = value.trim_start_matches('$').strip_prefix('{').and_then(|it| it.strip_suffix('}'));
    matches!(value, "" | "%s" | "%r" | "%q" | "%v" | "%d")
        || field.is_some_and(|it| it.is_empty() || is_made_of_words(it))
}

/// What a parser or a highlighter keeps under `token`: a word, a sign, a pattern or a colour.
fn is_syntax(value: &str) -> bool {
    let mut runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    let is_colour = |run: &str| run.len() <= 8 && run.bytes().all(|it| it.is_ascii_hexdigit());
    let is_plain = |run: &str| run.len() < SHORTEST_SECRET || is_made_of_words(run);
    value.len() < SHORTEST_SECRET
        || is_made_of_words(value)
        || value.strip_prefix('#').is_some_and(is_colour)
        || value.contains(['\\', '[', '(', '{', '<', '"', '\'']) && runs.all(is_plain)
}
