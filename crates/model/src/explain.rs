//! How faults are told to a person or an agent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::RepoPath;

/// An error whose `Display` names the cause, and which knows the next step.
pub trait Explain: std::error::Error {
    /// A stable name for programs, in upper snake case.
    fn code(&self) -> &'static str;

    /// What to do about it: lower case, no full stop.
    fn help(&self) -> String;
}

/// Something that makes an answer less certain than it looks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Warning {
    /// A stable name for programs, in lower snake case.
    pub code: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<RepoPath>,
}

impl Warning {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), path: None }
    }

    pub fn at(mut self, path: &RepoPath) -> Self {
        self.path = Some(path.clone());
        self
    }
}
