//! The run file's format: one JSON value on each line, with a start first and an end last.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};

use knockon_model::Explain;
use serde::Deserialize;

use super::traced::{Measured, Seen, Traced};

const VERSION: u32 = 2;
/// The plugin caps every text, so its lines stay far below this.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// What the plugin wrote about one pytest session.
#[derive(Debug, Default)]
pub struct RunFile {
    pub start: Start,
    /// Missing while pytest runs, and after it was killed.
    pub end: Option<End>,
    /// What became of the selection file. `None` if pytest was given none, or never read it.
    pub selection: Option<AppliedSelection>,
    /// `None` if pytest did not come to the end of its collection.
    pub scope: Option<UserFilters>,
    pub(super) collected: Vec<Collected>,
    pub(super) events: Vec<Event>,
    /// One for each process that ran tests.
    pub(super) traced: Vec<Traced>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct AppliedSelection {
    /// Why the tests that it lists were not left out, as a clause. `None` if they were.
    pub ignored: Option<String>,
}

/// What the user gave pytest that may leave out tests, as the names of options.
#[derive(Debug, Deserialize)]
pub struct UserFilters {
    /// On the command line.
    pub arguments: Vec<String>,
    /// In `PYTEST_ADDOPTS`.
    pub environment: Vec<String>,
    /// Whether a test of a file that was collected is not to run, for whatever cause but knockon.
    pub deselects: bool,
}

/// Some of the tests of a file that was collected whole.
#[derive(Debug, Deserialize)]
pub(super) struct Collected {
    pub file: String,
    pub ids: Vec<String>,
    #[serde(default)]
    pub deselected: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
pub struct Start {
    /// In milliseconds since 1970.
    pub time: i64,
    #[serde(default)]
    pub label: String,
    /// The system on which the writer holds a lock on the file, if it holds one.
    pub locked_on: Option<String>,
    pub(super) rootdir: String,
    /// The folders that packages are installed in.
    #[serde(default)]
    pub packages: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct End {
    /// In milliseconds since 1970.
    pub time: i64,
    /// Every collected test ran.
    pub complete: bool,
    /// pytest's exit status.
    pub status: i32,
    /// Which other copy of the project the tests loaded, and what to do, if they did.
    pub other_code: Option<String>,
    /// coverage.py was running, and may have written a report.
    #[serde(default)]
    pub has_coverage_tool: bool,
}

/// One verdict on a test. Subtests, retries and teardown can each add one.
#[derive(Debug, Deserialize)]
pub(super) struct Event {
    /// pytest's node id.
    pub id: String,
    /// The absolute path of the test's file.
    pub file: Option<String>,
    pub outcome: Verdict,
    pub seconds: Option<f64>,
    pub failure: Option<Box<Account>>,
    /// For a skip that was decided as the test ran, and so perhaps by what ran before it.
    pub skipped_by: Option<SkippedBy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SkippedBy {
    Project,
    Library,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Passed,
    Failed,
    Skipped,
    /// Failed, and is to be tried again.
    Rerun,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Account {
    pub kind: String,
    pub message: String,
    pub traceback: String,
    pub frames: Vec<Call>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Call {
    pub file: String,
    pub line: u32,
    pub function: String,
    pub library: bool,
    #[serde(default)]
    pub locals: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Start(Start),
    Test(Event),
    Selection(AppliedSelection),
    Scope(UserFilters),
    Traced(Traced),
    Context(Seen),
    Collected(Collected),
    Measured(Measured),
    End(End),
}

#[derive(Deserialize)]
struct Format {
    knockon_run: u32,
}

impl RunFile {
    /// `None` if the writer has not come as far as its start line.
    pub fn parse(name: &str, reader: impl Read) -> Result<Option<Self>, RunFileError> {
        let error = |fault| RunFileError { name: name.to_owned(), fault };
        let (mut reader, mut bytes) = (BufReader::new(reader), Vec::new());
        let (mut run, mut has_format): (Option<Self>, _) = (None, false);
        for number in 1.. {
            let damaged = || error(RunFileFault::Damaged(number));
            bytes.clear();
            let mut limited = reader.by_ref().take(MAX_LINE_BYTES);
            let length = limited.read_until(b'\n', &mut bytes).map_err(|e| error(e.into()))?;
            if length as u64 == MAX_LINE_BYTES {
                return Err(damaged());
            }
            let is_last = !bytes.ends_with(b"\n");
            let text = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes).trim_ascii();
            if text.is_empty() {
                if is_last {
                    break;
                }
                continue;
            }
            let line = if has_format {
                serde_json::from_slice(text).map(Some)
            } else {
                match serde_json::from_slice(text) {
                    Ok(Format { knockon_run: VERSION }) => Ok(None),
                    Ok(other) => return Err(error(RunFileFault::Version(other.knockon_run))),
                    Err(cause) => Err(cause),
                }
            };
            match (line, &mut run) {
                (Ok(None), _) => has_format = true,
                (Ok(Some(Line::Start(start))), None) => {
                    run = Some(Self { start, ..Self::default() });
                }
                (Ok(Some(line)), Some(run @ Self { end: None, .. })) => {
                    run.add(line).ok_or_else(damaged)?;
                }
                // The writer is in the middle of this line, or was killed there.
                (Err(_), None | Some(Self { end: None, .. })) if is_last => break,
                _ => return Err(damaged()),
            }
        }
        Ok(run)
    }

    /// `None` if the line cannot stand here.
    fn add(&mut self, line: Line) -> Option<()> {
        match line {
            Line::Start(_) => return None,
            Line::Test(event) => self.events.push(event),
            Line::Selection(selection) => self.selection = Some(selection),
            Line::Traced(traced) => self.traced.push(traced),
            Line::Context(seen) => self.traced.last_mut()?.contexts.push(seen),
            Line::Scope(filters) => self.scope = Some(filters),
            Line::Collected(tests) => self.collected.push(tests),
            Line::Measured(lines) => self.traced.last_mut()?.measured.push(lines),
            Line::End(end) => {
                self.end = Some(self.traced.iter().all(Traced::is_sound).then_some(end)?)
            }
        }
        Some(())
    }

    /// Whether the tracer was one that a test may notice.
    pub fn is_tracer_visible(&self) -> bool {
        self.traced.iter().any(|it| it.takes_slot)
    }

    /// Whether every test ran, and the results explain pytest's exit status.
    pub fn is_complete(&self) -> bool {
        let has_failure = || self.events.iter().any(|event| event.outcome == Verdict::Failed);
        let is_explained = |end: &End| end.status == 0 || self.events.is_empty() || has_failure();
        self.end.as_ref().is_some_and(|end| end.complete && is_explained(end))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the pytest run file {name} {fault}")]
pub struct RunFileError {
    pub name: String,
    pub fault: RunFileFault,
}

#[derive(Debug, thiserror::Error)]
pub enum RunFileFault {
    #[error("is damaged at line {0}")]
    Damaged(u64),
    #[error("has format {0}, and this knockon reads format {VERSION}")]
    Version(u32),
    #[error("cannot be read: {0}")]
    Unreadable(#[from] io::Error),
}

impl Explain for RunFileError {
    fn code(&self) -> &'static str {
        "UNREADABLE_RUN_FILE"
    }

    fn help(&self) -> String {
        match self.fault {
            RunFileFault::Damaged(_) => "run the tests again",
            RunFileFault::Version(_) => "write the plugin out again with `knockon plugin DIR`",
            RunFileFault::Unreadable(_) => "check that it is a file that you may read",
        }
        .to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: &str = r#"{"knockon_run":2}
{"start":{"time":1,"rootdir":"/app"}}
{"test":{"id":"test_a.py::test_é","outcome":"passed"}}
{"end":{"time":2,"complete":true,"status":0}}"#;

    fn parse(text: impl AsRef<[u8]>) -> Result<Option<RunFile>, RunFileError> {
        RunFile::parse("run", text.as_ref())
    }

    #[test]
    fn a_file_cut_anywhere_is_readable_and_incomplete() {
        for length in 0..WHOLE.len() {
            let run = parse(&WHOLE.as_bytes()[..length]).unwrap();
            assert!(!run.is_some_and(|run| run.is_complete()), "cut at {length}");
        }
    }

    #[test]
    fn line_ends_and_a_byte_order_mark_change_nothing() {
        let run =
            parse(format!("\u{feff}{}\r\n", WHOLE.replace('\n', "\r\n\r\n"))).unwrap().unwrap();
        assert!(run.is_complete());
        assert_eq!(run.events.len(), 1);
    }

    #[test]
    fn a_bad_line_or_another_format_is_refused() {
        let said = |text: String| parse(text).unwrap_err().to_string();
        assert!(said(WHOLE.replace("passed", "pas")).ends_with("damaged at line 3"));
        assert!(said(format!("{WHOLE}\n{WHOLE}")).ends_with("damaged at line 5"));
        assert!(said(WHOLE.replace("run\":2", "run\":1")).contains("has format 1"));
    }

    #[test]
    fn a_failing_status_without_a_failing_test_is_incomplete() {
        assert!(!parse(WHOLE.replace("status\":0", "status\":1")).unwrap().unwrap().is_complete());
    }
}
