//! Turns the events of `go test -json` back into what `go test` prints.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;

use serde_json::Value;

use crate::command::launch::OutputFilter;

pub struct EventFilter {
    pub(super) events: PathBuf,
    pub(super) style: Style,
    /// The user asked for none.
    pub(super) hides_coverage: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Only the output of tests that fail.
    Plain,
    Verbose,
    /// The user asked for the events.
    Events,
}

impl OutputFilter for EventFilter {
    fn copy(
        &self,
        stdout: &mut dyn Read,
        shown: &mut dyn Write,
        _: &mut dyn Write,
    ) -> io::Result<()> {
        let mut saved = File::create(&self.events).map(BufWriter::new);
        let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
        let (mut held, mut has_failed) = (Held::default(), false);
        while stdout.read_until(b'\n', &mut line)? > 0 {
            saved = saved.and_then(|mut file| file.write_all(&line).map(|()| file));
            let mut event = serde_json::from_slice::<Value>(&line).unwrap_or_default();
            if self.hides_coverage && event["Test"].is_null() && event["Output"].is_string() {
                event["Output"] = without_coverage(field(&event, "Output")).into();
            }
            has_failed |= event["Action"] == "fail";
            let _ = match self.style {
                _ if !event["Action"].is_string() => shown.write_all(&line),
                Style::Events => shown.write_all(&line),
                Style::Verbose => shown.write_all(field(&event, "Output").as_bytes()),
                Style::Plain => shown.write_all(held.take(&event).as_bytes()),
            }
            .and_then(|()| shown.flush());
            line.clear();
        }
        let _ = shown.write_all(held.0.into_values().collect::<String>().as_bytes());
        // With `-json`, Go leaves out its last word.
        if has_failed && self.style != Style::Events {
            let _ = shown.write_all(b"FAIL\n");
        }
        saved?.flush()
    }
}

/// The output of tests whose outcome is not yet known, by package and test.
#[derive(Default)]
struct Held(BTreeMap<(String, String), String>);

impl Held {
    /// What to show now.
    fn take(&mut self, event: &Value) -> String {
        let (package, test) = (field(event, "Package"), field(event, "Test"));
        let (key, output) = ((package.to_owned(), test.to_owned()), field(event, "Output"));
        match field(event, "Action") {
            "build-output" => output.to_owned(),
            "output" if output.starts_with("=== ") => String::new(),
            "output" if test.is_empty() => match output {
                "PASS\n" => String::new(),
                _ if output.starts_with("coverage: ") => String::new(),
                // A test that a timeout or an exit cut short has no outcome.
                _ if output.starts_with("FAIL") => self.release(package, "") + output,
                _ => output.to_owned(),
            },
            "output" => {
                let held = self.0.entry(key).or_default();
                // Without `-v`, the verdict stands above the test's log.
                let is_verdict = output.trim_start().starts_with(&format!("--- FAIL: {test} ("));
                if is_verdict {
                    let indent = "    ".repeat(test.matches('/').count());
                    let log = std::mem::take(held);
                    let lines = [output.trim_start()].into_iter().chain(log.split_inclusive('\n'));
                    held.extend(lines.flat_map(|line| [&indent, line]));
                } else {
                    held.push_str(output);
                }
                String::new()
            }
            "fail" if !test.contains('/') => self.release(package, test),
            "pass" if test.is_empty() => {
                self.release(package, "");
                String::new()
            }
            "pass" | "skip" => {
                self.0.remove(&key);
                String::new()
            }
            _ => String::new(),
        }
    }

    /// The output of a test and its subtests, or with no `test`, of the whole package.
    fn release(&mut self, package: &str, test: &str) -> String {
        // `0` is the character after `/`.
        let end = if test.is_empty() { char::MAX.to_string() } else { format!("{test}0") };
        let range = (package.to_owned(), test.to_owned())..(package.to_owned(), end);
        self.0.extract_if(range, |_, _| true).map(|(_, output)| output).collect()
    }
}

/// A line that Go prints for a package, as it is without coverage.
fn without_coverage(line: &str) -> String {
    match line.split_once("coverage: ") {
        Some(("", _)) => String::new(),
        Some((start, _)) if start.starts_with("ok ") => format!("{}\n", start.trim_end()),
        Some((start, _)) if start.starts_with('\t') => {
            format!("?   \t{}\t[no test files]\n", start.trim())
        }
        _ => line.to_owned(),
    }
}

fn field<'a>(event: &'a Value, name: &str) -> &'a str {
    event[name].as_str().unwrap_or_default()
}
