//! Takes one value out of a text, with the containers that held nothing else.

use std::ops::Range;

use serde_json::Value;

use super::{Step, json, line_start, parse};
use crate::clients::Format;

/// An entry is looked for in so many lines from its name on.
const MOST_LINES: usize = 60;

/// `text` without the value at `path`, whose key or first line holds `name`. `None` unless the
/// result means exactly that and no more.
pub fn remove(text: &str, format: Format, path: &[Step], name: &str) -> Option<String> {
    let mut expected = parse(text, format).ok()?;
    let depth = take_out(&mut expected, path, true);
    let is_right = |edited: &String| {
        parse(edited, format).is_ok_and(|mut it| {
            take_out(&mut it, &path[..path.len() - 1], false);
            it == expected
        })
    };
    let without = |range: Range<usize>| format!("{}{}", &text[..range.start], &text[range.end..]);
    match format {
        Format::Json => {
            // A container that holds a comment is not empty.
            let comments = json::comments(&json::remove(text, path)?);
            let outermost_first = (depth.max(1)..=path.len()).map(|it| &path[..it]);
            let mut edited = outermost_first.filter_map(|path| json::remove(text, path));
            edited.find(|it| json::comments(it) == comments).filter(is_right)
        }
        // Their parsers do not say where an entry ends, so each likely range is tried.
        Format::Toml | Format::Yaml => {
            ranges(text, path, name).into_iter().map(without).find(is_right)
        }
    }
}

/// Removes the value at `path` if it is empty or `is_forced`, and then each container that this
/// leaves empty. Gives the length of the path to the outermost that went.
fn take_out(at: &mut Value, path: &[Step], is_forced: bool) -> usize {
    let is_empty = |it: &Value| {
        it.is_null()
            || it.as_object().is_some_and(|it| it.is_empty())
            || it.as_array().is_some_and(Vec::is_empty)
    };
    let mut depth = 0;
    if let Some((step, rest)) = path.split_first() {
        let inner = match *step {
            Step::Key(key) => at.get_mut(key),
            Step::Item(index) => at.get_mut(index),
        };
        let Some(inner) = inner else { return take_out(at, &[], false) };
        depth = 1 + take_out(inner, rest, is_forced);
        match (inner.is_null(), *step, &mut *at) {
            (true, Step::Key(key), Value::Object(map)) => _ = map.shift_remove(key),
            (true, Step::Item(index), Value::Array(items)) => _ = items.remove(index),
            _ => {}
        }
    }
    if is_empty(at) || (is_forced && path.is_empty()) {
        *at = Value::Null;
        return 0;
    }
    depth
}

/// Whole lines first, with the keys above them, and then parts of a line.
fn ranges(text: &str, path: &[Step], name: &str) -> Vec<Range<usize>> {
    let is_key = |line: &str| {
        path.iter().any(|it| matches!(it, Step::Key(key) if line.trim() == format!("{key}:")))
    };
    let mut ranges = Vec::new();
    for (at, _) in text.match_indices(name) {
        let mut starts = vec![line_start(text, at)];
        while let Some(above) = starts[0].checked_sub(1).map(|end| line_start(text, end)) {
            let line = &text[above..starts[0]];
            // A table is added after a blank line.
            if !(is_key(line)
                || (line.trim().is_empty()
                    && starts.len() == 1
                    && text[starts[0]..].starts_with('[')))
            {
                break;
            }
            starts.insert(0, above);
        }
        let ends = text[at..].match_indices('\n').map(|(end, _)| at + end + 1).chain([text.len()]);
        let ends: Vec<_> = ends.take(MOST_LINES).collect();
        for (start, end) in starts.iter().flat_map(|start| ends.iter().map(|end| (*start, *end))) {
            // A text that had no last line end gets none.
            let is_last = end == text.len() && !text.ends_with('\n');
            let before =
                text[..start].strip_suffix('\n').map(|it| it.strip_suffix('\r').unwrap_or(it));
            ranges.push(before.filter(|_| is_last).map_or(start, str::len)..end);
        }
        let line = &text[at..ends[0]];
        for (end, _) in line.match_indices('}') {
            let rest = &line[end + 1..];
            let tail =
                [", ", ",", " "].into_iter().find(|it| rest.starts_with(it)).map_or(0, str::len);
            let is_spaced = text[..at].ends_with(' ') && tail > 0;
            ranges
                .push(at - usize::from(is_spaced)..at + end + 1 + if is_spaced { 1 } else { tail });
        }
    }
    ranges
}
