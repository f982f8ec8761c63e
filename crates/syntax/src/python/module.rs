//! A parsed file: its tree, its tokens and its lines.

use std::borrow::Cow;

use knockon_model::Span;
use knockon_model::text::LineIndex;
use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{ModModule, PythonVersion};
use ruff_python_parser::{Mode, ParseOptions, Parsed, lexer};
use ruff_text_size::{Ranged, TextRange, TextSize};

/// The oldest Python that the plugin runs in. Newer syntax parses too, and is noted.
pub(super) const OLDEST: PythonVersion = PythonVersion::PY39;

/// The parser grows its own stack, but dropping its tree recurses. Python gives up far sooner.
const MAX_DEPTH: usize = 10_000;

/// Comments that an interpreter, a type checker, a linter or coverage.py obeys.
const DIRECTIVES: [&str; 13] = [
    "!", "-*-", "coding", "cython:", "doctest:", "flake8:", "mypy:", "noqa", "pragma", "pylint:",
    "pyright:", "ruff:", "type:",
];

pub struct Module<'a> {
    /// Its lines end in LF.
    pub(super) source: Cow<'a, str>,
    pub(super) parsed: Parsed<ModModule>,
    line_index: LineIndex,
}

/// `None` for a file that has a syntax error, or nests too deeply.
pub fn parse(source: &str) -> Option<Module<'_>> {
    let source = with_unix_newlines(source);
    if nests_too_deeply(&source) {
        return None;
    }
    let options = ParseOptions::from(Mode::Module).with_target_version(OLDEST);
    let parsed = ruff_python_parser::parse(&source, options).ok()?.try_into_module()?;
    Some(Module { line_index: LineIndex::new(&source), source, parsed })
}

impl Module<'_> {
    pub(super) fn is_code(&self, token: &Token) -> bool {
        match token.kind() {
            TokenKind::Comment => {
                let text = self.source[token.range()].trim_start_matches(['#', ' ', '\t']);
                DIRECTIVES.iter().any(|directive| text.starts_with(directive))
            }
            TokenKind::Indent | TokenKind::Dedent | TokenKind::EndOfFile => false,
            kind => !kind.is_any_newline(),
        }
    }

    /// The end of the colon that opens the block at `body`.
    pub(super) fn colon(&self, body: TextSize) -> TextSize {
        let colon = self.tokens_before(body).iter().rfind(|it| it.kind() == TokenKind::Colon);
        colon.map_or(body, Ranged::end)
    }

    pub(super) fn tokens_before(&self, offset: TextSize) -> &[Token] {
        let tokens: &[Token] = self.parsed.tokens();
        &tokens[..tokens.partition_point(|token| token.start() < offset)]
    }

    pub(super) fn span(&self, range: TextRange) -> Span {
        Span { first: self.line(range.start()), last: self.line(range.end()) }
    }

    pub(super) fn line(&self, offset: TextSize) -> u32 {
        self.line_index.line(offset.to_usize())
    }
}

/// Python ends a line at LF, CRLF or a lone CR.
pub fn with_unix_newlines(source: &str) -> Cow<'_, str> {
    match memchr::memchr(b'\r', source.as_bytes()) {
        Some(_) => source.replace("\r\n", "\n").replace('\r', "\n").into(),
        None => source.into(),
    }
}

/// Bounds the tree's depth from above: any token since the last comma may add a level.
fn nests_too_deeply(source: &str) -> bool {
    if source.len() <= MAX_DEPTH {
        return false;
    }
    let mut lexer = lexer::lex(source, Mode::Module);
    let (mut depth, mut floor, mut outer) = (0, 0, Vec::new());
    while depth <= MAX_DEPTH {
        match lexer.next_token() {
            TokenKind::EndOfFile => return false,
            TokenKind::Newline if outer.is_empty() => (depth, floor) = (0, 0),
            TokenKind::Comma => depth = floor,
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => {
                depth += 1;
                outer.push((depth, floor));
                floor = depth;
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                (depth, floor) = outer.pop().unwrap_or((depth, floor));
            }
            // These reach over commas.
            TokenKind::Lambda | TokenKind::Yield => {
                depth += 1;
                floor = depth;
            }
            TokenKind::String | TokenKind::Comment | TokenKind::NonLogicalNewline => {}
            _ => depth += 1,
        }
    }
    true
}
