//! Which project a call is about, where the client started the server outside it.
#![expect(deprecated, reason = "roots are deprecated, but no other message names the open folder")]

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use knockon_engine::{Error, Result, Workspace};
use rmcp::RoleServer;
use rmcp::model::{
    InputRequest, InputRequiredResult, InputResponses, ListRootsRequest, ListRootsResult,
};
use rmcp::service::RequestContext;
use url::Url;

const ROOTS: &str = "roots";
/// For a client that declares roots and then does not answer.
const PATIENCE: Duration = Duration::from_secs(3);
const MAX_ROOTS: usize = 100;

pub struct Project {
    /// A server that was started in the wrong folder still answers, so that the agent learns why.
    at_start: Result<Arc<Workspace>>,
    is_sure: bool,
    /// What the client's roots last led to. It is kept for its caches.
    hinted: Mutex<Option<Arc<Workspace>>>,
}

pub enum Found {
    Workspace(Result<Arc<Workspace>>),
    /// The client is to call again, with its roots.
    Question(InputRequiredResult),
}

impl Project {
    pub fn fixed(workspace: Result<Arc<Workspace>>) -> Self {
        Self { at_start: workspace, is_sure: true, hinted: Mutex::default() }
    }

    pub fn discover(named: Option<&Path>) -> Self {
        let found = Workspace::discover(named).map(Arc::new);
        if named.is_some() || found.as_ref().is_ok_and(|it| it.is_marked()) {
            return Self::fixed(found);
        }
        let help = "start the server as `knockon --root /path/to/project mcp`; \
            `knockon init` in the project writes such an entry for the client";
        let at_start = match found {
            Ok(it) if it.is_install_folder() => {
                let message =
                    format!("{} holds programs, and is not a project", it.root().display());
                Err(Error::new("NO_PROJECT", message, help))
            }
            found => found.map_err(|error| Error { help: help.into(), ..error }),
        };
        Self { at_start, is_sure: false, hinted: Mutex::default() }
    }

    /// Without a question to the client.
    pub fn last_known(&self) -> Result<Arc<Workspace>> {
        let hinted = self.hinted.lock().unwrap_or_else(PoisonError::into_inner);
        hinted.clone().map_or_else(|| self.at_start.clone(), Ok)
    }

    /// The roots are asked for on each call, since the user may have opened another folder.
    pub async fn find(
        &self,
        context: &RequestContext<RoleServer>,
        responses: Option<&InputResponses>,
    ) -> Found {
        if self.is_sure || context.client_capabilities().is_none_or(|it| it.roots.is_none()) {
            return Found::Workspace(self.at_start.clone());
        }
        let roots = if context.protocol_version().is_none_or(|it| it.has_initialize()) {
            let asked = tokio::time::timeout(PATIENCE, context.peer.list_roots()).await;
            asked.ok().and_then(std::result::Result::ok)
        } else if let Some(responses) = responses {
            responses.get(ROOTS).and_then(|it| serde_json::from_value(it.clone()).ok())
        } else {
            let question = (ROOTS.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()));
            return Found::Question(InputRequiredResult::from_input_requests([question].into()));
        };
        let chosen = roots.as_ref().and_then(choose);
        let mut hinted = self.hinted.lock().unwrap_or_else(PoisonError::into_inner);
        if hinted.as_deref().map(Workspace::root) != chosen.as_ref().map(Workspace::root) {
            *hinted = chosen.map(Arc::new);
        }
        Found::Workspace(hinted.clone().map_or_else(|| self.at_start.clone(), Ok))
    }
}

/// The first root that is surely a project, else the first that could be one.
fn choose(listed: &ListRootsResult) -> Option<Workspace> {
    let open = |uri: &str| {
        // Merely resolving a share would contact its host.
        let url = Url::parse(uri).ok().filter(|it| it.scheme() == "file" && it.host().is_none())?;
        Workspace::around(&url.to_file_path().ok()?).ok().filter(|it| !it.is_install_folder())
    };
    let projects = listed.roots.iter().take(MAX_ROOTS).filter_map(|root| open(&root.uri));
    projects.min_by_key(|it| !it.is_marked())
}
