//! The dashboard's page and assets. They hold nothing of the project, so they need no token.

use std::borrow::Cow;

use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use rust_embed::{Embed, EmbeddedFile};

use super::refusal::{Refusal, Reply};

/// `scripts/dashboard` builds these from `web/`.
#[derive(Embed)]
#[folder = "dashboard"]
struct Built;

const VIEWS: [&str; 6] = ["", "/graph", "/coverage", "/failures", "/artifacts", "/servers"];
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// An asset's name holds a hash of its content.
const FOR_GOOD: &str = "max-age=31536000, immutable";

/// Answers whatever no route of the API has taken.
pub async fn serve(method: Method, uri: Uri, headers: HeaderMap) -> Reply {
    let path = uri.path();
    let in_a_tab = headers.get("sec-fetch-dest").is_some_and(|it| it == "document");
    let (status, name, caching) = match path {
        _ if method != Method::GET && method != Method::HEAD => return Err(Refusal::no_route()),
        _ if is_view(path) => (StatusCode::OK, "index.html", "no-store"),
        _ if is_asset(path) => (StatusCode::OK, &path[1..], FOR_GOOD),
        "/licenses.md" => (StatusCode::OK, &path[1..], "no-store"),
        // A person gets a page that leads back; a program gets the API's error.
        _ if in_a_tab => (StatusCode::NOT_FOUND, "index.html", "no-store"),
        _ => return Err(Refusal::no_route()),
    };
    let file = read(name).ok_or_else(Refusal::no_route)?;
    Ok(respond(status, file.metadata.mimetype(), caching, file.data.clone()))
}

fn is_view(path: &str) -> bool {
    let path = path.strip_suffix('/').unwrap_or(path);
    VIEWS.contains(&path) || path.strip_prefix("/failures/").is_some_and(|id| !id.contains('/'))
}

/// A debug binary may read from the disk, so a name must not be able to leave the folder.
fn is_asset(path: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    path.strip_prefix("/assets/")
        .is_some_and(|name| !name.starts_with('.') && name.bytes().all(is_plain))
}

fn read(name: &str) -> Option<EmbeddedFile> {
    #[cfg(debug_assertions)]
    if let Some(folder) = std::env::var_os("KNOCKON_DASHBOARD_DIR") {
        return rust_embed::utils::read_file_from_fs(&std::path::Path::new(&folder).join(name))
            .ok();
    }
    Built::get(name)
}

fn respond(status: StatusCode, kind: &str, caching: &str, body: Cow<'static, [u8]>) -> Response {
    let charset = if kind.starts_with("text/") { "; charset=utf-8" } else { "" };
    let kind = format!("{kind}{charset}");
    let headers = [
        (header::CONTENT_TYPE, kind.as_str()),
        (header::CACHE_CONTROL, caching),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    (status, headers, body).into_response()
}

#[cfg(test)]
mod tests {
    use std::path::{Component, Path};

    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { ..Default::default() })]

        #[test]
        fn an_asset_is_directly_in_its_folder(name in r"(\.\.|/|\\|%2e|:|a|\.js){1,5}") {
            if super::is_asset(&format!("/assets/{name}")) {
                let parts: Vec<_> = Path::new(&name).components().collect();
                prop_assert!(matches!(parts[..], [Component::Normal(_)]), "{name}");
                prop_assert!(!name.contains(['\\', ':']), "{name}");
            }
        }
    }
}
