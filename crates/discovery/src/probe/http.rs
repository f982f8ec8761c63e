//! The Streamable HTTP transport: a POST for each message, answered in JSON or as events.

use std::time::Duration;

use reqwest::header::{ACCEPT, HeaderValue};
use reqwest::{Method, RequestBuilder, Response};
use serde_json::Value;

use super::events::{Event, Events};
use super::failure::Failure;
use super::rpc::{self, Answer, Era, Incoming};
use super::web::{self, HttpClient};

const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";
const DELETE_LIMIT: Duration = Duration::from_secs(1);

pub struct Http {
    web: HttpClient,
    session: Option<HeaderValue>,
}

impl Http {
    pub fn new(web: HttpClient) -> Self {
        Self { web, session: None }
    }

    pub async fn request(&mut self, request: &Value, era: &Era) -> Answer {
        let response = self.post(request, era).await?;
        let status = response.status();
        if !status.is_success() {
            return Err(refusal(response).await);
        }
        if request["method"] == "initialize" {
            self.session = response.headers().get(SESSION).cloned();
        }
        if !Events::are_in(&response) {
            return match rpc::sort(&web::body(response).await?, &request["id"]) {
                Incoming::Answer(answer) => answer,
                _ => Err(Failure::Unexpected(format!("answered HTTP {status}, but not in MCP"))),
            };
        }
        let mut events = Events::new(response);
        loop {
            let Event::Message(data) = events.next().await? else {
                return Err(Failure::LegacyStream);
            };
            match rpc::sort(data.as_bytes(), &request["id"]) {
                Incoming::Answer(answer) => return answer,
                Incoming::Asked(reply) => drop(self.post(&reply, era).await?),
                Incoming::Noise => {}
            }
        }
    }

    pub async fn post(&mut self, message: &Value, era: &Era) -> Result<Response, Failure> {
        let mut post = self.build(Method::POST, era).json(message);
        if let (Era::Modern(_), Some(method)) = (era, message["method"].as_str()) {
            post = post.header("mcp-method", method);
        }
        web::send(post.header(ACCEPT, "application/json, text/event-stream")).await
    }

    /// A server may refuse to end a session, which is no fault.
    pub async fn close(self, era: &Era) {
        if self.session.is_some() {
            let _ = self.build(Method::DELETE, era).timeout(DELETE_LIMIT).send().await;
        }
    }

    fn build(&self, method: Method, era: &Era) -> RequestBuilder {
        let mut request = self.web.request(method, &self.web.url);
        if let Era::Modern(version) | Era::Legacy(Some(version)) = era {
            request = request.header(VERSION, version);
        }
        if let Some(session) = &self.session {
            request = request.header(SESSION, session);
        }
        request
    }
}

/// The JSON-RPC error in the body if there is one, and otherwise the status.
async fn refusal(response: Response) -> Failure {
    let status = response.status();
    let body = web::body(response).await.unwrap_or_default();
    match serde_json::from_slice(&body).ok().as_ref().and_then(rpc::refusal) {
        Some(Failure::Refused { code, message, supported, .. }) => {
            Failure::Refused { code, message, supported, status: Some(status) }
        }
        _ => Failure::Status(status),
    }
}
