//! The registry's tools over MCP, for clients of both protocol eras.

use std::sync::Arc;

use knockon_engine::registry::{self, Effect, Operation};
use knockon_engine::{Call, Door, Error, Result, Workspace};
use knockon_model::Progress;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

const INSTRUCTIONS: &str = "After editing code, call check_change: it names the affected files, the command that runs \
    the right tests, the changed lines that no test ran, and the likeliest cause of a failing test. Run that command \
    yourself; no tool here runs anything. Cut lists are named under `omitted`; page them with limit and offset.";

#[derive(Clone)]
struct Server {
    /// A server that was started in the wrong folder still answers, so that the agent learns why.
    workspace: Result<Arc<Workspace>>,
}

/// Serves until the client closes stdin.
pub fn serve_stdio(workspace: Result<Workspace>) -> Result<()> {
    let failed = |error: &dyn std::fmt::Display| {
        Error::new(
            "MCP_FAILED",
            format!("the MCP server stopped: {error}"),
            "start `knockon mcp` from an MCP client, which speaks to it on stdin",
        )
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .thread_stack_size(crate::STACK_BYTES)
        .enable_all()
        .build();
    let runtime = runtime.map_err(|error| failed(&error))?;
    let served = runtime.block_on(async {
        match (Server { workspace: workspace.map(Arc::new) }).serve(rmcp::transport::stdio()).await
        {
            Ok(service) => service.waiting().await.map(drop).map_err(|error| failed(&error)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    });
    // A read of stdin cannot be cancelled, and must not keep the process alive.
    runtime.shutdown_background();
    served
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("knockon", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let operation =
            registry::find(&request.name).filter(|operation| operation.toolset.is_some());
        let operation = operation.ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no tool named {}", request.name), None)
        })?;
        let workspace = self.workspace.clone();
        let work = tokio::task::spawn_blocking(move || {
            let (workspace, progress) = (workspace?, Progress::default());
            operation.call(
                Call { workspace: &workspace, door: Door::Mcp, progress: &progress },
                request.arguments.unwrap_or_default(),
            )
        });
        let result =
            match work.await.map_err(|error| ErrorData::internal_error(error.to_string(), None))? {
                Ok(answer) => CallToolResult::structured(answer),
                Err(error) => CallToolResult::structured_error(error.to_json()),
            };
        Ok(result.into())
    }
}

fn tools() -> Vec<Tool> {
    registry::operations()
        .iter()
        .filter(|operation| operation.toolset.is_some())
        .map(tool)
        .collect()
}

fn tool(operation: &Operation) -> Tool {
    let annotations = match operation.effect {
        Effect::Reads => ToolAnnotations::new().read_only(true),
        Effect::Records => {
            ToolAnnotations::new().read_only(false).destructive(false).idempotent(true)
        }
    };
    Tool::new(operation.name, operation.description, operation.input_schema())
        .with_annotations(annotations.open_world(false))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tool_list_is_as_reviewed() {
        let tools = super::tools();
        assert!(serde_json::to_string(&tools).unwrap().len() < 20_000);
        insta::assert_snapshot!(serde_json::to_string_pretty(&tools).unwrap());
    }
}
