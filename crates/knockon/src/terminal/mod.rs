//! Everything that is written to a terminal or a pipe.

mod spinner;
mod text;

use std::io::{self, Write};

use knockon_engine::{Answer, Error, Page, Result};
use serde::Serialize;

pub use spinner::with_spinner;
pub use text::{BAD, DIM, DOUBT, GOOD, PLAIN, STRONG, Text};

/// How the user wants answers.
#[derive(Clone, Copy, Debug)]
pub struct Ui {
    pub json: bool,
    pub page: Page,
}

impl Ui {
    /// Prints `answer` as JSON, or as `render` writes it.
    pub fn show<A: Answer>(self, answer: &A, render: impl FnOnce(&mut Text)) -> Result<()> {
        if self.json {
            return self.show_json(answer);
        }
        let mut text = Text::new(self.page);
        render(&mut text);
        finish(anstream::stdout().lock().write_all(text.as_str().as_bytes()))
    }

    pub fn show_json<A: Answer>(self, answer: &A) -> Result<()> {
        if self.page == Page::default() {
            return finish(write_json(answer));
        }
        finish(serde_json::to_value(answer).map_err(io::Error::from).and_then(|mut value| {
            self.page.cut(&mut value, A::LISTS);
            write_json(&value)
        }))
    }

    /// Prints a page or a table whose writer has already made its text harmless.
    pub fn show_document(self, document: &[u8]) -> Result<()> {
        let mut out = io::stdout().lock();
        finish(out.write_all(document).and_then(|()| out.flush()))
    }

    /// Writes to stderr, where stdout belongs to another program.
    pub fn aside(self, text: &Text) {
        let _ = anstream::stderr().write_all(text.as_str().as_bytes());
    }

    pub fn error(self, error: &Error) {
        let mut text = Text::default();
        text.error(&error.message, &error.help);
        self.aside(&text);
        if self.json {
            // There is nowhere left to report a failure to report.
            let _ = write_json(&error.to_json());
        }
    }
}

fn write_json(value: &impl Serialize) -> io::Result<()> {
    let mut out = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    serde_json::to_writer(&mut out, value)?;
    out.write_all(b"\n")?;
    out.flush()
}

/// A reader that has seen enough, such as `head`, is no fault.
fn finish(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::new(
            "OUTPUT_FAILED",
            format!("the answer could not be written: {error}"),
            "check where the output goes",
        )),
        _ => Ok(()),
    }
}
