//! A runner's text, made fit to store and show.

use std::borrow::Cow;
use std::sync::LazyLock;

use knockon_secrets::redact;
use regex::Regex;

use crate::regex;

/// Stands where the middle of a long text was.
pub const CUT: &str = "\n[…]\n";

/// Drops colour codes and other control characters, apart from line feeds and tabs.
pub fn plain(text: &str) -> Cow<'_, str> {
    static CONTROL: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)",
            // XML forbids the escape character, so pytest spells it out, Surefire escapes it
            // twice, and others replace it.
            r"|(?:#x1B|&(?:amp)?#27;|\u{fffd})\[[0-9;]*m",
            r"|[\p{Cc}--\n\t]",
        ))
    });
    CONTROL.replace_all(text, "")
}

/// Redacts `text`, then cuts it to about `limit` bytes. In the other order, a secret that was
/// cut in two would no longer be recognised.
pub fn stored(text: &str, limit: usize) -> String {
    cut(&redact(text), limit)
}

/// Cuts a text that is already redacted.
pub fn cut(text: &str, limit: usize) -> String {
    let text = text.trim_start_matches('\n').trim_end();
    if text.len() <= limit {
        return text.to_owned();
    }
    // Python puts the error last and JavaScript first, so both ends stay.
    let head = text.floor_char_boundary(limit / 2);
    let tail = text.ceil_char_boundary(text.len() - limit / 2);
    [&text[..head], CUT, &text[tail..]].concat()
}
