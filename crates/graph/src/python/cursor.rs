//! Reads the few pieces of Python's grammar that the scanner needs. Lines end in LF.

use memchr::memchr;

/// A place in the source. It is copied to look ahead.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    /// The next byte, or 0 at the end.
    pub fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    /// Passes `keyword` and the spaces after it, if it comes next as a whole word.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let after = self.rest().strip_prefix(keyword.as_bytes());
        let found = after.is_some_and(|after| !after.first().copied().is_some_and(is_word_byte));
        if found {
            self.at += keyword.len();
            self.skip_spaces();
        }
        found
    }

    /// Passes a name or keyword, which may be empty.
    pub fn word(&mut self) -> &'a str {
        let start = self.at;
        while is_word_byte(self.peek()) {
            self.at += 1;
        }
        self.text.get(start..self.at).unwrap_or_default()
    }

    /// Passes a name such as `..a.b` and the spaces in and after it, and appends it to `name`.
    pub fn dotted_name(&mut self, name: &mut String) {
        loop {
            while self.eat(b'.') {
                name.push('.');
                self.skip_spaces();
            }
            if { *self }.eat_keyword("import") {
                return;
            }
            name.push_str(self.word());
            self.skip_spaces();
            if self.peek() != b'.' {
                return;
            }
        }
    }

    /// Passes blanks and escaped line ends.
    pub fn skip_spaces(&mut self) {
        loop {
            match self.rest() {
                [b' ' | b'\t' | b'\x0c', ..] => self.at += 1,
                [b'\\', b'\n', ..] => self.at += 2,
                _ => return,
            }
        }
    }

    /// Passes all that means nothing between brackets: blanks, line ends and comments.
    pub fn skip_trivia(&mut self) {
        loop {
            self.skip_spaces();
            match self.peek() {
                b'\n' => self.at += 1,
                b'#' => self.skip_to_line_end(),
                _ => return,
            }
        }
    }

    pub fn skip_to_line_end(&mut self) {
        let rest = self.rest();
        self.at += memchr(b'\n', rest).unwrap_or(rest.len());
    }
}

/// Whether `byte` can be part of a name. Every character outside ASCII is taken to be.
pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
