//! `/api/ops/{name}`: any operation of the registry.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, State};
use knockon_engine::registry;

use super::refusal::{Refusal, Reply};
use super::{Server, body};
use crate::workers::Lane;

pub async fn call(
    State(server): State<Arc<Server>>,
    name: Result<Path<String>, PathRejection>,
    bytes: Bytes,
) -> Reply {
    let operation = name.ok().and_then(|Path(name)| registry::find(&name));
    let operation = operation.ok_or_else(Refusal::no_route)?;
    let answer = server.answer(Lane::of(operation), move |call| {
        operation.call(call, body::object(&bytes)?.unwrap_or_default())
    });
    Ok(answer.await?)
}
