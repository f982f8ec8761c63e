//! How a server is reached, credentials included.

use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Launch(Launch),
    Endpoint(Endpoint),
}

/// A program that speaks MCP on its standard streams.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Launch {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub cwd: Option<PathBuf>,
}

/// A URL that speaks Streamable HTTP or legacy SSE.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Endpoint {
    pub url: String,
    pub headers: BTreeMap<String, String>,
    /// Legacy SSE is expected. It is only a hint, which a probe can correct.
    pub sse: bool,
}
