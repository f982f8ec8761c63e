//! `/api/events`: server-sent events that say when to ask again.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::State;
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Sse};
use futures_util::{StreamExt, stream};
use knockon_engine::Pulse;
use schemars::JsonSchema;
use serde::Serialize;

use super::Server;
use super::watcher::Observation;

/// The data of a `ready` or a `change` event. In `ready`, nothing has changed.
#[derive(Serialize, JsonSchema)]
pub struct ProjectEvent {
    /// A file of the project was saved, added or removed.
    files: bool,
    /// Git's HEAD or index moved.
    git: bool,
    /// The history was written.
    history: bool,
    /// The system gives no notice of changes, so they are found later, by polling.
    polling: bool,
}

pub async fn stream(State(server): State<Arc<Server>>) -> impl IntoResponse {
    let start = (server.watcher.listen(), None::<Pulse>);
    let events = stream::unfold(start, async |(mut observations, told)| {
        // A slow listener skips to the newest observation, so nothing queues up for it.
        let is_news = |observation: &Option<Observation>| {
            observation.is_some_and(|it| Some(it.pulse) != told)
        };
        let observation = (*observations.wait_for(is_news).await.ok()?)?;
        Some((
            Ok::<_, Infallible>(event(told, observation)),
            (observations, Some(observation.pulse)),
        ))
    });
    Sse::new(events.take_until(server.stopping.clone().cancelled_owned()))
        .keep_alive(KeepAlive::default())
}

fn event(told: Option<Pulse>, Observation { pulse, polling }: Observation) -> Event {
    let before = told.unwrap_or(pulse);
    let data = ProjectEvent {
        files: before.files != pulse.files,
        git: before.git != pulse.git,
        history: before.history != pulse.history,
        polling,
    };
    let name = if told.is_some() { "change" } else { "ready" };
    Event::default().event(name).data(serde_json::json!(data).to_string())
}
