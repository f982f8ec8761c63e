//! What each coding agent sends to a stop hook, and what it takes for an answer.

use std::path::PathBuf;
use std::time::SystemTime;

use knockon_engine::ops::hook::Decision;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    ClaudeCode,
    Codex,
    GeminiCli,
    Cursor,
    Antigravity,
}

/// What a client's message says.
#[derive(Debug, Default)]
pub struct Stopping {
    /// Empty if it names none.
    pub folders: Vec<PathBuf>,
    /// When the session's transcript was created.
    pub began: Option<SystemTime>,
    pub was_held: bool,
    /// The user or an error has stopped the agent, or it is not done yet.
    pub is_unfinished: bool,
}

impl Client {
    /// How long it waits for a hook whose entry gives no time. Cursor documents none.
    pub fn default_seconds(self) -> f64 {
        match self {
            Self::ClaudeCode | Self::Codex => 600.0,
            Self::GeminiCli | Self::Cursor => 60.0,
            Self::Antigravity => 30.0,
        }
    }

    /// Cursor also runs Claude Code's hooks, so each client's fields are read from any.
    pub fn read(message: &Value) -> Stopping {
        let lists = ["workspace_roots", "workspacePaths"]
            .into_iter()
            .filter_map(|it| message[it].as_array());
        let mut folders: Vec<_> =
            lists.flatten().filter_map(Value::as_str).map(PathBuf::from).collect();
        folders.extend(
            message["cwd"]
                .as_str()
                .filter(|it| folders.is_empty() && !it.is_empty())
                .map(PathBuf::from),
        );
        let reason = message["terminationReason"].as_str().unwrap_or_default().to_lowercase();
        let transcript = message["transcript_path"].as_str();
        Stopping {
            folders,
            began: transcript.and_then(|it| std::fs::metadata(it).ok()?.created().ok()),
            was_held: message["stop_hook_active"] == true
                || message["loop_count"].as_u64() > Some(0)
                || message["executionNum"].as_u64() > Some(1),
            is_unfinished: message["status"].as_str().is_some_and(|it| it != "completed")
                || message["fullyIdle"] == false
                || ["cancel", "error", "max_", "abort"].iter().any(|it| reason.contains(it)),
        }
    }

    /// `None` where no answer lets the agent stop.
    pub fn answer(self, decision: &Decision) -> Option<Value> {
        Some(match (self, decision) {
            (Self::ClaudeCode | Self::Codex, Decision::Hold(text)) => {
                json!({"decision": "block", "reason": text})
            }
            (Self::GeminiCli, Decision::Hold(text)) => json!({"decision": "deny", "reason": text}),
            (Self::Cursor, Decision::Hold(text)) => json!({"followup_message": text}),
            (Self::Antigravity, Decision::Hold(text)) => {
                json!({"decision": "continue", "reason": text})
            }
            (Self::Antigravity, Decision::Release(None)) => json!({"decision": "stop"}),
            (Self::Antigravity, Decision::Release(Some(text))) => {
                json!({"decision": "stop", "reason": text})
            }
            (Self::Cursor, Decision::Release(_)) => json!({}),
            (_, Decision::Release(text)) => json!({"systemMessage": text.as_ref()?}),
        })
    }
}
