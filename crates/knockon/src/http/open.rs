//! The routes that need no token. Any user of the machine can ask them, so they tell paths inside
//! the project and nothing else: no content, no absolute path, no cause of a fault.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use jiff::Timestamp;
use knockon_engine::ops::graph::{
    self, CyclesInput, DependenciesInput, DependencyPath, Direction, PathInput, SearchInput,
};
use knockon_engine::{Call, Error, Result, now};
use knockon_model::RepoPath;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::refusal::{Refusal, Reply};
use super::{Server, body};
use crate::workers::Lane;

type Fields = Map<String, Value>;

/// The server's status and version.
#[derive(Serialize, JsonSchema)]
pub struct Health {
    status: &'static str,
    version: &'static str,
    timestamp: Timestamp,
}

pub async fn health() -> Json<Health> {
    Json(Health { status: "ok", version: env!("CARGO_PKG_VERSION"), timestamp: now() })
}

/// The paths that hold the query, in any letter case.
#[derive(Serialize, JsonSchema)]
pub struct QueryAnswer {
    matches: Vec<RepoPath>,
    total: usize,
    timestamp: Timestamp,
}

pub async fn query(State(server): State<Arc<Server>>, bytes: Bytes) -> Reply {
    answer(&server, move |call| {
        let help = r#"send {"query": "part of a path"}"#;
        let query = match fields(&bytes)?.remove("query") {
            Some(Value::String(query)) => query,
            None | Some(Value::Null) => {
                return Err(Error::new("MISSING_QUERY", "the body has no query", help));
            }
            Some(_) => {
                return Err(Error::new("INVALID_QUERY_TYPE", "the query is not a string", help));
            }
        };
        let matches = graph::search_files(call, SearchInput { query })?.matches;
        Ok(QueryAnswer { total: matches.len(), matches, timestamp: now() })
    })
    .await
}

/// The files that a file imports directly.
#[derive(Serialize, JsonSchema)]
pub struct DependenciesAnswer {
    file: RepoPath,
    dependencies: Vec<RepoPath>,
    total: usize,
    timestamp: Timestamp,
}

pub async fn dependencies(State(server): State<Arc<Server>>, bytes: Bytes) -> Reply {
    answer(&server, move |call| {
        let (file, dependencies) = neighbours(call, &bytes, Direction::Dependencies)?;
        Ok(DependenciesAnswer { file, total: dependencies.len(), dependencies, timestamp: now() })
    })
    .await
}

/// The files that import a file directly.
#[derive(Serialize, JsonSchema)]
pub struct DependentsAnswer {
    file: RepoPath,
    dependents: Vec<RepoPath>,
    total: usize,
    timestamp: Timestamp,
}

pub async fn dependents(State(server): State<Arc<Server>>, bytes: Bytes) -> Reply {
    answer(&server, move |call| {
        let (file, dependents) = neighbours(call, &bytes, Direction::Dependents)?;
        Ok(DependentsAnswer { file, total: dependents.len(), dependents, timestamp: now() })
    })
    .await
}

fn neighbours(
    call: Call<'_>,
    bytes: &[u8],
    direction: Direction,
) -> Result<(RepoPath, Vec<RepoPath>)> {
    let file = path(call, &fields(bytes)?, "file", "INVALID_FILE_PARAM")?.to_string();
    let found =
        graph::get_dependencies(call, DependenciesInput { file, direction, depth: Some(1) })?;
    Ok((found.file, found.files.into_iter().map(|file| file.path).collect()))
}

/// A shortest chain of imports from one file to another.
#[derive(Serialize, JsonSchema)]
pub struct ChainAnswer {
    from: RepoPath,
    to: RepoPath,
    chain: Vec<RepoPath>,
    found: bool,
    timestamp: Timestamp,
}

pub async fn chain(State(server): State<Arc<Server>>, bytes: Bytes) -> Reply {
    answer(&server, move |call| {
        let fields = fields(&bytes)?;
        let from = path(call, &fields, "from", "INVALID_FROM_PARAM")?;
        let to = path(call, &fields, "to", "INVALID_TO_PARAM")?;
        let ends = PathInput { from: from.to_string(), to: to.to_string() };
        let DependencyPath { from, to, chain, found, .. } =
            graph::find_dependency_path(call, ends)?;
        Ok(ChainAnswer { from, to, chain, found, timestamp: now() })
    })
    .await
}

/// One shortest cycle for each group of files that import one another at load time.
#[derive(Serialize, JsonSchema)]
pub struct CyclesAnswer {
    cycles: Vec<Vec<RepoPath>>,
    total: usize,
    timestamp: Timestamp,
}

pub async fn cycles(State(server): State<Arc<Server>>) -> Reply {
    answer(&server, |call| {
        let groups = graph::find_cycles(call, CyclesInput::default())?.cycles;
        let cycles: Vec<_> = groups.into_iter().map(|group| group.example).collect();
        Ok(CyclesAnswer { total: cycles.len(), cycles, timestamp: now() })
    })
    .await
}

/// Only the errors named here are known to give nothing away.
async fn answer<T: Serialize>(
    server: &Server,
    work: impl FnOnce(Call<'_>) -> Result<T> + Send + 'static,
) -> Reply {
    server.answer(Lane::Project, work).await.map_err(|error| match error.code {
        "MISSING_BODY" | "JSON_PARSE_ERROR" | "MISSING_QUERY" | "INVALID_QUERY_TYPE"
        | "EMPTY_QUERY" | "QUERY_TOO_LONG" | "INVALID_FILE_PARAM" | "INVALID_FROM_PARAM"
        | "INVALID_TO_PARAM" => error.into(),
        "FILE_NOT_FOUND" if error.help.starts_with("did you mean") => error.into(),
        "FILE_NOT_FOUND" => {
            Error { help: "POST /query finds a file's path".into(), ..error }.into()
        }
        _ => Refusal::generic(&error),
    })
}

fn fields(bytes: &[u8]) -> Result<Fields> {
    let missing = || Error::new("MISSING_BODY", "the request has no body", "send a JSON object");
    body::object(bytes)?.ok_or_else(missing)
}

fn path(call: Call<'_>, fields: &Fields, name: &str, code: &'static str) -> Result<RepoPath> {
    let path = fields.get(name).and_then(Value::as_str).and_then(|typed| call.path(typed).ok());
    path.filter(|path| !path.is_root()).ok_or_else(|| {
        let message = format!("`{name}` must be a string that names a file inside the project");
        Error::new(code, message, "give a path from the project's root, as POST /query does")
    })
}
