//! Saves what Cargo and its test programs print, and shows it as they would have.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;

use knockon_failures::clean;

use crate::command::launch::OutputFilter;

/// How each of Cargo's messages in JSON begins.
pub const MESSAGE: &str = r#"{"reason":""#;
pub const BUILD_FINISHED: &str = r#"{"reason":"build-finished""#;
/// Cargo right-aligns the verb of a status line in so many columns.
const VERB_WIDTH: usize = 12;

pub struct CargoFilter {
    pub(super) log: PathBuf,
    pub(super) style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    /// No status lines, and a character for each test.
    Quiet,
    /// The user asked for the messages in JSON.
    Messages,
    /// All that it prints belongs on stderr.
    Nextest,
}

impl OutputFilter for CargoFilter {
    fn takes_stderr(&self) -> bool {
        true
    }

    fn copy(
        &self,
        output: &mut dyn Read,
        stdout: &mut dyn Write,
        stderr: &mut dyn Write,
    ) -> io::Result<()> {
        let mut saved = File::create(&self.log).map(BufWriter::new);
        let (mut output, mut line, mut is_built) = (BufReader::new(output), Vec::new(), false);
        while output.read_until(b'\n', &mut line)? > 0 {
            saved = saved.and_then(|mut file| file.write_all(&line).map(|()| file));
            let text = String::from_utf8_lossy(&line);
            let text = clean::plain(&text);
            let is_message = !is_built && text.starts_with(MESSAGE);
            is_built |= text.starts_with(BUILD_FINISHED);
            let _ = match self.style {
                Style::Nextest => stderr.write_all(&line),
                Style::Messages if is_message => stdout.write_all(&line),
                _ if is_message => Ok(()),
                Style::Quiet if is_status(&text) => Ok(()),
                _ if !is_built || is_status(&text) || text.starts_with("error: ") => {
                    stderr.write_all(&line)
                }
                Style::Quiet if text.starts_with("test ") && text.ends_with(" ... ok\n") => {
                    stdout.write_all(b".")
                }
                _ => stdout.write_all(&line),
            }
            .and_then(|()| stdout.flush());
            line.clear();
        }
        saved?.flush()
    }
}

/// Such as `     Running` and `   Doc-tests`.
pub fn is_status(line: &str) -> bool {
    let Some((start, rest)) = line.split_at_checked(VERB_WIDTH) else { return false };
    let verb = start.trim_start();
    rest.starts_with(' ')
        && verb.starts_with(|it: char| it.is_ascii_uppercase())
        && verb.chars().all(|it| it.is_ascii_alphabetic() || it == '-')
}
