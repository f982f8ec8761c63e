//! The first request of each era, and what its answer must hold to count as MCP.

use serde_json::{Value, json};

use super::failure::Failure;
use super::rpc::Era;
use super::session::{Session, client_info};
use crate::Description;

const MODERN: &str = "2026-07-28";
const LEGACY: &str = "2025-11-25";

/// Sets `refused_as_mcp` on an error that proves the protocol, since a later step may still fail.
pub async fn discover(
    session: &mut Session,
    refused_as_mcp: &mut bool,
) -> Result<Description, Failure> {
    let failure = match discover_in(session, MODERN).await {
        Err(failure) if failure.proves_mcp() => failure,
        other => return other,
    };
    *refused_as_mcp = true;
    if let Failure::Refused { code: -32022, supported, .. } = &failure
        && let Some(version) = supported.iter().filter(|version| version.as_str() > MODERN).min()
    {
        return discover_in(session, version).await;
    }
    Err(failure)
}

async fn discover_in(session: &mut Session, version: &str) -> Result<Description, Failure> {
    session.era = Era::Modern(version.to_owned());
    let result = session.request("server/discover", json!({})).await?;
    let supported = result["supportedVersions"].as_array().ok_or_else(not_mcp)?;
    let is_legacy = |version: &Value| version.as_str().is_some_and(|version| version < MODERN);
    if !supported.is_empty() && supported.iter().all(is_legacy) {
        return Err(Failure::Unexpected("offers only versions that need `initialize`".into()));
    }
    let info = result["_meta"].get("io.modelcontextprotocol/serverInfo");
    Ok(describe(&result, info.unwrap_or(&result["serverInfo"]), version))
}

pub async fn initialize(session: &mut Session) -> Result<Description, Failure> {
    session.era = Era::Legacy(None);
    let params =
        json!({"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": client_info()});
    let result = session.request("initialize", params).await?;
    let version = result["protocolVersion"].as_str().ok_or_else(not_mcp)?;
    // An echo of our own parameters has a version and capabilities too.
    let has_capabilities = result["capabilities"].is_object() && result["clientInfo"].is_null();
    if !has_capabilities && !result["serverInfo"].is_object() {
        return Err(not_mcp());
    }
    session.era = Era::Legacy(Some(version.to_owned()));
    // The answer has confirmed the server. If it is now broken, the next request says so.
    let _ = session.notify("notifications/initialized").await;
    Ok(describe(&result, &result["serverInfo"], version))
}

fn describe(result: &Value, info: &Value, version: &str) -> Description {
    Description {
        server_name: info["name"].as_str().map(str::to_owned),
        server_version: info["version"].as_str().map(str::to_owned),
        protocol_version: Some(version.to_owned()),
        capabilities: result["capabilities"].as_object().cloned().unwrap_or_default(),
        ..Description::default()
    }
}

fn not_mcp() -> Failure {
    Failure::Unexpected("speaks JSON-RPC, but its answer is not an MCP handshake".into())
}
