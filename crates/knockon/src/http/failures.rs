//! The failure tools under routes of their own. Each is one operation of the registry.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, Query, State};
use axum::http::Uri;
use axum::routing::{get, post};
use knockon_engine::registry::{self, Operation};
use knockon_engine::{Error, Result};
use serde_json::{Map, Value};

use super::refusal::{Refusal, Reply};
use super::{Server, body};
use crate::workers::Lane;

/// Each path and its operation. The arguments are the query string.
pub const GETS: [(&str, &str); 5] = [
    ("/api/failures", "list_failures"),
    ("/api/failures/{id}", "get_failure_info"),
    ("/api/analytics", "analyze_failures"),
    ("/api/prompt", "generate_debug_prompt"),
    ("/api/docs", "pytest_docs_guide"),
];
/// The arguments are the body.
pub const POSTS: [(&str, &str); 2] =
    [("/api/failures", "register_pytest_failure"), ("/api/debug", "debug_with_principle")];
/// The argument that `{id}` stands for.
pub const ID: &str = "failure_id";

type Id = std::result::Result<Option<Path<String>>, PathRejection>;

pub fn routes() -> Router<Arc<Server>> {
    let mut router = Router::new();
    for (path, name) in GETS {
        router = router.route(path, get(move |server, id, uri| ask(name, server, id, uri)));
    }
    for (path, name) in POSTS {
        router = router.route(path, post(move |server, bytes| tell(name, server, bytes)));
    }
    router
}

async fn ask(name: &str, State(server): State<Arc<Server>>, id: Id, uri: Uri) -> Reply {
    let operation = registry::find(name).ok_or_else(Refusal::no_route)?;
    let Query(mut pairs) = Query::<Vec<(String, String)>>::try_from_uri(&uri)
        .map_err(|_| invalid("the query string cannot be read"))?;
    let id = id.map_err(|_| invalid("the id is not UTF-8"))?;
    pairs.extend(id.map(|Path(id)| (ID.to_owned(), id)));
    let arguments = arguments(operation, pairs)?;
    Ok(server.answer(Lane::of(operation), move |call| operation.call(call, arguments)).await?)
}

async fn tell(name: &str, State(server): State<Arc<Server>>, bytes: Bytes) -> Reply {
    let operation = registry::find(name).ok_or_else(Refusal::no_route)?;
    let missing =
        || Error::new("MISSING_BODY", "there is no body", "send the arguments as a JSON object");
    let answer = server.answer(Lane::Project, move |call| {
        operation.call(call, body::object(&bytes)?.ok_or_else(missing)?)
    });
    Ok(answer.await?)
}

/// Gives each value the type that the schema asks for. One that does not fit stays text, for the
/// operation to refuse by name.
fn arguments(operation: &Operation, pairs: Vec<(String, String)>) -> Result<Map<String, Value>> {
    let schema = operation.input_schema();
    let mut arguments = Map::new();
    // A form sends the fields that were left blank too.
    for (name, text) in pairs.into_iter().filter(|(_, text)| !text.is_empty()) {
        let typed = match schema["properties"][&name]["type"].as_str() {
            Some("integer") => text.parse::<i64>().ok().map(Value::from),
            Some("boolean") => text.to_lowercase().parse::<bool>().ok().map(Value::from),
            _ => None,
        };
        if arguments.contains_key(&name) {
            return Err(invalid(&format!("{name:.80} is given twice")));
        }
        arguments.insert(name, typed.unwrap_or(text.into()));
    }
    Ok(arguments)
}

fn invalid(cause: &str) -> Error {
    Error::invalid_arguments(cause, "GET /api/openapi.json lists each route's parameters")
}
