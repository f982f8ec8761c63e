//! Reads a stream of server-sent events, up to a limit on the bytes behind each answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{future, io};

use futures_util::stream::{BoxStream, StreamExt, TryStreamExt};
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use sse_stream::{Sse, SseStream};

use super::failure::{Failure, MAX_ANSWER_BYTES};

pub struct Events {
    stream: BoxStream<'static, Result<Sse, sse_stream::Error>>,
    /// Counted before the parser, which would hold an endless line whole.
    read: Arc<AtomicUsize>,
}

pub enum Event {
    Endpoint(String),
    Message(String),
}

impl Events {
    pub fn are_in(response: &Response) -> bool {
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        kind.is_some_and(|kind| kind.to_lowercase().starts_with("text/event-stream"))
    }

    pub fn new(response: Response) -> Self {
        let read = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&read);
        let bytes = response.bytes_stream().map_err(io::Error::other).and_then(move |chunk| {
            let fits = counter.fetch_add(chunk.len(), Relaxed) + chunk.len() <= MAX_ANSWER_BYTES;
            future::ready(if fits { Ok(chunk) } else { Err(io::ErrorKind::FileTooLarge.into()) })
        });
        Self { stream: SseStream::from_bytes_stream(bytes).boxed(), read }
    }

    pub fn renew_limit(&self) {
        self.read.store(0, Relaxed);
    }

    pub async fn next(&mut self) -> Result<Event, Failure> {
        loop {
            match self.stream.next().await {
                Some(Ok(Sse { event, data: Some(data), .. })) => match event.as_deref() {
                    Some("endpoint") => return Ok(Event::Endpoint(data)),
                    None | Some("" | "message") => return Ok(Event::Message(data)),
                    Some(_) => {}
                },
                Some(Ok(_)) => {}
                _ if self.read.load(Relaxed) > MAX_ANSWER_BYTES => return Err(Failure::Flood),
                None | Some(Err(sse_stream::Error::Body(_))) => {
                    return Err(Failure::Ended("ended its event stream before it answered".into()));
                }
                Some(Err(error)) => {
                    return Err(Failure::Unexpected(format!("sent a bad event stream: {error}")));
                }
            }
        }
    }
}
