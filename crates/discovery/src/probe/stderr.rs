//! Drains a child's stderr, which would otherwise block it, and keeps the end for an error.

use std::sync::{Arc, Mutex, PoisonError};

use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::child::GRACE;
use super::failure::quote;

const KEPT_BYTES: usize = 16 << 10;

pub struct Stderr {
    tail: Arc<Mutex<Vec<u8>>>,
    /// A set, because dropping one ends its task.
    reader: JoinSet<()>,
}

impl Stderr {
    pub fn drain(mut pipe: ChildStderr) -> Self {
        let mut stderr = Self { tail: Arc::default(), reader: JoinSet::new() };
        let tail = Arc::clone(&stderr.tail);
        stderr.reader.spawn(async move {
            let mut chunk = vec![0; 64 << 10];
            while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
                let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
                tail.extend_from_slice(&chunk[..length]);
                let excess = tail.len().saturating_sub(KEPT_BYTES);
                tail.drain(..excess);
            }
        });
        stderr
    }

    /// Waits a moment for the last words of a child that has exited.
    pub async fn finish(&mut self) {
        let _ = timeout(GRACE, self.reader.join_next()).await;
    }

    pub fn remark(&self) -> String {
        remark(&self.tail.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

fn remark(tail: &[u8]) -> String {
    let text = String::from_utf8_lossy(tail);
    // A full buffer starts inside a line, and perhaps inside a secret.
    let whole = text.lines().skip(usize::from(tail.len() == KEPT_BYTES));
    let lines: Vec<_> = whole.filter(|line| !line.trim().is_empty()).collect();
    // Node ends a crash with its stack and its version, well after the cause.
    let cause = lines.iter().rfind(|line| line.to_lowercase().contains("error:"));
    cause.or(lines.last()).map(|line| format!("; stderr: {}", quote(line))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_preferred_to_the_last_line() {
        let crash = b"Error: no module\r\n    at load\r\n\r\nNode.js v22\r\n";
        assert_eq!(remark(crash), "; stderr: Error: no module");
        assert_eq!(remark(b"one\ntwo\n\n"), "; stderr: two");
    }

    #[test]
    fn a_line_that_lost_its_start_is_not_quoted() {
        assert_eq!(remark(&b"a b ".repeat(KEPT_BYTES / 4)), "");
    }
}
