//! Reads a server's tools, resources, templates and prompts, page by page.

use std::collections::HashSet;

use serde_json::{Value, json};
use tokio::time::timeout;

use super::failure::Failure;
use super::session::Session;
use super::{Interrogation, items};
use crate::{ContextCost, Description};

const MAX_PAGES: usize = 1000;
const MAX_LIST_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
enum List {
    Tools,
    Resources,
    Templates,
    Prompts,
}

#[derive(Default)]
struct Pages {
    kept: Vec<Value>,
    /// Of every item that was read, with a comma after each.
    bytes: usize,
    truncated: bool,
}

/// Fills in `description`, keeping whatever came before a fault. Returns all faults as one error.
pub async fn read(
    session: &mut Session,
    wanted: &Interrogation,
    description: &mut Description,
) -> Option<String> {
    let started = std::time::Instant::now();
    let mut faults = Vec::new();
    for (list, cap) in [
        (List::Tools, wanted.tools),
        (List::Resources, wanted.resources),
        (List::Templates, wanted.templates),
        (List::Prompts, wanted.prompts),
    ] {
        let Names { capability, method, field, .. } = list.names();
        let declared = description.capabilities.get(capability);
        let is_offered = !matches!(declared, None | Some(Value::Null | Value::Bool(false)));
        let Some(cap) = cap.filter(|_| is_offered) else { continue };
        let mut pages = Pages::default();
        let left = wanted.timeout.saturating_sub(started.elapsed());
        let outcome = timeout(left, pages.read(session, list, cap)).await.unwrap_or_else(|_| {
            let flag = "--interrogation-timeout";
            Err(Failure::Silent { limit: wanted.timeout, flag, stderr: session.stderr() })
        });
        let unnamed = list.store(&pages.kept, description);
        if pages.truncated {
            description.truncated.push(field.to_owned());
        }
        if unnamed > 0 {
            faults.push(format!("{method}: {unnamed} without a name or URI left out"));
        }
        match outcome {
            Ok(()) if list == List::Tools => description.context_cost = Some(pages.cost()),
            Ok(()) => {}
            Err(failure) => {
                faults.push(format!("{method}: {failure}"));
                if matches!(failure, Failure::Silent { .. } | Failure::Ended(_) | Failure::Flood) {
                    break;
                }
            }
        }
    }
    description.interrogation_attempted = true;
    description.interrogation_successful = faults.is_empty();
    (!faults.is_empty()).then(|| faults.join("; "))
}

impl Pages {
    async fn read(&mut self, session: &mut Session, list: List, cap: usize) -> Result<(), Failure> {
        let Names { method, key, .. } = list.names();
        let fault = |text: String| Err(Failure::Unexpected(text));
        let mut params = json!({});
        let mut cursors = HashSet::new();
        let mut cursor_bytes = 0;
        for page in 0..MAX_PAGES {
            let mut result = match session.request(method, params).await {
                Err(Failure::Refused { code: -32601, .. }) if page == 0 => return Ok(()),
                answer => answer?,
            };
            match result.get_mut(key).map(Value::take) {
                Some(Value::Array(items)) => self.add(items, cap),
                // Go writes an empty list as null.
                Some(Value::Null) => {}
                _ => return fault(format!("answered with no list of `{key}`")),
            }
            let cursor = &result["nextCursor"];
            // Tools are read on past the cap, since all of them cost context.
            if cursor.is_null() || self.truncated && list != List::Tools {
                return Ok(());
            }
            params = json!({"cursor": cursor});
            let cursor = cursor.to_string();
            cursor_bytes += cursor.len();
            if !cursors.insert(cursor) {
                return fault("repeated a cursor, so its pages never end".into());
            }
            if self.bytes + cursor_bytes > MAX_LIST_BYTES {
                return fault(format!("had not ended after {} MiB", MAX_LIST_BYTES >> 20));
            }
        }
        fault(format!("had not ended after {MAX_PAGES} pages"))
    }

    fn add(&mut self, items: Vec<Value>, cap: usize) {
        for item in items {
            self.bytes += item.to_string().len() + 1;
            if self.kept.len() < cap {
                self.kept.push(item);
            } else {
                self.truncated = true;
            }
        }
    }

    fn cost(&self) -> ContextCost {
        // Two brackets, and no comma after the last item.
        let bytes = self.bytes.max(1) as u64 + 1;
        ContextCost { bytes, tokens: bytes.div_ceil(4) }
    }
}

struct Names {
    capability: &'static str,
    method: &'static str,
    /// In the server's answer.
    key: &'static str,
    /// In the report.
    field: &'static str,
}

impl List {
    fn names(self) -> Names {
        let (capability, method, key, field) = match self {
            Self::Tools => ("tools", "tools/list", "tools", "tools"),
            Self::Resources => ("resources", "resources/list", "resources", "resources"),
            Self::Templates => {
                ("resources", "resources/templates/list", "resourceTemplates", "resource_templates")
            }
            Self::Prompts => ("prompts", "prompts/list", "prompts", "prompts"),
        };
        Names { capability, method, key, field }
    }

    /// Returns how many of `raw` could not be read.
    fn store(self, raw: &[Value], to: &mut Description) -> usize {
        fn fill<T>(list: &mut Vec<T>, raw: &[Value], read: fn(&Value) -> Option<T>) -> usize {
            *list = raw.iter().filter_map(read).collect();
            raw.len() - list.len()
        }
        match self {
            Self::Tools => fill(&mut to.tools, raw, items::tool),
            Self::Resources => fill(&mut to.resources, raw, items::resource),
            Self::Templates => fill(&mut to.resource_templates, raw, items::template),
            Self::Prompts => fill(&mut to.prompts, raw, items::prompt),
        }
    }
}
