//! One request over HTTP, with its retries and continuations.

use std::error::Error;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::{Client, Response, redirect};
use serde_json::Value;
use url::Host;

use super::error::RawError;
use super::{
    Fault, PartialReply, Provider, Reply, Request, Service, Usage, gemini, openai, refusal,
};

/// Each round bills the input again.
const MAX_ROUNDS: usize = 4;
const MAX_ANSWER_BYTES: usize = 16 << 20;
const FIRST_DELAY: Duration = Duration::from_millis(500);
/// A service that asks for a longer wait is reported instead.
const MAX_DELAY: Duration = Duration::from_secs(300);
const CONNECT_LIMIT: Duration = Duration::from_secs(15);

impl Provider {
    pub(super) async fn ask(&self, client: &Client, request: &Request) -> Result<Reply, RawError> {
        let mut body = self.body(request);
        let (mut text, mut usage) = (String::new(), Usage::default());
        for _ in 0..MAX_ROUNDS {
            let part = self.persist(client, &body).await?;
            text.push_str(&part.text);
            usage += part.usage;
            match part.continuation {
                Some(token) => body["continuation_token"] = token.into(),
                None if text.trim().is_empty() => return Err(Fault::Empty.into()),
                None => {
                    let model = part.model.map(|name| self.quote(&name));
                    let model = model.filter(|name| !name.is_empty());
                    return Ok(Reply {
                        text,
                        usage,
                        model: model.unwrap_or(request.model.clone()),
                    });
                }
            }
        }
        Err(Fault::Truncated.saying(format!("it was still unfinished after {MAX_ROUNDS} rounds")))
    }

    async fn persist(&self, client: &Client, body: &Value) -> Result<PartialReply, RawError> {
        let backoff = ExponentialBuilder::new().with_min_delay(FIRST_DELAY).with_jitter();
        (|| self.send(client, body))
            .retry(backoff.with_max_times(self.retries))
            .when(|raw| raw.fault.may_pass())
            .adjust(|raw, ours| match raw.delay {
                Some(theirs) => ours.and((theirs <= MAX_DELAY).then_some(theirs)),
                None => ours,
            })
            .notify(|raw, delay| {
                let said = self.quote(&raw.said);
                tracing::warn!("asking the model again in {:.1} s: {said}", delay.as_secs_f64());
            })
            .await
    }

    async fn send(&self, client: &Client, body: &Value) -> Result<PartialReply, RawError> {
        let response = client.post(self.url.clone()).json(body).send().await.map_err(broken)?;
        let status = response.status();
        let retry_after = response.headers().get(RETRY_AFTER).cloned();
        let bytes = read(response).await?;
        if !status.is_success() {
            let retry_after = retry_after.as_ref().and_then(|value| value.to_str().ok());
            return Err(refusal::read(status, retry_after, &bytes));
        }
        let answer = serde_json::from_str(&knockon_model::text::decode(&bytes))
            .map_err(|_| Fault::Malformed.saying("it is not JSON"))?;
        match self.service {
            Service::Gemini => gemini::read(&answer),
            Service::OpenAi => openai::read(&answer),
        }
    }

    pub(super) fn client(&self) -> Result<Client, RawError> {
        // This fails only when a provider is installed already.
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds anywhere")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = Client::builder()
            .user_agent(concat!("knockon/", env!("CARGO_PKG_VERSION")))
            .default_headers(self.credentials()?)
            // reqwest would carry Gemini's key header, and the code, to another host.
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_LIMIT)
            .timeout(self.time_limit);
        if self.is_local() {
            // Code meant for this machine must not leave it through a proxy.
            builder = builder.no_proxy();
            if self.url.scheme() == "http" {
                builder = builder.tls_certs_only([]);
            }
        }
        builder.build().map_err(|error| Fault::Setting.saying(first_cause(&error)))
    }

    fn credentials(&self) -> Result<HeaderMap, RawError> {
        let Some(key) = &self.key else { return Ok(HeaderMap::new()) };
        let (name, value) = match self.service {
            Service::Gemini => (HeaderName::from_static("x-goog-api-key"), key.clone()),
            Service::OpenAi => (AUTHORIZATION, format!("Bearer {key}")),
        };
        let mut value = HeaderValue::try_from(value).map_err(|_| Fault::BadKey)?;
        value.set_sensitive(true);
        Ok(HeaderMap::from_iter([(name, value)]))
    }

    fn is_local(&self) -> bool {
        match self.url.host() {
            Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
            Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
            None => false,
        }
    }
}

async fn read(mut response: Response) -> Result<Vec<u8>, RawError> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        if bytes.len() + chunk.len() > MAX_ANSWER_BYTES {
            return Err(Fault::Oversized.saying(format!("over {} MiB", MAX_ANSWER_BYTES >> 20)));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

fn broken(error: reqwest::Error) -> RawError {
    if error.is_timeout() && !error.is_connect() {
        return Fault::TimedOut.into();
    }
    Fault::Unreachable.saying(first_cause(&error.without_url()))
}

fn first_cause(mut error: &dyn Error) -> String {
    while let Some(cause) = error.source() {
        error = cause;
    }
    error.to_string()
}
