//! Changes a list item by item, since writing it anew would drop the comments in it.

use serde_json::Value;

use super::line_start;

/// Each try parses the file again.
const MOST_TRIES: usize = 8;

/// Whether `written` has more marks of a comment than its `items` account for.
pub fn has_comment(written: &str, items: &[Value]) -> bool {
    let own = String::from_iter(items.iter().map(Value::to_string));
    ["#", "//", "/*"].iter().any(|mark| written.matches(mark).count() > own.matches(mark).count())
}

/// Adds items at the front of the list at `start`, and replaces others. `read` gives the list that
/// a text holds.
pub fn edit(
    text: &str,
    start: usize,
    old: &[Value],
    new: &[Value],
    read: impl Fn(&str) -> Option<Value>,
) -> Option<String> {
    let added = &new[..new.len().checked_sub(old.len())?];
    let mut text = prepend(text, start, added);
    let mut items = [added, old].concat();
    for (index, wanted) in new.iter().enumerate() {
        let was = std::mem::replace(&mut items[index], wanted.clone());
        if was == *wanted {
            continue;
        }
        let bare = was.as_str()?;
        let spellings = [was.to_string(), format!("'{bare}'"), bare.to_owned()];
        let (head, tail) = text.split_at(start);
        let places =
            spellings.iter().flat_map(|it| tail.match_indices(it.as_str()).take(MOST_TRIES));
        let edited = places
            .map(|(at, it)| format!("{head}{}{wanted}{}", &tail[..at], &tail[at + it.len()..]))
            .find(|edited| read(edited).is_some_and(|it| it.as_array() == Some(&items)))?;
        text = edited;
    }
    Some(text)
}

fn prepend(text: &str, start: usize, items: &[Value]) -> String {
    let (head, tail) = text.split_at(start);
    if let Some(rest) = tail.strip_prefix('[') {
        let items = String::from_iter(items.iter().map(|it| format!("{it}, ")));
        return format!("{head}[{items}{rest}");
    }
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let indent = &head[line_start(text, start)..];
    let items = String::from_iter(items.iter().map(|it| format!("- {it}{newline}{indent}")));
    format!("{head}{items}{tail}")
}
