//! What is known of a target, as text that fits a budget.

use std::fmt::{Display, Write};

use knockon_model::{LineSet, RepoPath};
use knockon_secrets::{redact, redact_source};

/// How many entries of a list are named. The rest are counted.
const LISTED: usize = 25;
const FAILURES_LISTED: usize = 10;

/// What the project's graph and history say about one file.
#[derive(Debug)]
pub struct FileFacts {
    pub path: RepoPath,
    /// `None` for a file whose imports are not read.
    pub imports: Option<Vec<RepoPath>>,
    pub imported_by: Vec<RepoPath>,
    /// Test files that import it, directly or not, nearest first.
    pub test_files: Vec<RepoPath>,
    /// The recorded tests of those files, or its own, each with its last outcome.
    pub tests: Vec<String>,
    pub coverage: Measured,
    pub failures: Vec<String>,
}

#[derive(Debug)]
pub enum Measured {
    No,
    /// It was edited since, in ways that are not known.
    Outdated,
    Lines {
        covered: LineSet,
        uncovered: LineSet,
        edited: LineSet,
    },
}

/// The facts and the start of a file that does not fit whole.
#[derive(Debug)]
pub struct Excerpt {
    pub text: String,
    pub shown: usize,
    pub lines: usize,
}

/// The context of one request, as it fills up.
#[derive(Debug)]
pub struct Sections {
    text: String,
    /// In tokens.
    pub room: usize,
}

/// An estimate, as each model has a tokenizer of its own. Numbered code takes about three bytes
/// a token.
pub fn tokens(text: &str) -> usize {
    text.len().div_ceil(3)
}

impl Sections {
    /// `room` is in tokens. `what` is `file`, `folder` or `workspace`.
    pub fn new(what: &str, target: &RepoPath, room: usize) -> Self {
        let text = format!("# Target\n\nThe {what} {}\n\n", quoted(target));
        Self { room: room.saturating_sub(tokens(&text)), text }
    }

    /// Adds `text` if it fits.
    pub fn add(&mut self, text: &str) -> bool {
        let Some(rest) = self.room.checked_sub(tokens(text)) else { return false };
        self.text.push_str(text);
        self.room = rest;
        true
    }

    /// Ends with the files of the target that are not shown, so that the model does not take a
    /// part for the whole. `spare` tokens were held back for this.
    pub fn finish(mut self, unseen: usize, names: &[&RepoPath], spare: usize) -> String {
        self.room += spare;
        if unseen > 0 {
            self.add(&format!("# Files of the target that are not shown: {unseen}\n\n"));
            let fitting = names.iter().take(LISTED * 8);
            if fitting.take_while(|path| self.add(&format!("{}\n", quoted(path)))).count() > 0 {
                self.add("\n");
            }
        }
        self.text
    }
}

impl FileFacts {
    /// The facts and the whole file, ready to send.
    pub fn with_source(&self, source: &str) -> String {
        self.written() + &fenced(&numbered(&self.path, source).concat())
    }

    /// As many of the first lines as fit in `room` tokens; `None` if not even one does.
    pub fn with_start(&self, source: &str, room: usize) -> Option<Excerpt> {
        let (head, lines) = (self.written(), numbered(&self.path, source));
        let with = |shown: usize| {
            let cut = format!("Only lines 1-{shown} of {} are shown.\n\n", lines.len());
            format!("{head}{cut}{}", fenced(&lines[..shown].concat()))
        };
        let counts: Vec<_> = (1..=lines.len()).collect();
        let shown = counts.partition_point(|&count| tokens(&with(count)) <= room);
        (shown > 0).then(|| Excerpt { text: with(shown), shown, lines: lines.len() })
    }

    fn written(&self) -> String {
        let mut text = format!("# File {}\n\n", quoted(&self.path));
        let paths = |paths: &[RepoPath]| listed(paths.iter().map(quoted), LISTED, ", ");
        let imports = self.imports.as_deref().map_or("not known".to_owned(), paths);
        let _ = writeln!(text, "Imports from the project: {imports}");
        let _ = writeln!(text, "Imported by: {}", paths(&self.imported_by));
        let _ = writeln!(text, "Test files that reach it by imports: {}", paths(&self.test_files));
        let _ = writeln!(text, "{}\n", self.coverage);
        for (title, entries, most) in [
            ("Recorded tests, as they last ran", &self.tests, LISTED * 2),
            ("Open failures", &self.failures, FAILURES_LISTED),
        ] {
            if !entries.is_empty() {
                let list = listed(entries.iter().map(|entry| redact(entry)), most, "\n");
                let _ = write!(text, "{title}:\n{}", fenced(&format!("{list}\n")));
            }
        }
        text
    }
}

impl Display for Measured {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let shown =
            |lines: &LineSet| if lines.is_empty() { "none".into() } else { lines.to_string() };
        match self {
            Self::No => f.write_str("Coverage: not measured"),
            Self::Outdated => {
                f.write_str("Coverage: out of date, as the file was edited since it was measured")
            }
            Self::Lines { covered, uncovered, edited } => {
                writeln!(f, "Lines run by tests: {}", shown(&covered.difference(edited)))?;
                write!(f, "Lines not run by any test: {}", shown(&uncovered.difference(edited)))?;
                if !edited.is_empty() {
                    write!(f, "\nLines edited since they were measured, so not known: {edited}")?;
                }
                Ok(())
            }
        }
    }
}

/// Each line with its number and its line end, and without secrets.
fn numbered(path: &str, source: &str) -> Vec<String> {
    let clean = redact_source(path, source);
    clean.lines().zip(1..).map(|(line, number)| format!("{number}| {line}\n")).collect()
}

/// A code block that nothing in `lines` can close.
fn fenced(lines: &str) -> String {
    let longest = lines.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{lines}{fence}\n\n")
}

/// A path on one line, whatever it holds.
fn quoted(path: &RepoPath) -> String {
    let path = path.to_string();
    if path.contains(char::is_control) { format!("{path:?}") } else { path }
}

fn listed<T: Display>(items: impl ExactSizeIterator<Item = T>, most: usize, gap: &str) -> String {
    let rest = items.len().saturating_sub(most);
    let named = items.take(most).map(|item| item.to_string());
    let parts: Vec<_> = named.chain((rest > 0).then(|| format!("and {rest} more"))).collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(gap) }
}
