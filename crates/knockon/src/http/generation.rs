//! `/api/generation`: a generation that outlives the request that started it, so that a page can
//! be reloaded or closed while the model writes. One runs at a time.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use knockon_engine::registry::{self, Effect, Operation};
use knockon_model::Progress;
use serde::Serialize;
use serde_json::Value;

use super::refusal::{Refusal, Reply};
use super::{Server, body};
use crate::workers::Lane;

pub const PATH: &str = "/api/generation";

/// The server's latest generation.
#[derive(Default)]
pub struct LatestGeneration(Mutex<Generation>);

#[derive(Default, Serialize)]
#[serde(tag = "state", rename_all = "lowercase")]
enum Generation {
    #[default]
    None,
    Running {
        #[serde(skip)]
        progress: Arc<Progress>,
    },
    Finished {
        answer: Value,
    },
    Failed {
        error: Value,
    },
    Dismissed,
}

pub fn routes() -> Router<Arc<Server>> {
    let routes = Router::new()
        .route(PATH, get(show))
        .route(&format!("{PATH}/cancel"), post(cancel))
        .route(&format!("{PATH}/dismiss"), post(dismiss));
    offered().fold(routes, |routes, operation| {
        let start = async move |State(server), bytes: Bytes| start(server, operation, &bytes);
        routes.route(&format!("{PATH}/{}", operation.name), post(start))
    })
}

pub fn offered() -> impl Iterator<Item = &'static Operation> {
    registry::operations().iter().filter(|operation| operation.effect == Effect::Generates)
}

fn start(server: Arc<Server>, operation: &'static Operation, bytes: &[u8]) -> Reply {
    let arguments = body::object(bytes)?.unwrap_or_default();
    let mut latest = server.generation.lock();
    if matches!(*latest, Generation::Running { .. }) {
        let (message, help) = ("another generation is running", "wait for it, or cancel it");
        return Err(Refusal::new(StatusCode::CONFLICT, "GENERATION_RUNNING", message, help));
    }
    let progress = Arc::new(Progress::default());
    *latest = Generation::Running { progress: progress.clone() };
    let started = reply(&latest);
    drop(latest);
    // A stop waits for it as for any request.
    let under_way = server.requests.subscribe();
    tokio::spawn(async move {
        let work =
            server.run(Lane::of(operation), progress, |call| operation.call(call, arguments));
        let ended = match work.await {
            Ok(answer) => Generation::Finished { answer },
            Err(error) => Generation::Failed { error: error.to_json() },
        };
        *server.generation.lock() = ended;
        drop(under_way);
    });
    Ok(started)
}

async fn show(State(server): State<Arc<Server>>) -> Response {
    reply(&server.generation.lock())
}

/// It is `running` until the answers that have come are saved.
async fn cancel(State(server): State<Arc<Server>>) -> Response {
    let latest = server.generation.lock();
    if let Generation::Running { progress } = &*latest {
        progress.cancel();
    }
    reply(&latest)
}

async fn dismiss(State(server): State<Arc<Server>>) -> Response {
    let mut latest = server.generation.lock();
    if matches!(*latest, Generation::Finished { .. } | Generation::Failed { .. }) {
        *latest = Generation::Dismissed;
    }
    reply(&latest)
}

fn reply(generation: &Generation) -> Response {
    Json(generation).into_response()
}

impl LatestGeneration {
    fn lock(&self) -> MutexGuard<'_, Generation> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
