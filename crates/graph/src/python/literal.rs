//! Where a string literal ends, and whether it spells a module's name.

use memchr::{memchr2, memchr3};

use super::cursor::{Cursor, is_word_byte};

/// Python itself refuses f-strings that nest deeper.
const MAX_NESTING: usize = 150;
/// No module has a longer name.
const MAX_NAME: usize = 400;

/// A string that may span lines never ends, so code cannot be told from text.
pub(super) struct Unclosed;

/// The text between the quotes of one string.
pub(super) struct Literal<'a> {
    pub text: &'a str,
    pub start: usize,
    pub triple: bool,
}

/// Passes the string whose opening quote is next.
pub(super) fn read<'a>(cursor: &mut Cursor<'a>) -> Result<Literal<'a>, Unclosed> {
    read_nested(cursor, 0)
}

/// Like [`read`], but knows neither triple quotes nor fields, so it never passes a line's end.
pub(super) fn read_within_line<'a>(cursor: &mut Cursor<'a>) -> Literal<'a> {
    let quote = cursor.peek();
    cursor.at += 1;
    let start = cursor.at;
    let end = loop {
        let rest = cursor.rest();
        cursor.at += memchr3(quote, b'\\', b'\n', rest).unwrap_or(rest.len());
        if cursor.peek() != b'\\' {
            break cursor.at;
        }
        cursor.at = cursor.text.len().min(cursor.at + 2);
    };
    cursor.eat(quote);
    Literal { text: &cursor.text[start..end], start, triple: false }
}

fn read_nested<'a>(cursor: &mut Cursor<'a>, nesting: usize) -> Result<Literal<'a>, Unclosed> {
    let quotes = [cursor.peek(); 3];
    let triple = cursor.rest().starts_with(&quotes);
    let has_fields = has_fields(&cursor.text.as_bytes()[..cursor.at]);
    if !triple && !has_fields {
        return Ok(read_within_line(cursor));
    }
    let closer = if triple { &quotes[..] } else { &quotes[..1] };
    cursor.at += closer.len();
    let start = cursor.at;
    loop {
        let rest = cursor.rest();
        let stop = match has_fields {
            true => memchr3(quotes[0], b'\\', b'{', rest),
            false => memchr2(quotes[0], b'\\', rest),
        };
        let stop = stop.ok_or(Unclosed)?;
        if !triple && rest[..stop].contains(&b'\n') {
            return Err(Unclosed);
        }
        cursor.at += stop;
        match cursor.rest() {
            // A backslash does not escape a brace. `\N{DASH}` passes as a field would.
            [b'\\', b'{', ..] => cursor.at += 1,
            [b'\\', ..] | [b'{', b'{', ..] => cursor.at += 2,
            [b'{', ..] => skip_field(cursor, nesting + 1)?,
            rest if rest.starts_with(closer) => break,
            _ => cursor.at += 1,
        }
    }
    let text = &cursor.text[start..cursor.at];
    cursor.at += closer.len();
    Ok(Literal { text, start, triple })
}

/// Whether the code before a quote ends in the prefix of an f-string or a t-string.
fn has_fields(before: &[u8]) -> bool {
    let length = before.iter().rev().take(3).take_while(|&&byte| is_word_byte(byte)).count();
    let lower = |back: usize| before[before.len() - back].to_ascii_lowercase();
    match length {
        1 => matches!(lower(1), b'f' | b't'),
        2 => matches!((lower(2), lower(1)), (b'f' | b't', b'r') | (b'r', b'f' | b't')),
        _ => false,
    }
}

/// Passes `{expression:format}`. The expression is code, with strings and comments of its own.
fn skip_field(cursor: &mut Cursor<'_>, nesting: usize) -> Result<(), Unclosed> {
    if nesting > MAX_NESTING {
        return Err(Unclosed);
    }
    cursor.at += 1;
    let (mut depth, mut in_format) = (0_usize, false);
    loop {
        match *cursor.rest().first().ok_or(Unclosed)? {
            b'}' if depth == 0 => {
                cursor.at += 1;
                return Ok(());
            }
            b'{' if in_format => skip_field(cursor, nesting + 1)?,
            _ if in_format => cursor.at += 1,
            b'"' | b'\'' => _ = read_nested(cursor, nesting)?,
            b'#' => cursor.skip_to_line_end(),
            byte => {
                match byte {
                    b'(' | b'[' | b'{' => depth += 1,
                    b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                    b':' => in_format = depth == 0,
                    _ => {}
                }
                cursor.at += 1;
            }
        }
    }
}

/// Moves to the quote of a string that starts next, past any prefix.
pub(super) fn seek_quote(cursor: &mut Cursor<'_>) -> bool {
    let is_prefix = |byte: &&u8| b"rbuft".contains(&byte.to_ascii_lowercase());
    let prefix = cursor.rest().iter().take(2).take_while(is_prefix).count();
    let found = matches!(cursor.rest().get(prefix), Some(b'"' | b'\''));
    if found {
        cursor.at += prefix;
    }
    found
}

/// Appends `text` to `name`, with `*` for each `{field}` and `%s`. False if it is no part of a name.
pub(super) fn append_name(text: &str, name: &mut String) -> bool {
    if name.len() + text.len() > MAX_NAME {
        return false;
    }
    let mut rest = text;
    loop {
        let plain = |&byte: &u8| is_word_byte(byte) || byte == b'.' || byte == b':';
        let (head, tail) = rest.split_at(rest.bytes().take_while(plain).count());
        name.push_str(head);
        let hole = match tail.as_bytes() {
            [] => return true,
            [b'%', b's', ..] => Some(tail.split_at(2)),
            [b'{', ..] => tail.split_once('}'),
            _ => None,
        };
        let Some((field, after)) = hole else { return false };
        name.push_str(match field {
            "{__name__" if name.is_empty() => "__name__",
            "{__package__" if name.is_empty() => "__package__",
            _ => "*",
        });
        rest = after;
    }
}

/// The part of a string that may lead to a module: `a.b` of `a.b`, `a.b:c` and `a.b.*`.
pub(super) fn mentioned_module(name: &str) -> Option<&str> {
    let known = match name.split_once('*') {
        Some((before, _)) => before.rsplit_once(['.', ':'])?.0,
        None => name,
    };
    let (module, attribute) = known.split_once(':').unwrap_or((known, ""));
    let starts_as_name = |text: &str| text.starts_with(|c: char| c == '_' || c.is_alphabetic());
    let is_dotted = module.contains('.') || starts_as_name(attribute);
    (is_dotted && starts_as_name(module) && !module.split('.').any(str::is_empty)).then_some(module)
}
