//! The server's log on stderr, which never holds the token and never holds up a request.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use jiff::Timestamp;

use crate::terminal::{PLAIN, Text};

/// A parent may leave stderr unread. Once this many lines wait, further ones are dropped.
const BACKLOG: usize = 1024;
const LINE_CHARACTERS: usize = 500;

#[derive(Clone)]
pub struct Log {
    entries: SyncSender<Entry>,
    token: Option<String>,
}

enum Entry {
    Line(Text),
    Flush(SyncSender<()>),
}

impl Log {
    pub fn start(token: Option<String>) -> io::Result<Self> {
        let (entries, waiting) = mpsc::sync_channel(BACKLOG);
        std::thread::Builder::new().spawn(move || {
            for entry in waiting {
                match entry {
                    Entry::Line(text) => drop(io::stderr().write_all(text.as_str().as_bytes())),
                    Entry::Flush(done) => drop(done),
                }
            }
        })?;
        Ok(Self { entries, token })
    }

    pub fn line(&self, message: impl Display) {
        let mut message = message.to_string();
        if let Some(token) = &self.token {
            message = message.replace(token, "[token]");
        }
        let mut text = Text::default();
        text.line(PLAIN, format_args!("{:.3} {message:.LINE_CHARACTERS$}", Timestamp::now()));
        let _ = self.entries.try_send(Entry::Line(text));
    }

    pub fn flush(&self) {
        let (done, written) = mpsc::sync_channel(0);
        let _ = self.entries.try_send(Entry::Flush(done));
        let _ = written.recv_timeout(Duration::from_secs(1));
    }
}
