//! Who may ask: the Host, Origin and token checks.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use subtle::ConstantTimeEq;

use super::Server;
use super::refusal::{Cause, Refusal};

/// Admits a request, counts it as under way until it has its answer, and logs a refusal.
pub async fn every_request(
    State(server): State<Arc<Server>>,
    request: Request,
    next: Next,
) -> Response {
    // Counted before `stopping` is read, so that a stop cannot miss it.
    let under_way = server.requests.subscribe();
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let mut response = match reason_to_refuse(&server, &request) {
        Some(refusal) => refusal.into_response(),
        None => next.run(request).await,
    };
    let status = response.status();
    if status.is_client_error() || status.is_server_error() {
        let cause = response.extensions().get::<Cause>().map_or("", |cause| &cause.0);
        let (status, path) = (status.as_u16(), uri.path());
        server.log.line(format_args!("refused {status} {method} {path} {cause}"));
    }
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    // MCP sends its headers first, and the answer in a stream when it has one.
    let streams = headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind == "text/event-stream");
    if method == Method::POST && streams {
        return response.map(|body| {
            Body::from_stream(body.into_data_stream().inspect(move |_| {
                let _held = &under_way;
            }))
        });
    }
    response
}

fn reason_to_refuse(server: &Server, request: &Request) -> Option<Refusal> {
    let port = server.port;
    let all = |name| request.headers().get_all(name).iter().map(|it| it.to_str().unwrap_or(""));
    let in_target = request.uri().authority().map(|authority| authority.as_str());
    let mut hosts = all(header::HOST).chain(in_target).peekable();
    let forbidden = |code, message| {
        let help = format!("use http://127.0.0.1:{port} or http://localhost:{port}");
        Some(Refusal::new(StatusCode::FORBIDDEN, code, message, &help))
    };
    if hosts.peek().is_none() || !hosts.all(|host| is_own_host(host, port)) {
        return forbidden("FORBIDDEN_HOST", "the Host header does not name this server");
    }
    if !all(header::ORIGIN).all(|origin| is_own_origin(origin, port)) {
        return forbidden("FORBIDDEN_ORIGIN", "pages from other origins may not use this server");
    }
    server.stopping.is_cancelled().then(|| {
        Refusal::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "SERVER_SHUTTING_DOWN",
            "the server is stopping",
            "start `knockon serve` again",
        )
    })
}

fn is_own_host(host: &str, port: u16) -> bool {
    let name = host.strip_suffix(&format!(":{port}")).unwrap_or(host);
    name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")
}

/// A page on another port of this machine is as foreign as any other.
fn is_own_origin(origin: &str, port: u16) -> bool {
    let host = origin.strip_prefix("http://");
    host.is_some_and(|host| is_own_host(host, port) && (host.contains(':') || port == 80))
}

pub async fn token(
    State(server): State<Arc<Server>>,
    mut request: Request,
    next: Next,
) -> Response {
    // Taken out, so that nothing further in can log it.
    let offered = request.headers_mut().remove(header::AUTHORIZATION);
    let offered = offered.as_ref().and_then(|value| value.to_str().ok()?.split_once(' '));
    let is_offered = |token: &String| {
        offered.is_some_and(|(scheme, offered)| {
            scheme.eq_ignore_ascii_case("bearer")
                && offered.trim().as_bytes().ct_eq(token.as_bytes()).into()
        })
    };
    if server.token.as_ref().is_none_or(is_offered) {
        return next.run(request).await;
    }
    let refusal = Refusal::new(
        StatusCode::UNAUTHORIZED,
        "UNAUTHORIZED",
        "the bearer token is missing or wrong",
        "send `Authorization: Bearer TOKEN`, with the token that `knockon serve` printed",
    );
    ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
}
