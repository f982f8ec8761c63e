//! What a scan answers.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "ScanReport")]
pub struct Report {
    pub servers: Vec<Server>,
    /// Tool names that more than one server offers.
    pub collisions: Vec<Collision>,
    /// What could not be read or asked. A probe's errors are on its server.
    pub errors: Vec<Problem>,
    pub stats: Stats,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Server {
    pub name: String,
    pub transport: Transport,
    pub command: Option<String>,
    pub args: Vec<String>,
    pub url: Option<String>,
    pub pid: Option<u32>,
    pub confidence: f64,
    /// It answered an MCP handshake.
    pub confirmed: bool,
    pub needs_login: bool,
    /// Why an active scan left it alone.
    pub not_probed: Option<String>,
    pub evidence: Vec<Evidence>,
    pub declared: Vec<Declared>,
    #[serde(flatten)]
    pub description: Description,
    pub errors: Vec<String>,
    pub probe_ms: Option<u64>,
}

/// What a server says of itself.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Description {
    pub server_name: Option<String>,
    pub server_version: Option<String>,
    pub protocol_version: Option<String>,
    pub capabilities: Map<String, Value>,
    pub tools: Vec<Tool>,
    pub resources: Vec<Resource>,
    pub resource_templates: Vec<ResourceTemplate>,
    pub prompts: Vec<Prompt>,
    /// What its tool list adds to a model's context.
    pub context_cost: Option<ContextCost>,
    /// The lists that a cap cut short.
    pub truncated: Vec<String>,
    pub interrogation_attempted: bool,
    pub interrogation_successful: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    #[default]
    Stdio,
    Http,
    Sse,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "ServerEvidence")]
pub struct Evidence {
    /// In lower snake case, such as `config_declared`.
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub description: String,
    pub confidence: f64,
}

/// One entry in one client's file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Declared {
    pub client: String,
    pub name: String,
    pub path: String,
    pub disabled: bool,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "DeclarationScope")]
pub enum Scope {
    User,
    /// In a file of the project, so written by whoever wrote the repository.
    Project,
    Machine,
    /// In a file named with `--config`.
    Named,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Tool {
    pub name: String,
    pub description: Option<String>,
    pub input_schema: Map<String, Value>,
    pub required_parameters: Vec<String>,
    pub optional_parameters: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Resource {
    pub uri: String,
    pub name: String,
    pub description: Option<String>,
    pub mime_type: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ResourceTemplate {
    pub uri_template: String,
    pub name: String,
    pub description: Option<String>,
    pub mime_type: Option<String>,
    pub parameters: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "ServerPrompt")]
pub struct Prompt {
    pub name: String,
    pub description: Option<String>,
    pub arguments: Vec<PromptArgument>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct PromptArgument {
    pub name: String,
    /// Always `string`, the one type that MCP gives a prompt's arguments.
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub description: Option<String>,
    pub required: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct ContextCost {
    /// Of the tool list as compact JSON.
    pub bytes: u64,
    /// An estimate, at four bytes to a token.
    pub tokens: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Collision {
    pub tool: String,
    pub servers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "ScanProblem")]
pub struct Problem {
    pub path: Option<String>,
    pub message: String,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "ScanStats")]
pub struct Stats {
    pub mode: &'static str,
    pub sources: Vec<&'static str>,
    /// The folder in which a project's files were looked for, if there was one.
    pub project: Option<String>,
    pub config_files: usize,
    pub processes: usize,
    pub sockets: usize,
    pub containers: usize,
    pub servers: usize,
    pub below_min_confidence: usize,
    pub probed: usize,
    pub confirmed: usize,
    pub passive_ms: u64,
    pub active_ms: u64,
    pub total_ms: u64,
}
