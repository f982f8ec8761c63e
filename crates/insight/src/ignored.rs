//! Lines that a comment takes out of coverage.
//!
//! A report leaves them out by itself. This reading is for lines that no report vouches for.

use knockon_model::{Ecosystem, LineSet, Outline, Span};

const JS_TOOLS: [&str; 3] = ["istanbul ignore ", "c8 ignore ", "v8 ignore "];

pub(crate) fn ignored_lines(ecosystem: Ecosystem, text: &str, outline: &Outline) -> LineSet {
    let lines: Vec<_> = text.lines().collect();
    let statements = &outline.statements;
    let (mut ranges, mut done, mut started) = (Vec::new(), 0, None);
    for (number, line) in (1..).zip(&lines) {
        if number <= done {
            continue;
        }
        let begun = || statements.partition_point(|it| it.first <= number);
        let here = || statements[..begun()].last().copied().filter(|it| it.contains(number));
        let marked = match ecosystem {
            Ecosystem::Python if has_pragma(line) => {
                here().or(Some(Span { first: number, last: number }))
            }
            Ecosystem::Node => match hint(line) {
                Some("file") => return LineSet::from_ranges([(1, lines.len() as u32)]),
                Some("next") => here().or_else(|| statements.get(begun()).copied()),
                Some("start") => {
                    started.get_or_insert(number);
                    None
                }
                Some("stop") => {
                    ranges.extend(started.take().map(|first| (first, number)));
                    None
                }
                _ => None,
            },
            _ => None,
        };
        if let Some(header) = marked {
            done = end_of_block(&lines, header, outline);
            ranges.push((header.first, done));
        }
    }
    LineSet::from_ranges(ranges)
}

/// The last line of what is indented under `header`.
fn end_of_block(lines: &[&str], header: Span, outline: &Outline) -> u32 {
    let indent = |number: u32| {
        lines.get(number as usize - 1).map_or(0, |line| line.len() - line.trim_start().len())
    };
    let is_inside = |number: &u32| {
        !outline.code_lines.contains(*number) || indent(*number) > indent(header.first)
    };
    (header.last + 1..=lines.len() as u32).take_while(is_inside).last().unwrap_or(header.last)
}

fn has_pragma(line: &str) -> bool {
    line.split('#').skip(1).any(|comment| {
        let letters = comment.chars().filter(|it| !it.is_whitespace() && *it != ':');
        letters.take(13).collect::<String>().eq_ignore_ascii_case("pragmanocover")
    })
}

/// The word after `istanbul ignore` in a comment that begins the line.
fn hint(line: &str) -> Option<&str> {
    let comment = line.trim_start().strip_prefix('/')?.trim_start_matches(['/', '*', ' ']);
    let rest = JS_TOOLS.iter().find_map(|tool| comment.strip_prefix(tool))?;
    rest.split(|letter: char| !letter.is_alphabetic()).next()
}
