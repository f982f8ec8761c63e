//! What can be said of a server that wants a login. Any web server may, so none of it is proof.

use std::time::Duration;

use reqwest::Method;
use serde_json::Value;
use tokio::time::timeout;
use url::Url;

use super::Probed;
use super::web::{self, HttpClient};
use crate::evidence::{LOGIN_REQUIRED, OAUTH_METADATA};
use crate::{Endpoint, Target};

const METADATA: &str = "/.well-known/oauth-protected-resource";

pub async fn describe(target: &Target, names_metadata: bool, left: Duration, probed: &mut Probed) {
    let Target::Endpoint(endpoint) = target else { return };
    if web::has_credentials(endpoint) {
        probed.errors.push("needs a login, and did not accept what is declared for it".into());
    }
    let is_oauth = names_metadata || timeout(left, find_metadata(endpoint)).await == Ok(Some(()));
    probed.evidence.push(if is_oauth {
        OAUTH_METADATA.seen("needs a login, and has the OAuth metadata that MCP prescribes")
    } else {
        LOGIN_REQUIRED.seen("needs a login")
    });
}

/// The metadata is public, so it is asked for without credentials.
async fn find_metadata(endpoint: &Endpoint) -> Option<()> {
    let url = Url::parse(&endpoint.url).ok()?;
    let origin = Endpoint { url: url.origin().ascii_serialization(), ..Endpoint::default() };
    let web = HttpClient::new(&origin).ok()?;
    for path in [url.path().trim_end_matches('/'), ""] {
        let url = web.url.join(&format!("{METADATA}{path}")).ok()?;
        if let Ok(response) = web::send(web.request(Method::GET, &url)).await
            && response.status().is_success()
            && let Ok(body) = web::body(response).await
            && serde_json::from_slice(&body).is_ok_and(|found: Value| found["resource"].is_string())
        {
            return Some(());
        }
    }
    None
}
