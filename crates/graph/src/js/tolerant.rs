//! Source text to specifiers, by tokens alone: for syntax errors, Flow, and extreme nesting.

use knockon_syntax::js::Token::{self, Mark, Regex, TemplateHead, Text, Word};
use knockon_syntax::js::{Block, code};

use super::mentions::{Form, Mentions, Value};
use crate::EdgeKind;

pub(super) fn scan(block: &Block<'_>, mentions: &mut Mentions) {
    let mut comments = Vec::new();
    let (offsets, tokens) = code(block.code, |at, text| comments.push((at, text)));
    let mut in_module = false;
    // The kind of the import or export whose `from` may be yet to come.
    let mut clause = None;
    for (index, &at) in offsets.iter().enumerate() {
        match tokens[index..] {
            [Word("import"), Text(specifier), ..] => {
                in_module = true;
                mentions.add(at, EdgeKind::Import, Form::Import, specifier);
            }
            [Word("import" | "export"), next, ref rest @ ..] => {
                let is_type = matches!(next, Word("type" | "typeof"))
                    && !matches!(rest, [Mark(b','), ..] | [Word("from"), Text(_), ..]);
                clause = Some(if is_type { EdgeKind::Type } else { EdgeKind::Import });
                in_module |= !matches!(next, Mark(b'(' | b'.'));
            }
            [Word("from"), Text(specifier), ..] => {
                if let Some(kind) = clause.take() {
                    mentions.add(offsets[index + 1], kind, Form::Import, specifier);
                }
            }
            [Mark(b'('), ref rest @ ..] => {
                clause = None;
                // Whether a function is around is not known, so the stronger kind is taken.
                mentions.call(at, &callee(&tokens[..index]), false, || arguments(rest));
            }
            [Mark(b';' | b'='), ..] => clause = None,
            _ => {}
        }
    }
    for (at, text) in comments {
        mentions.reference(at, text, in_module);
        if block.syntax.is_javascript() {
            mentions.jsdoc(at, text);
        }
    }
}

/// The dotted name that `before` ends with.
fn callee<'a>(mut before: &[Token<'a>]) -> Vec<&'a str> {
    if let [.., Mark(b'>')] = before {
        let window = before.len().saturating_sub(32);
        let opener = before[window..].iter().rposition(|&token| token == Mark(b'<'));
        before = &before[..opener.map_or(0, |at| window + at)];
    }
    match *before {
        [.., Word("import"), Mark(b'.'), Word("meta"), Mark(b'.'), Word(name)] => {
            vec!["import", "meta", name]
        }
        [.., Mark(b'.'), Mark(b'.'), Word(name)] => vec![name],
        [.., Word(object), Mark(b'.'), Word(name)] => vec![object, name],
        [.., Mark(b'.'), Word(_)] => Vec::new(),
        [.., Word(name)] => vec![name],
        _ => Vec::new(),
    }
}

/// The leading arguments that are simple enough to read.
fn arguments(mut rest: &[Token<'_>]) -> Vec<Value> {
    let mut values = Vec::new();
    loop {
        let (value, length) = match *rest {
            [Text(start), Mark(b'+'), ..] | [TemplateHead(start), ..] => {
                (Value::Text(vec![start.to_owned(), String::new()]), 1)
            }
            [Text(text), ..] => (Value::Text(vec![text.to_owned()]), 1),
            [Mark(b'['), ref items @ ..] => {
                let items = items.iter().filter(|&&token| token != Mark(b','));
                let texts = items.map_while(|token| match *token {
                    Text(text) => Some(text.to_owned()),
                    _ => None,
                });
                (Value::List(texts.collect()), 1)
            }
            [Regex(pattern), ..] => (Value::Regex(pattern.to_owned()), 1),
            [Word("import"), Mark(b'.'), Word("meta"), Mark(b'.'), Word("url"), ..] => {
                (Value::ImportMetaUrl, 5)
            }
            [Word("false"), ..] => (Value::False, 1),
            [Word(_), ..] => (Value::Unknown, 1),
            _ => return values,
        };
        values.push(value);
        match &rest[length..] {
            [Mark(b','), after @ ..] => rest = after,
            _ => return values,
        }
    }
}
