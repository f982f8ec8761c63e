//! The HTTP client of one endpoint. Its credentials go to that endpoint's origin and nowhere else.

use std::error::Error;
use std::net::{IpAddr, UdpSocket};

use reqwest::header::{HeaderMap, HeaderName, HeaderValue, LOCATION, WWW_AUTHENTICATE};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use url::{Host, Url};

use super::failure::{Failure, MAX_ANSWER_BYTES};
use crate::Endpoint;

const MAX_REDIRECTS: usize = 3;

pub struct HttpClient {
    client: Client,
    pub url: Url,
}

impl HttpClient {
    pub fn new(endpoint: &Endpoint) -> Result<Self, Failure> {
        let url = Url::parse(&endpoint.url)
            .map_err(|error| Failure::Unreachable(format!("its URL is not valid: {error}")))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Failure::Unreachable("its URL must start with http:// or https://".into()));
        }
        // This fails only when a provider is installed already.
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds anywhere")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = Client::builder()
            .user_agent(concat!("knockon/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers(endpoint)?)
            .referer(false)
            .redirect(redirects(&url, has_credentials(endpoint)));
        if is_local(&url) {
            builder = builder.no_proxy();
            if url.scheme() == "http" {
                // Loading the system's certificates takes longer than the whole probe.
                builder = builder.tls_certs_only([]);
            }
        }
        Ok(Self { client: builder.build().map_err(broken)?, url })
    }

    pub fn request(&self, method: Method, url: &Url) -> RequestBuilder {
        self.client.request(method, url.clone())
    }
}

/// Sends a request, and turns a demand for a login or a refused redirect into its failure.
pub async fn send(request: RequestBuilder) -> Result<Response, Failure> {
    let response = request.send().await.map_err(broken)?;
    let (status, headers) = (response.status(), response.headers());
    if status == StatusCode::UNAUTHORIZED
        || status == StatusCode::FORBIDDEN && headers.contains_key(WWW_AUTHENTICATE)
    {
        let mut challenges = headers.get_all(WWW_AUTHENTICATE).iter().flat_map(HeaderValue::to_str);
        let names_metadata =
            challenges.any(|text| text.to_lowercase().contains("resource_metadata="));
        return Err(Failure::Login { names_metadata });
    }
    let location = headers.get(LOCATION).filter(|_| status.is_redirection());
    match location.and_then(|to| response.url().join(to.to_str().ok()?).ok()) {
        Some(to) => Err(Failure::Unreachable(format!(
            "redirects to a URL on {}, which was not followed; give the final URL",
            to.origin().ascii_serialization()
        ))),
        None => Ok(response),
    }
}

pub async fn body(mut response: Response) -> Result<Vec<u8>, Failure> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        if body.len() + chunk.len() > MAX_ANSWER_BYTES {
            return Err(Failure::Flood);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

pub fn has_credentials(endpoint: &Endpoint) -> bool {
    let in_url =
        |url: Url| !url.username().is_empty() || url.password().is_some() || url.query().is_some();
    !endpoint.headers.is_empty() || Url::parse(&endpoint.url).is_ok_and(in_url)
}

fn broken(error: reqwest::Error) -> Failure {
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    if error.is_connect() {
        Failure::Unreachable(format!("could not be reached: {cause}"))
    } else {
        Failure::Ended(format!("gave no HTTP answer: {cause}"))
    }
}

fn headers(endpoint: &Endpoint) -> Result<HeaderMap, Failure> {
    let mut headers = HeaderMap::new();
    for (name, value) in &endpoint.headers {
        let invalid = |what| Failure::Unreachable(format!("{what} is not valid in HTTP"));
        // A bad name is not quoted: it is often a whole header, value and all.
        let name = HeaderName::try_from(name).map_err(|_| invalid("a header's name".to_owned()))?;
        let mut value = HeaderValue::try_from(value.trim())
            .map_err(|_| invalid(format!("the value of its header {name}")))?;
        value.set_sensitive(true);
        headers.try_insert(name, value).map_err(|_| invalid("its number of headers".to_owned()))?;
    }
    Ok(headers)
}

/// Starlette sends `/mcp` on to `/mcp/`. Another origin could be a host that may not be contacted.
fn redirects(url: &Url, has_credentials: bool) -> Policy {
    let origin = url.origin();
    Policy::custom(move |attempt| {
        let keeps_method = matches!(attempt.status().as_u16(), 307 | 308);
        let is_near = attempt.url().origin() == origin && attempt.previous().len() <= MAX_REDIRECTS;
        if keeps_method && is_near && !has_credentials { attempt.follow() } else { attempt.stop() }
    })
}

fn is_local(url: &Url) -> bool {
    let address: IpAddr = match url.host() {
        Some(Host::Ipv4(address)) => address.into(),
        Some(Host::Ipv6(address)) => address.to_canonical(),
        Some(Host::Domain(name)) => {
            return name.trim_end_matches('.').rsplit('.').next() == Some("localhost");
        }
        None => return false,
    };
    // Only an address of this machine can be bound.
    address.is_loopback() || address.is_unspecified() || UdpSocket::bind((address, 0)).is_ok()
}
