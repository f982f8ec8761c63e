//! Styled lines, in which the project's own text cannot act on the terminal.

use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};
use knockon_engine::Page;
use knockon_model::Warning;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const DOUBT: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

#[derive(Debug, Default)]
pub struct Text {
    styled: String,
    /// The part of each list that the user asked for.
    pub page: Page,
}

impl Text {
    pub fn new(page: Page) -> Self {
        Self { styled: String::new(), page }
    }

    /// Adds to the current line. Control characters, line breaks among them, are written as escapes.
    pub fn add(&mut self, style: Style, part: impl Display) -> &mut Self {
        let _ = write!(self.styled, "{style}");
        for letter in part.to_string().chars() {
            let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if letter.is_control() || reorders {
                self.styled.extend(letter.escape_default());
            } else {
                self.styled.push(letter);
            }
        }
        let _ = write!(self.styled, "{style:#}");
        self
    }

    pub fn end(&mut self) {
        self.styled.push('\n');
    }

    pub fn line(&mut self, style: Style, line: impl Display) {
        self.add(style, line).end();
    }

    /// Each line of a document, with spaces for its tabs.
    pub fn lines(&mut self, text: &str) {
        text.lines().for_each(|line| self.line(PLAIN, line.replace('\t', "    ")));
    }

    pub fn warning(&mut self, message: impl Display) {
        self.add(DOUBT, "warning:").line(PLAIN, format_args!(" {message}"));
    }

    pub fn warnings(&mut self, warnings: &[Warning]) {
        warnings.iter().for_each(|warning| self.warning(&warning.message));
    }

    pub fn error(&mut self, message: impl Display, help: &str) {
        self.add(BAD, "error:").line(PLAIN, format_args!(" {message}"));
        self.add(STRONG, "  help:").line(PLAIN, format_args!(" {help}"));
    }

    /// Writes `usual` of the items, unless the user asked for others, and counts the rest.
    pub fn list<T>(&mut self, items: &[T], usual: usize, mut row: impl FnMut(&mut Self, &T)) {
        let shown = self.page.slice(items, usual);
        shown.iter().for_each(|item| row(self, item));
        self.more(shown.len(), items.len());
    }

    /// Says how much of a list was left out, if any was.
    pub fn more(&mut self, shown: usize, total: usize) {
        if shown < total {
            self.line(DIM, format_args!("  and {} more (--limit N shows more)", total - shown));
        }
    }

    pub fn as_str(&self) -> &str {
        &self.styled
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
