//! The project's source that a traceback quotes, where a name is code and not a run-time value.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use knockon_model::{Files, Frame};
use knockon_secrets::{redact_by_line, redact_source};

pub struct QuotedSource<'a> {
    files: &'a dyn Files,
    frames: &'a [Frame],
    /// The frames' files, redacted. Most failures never need them.
    texts: OnceCell<Vec<String>>,
}

impl<'a> QuotedSource<'a> {
    pub fn new(files: &'a dyn Files, frames: &'a [Frame]) -> Self {
        Self { files, frames, texts: OnceCell::new() }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let read = || {
            let paths: BTreeSet<_> = self.frames.iter().filter_map(|it| it.path.as_ref()).collect();
            let texts = paths.into_iter().filter_map(|path| Some((path, self.files.text(path)?)));
            texts.map(|(path, text)| redact_source(path, &text).into_owned()).collect()
        };
        self.texts.get_or_init(read).iter().map(String::as_str)
    }

    /// Whether `line` quotes a line of source that holds no secret. Python's runners indent such a
    /// line or mark it with `>`, and those of JavaScript put `12 |` before it.
    pub fn shows(&self, line: &str) -> bool {
        let marked = line.trim_start_matches([' ', '>']);
        let numbered = marked.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start();
        let code = numbered.strip_prefix('|').unwrap_or(marked).trim();
        line.starts_with([' ', '>'])
            && self.texts().flat_map(str::lines).any(|it| it.trim() == code)
    }

    /// Whether a name starts at `at`, in a line of source that `text` quotes and outside its strings.
    pub fn has_name_at(&self, text: &str, at: usize) -> bool {
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        !text[at..].starts_with(|c: char| c.is_ascii_digit())
            && text[start..at].matches(['"', '\'']).count().is_multiple_of(2)
            && text[start..].lines().next().is_some_and(|line| self.shows(line))
    }

    /// Redacts a traceback, apart from the lines that [`shows`](Self::shows) clears.
    pub fn redact(&self, traceback: &str) -> String {
        let clean = redact_by_line(traceback);
        let lines = traceback.split('\n').zip(clean.split('\n'));
        let chosen =
            lines.map(|(line, clean)| if line != clean && self.shows(line) { line } else { clean });
        chosen.collect::<Vec<_>>().join("\n")
    }
}
