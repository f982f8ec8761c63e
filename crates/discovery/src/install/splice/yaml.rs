//! YAML in block style, followed by its indents. The caller's check catches what this misreads.

use serde_json::Value;

use super::{Splices, Step, append, inline, nest};

/// A line that is neither blank nor a comment, from its first letter on.
#[derive(Clone, Copy)]
struct Line<'a> {
    text: &'a str,
    start: usize,
    column: usize,
}

pub fn put(text: &str, path: &[Step], value: &Value) -> Option<Splices> {
    let mut lines = Vec::new();
    let mut start = 0;
    for raw in text.split_inclusive('\n') {
        let line = Line { text: raw.trim_end_matches(['\r', '\n']), start, column: 0 }.skip(0);
        let is_marker = ["---", "...", "%"].iter().any(|it| raw.starts_with(it));
        if !is_marker && !line.text.trim().is_empty() && !line.text.starts_with('#') {
            lines.push(line);
        }
        start += raw.len();
    }
    if lines.is_empty() {
        return Some(append(text, &block(&nest(path, value), 0)[1..]));
    }
    within(&lines, path, value)
}

/// `lines` are those of one map or list.
fn within(lines: &[Line], path: &[Step], value: &Value) -> Option<Splices> {
    let (first, end) = (lines.first()?, lines.last()?.end());
    // A list may stand at the indent of its own key.
    let mut nodes =
        lines.chunk_by(|_, next| next.column > first.column || next.is_item() != first.is_item());
    let (step, rest) = path.split_first()?;
    let found = match *step {
        Step::Item(index) => nodes.nth(index).map(|node| {
            let head = Some(node[0].skip(1)).filter(|it| !it.value().is_empty());
            within(&Vec::from_iter(head.into_iter().chain(node[1..].iter().copied())), rest, value)
        }),
        Step::Key(key) => {
            nodes.find_map(|node| Some(under_key(node[0].after(key)?, node, rest, value)))
        }
    };
    found.unwrap_or_else(|| Some(vec![(end..end, block(&nest(path, value), first.column))]))
}

/// `tail` is what follows the key on the first line of `node`.
fn under_key(tail: Line, node: &[Line], path: &[Step], value: &Value) -> Option<Splices> {
    let (written, below) = (tail.value(), &node[1..]);
    let range = tail.start..tail.start + written.len();
    let new = nest(path, value);
    if below.is_empty() && matches!(written, "" | "{}" | "[]" | "~" | "null") {
        let key = node[0].text[..tail.start - node[0].start].trim_end();
        let from = if written.is_empty() { range.start } else { node[0].start + key.len() };
        let lines = block(&new, node[0].column + 2);
        return Some(vec![(from..range.end, String::new()), (tail.end()..tail.end(), lines)]);
    }
    match (path, below) {
        ([], []) => Some(vec![(range, inline(value))]),
        ([], [first, ..]) => {
            let last = below.last()?;
            let end = last.start + last.value().len();
            Some(vec![if written.is_empty() {
                (first.start..end, block(value, first.column).trim_start().to_owned())
            } else {
                (range.start..end, inline(value))
            }])
        }
        ([Step::Key(key), rest @ ..], _) if written.starts_with('{') => {
            let at = range.start + 1;
            Some(vec![(at..at, format!("{key}: {}, ", nest(rest, value)))])
        }
        _ => within(below, path, value),
    }
}

/// Each line of it starts with a line break.
fn block(value: &Value, column: usize) -> String {
    let indent = " ".repeat(column);
    let field = |(key, value): (&String, &Value)| {
        if value.is_object() || value[0].is_object() {
            format!("\n{indent}{key}:{}", block(value, column + 2))
        } else {
            format!("\n{indent}{key}: {}", inline(value))
        }
    };
    let item = |item: &Value| format!("\n{indent}- {}", block(item, column + 2).trim_start());
    match value {
        Value::Object(fields) => fields.iter().map(field).collect(),
        Value::Array(items) => items.iter().map(item).collect(),
        _ => format!("\n{indent}{value}"),
    }
}

impl<'a> Line<'a> {
    fn end(self) -> usize {
        self.start + self.text.len()
    }

    fn is_item(self) -> bool {
        self.text == "-" || self.text.starts_with("- ")
    }

    /// Without its first `bytes`, and the spaces after them.
    fn skip(self, bytes: usize) -> Self {
        let text = self.text.get(bytes..).unwrap_or_default().trim_start_matches([' ', '\t']);
        let skipped = self.text.len() - text.len();
        Self { text, start: self.start + skipped, column: self.column + skipped }
    }

    fn after(self, key: &str) -> Option<Self> {
        let (name, _) = self.text.split_once(':')?;
        (name.trim_end().trim_matches(['"', '\'']) == key).then(|| self.skip(name.len() + 1))
    }

    /// Without the comment at its end.
    fn value(self) -> &'a str {
        let (mut quote, mut previous, mut escaped) = (None, ' ', false);
        for (at, letter) in self.text.char_indices() {
            match (quote, letter) {
                (None, '#') if previous.is_whitespace() => return self.text[..at].trim_end(),
                (None, '"' | '\'') if " [,'".contains(previous) => quote = Some(letter),
                (Some(open), _) if letter == open && !escaped => quote = None,
                _ => {}
            }
            escaped = quote == Some('"') && letter == '\\' && !escaped;
            previous = letter;
        }
        self.text.trim_end()
    }
}
