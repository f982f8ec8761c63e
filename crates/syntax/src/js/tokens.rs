//! A lexer that accepts any text, for source that the parser cannot or should not take.

use memchr::{memchr2, memchr3, memmem, memrchr};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A name, a keyword or a number.
    Word(&'a str),
    /// A string or a template with no substitution, as written between its quotes.
    Text(&'a str),
    /// A template up to its first substitution.
    TemplateHead(&'a str),
    /// A regular expression, as written between its slashes.
    Regex(&'a str),
    /// With its delimiters.
    Comment(&'a str),
    Mark(u8),
}

/// A longer stretch after a slash is taken for a division, which keeps the lexer linear.
const LONGEST_REGEX: usize = 1000;

/// Yields each token with its offset.
pub(super) struct Tokens<'a> {
    source: &'a str,
    at: usize,
    previous: Token<'a>,
    /// For each open brace, whether it began a substitution.
    braces: Vec<bool>,
    comments_close: bool,
    /// Found when the first template opens.
    last_backtick: Option<usize>,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (usize, Token<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let bytes = self.source.as_bytes();
        let start =
            self.at + bytes.get(self.at..)?.iter().position(|b| !b.is_ascii_whitespace())?;
        let byte = bytes[start];
        self.at = start + 1;
        let token = match byte {
            b'/' => self.comment(start).or_else(|| self.regex()),
            b'"' | b'\'' => self.string(byte),
            b'`' => self.template(),
            b'{' => {
                self.braces.push(false);
                None
            }
            b'}' if self.braces.pop() == Some(true) => Some(match self.template() {
                Some(Token::TemplateHead(_)) => Token::Mark(b'+'),
                _ => Token::Mark(b')'),
            }),
            b'\\' => {
                self.at += usize::from(bytes.get(self.at).is_some_and(u8::is_ascii));
                None
            }
            _ if is_word(byte) => {
                self.at += bytes[self.at..].iter().take_while(|&&byte| is_word(byte)).count();
                Some(Token::Word(&self.source[start..self.at]))
            }
            _ => None,
        };
        let token = token.unwrap_or(Token::Mark(byte));
        if !matches!(token, Token::Comment(_)) {
            self.previous = token;
        }
        Some((start, token))
    }
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Self {
        let previous = Token::Mark(b';');
        Self {
            source,
            at: 0,
            previous,
            braces: Vec::new(),
            comments_close: true,
            last_backtick: None,
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.at..]
    }

    /// Takes `length` bytes, and skips the `closer` bytes after them.
    fn cut(&mut self, length: usize, closer: usize) -> &'a str {
        let text = &self.source[self.at..self.at + length];
        self.at += length + closer;
        text
    }

    fn comment(&mut self, start: usize) -> Option<Token<'a>> {
        let rest = self.rest();
        self.at += match rest.first()? {
            b'/' => memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
            b'*' if self.comments_close => {
                let end = memmem::find(&rest[1..], b"*/");
                self.comments_close = end.is_some();
                end? + 3
            }
            _ => return None,
        };
        Some(Token::Comment(&self.source[start..self.at]))
    }

    fn regex(&mut self) -> Option<Token<'a>> {
        let expects_value = match self.previous {
            // After `<` the slash closes a JSX element.
            Token::Mark(mark) => !matches!(mark, b')' | b']' | b'}' | b'<'),
            Token::Word(word) => precedes_value(word),
            Token::TemplateHead(_) => true,
            _ => false,
        };
        if !expects_value {
            return None;
        }
        let mut in_class = false;
        let mut bytes = self.rest().iter().take(LONGEST_REGEX).enumerate();
        loop {
            match bytes.next()? {
                (_, b'\n') => return None,
                (_, b'\\') => _ = bytes.next(),
                (_, b'[') => in_class = true,
                (_, b']') => in_class = false,
                (length, b'/') if !in_class => return Some(Token::Regex(self.cut(length, 1))),
                _ => {}
            }
        }
    }

    fn string(&mut self, quote: u8) -> Option<Token<'a>> {
        // The apostrophe of "don't" in JSX text opens nothing.
        if let Token::Word(word) = self.previous
            && self.source[..self.at - 1].ends_with(word)
            && !precedes_value(word)
        {
            return None;
        }
        let length = unescaped(self.rest(), 0, quote, b'\n')?;
        (self.rest()[length] == quote).then(|| Token::Text(self.cut(length, 1)))
    }

    /// A template that never closes opens nothing, so the code after it is still read.
    fn template(&mut self) -> Option<Token<'a>> {
        let (rest, all) = (self.rest(), self.source.as_bytes());
        if *self.last_backtick.get_or_insert_with(|| memrchr(b'`', all).unwrap_or(0)) < self.at {
            return None;
        }
        let mut from = 0;
        loop {
            let length = unescaped(rest, from, b'`', b'$')?;
            match rest[length..] {
                [b'`', ..] => return Some(Token::Text(self.cut(length, 1))),
                [_, b'{', ..] => {
                    self.braces.push(true);
                    return Some(Token::TemplateHead(self.cut(length, 2)));
                }
                _ => from = length + 1,
            }
        }
    }
}

/// The first `a` or `b`, at `from` or later, that no backslash escapes.
fn unescaped(bytes: &[u8], mut from: usize, a: u8, b: u8) -> Option<usize> {
    loop {
        let at = from + memchr3(a, b, b'\\', bytes.get(from..)?)?;
        match bytes[at..] {
            [b'\\', b'\r', b'\n', ..] => from = at + 3,
            [b'\\', ..] => from = at + 2,
            _ => return Some(at),
        }
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn precedes_value(word: &str) -> bool {
    const KEYWORDS: [&str; 14] = [
        "await", "case", "default", "do", "else", "from", "import", "in", "of", "return", "throw",
        "typeof", "void", "yield",
    ];
    KEYWORDS.contains(&word)
}

/// The tokens of `source` without its comments, which go to `comment`.
pub fn code<'a>(
    source: &'a str,
    mut comment: impl FnMut(usize, &'a str),
) -> (Vec<usize>, Vec<Token<'a>>) {
    let is_code = |&(at, token): &(usize, Token<'a>)| match token {
        Token::Comment(text) => {
            comment(at, text);
            false
        }
        _ => true,
    };
    Tokens::new(source).filter(is_code).unzip()
}
