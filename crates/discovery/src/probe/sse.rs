//! The legacy SSE transport: answers come on one stream, which first names where to POST.

use reqwest::Method;
use reqwest::header::ACCEPT;
use serde_json::Value;
use url::Url;

use super::events::{Event, Events};
use super::failure::Failure;
use super::rpc::{self, Answer, Incoming};
use super::web::{self, HttpClient};

pub struct Sse {
    web: HttpClient,
    events: Events,
    messages: Url,
}

impl Sse {
    pub async fn open(web: HttpClient) -> Result<Self, Failure> {
        let get = web.request(Method::GET, &web.url).header(ACCEPT, "text/event-stream");
        let response = web::send(get).await?;
        if !response.status().is_success() {
            return Err(Failure::Status(response.status()));
        }
        let not_mcp = || Failure::Unexpected("answers HTTP, but not in MCP".into());
        if !Events::are_in(&response) {
            return Err(not_mcp());
        }
        let mut events = Events::new(response);
        let messages = loop {
            match events.next().await? {
                Event::Endpoint(named) => break message_url(&web.url, &named)?,
                Event::Message(data) if data.trim().is_empty() => {}
                Event::Message(_) => return Err(not_mcp()),
            }
        };
        Ok(Self { web, events, messages })
    }

    pub async fn request(&mut self, request: &Value) -> Answer {
        self.events.renew_limit();
        self.send(request).await?;
        loop {
            let Event::Message(data) = self.events.next().await? else { continue };
            match rpc::sort(data.as_bytes(), &request["id"]) {
                Incoming::Answer(answer) => return answer,
                Incoming::Asked(reply) => self.send(&reply).await?,
                Incoming::Noise => {}
            }
        }
    }

    pub async fn send(&mut self, message: &Value) -> Result<(), Failure> {
        let post = self.web.request(Method::POST, &self.messages).json(message);
        let status = web::send(post).await?.status();
        if status.is_success() { Ok(()) } else { Err(Failure::Status(status)) }
    }
}

fn message_url(stream: &Url, named: &str) -> Result<Url, Failure> {
    let url = stream.join(named.trim()).ok().filter(|url| url.origin() == stream.origin());
    url.ok_or_else(|| {
        Failure::Unreachable("named a message endpoint on another origin, which was refused".into())
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn resolve(named: &str) -> Option<Url> {
        message_url(&Url::parse("http://localhost:81/a/sse").unwrap(), named).ok()
    }

    #[test]
    fn an_endpoint_is_relative_to_the_stream() {
        assert_eq!(resolve("post?id=1").unwrap().as_str(), "http://localhost:81/a/post?id=1");
    }

    proptest! {
        #[test]
        fn no_endpoint_leaves_the_origin(named in r"(http:|https:|/|\\|@|:81|:8|localhost|x|\.|\?| ){0,8}") {
            if let Some(url) = resolve(&named) {
                let origin = (url.scheme(), url.host_str(), url.port());
                prop_assert_eq!(origin, ("http", Some("localhost"), Some(81)));
            }
        }
    }
}
