//! A report as a web page or a table, and the phrases that every format shares.

mod csv;
mod html;
mod phrases;

pub use self::csv::csv;
pub use self::html::html;
pub use self::phrases::Offer;

/// A page or a table may be printed to a terminal, where these would act.
fn printable(text: &str) -> String {
    let acts = |letter: char| {
        letter.is_control() && !matches!(letter, '\n' | '\t')
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace("\r\n", "\n").replace(acts, "\u{fffd}")
}
