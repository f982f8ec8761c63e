//! knockon's section in the file of instructions that a coding agent reads.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Request, Status, TextEdit};
use crate::clients::{Hooks, Place};

const BEGIN: &str = "<!-- knockon:begin -->";
const END: &str = "<!-- knockon:end -->";
const SECTION: &str = "\
## Tests

- After editing, run `knockon run --pending`. It runs only the tests that your edits can break.
- `knockon check` gives the verdict, the failures and the changed lines that no test runs.
- `knockon bisect` proves which edit broke a test.
- `knockon tests TARGET` lists the tests that run a file, a `path:line` or a function.
";
/// Claude Code reads `AGENTS.md` only where there is no `CLAUDE.md`, so a new one must not hide it.
const IMPORT: &str = "@AGENTS.md";
/// Cursor applies a rule only if its front matter says when.
const RULE_HEAD: &str = "---\nalwaysApply: true\n---\n";

/// A client reads the first of its files that exists.
pub fn file(hooks: &Hooks, request: &Request) -> Option<PathBuf> {
    let places = if request.user { hooks.user_instructions } else { hooks.project_instructions };
    let path = |place: &Place| request.places.path(place);
    places.iter().filter_map(path).find(|it| it.exists()).or_else(|| path(places.last()?))
}

pub fn add(text: &str, file: &Path) -> Result<TextEdit, String> {
    let is_rule = file.extension().is_some_and(|it| it == "mdc");
    let has_import = find(text)?.map_or(text.is_empty(), |old| text[old].contains(IMPORT));
    let import = if has_import && file.ends_with("CLAUDE.md") {
        format!("{IMPORT}\n\n")
    } else {
        String::new()
    };
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let section = format!("{BEGIN}\n{import}{SECTION}{END}").replace('\n', line_end);
    let (status, text) = match find(text)? {
        Some(old) => {
            (Status::Updated, format!("{}{section}{}", &text[..old.start], &text[old.end..]))
        }
        None if text.is_empty() => {
            (Status::Added, format!("{}{section}\n", if is_rule { RULE_HEAD } else { "" }))
        }
        None if text.ends_with('\n') => {
            (Status::Added, format!("{text}{line_end}{section}{line_end}"))
        }
        None => (Status::Added, format!("{text}{line_end}{line_end}{section}")),
    };
    Ok(TextEdit { status, text, note: None })
}

pub fn remove(text: &str) -> Result<TextEdit, String> {
    let Some(section) = find(text)? else { return Ok(TextEdit::none(text)) };
    let without_line_end = |it: &'_ str| {
        it.strip_suffix('\n').map_or(it, |it| it.strip_suffix('\r').unwrap_or(it)).to_owned()
    };
    let (mut before, after) = (text[..section.start].to_owned(), &text[section.end..]);
    if after.is_empty() || before.ends_with("\n\n") || before.ends_with("\n\r\n") {
        before = without_line_end(&before);
    }
    let text = match after.strip_prefix('\n').or(after.strip_prefix("\r\n")) {
        Some(after) => before + after,
        None => without_line_end(&before) + after,
    };
    Ok(TextEdit {
        status: Status::Removed,
        text: if text == RULE_HEAD { String::new() } else { text },
        note: None,
    })
}

fn find(text: &str) -> Result<Option<Range<usize>>, String> {
    let [begins, ends] =
        [BEGIN, END].map(|mark| Vec::from_iter(text.match_indices(mark).map(|(at, _)| at)));
    match (&begins[..], &ends[..]) {
        ([], []) => Ok(None),
        ([begin], [end]) if begin < end => Ok(Some(*begin..end + END.len())),
        _ => Err(format!(
            "it must have `{BEGIN}` and then `{END}`, once each, or neither; correct that"
        )),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn removing_the_section_gives_the_text_back(text in "(a|#|\n|\r\n){0,8}", file in "CLAUDE\\.md|knockon\\.mdc") {
            let added = add(&text, Path::new(&file)).unwrap().text;
            prop_assert_eq!(&add(&added, Path::new(&file)).unwrap().text, &added);
            prop_assert_eq!(remove(&added).unwrap().text, text);
        }
    }
}
