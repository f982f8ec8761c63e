//! The registry's operations over HTTP, on the loopback interface.

mod body;
mod dashboard;
mod events;
mod failures;
mod generation;
mod guard;
mod lifecycle;
mod log;
mod mcp;
mod open;
mod openapi;
mod operations;
mod refusal;
mod watcher;

use std::pin::pin;
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::handler::Handler;
use axum::middleware::{from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use knockon_engine::{Call, Door, Result, Workspace};
use knockon_model::Progress;
use serde::Serialize;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tower_http::compression::CompressionLayer;

pub use lifecycle::serve;
use refusal::Refusal;
pub use watcher::changes_of;

use crate::workers::{self, Lane};

pub const TOKEN_VARIABLE: &str = "KNOCKON_TOKEN";

pub struct Options {
    pub port: Option<u16>,
    /// `None` leaves every route open.
    pub token: Option<String>,
    pub until_stdin_closes: bool,
}

/// What every route shares.
struct Server {
    workspace: Arc<Workspace>,
    port: u16,
    token: Option<String>,
    log: log::Log,
    watcher: watcher::Watcher,
    generation: generation::LatestGeneration,
    /// Has a receiver for each request that is under way.
    requests: watch::Sender<()>,
    /// New requests are refused.
    stopping: CancellationToken,
    /// The requests under way have had their time, and are cancelled.
    overdue: CancellationToken,
    /// The last request has its answer.
    drained: CancellationToken,
}

fn router(server: &Arc<Server>) -> Router {
    let open = Router::new()
        .route("/health", get(open::health))
        .route("/query", post(open::query))
        .route("/dependencies", post(open::dependencies))
        .route("/dependents", post(open::dependents))
        .route("/dependency-chain", post(open::chain))
        .route("/circular-dependencies", get(open::cycles))
        .method_not_allowed_fallback(async || Refusal::wrong_method())
        .route_layer(from_fn(body::limit));
    let private = Router::new()
        .route("/api/ops/{name}", post(operations::call))
        .route("/api/openapi.json", get(openapi::serve))
        .route("/api/events", get(events::stream))
        .merge(failures::routes())
        .merge(generation::routes())
        .route("/mcp", mcp::route(server))
        .method_not_allowed_fallback(async || Refusal::wrong_method())
        .route_layer(from_fn(body::limit))
        .route_layer(from_fn_with_state(server.clone(), guard::token));
    open.merge(private)
        .fallback(dashboard::serve.layer(CompressionLayer::new()))
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(server.clone(), guard::every_request))
        .with_state(server.clone())
}

impl Server {
    /// Answers with what `work` returns, as JSON. It runs, and is encoded, on a worker.
    async fn answer<T: Serialize>(
        &self,
        lane: Lane,
        work: impl FnOnce(Call<'_>) -> Result<T> + Send + 'static,
    ) -> Result<Response> {
        self.run(lane, Arc::default(), |call| Ok(Json(work(call)?).into_response())).await
    }

    async fn run<T: Send + 'static>(
        &self,
        lane: Lane,
        progress: Arc<Progress>,
        work: impl FnOnce(Call<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let workspace = self.workspace.clone();
        let mut running = pin!(workers::run(lane, progress.clone(), move |progress| {
            work(Call { workspace: &workspace, door: Door::Http, progress })
        }));
        tokio::select! {
            result = &mut running => return result,
            () = self.overdue.cancelled() => progress.cancel(),
        }
        running.await
    }
}
