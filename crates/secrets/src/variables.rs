//! The arguments and locals that Python's test runners list inside a traceback.

use std::ops::Range;
use std::sync::LazyLock;

use knockon_model::Failure;
use regex::Regex;

use crate::redact::{is_parsers_word, is_secret_name};

/// Drops the frames' locals, and the arguments and locals that the text lists.
pub fn drop_variables(failure: &mut Failure) {
    failure.frames.iter_mut().for_each(|frame| frame.locals.clear());
    for text in [&mut failure.message, &mut failure.traceback] {
        for listing in variable_listings(text).into_iter().rev() {
            text.replace_range(listing, "");
        }
    }
}

/// The inside of each listed string but the keys, and whether a secret name stands over it.
pub fn listed_strings(traceback: &str) -> Vec<(Range<usize>, bool)> {
    // A variable, a field or key that holds several values, or a string as `repr` writes it.
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        let names = r"(?-u:(\w+) += |'?(\w+)(?:=|': )[\w.]*[(\[{])";
        Regex::new(&format!(r#"{names}|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*""#))
            .expect("the pattern is valid")
    });
    let (mut strings, mut name) = (Vec::new(), "");
    for listing in variable_listings(traceback) {
        for part in PART.captures_iter(&traceback[listing.clone()]) {
            let whole = part.get_match();
            let inside = listing.start + whole.start() + 1..listing.start + whole.end() - 1;
            if let Some(found) = part.get(1).or(part.get(2).filter(|_| !is_secret_name(name))) {
                name = found.as_str();
            } else if part.get(2).is_none() && !traceback[inside.end + 1..].starts_with(':') {
                let is_word = is_parsers_word(name, &traceback[inside.clone()]);
                strings.push((inside, is_secret_name(name) && !is_word));
            }
        }
    }
    strings
}

/// The runs of whole lines that list variables, in order. A `repr` may print any lines, so a
/// listing goes on until a line is known to be something else.
fn variable_listings(traceback: &str) -> Vec<Range<usize>> {
    let mut listings = Vec::new();
    if !traceback.lines().any(|line| pytest_place(line).is_some() || is_native_place(line)) {
        return listings;
    }
    let (mut at, mut previous, mut style, mut open) = (0, "", Style::Long, None);
    for whole in traceback.split_inclusive('\n') {
        let line = whole.trim_end_matches('\n');
        let place = pytest_place(line);
        let is_between_frames = place.is_some()
            || ["_ _ _", "The above exception", "During handling"]
                .iter()
                .any(|start| line.starts_with(start));
        let is_known = is_between_frames
            || match style {
                Style::Native => {
                    is_native_place(line) || line.split(':').next().is_some_and(is_name)
                }
                Style::Cut if line.starts_with("E   ") => true,
                _ => previous.is_empty() && starts_source(&traceback[at..]),
            };
        if is_known {
            listings.extend(open.take().map(|start| start..at));
            style = if style == Style::Cut { Style::Long } else { style };
        } else if previous == "[…]" && style != Style::Native {
            (open, style) = (open.or(Some(at)), Style::Cut);
        } else if open.is_none() && starts_listing(line, previous, style) {
            open = Some(at);
        }
        if is_between_frames {
            let is_short = place.is_some_and(|rest| rest.starts_with(" in "));
            style = if is_short { Style::Short } else { Style::Long };
        } else if open.is_none() && is_native_place(line) {
            style = Style::Native;
        }
        (at, previous) = (at + whole.len(), line);
    }
    listings.extend(open.map(|start| start..at));
    listings
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Long,
    Short,
    /// Python's own, in which `unittest --locals` lists them.
    Native,
    /// A long traceback is cut in the middle, which may be inside a listing.
    Cut,
}

/// pytest indents a function's source, even its blank lines, down to the line that it marks.
fn starts_source(text: &str) -> bool {
    text.lines().find(|line| !line.starts_with("    ")).is_some_and(|it| it.starts_with(">   "))
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_.".contains(c))
}

fn starts_listing(line: &str, previous: &str, style: Style) -> bool {
    let Some((padded, _)) = line.split_once(" = ") else { return false };
    is_name(padded.trim())
        && match (padded.len() - padded.trim_start().len(), style) {
            (0, Style::Long | Style::Short) => true,
            // pytest pads a local's name to ten letters.
            (8, Style::Short) => padded.len() >= 18,
            (4, Style::Native) => !is_native_place(previous),
            _ => false,
        }
}

/// What follows the place in `x.py:3: in f`, `x.py:3: KeyError` or `<string>:3:`.
fn pytest_place(line: &str) -> Option<&str> {
    let (place, rest) = line.split_at(line.find(": ").map_or(line.len(), |at| at + 1));
    let (file, number) = place.strip_suffix(':')?.rsplit_once(':')?;
    let is_code = file.ends_with(".py") || file.starts_with('<') || rest.starts_with(" in ");
    let is_file = !file.starts_with([' ', '>']) && !file.starts_with("E ") && !file.contains(" = ");
    (is_code && is_file && number.parse::<u32>().is_ok()).then_some(rest)
}

fn is_native_place(line: &str) -> bool {
    line.starts_with("  File \"") && line.contains("\", line ")
}
