//! An error with its HTTP status.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use knockon_engine::Error;

pub type Reply = Result<Response, Refusal>;

pub struct Refusal {
    status: StatusCode,
    error: Error,
    cause: Cause,
}

/// What the log says of a refusal. A caller's fault gets only its code, as its message may quote
/// the request.
#[derive(Clone)]
pub struct Cause(pub String);

impl Refusal {
    pub fn new(status: StatusCode, code: &'static str, message: &str, help: &str) -> Self {
        Self { status, error: Error::new(code, message, help), cause: Cause(code.into()) }
    }

    pub fn no_route() -> Self {
        let help = "GET /api/openapi.json lists the routes";
        Self::new(StatusCode::NOT_FOUND, "ROUTE_NOT_FOUND", "there is no such route", help)
    }

    pub fn wrong_method() -> Self {
        Self::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "METHOD_NOT_ALLOWED",
            "this route does not take that method",
            "use one of those in the Allow header",
        )
    }

    /// A 500 that leaves what went wrong to the log.
    pub fn generic(error: &Error) -> Self {
        let code =
            if error.code == "INTERNAL_SERVER_ERROR" { error.code } else { "DATA_PROVIDER_ERROR" };
        let message = "the project's graph could not be read";
        let help = "the server's log has the cause";
        let refusal = Self::new(StatusCode::INTERNAL_SERVER_ERROR, code, message, help);
        Self { cause: Cause(format!("{}: {error}", error.code)), ..refusal }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let (status, code) = (status_of(error.code), error.code);
        let cause = if status.is_server_error() { format!("{code}: {error}") } else { code.into() };
        Self { status, error, cause: Cause(cause) }
    }
}

fn status_of(code: &str) -> StatusCode {
    match code {
        "INTERNAL_SERVER_ERROR"
        | "ARTIFACT_TREE_UNUSABLE"
        | "BAD_ROOT"
        | "DUBIOUS_OWNERSHIP"
        | "GIT_FAILED"
        | "GIT_MISSING" => StatusCode::INTERNAL_SERVER_ERROR,
        "JSON_PARSE_ERROR" | "EMPTY_QUERY" | "QUERY_TOO_LONG" | "EMPTY_PATH" | "BAD_PATH"
        | "PATH_OUTSIDE_ROOT" | "FOREIGN_WORKTREE" => StatusCode::BAD_REQUEST,
        "MODEL_QUOTA" | "MODEL_RATE_LIMIT" => StatusCode::TOO_MANY_REQUESTS,
        "MODEL_TIMEOUT" => StatusCode::GATEWAY_TIMEOUT,
        "MODEL_BLOCKED" | "MODEL_INPUT_TOO_LONG" | "MODEL_UNKNOWN" | "INVALID_PROVIDER" => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        // A refused key too: a 401 would tell the caller that its own token is wrong.
        _ if code.starts_with("MODEL_") => StatusCode::BAD_GATEWAY,
        _ if code.starts_with("HISTORY_") => StatusCode::INTERNAL_SERVER_ERROR,
        _ if code.starts_with("INVALID_") || code.starts_with("MISSING_") => {
            StatusCode::BAD_REQUEST
        }
        _ if code.ends_with("_NOT_FOUND") => StatusCode::NOT_FOUND,
        // The request is well formed, but what it names cannot be used: a revision, a report.
        _ => StatusCode::UNPROCESSABLE_ENTITY,
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(self.error.to_json())).into_response();
        response.extensions_mut().insert(self.cause);
        response
    }
}
