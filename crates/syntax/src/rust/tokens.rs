//! A file as a flat list of tokens. Macro input and broken code have no useful syntax tree, so
//! the import scanner reads all code in this one way.

use tree_sitter::Node;

use crate::nodes::{line, walk};

#[derive(Clone, Copy, Debug, Default)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: u32,
}

pub(super) fn is_comment(node: Node<'_>) -> bool {
    matches!(node.kind(), "line_comment" | "block_comment")
}

pub(super) fn is_token(node: Node<'_>) -> bool {
    node.child_count() == 0 || matches!(node.kind(), "string_literal" | "raw_string_literal")
}

/// `None` if the parser gives up.
pub fn tokens(source: &str) -> Option<Vec<Token<'_>>> {
    let mut tokens: Vec<Token<'_>> = Vec::new();
    walk(&super::parse(source)?, |node| {
        if is_comment(node) {
            return false;
        }
        let is_token = is_token(node);
        if is_token && let Some(text) = source.get(node.byte_range()).filter(|it| !it.is_empty()) {
            let line = line(node);
            match (tokens.last_mut(), text) {
                (Some(last), "crate") if last.text == "$" => last.text = "crate",
                (_, "$crate") => tokens.push(Token { text: "crate", line }),
                _ => tokens.push(Token { text, line }),
            }
        }
        !is_token
    });
    Some(tokens)
}

impl<'a> Token<'a> {
    /// The identifier or keyword, without `r#`.
    pub fn word(self) -> Option<&'a str> {
        let word = self.text.strip_prefix("r#").unwrap_or(self.text);
        is_word(word).then_some(word)
    }

    /// The value of a string literal as a path, with `/` for each backslash.
    pub fn string(self) -> Option<String> {
        let quoted = self.text.strip_prefix('r').map_or(self.text, |raw| raw.trim_matches('#'));
        let inner = quoted.strip_prefix('"')?.strip_suffix('"')?;
        Some(inner.replace("\\\\", "/").replace('\\', "/"))
    }
}

pub fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}
