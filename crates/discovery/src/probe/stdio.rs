//! The stdio transport: one message a line, among whatever else the child prints.

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};

use super::child::Child;
use super::failure::{Failure, MAX_ANSWER_BYTES};
use super::rpc::{self, Answer, Incoming};
use super::stderr::Stderr;
use crate::Launch;

pub struct Stdio {
    child: Child,
    stdin: ChildStdin,
    stdout: BufReader<ChildStdout>,
    pub stderr: Stderr,
}

impl Stdio {
    pub fn start(launch: &Launch) -> Result<Self, Failure> {
        let (child, stdin, stdout, stderr) = Child::start(launch)
            .map_err(|error| Failure::Unreachable(format!("could not be started: {error}")))?;
        Ok(Self { child, stdin, stdout: BufReader::new(stdout), stderr: Stderr::drain(stderr) })
    }

    pub async fn request(&mut self, request: &Value) -> Answer {
        self.send(request).await;
        let mut left = MAX_ANSWER_BYTES;
        let mut line = Vec::new();
        while left > 0 {
            line.clear();
            match (&mut self.stdout).take(left as u64).read_until(b'\n', &mut line).await {
                Ok(length @ 1..) => left -= length,
                _ => return Err(self.ended().await),
            }
            match rpc::sort(&line, &request["id"]) {
                Incoming::Answer(answer) => return answer,
                Incoming::Asked(reply) => self.send(&reply).await,
                Incoming::Noise => {}
            }
        }
        Err(Failure::Flood)
    }

    /// A write fails when the child is gone, which the next read reports with its cause.
    pub async fn send(&mut self, message: &Value) {
        let _ = self.stdin.write_all(format!("{message}\n").as_bytes()).await;
        let _ = self.stdin.flush().await;
    }

    pub async fn close(self) {
        self.child.stop(self.stdin).await;
    }

    async fn ended(&mut self) -> Failure {
        let how = match self.child.exit().await {
            Some(status) => format!("exited before it answered ({status})"),
            None => "closed its output before it answered".to_owned(),
        };
        self.stderr.finish().await;
        Failure::Ended(how + &self.stderr.remark())
    }
}
