//! The registry's tools over MCP, for clients of both protocol eras.

mod progress;
mod project;
mod prompts;
mod resources;
mod stdio;

use std::path::Path;
use std::sync::Arc;

use knockon_engine::registry::{self, Effect, Operation, Toolset};
use knockon_engine::{Call, Door, Error, Result, Workspace};
use knockon_model::Progress;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    PromptMessage, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, Role,
    ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio_util::sync::CancellationToken;

use self::project::{Found, Project};
use crate::workers::{self, Lane};

const INSTRUCTIONS: &str = "After editing code, call check_change: it names the affected files, the command that runs \
    the right tests, the changed lines that no test ran, and the likeliest cause of a failing test. Run that command \
    yourself; no tool here runs anything.";
const PAGING: &str = "Cut lists are named under `omitted`; page them with limit and offset.";

/// The limit on an MCP message, and on any HTTP body.
pub const MAX_MESSAGE_BYTES: usize = 10 << 20;

#[derive(Clone)]
pub struct Server {
    project: Arc<Project>,
    toolsets: Vec<Toolset>,
    /// Cancelled when stdin closes.
    closed: CancellationToken,
}

/// Serves until the client closes stdin.
pub fn serve_stdio(root: Option<&Path>, toolsets: Vec<Toolset>) -> Result<()> {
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
        let closed = CancellationToken::new();
        let server =
            Server { project: Arc::new(Project::discover(root)), toolsets, closed: closed.clone() };
        match server.serve(stdio::transport(closed)).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|error| failed(&error)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(&error)),
        }
    });
    // A read of stdin cannot be cancelled, and must not keep the process alive.
    runtime.shutdown_background();
    served
}

impl Server {
    pub fn with_every_tool(workspace: Arc<Workspace>) -> Self {
        let project = Arc::new(Project::fixed(Ok(workspace)));
        Self { project, toolsets: Toolset::ALL.into(), closed: CancellationToken::new() }
    }

    async fn ask<T: Send + 'static>(
        &self,
        context: &RequestContext<RoleServer>,
        lane: Lane,
        workspace: Result<Arc<Workspace>>,
        work: impl FnOnce(Call<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let progress = Arc::new(Progress::default());
        let work = workers::run(lane, progress.clone(), move |progress| {
            work(Call { workspace: &*workspace?, door: Door::Mcp, progress })
        });
        // Any other call is still answered, for a script that pipes in its requests.
        tokio::select! {
            done = progress::follow(context, &progress, work) => done,
            () = self.closed.cancelled(), if matches!(lane, Lane::Model) => {
                Err(Error::new("CANCELLED", "the client closed stdin", "keep it open until the answer"))
            }
        }
    }

    fn has_resources(&self) -> bool {
        self.toolsets.contains(&Toolset::Artifacts)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let checks = self.toolsets.contains(&Toolset::Change);
        let mut capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_resources()
            .enable_tools()
            .build();
        capabilities.resources.take_if(|_| !self.has_resources());
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("knockon", env!("CARGO_PKG_VERSION")))
            .with_instructions(if checks {
                format!("{INSTRUCTIONS} {PAGING}")
            } else {
                PAGING.into()
            })
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools(&self.toolsets)))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let operation = offered(&self.toolsets).find(|operation| operation.name == request.name);
        let operation = operation.ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no tool named {}", request.name), None)
        })?;
        let workspace = match self.project.find(&context, request.input_responses.as_ref()).await {
            Found::Workspace(Err(_)) if !operation.needs_project => {
                Workspace::without_project().map(Arc::new)
            }
            Found::Workspace(workspace) => workspace,
            Found::Question(question) => return Ok(question.into()),
        };
        let work = self.ask(&context, Lane::of(operation), workspace, move |call| {
            operation.call(call, request.arguments.unwrap_or_default())
        });
        let result = match work.await {
            Ok(answer) => CallToolResult::structured(answer),
            Err(error) => CallToolResult::structured_error(error.to_json()),
        };
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(prompts::list(&self.toolsets)))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<GetPromptResponse, ErrorData> {
        let definition = prompts::find(&self.toolsets, &request.name).ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no prompt named {}", request.name), None)
        })?;
        let workspace = match self.project.find(&context, request.input_responses.as_ref()).await {
            Found::Workspace(workspace) => workspace,
            Found::Question(question) => return Ok(question.into()),
        };
        let text = self.ask(&context, Lane::Project, workspace, move |call| {
            definition.text(call, &request.arguments.unwrap_or_default())
        });
        let text = text.await.map_err(|error| prompts::refusal(&error))?;
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<ListResourcesResult, ErrorData> {
        // Clients list as they connect, and some drop a server that fails then.
        let workspace = self.project.last_known();
        if !self.has_resources() || workspace.is_err() {
            return Ok(ListResourcesResult::with_all_items(Vec::new()));
        }
        let cursor = request.and_then(|request| request.cursor);
        let page = move |call: Call<'_>| resources::list(call, cursor.as_deref());
        self.ask(&context, Lane::Project, workspace, page)
            .await
            .map_err(|error| prompts::refusal(&error))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> std::result::Result<ListResourceTemplatesResult, ErrorData> {
        let templates = if self.has_resources() { resources::templates() } else { Vec::new() };
        Ok(ListResourceTemplatesResult::with_all_items(templates))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<ReadResourceResponse, ErrorData> {
        if !self.has_resources() {
            let message = "resources come with the artifacts toolset, which is off";
            return Err(ErrorData::resource_not_found(message, None));
        }
        let workspace = match self.project.find(&context, request.input_responses.as_ref()).await {
            Found::Workspace(workspace) => workspace,
            Found::Question(question) => return Ok(question.into()),
        };
        let uri = request.uri.clone();
        let content =
            self.ask(&context, Lane::Project, workspace, move |call| resources::read(call, &uri));
        let content = content.await.map_err(|error| resources::refusal(&error, &request.uri))?;
        Ok(ReadResourceResult::new(vec![content]).into())
    }
}

fn tools(toolsets: &[Toolset]) -> Vec<Tool> {
    offered(toolsets).map(tool).collect()
}

fn offered(toolsets: &[Toolset]) -> impl Iterator<Item = &'static Operation> {
    let is_on = |operation: &&Operation| operation.toolset.is_some_and(|it| toolsets.contains(&it));
    registry::operations().iter().filter(is_on)
}

fn tool(operation: &Operation) -> Tool {
    let effect = operation.effect;
    let mut annotations = ToolAnnotations::new().read_only(effect == Effect::Reads);
    if effect != Effect::Reads {
        annotations = annotations
            .destructive(matches!(effect, Effect::Writes | Effect::Deletes | Effect::Generates))
            .idempotent(matches!(effect, Effect::Records | Effect::Deletes));
    }
    Tool::new(operation.name, operation.description, operation.input_schema())
        .with_annotations(annotations.open_world(effect == Effect::Generates))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tool_list_is_as_reviewed() {
        let tools = super::tools(&super::Toolset::ALL);
        assert!(serde_json::to_string(&tools).unwrap().len() < 20_000);
        insta::assert_snapshot!(serde_json::to_string_pretty(&tools).unwrap());
    }
}
