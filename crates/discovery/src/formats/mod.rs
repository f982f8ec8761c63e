//! A report as JSON, a web page or a table, and the phrases that every format shares.

mod csv;
mod html;
mod json;
mod phrases;

pub use self::csv::csv;
pub use self::html::html;
pub use self::json::json;
pub use self::phrases::ListedItem;

/// Whether `letter` moves the cursor, starts an escape sequence or reorders a line.
fn acts_on_terminal(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A page or a table may be printed to a terminal, where these would act.
fn printable(text: &str) -> String {
    let acts = |letter| acts_on_terminal(letter) && !matches!(letter, '\n' | '\t');
    text.replace("\r\n", "\n").replace(acts, "\u{fffd}")
}
