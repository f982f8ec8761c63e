//! Styled lines, in which the project's own text cannot act on the terminal.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBT: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

#[derive(Debug, Default)]
pub struct Text(String);

impl Text {
    /// Adds to the current line. Control characters, line breaks among them, are written as escapes.
    pub fn add(&mut self, style: Style, part: impl Display) -> &mut Self {
        let _ = write!(self.0, "{style}");
        for letter in part.to_string().chars() {
            let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if letter.is_control() || reorders {
                self.0.extend(letter.escape_default());
            } else {
                self.0.push(letter);
            }
        }
        let _ = write!(self.0, "{style:#}");
        self
    }

    pub fn end(&mut self) {
        self.0.push('\n');
    }

    pub fn line(&mut self, style: Style, line: impl Display) {
        self.add(style, line).end();
    }

    /// Says how much of a list was left out, if any was.
    pub fn more(&mut self, shown: usize, total: usize) {
        if shown < total {
            self.line(DIM, format_args!("  and {} more (--limit N shows more)", total - shown));
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_move_the_cursor_or_forge_a_line() {
        let mut text = Text::default();
        text.line(PLAIN, "a\x1b[2J\nb\u{9b}é");
        assert_eq!(text.as_str(), "a\\u{1b}[2J\\nb\\u{9b}é\n");
    }
}
