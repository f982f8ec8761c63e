//! Shows an edit without the secrets around it.

use std::path::Path;

use aho_corasick::{AhoCorasick, MatchKind};
use imara_diff::{Algorithm, Diff, InternedInput};
use knockon_secrets::redact;
use serde_json::Value;

use crate::config::secrets::Secrets;

const CONTEXT: usize = 3;
const LONGEST_LINE: usize = 1000;

/// `document` is `before`, parsed, unless that is prose. The paths in `own` are no secrets.
pub fn redacted(
    path: &Path,
    (before, after): (&str, &str),
    document: Option<&Value>,
    own: &[&str],
) -> String {
    let mut secrets = Secrets::default();
    document.inspect(|it| collect("", it, &mut secrets));
    let mut secrets = secrets.into_vec();
    secrets.retain(|secret| !own.iter().any(|path| path.contains(secret)));
    let search = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&secrets);
    let Ok(search) = search else { return String::new() };
    let masks = vec!["[redacted]"; secrets.len()];
    let hide = |text: &str| match document {
        Some(_) => without_comments(&search.replace_all(text, &masks)),
        None => text.to_owned(),
    };
    format!("--- {0}\n+++ {0}\n{1}", path.display(), hunks(before, after, hide))
}

/// An old key is often commented out, and no parser says which part of a comment that is.
fn without_comments(text: &str) -> String {
    let mut out = String::new();
    let (mut rest, mut quoted, mut previous) = (text, false, '\n');
    while let Some(letter) = rest.chars().next() {
        let may_open = !quoted && (previous.is_whitespace() || ",[]{}\"'".contains(previous));
        let mark = ["#", "//", "/*"].into_iter().find(|it| may_open && rest.starts_with(it));
        let mut length = letter.len_utf8();
        if let Some(mark) = mark {
            let end = match mark {
                "/*" => rest[2..].find("*/").map(|at| at + 4),
                _ => rest.find('\n'),
            };
            length = end.unwrap_or(rest.len());
            out += &format!("{mark} …{}", "\n…".repeat(rest[..length].matches('\n').count()));
            out += if mark == "/*" { " */" } else { "" };
            previous = ' ';
        } else {
            out.push(letter);
            quoted = letter != '\n' && quoted != (letter == '"' && previous != '\\');
            previous = if previous == '\\' && letter == '\\' { '_' } else { letter };
        }
        rest = &rest[length..];
    }
    out
}

/// Any long value may be a secret, and a short one after a name or a flag that says so.
fn collect(name: &str, value: &Value, secrets: &mut Secrets) {
    match value {
        Value::Object(map) => map.iter().for_each(|(name, value)| collect(name, value, secrets)),
        Value::Array(items) => {
            let mut flag = None;
            for item in items {
                collect(flag.unwrap_or(name), item, secrets);
                flag = item.as_str().and_then(|word| word.strip_prefix('-'));
            }
        }
        Value::String(text) => {
            // The file may hold it escaped, or over several lines.
            secrets.consider(name, value.to_string().trim_matches('"'));
            text.lines().for_each(|line| secrets.consider(name, line));
        }
        _ => secrets.consider_all(name, value),
    }
}

/// `hide` keeps the lines of a text where they are.
fn hunks(before: &str, after: &str, hide: impl Fn(&str) -> String) -> String {
    let input = InternedInput::new(before, after);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let hunks: Vec<_> = diff.hunks().collect();
    let hidden = [before, after].map(hide);
    let [old, new] = hidden.each_ref().map(|text| text.lines().collect::<Vec<_>>());
    let mut out = String::new();
    for near in hunks.chunk_by(|a, b| (b.before.start - a.before.end) as usize <= 2 * CONTEXT) {
        let (first, last) = (&near[0], &near[near.len() - 1]);
        let lead = CONTEXT.min(first.before.start as usize);
        let trail = CONTEXT.min(old.len() - last.before.end as usize);
        let span = |start: u32, end: u32| {
            let count = (end - start) as usize + lead + trail;
            format!("{},{count}", start as usize - lead + usize::from(count > 0))
        };
        let from = span(first.before.start, last.before.end);
        out += &format!("@@ -{from} +{} @@\n", span(first.after.start, last.after.end));
        let mut add = |sign: char, lines: &[&str]| {
            out.extend(lines.iter().map(|line| format!("{sign}{}\n", clip(&redact(line)))));
        };
        let mut at = first.before.start as usize - lead;
        for hunk in near {
            add(' ', &old[at..hunk.before.start as usize]);
            at = hunk.before.end as usize;
            add('-', &old[hunk.before.start as usize..at]);
            add('+', &new[hunk.after.start as usize..hunk.after.end as usize]);
        }
        add(' ', &old[at..at + trail]);
    }
    out
}

/// A whole file can be one line. A new entry goes at the end of its kind.
fn clip(line: &str) -> String {
    match line.char_indices().nth_back(LONGEST_LINE) {
        Some((at, _)) => format!("…{}", &line[at..]),
        None => line.to_owned(),
    }
}
