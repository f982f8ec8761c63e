//! The arguments and locals that Python's test runners list inside a traceback.

use std::ops::Range;

use knockon_model::Failure;

/// Drops the frames' locals, and the arguments and locals that the text lists.
pub fn drop_variables(failure: &mut Failure) {
    failure.frames.iter_mut().for_each(|frame| frame.locals.clear());
    for text in [&mut failure.message, &mut failure.traceback] {
        for listing in variable_listings(text).into_iter().rev() {
            text.replace_range(listing, "");
        }
    }
}

/// The runs of whole lines that list variables, in order. A value may span several lines.
pub fn variable_listings(traceback: &str) -> Vec<Range<usize>> {
    let mut listings = Vec::new();
    if !traceback.lines().any(|line| pytest_place(line).is_some() || is_native_place(line)) {
        return listings;
    }
    let (mut at, mut previous) = (0, "");
    let mut style = Style::Long;
    // Where the open listing starts, and the end of its last blank line that no value follows.
    let mut open: Option<(usize, Option<usize>)> = None;
    for whole in traceback.split_inclusive('\n') {
        let line = whole.trim_end();
        let place = pytest_place(line);
        let is_source = line.starts_with(">   ") || line.starts_with("E   ");
        let is_boundary = place.is_some()
            || is_native_place(line)
            || ["_ _ _", "The above exception", "During handling"]
                .iter()
                .any(|start| line.starts_with(start))
            || style == Style::Native && !line.starts_with(' ');
        match &mut open {
            Some((start, blank)) if is_source || is_boundary => {
                // The function's source stands between its arguments and the marked line.
                listings.push(*start..blank.filter(|_| is_source).unwrap_or(at));
                open = None;
            }
            Some((_, blank)) if line.is_empty() => *blank = blank.or(Some(at + whole.len())),
            Some((_, blank)) if !line.starts_with(' ') => *blank = None,
            None if !is_source && !is_boundary && starts_listing(line, previous, style) => {
                open = Some((at, None));
            }
            _ => {}
        }
        if is_native_place(line) {
            style = Style::Native;
        } else if is_boundary {
            let is_short = place.is_some_and(|rest| rest.starts_with(" in "));
            style = if is_short { Style::Short } else { Style::Long };
        }
        (at, previous) = (at + whole.len(), line);
    }
    listings.extend(open.map(|(start, _)| start..at));
    listings
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Long,
    Short,
    /// Python's own, in which `unittest --locals` lists them.
    Native,
}

fn starts_listing(line: &str, previous: &str, style: Style) -> bool {
    // A long traceback is cut in the middle, which may be inside a listing.
    if previous == "[…]" && !line.starts_with(' ') {
        return style != Style::Native;
    }
    let Some((padded, _)) = line.split_once(" = ") else { return false };
    let name = padded.trim();
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
    is_name
        && match (padded.len() - padded.trim_start().len(), style) {
            (0, Style::Long | Style::Short) => true,
            // pytest pads a local's name to ten letters.
            (8, Style::Short) => padded.len() >= 18,
            (4, Style::Native) => !is_native_place(previous),
            _ => false,
        }
}

/// What follows the place in `x.py:3: in f`, `x.py:3: KeyError` or `x.py:3:`.
fn pytest_place(line: &str) -> Option<&str> {
    let (file, rest) = line.split_once(".py:")?;
    let (number, rest) = rest.split_once(':')?;
    let is_file = !file.starts_with([' ', '>']) && !file.starts_with("E ") && !file.contains(" = ");
    (is_file && number.parse::<u32>().is_ok()).then_some(rest)
}

fn is_native_place(line: &str) -> bool {
    line.starts_with("  File \"") && line.contains("\", line ")
}
