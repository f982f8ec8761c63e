//! `/mcp`: the MCP server over Streamable HTTP.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::{Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::Server;
use super::refusal::Refusal;
use crate::mcp;

pub fn route(server: &Server) -> MethodRouter<Arc<Server>> {
    // Host and Origin are checked for every route, before this one is reached.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_max_request_body_bytes(mcp::MAX_MESSAGE_BYTES)
        .with_cancellation_token(server.drained.child_token());
    let handler = mcp::Server::with_every_tool(server.workspace.clone());
    let sessions = Arc::new(LocalSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(handler.clone()), sessions, config);
    let handle = async move |mut request: Request| {
        // The library's verbose log would show a query string.
        *request.uri_mut() = Uri::from_static("/mcp");
        as_json(service.handle(request).await.into_response()).await
    };
    get(handle.clone()).post(handle.clone()).delete(handle)
}

/// The library words some refusals in plain text. Those in JSON-RPC are the protocol's, and stay.
async fn as_json(response: Response) -> Response {
    let (status, kind) = (response.status(), response.headers().get(header::CONTENT_TYPE));
    if status.is_success() || kind.is_some_and(|it| it.as_bytes().starts_with(b"application/json"))
    {
        return response;
    }
    let text = axum::body::to_bytes(response.into_body(), mcp::MAX_MESSAGE_BYTES).await;
    let text = text.unwrap_or_default();
    let help = "use an MCP client with the Streamable HTTP transport";
    Refusal::new(status, "MCP_REQUEST_REFUSED", &String::from_utf8_lossy(&text), help)
        .into_response()
}
