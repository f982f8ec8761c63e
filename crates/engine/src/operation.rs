//! An operation as the doors see it: its schemas, and a call from JSON to JSON.

use std::path::Path;

use schemars::{JsonSchema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::paging::{shrink, trim};
use crate::schema::{Object, flat, output};
use crate::{Answer, Call, Door, Error, Page, Result};

/// How much an agent gets unless it asks for more.
const AGENT_LIMIT: usize = 20;
/// A map's entries are small, and often asked for by name.
const AGENT_ENTRIES: usize = 200;
const AGENT_BYTES: usize = 8000;
/// Past this, even what cannot be paged is cut.
const AGENT_MOST_BYTES: usize = 9000;

type Function = Box<dyn Fn(Call<'_>, Value) -> Result<Value> + Send + Sync>;

pub struct Operation {
    pub name: &'static str,
    pub description: &'static str,
    /// The MCP toolset that offers it, if one does.
    pub toolset: Option<Toolset>,
    pub effect: Effect,
    /// Otherwise it also answers on a [`Workspace::without_project`](crate::Workspace).
    pub needs_project: bool,
    /// It reads neither the project's files nor git, so it is quick on a project of any size.
    pub is_light: bool,
    /// Its `root` argument is its own, and names no worktree.
    has_own_root: bool,
    lists: &'static [&'static str],
    text: Option<&'static str>,
    shorten: Option<fn(&mut Value)>,
    input: fn() -> Object,
    output: fn(&mut SchemaGenerator) -> Object,
    function: Function,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Toolset {
    Change,
    Graph,
    Coverage,
    Failures,
    Artifacts,
    Discovery,
}

impl Toolset {
    pub const ALL: [Self; 6] = [
        Self::Change,
        Self::Graph,
        Self::Coverage,
        Self::Failures,
        Self::Artifacts,
        Self::Discovery,
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Changes nothing but the cache.
    Reads,
    /// Adds to the history; doing it again adds nothing more.
    Records,
    /// Adds to the history each time.
    Adds,
    /// Writes an artifact, which may replace an earlier one.
    Writes,
    /// Removes artifacts; doing it again removes nothing more.
    Deletes,
    /// Sends project text to a model, waits for it, and writes artifacts.
    Generates,
}

impl Operation {
    pub(crate) fn new<I, O>(
        name: &'static str,
        description: &'static str,
        function: fn(Call<'_>, I) -> Result<O>,
    ) -> Self
    where
        I: DeserializeOwned + JsonSchema + 'static,
        O: Answer + 'static,
    {
        let function = Box::new(move |call: Call<'_>, arguments: Value| {
            let input = serde_path_to_error::deserialize(arguments)
                .map_err(|error| invalid(name, &error.to_string()))?;
            serde_json::to_value(function(call, input)?).map_err(Error::internal)
        });
        Self {
            name,
            description,
            toolset: None,
            effect: Effect::Reads,
            needs_project: true,
            is_light: false,
            has_own_root: false,
            lists: O::LISTS,
            text: O::TEXT,
            shorten: O::SHORTEN,
            input: flat::<I>,
            output: output::<O>,
            function,
        }
    }

    pub(crate) fn tool(self, toolset: Toolset) -> Self {
        Self { toolset: Some(toolset), ..self }
    }

    pub(crate) fn effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    pub(crate) fn project_optional(self) -> Self {
        Self { needs_project: false, ..self }
    }

    pub(crate) fn light(self) -> Self {
        Self { is_light: true, ..self }
    }

    pub(crate) fn own_root(self) -> Self {
        Self { has_own_root: true, ..self }
    }

    /// Its own arguments, and those that [`call`](Self::call) handles for every operation.
    pub fn input_schema(&self) -> Object {
        let mut schema = (self.input)();
        let fields = &mut schema["properties"];
        if !self.lists.is_empty() || self.text.is_some() {
            let unit = if self.text.is_some() { "Characters" } else { "Items per list" };
            fields["limit"] = json!({"type": "integer", "minimum": 0, "description": unit});
            fields["offset"] = json!({"type": "integer", "minimum": 0});
        }
        if !self.has_own_root {
            fields["root"] =
                json!({"type": "string", "description": "Another git worktree of this project"});
        }
        schema
    }

    /// What [`call`](Self::call) returns. The types that it refers to are added to `types`.
    pub fn output_schema(&self, types: &mut SchemaGenerator) -> Object {
        (self.output)(types)
    }

    pub fn call(&self, call: Call<'_>, mut arguments: Object) -> Result<Value> {
        // Some clients send null for what they leave out.
        arguments.retain(|_, value| !value.is_null());
        let limit = self.take::<usize>(&mut arguments, "limit")?;
        let offset = self.take(&mut arguments, "offset")?.unwrap_or(0);
        let root =
            if self.has_own_root { None } else { self.take::<String>(&mut arguments, "root")? };
        let root = root.filter(|root| !root.is_empty());
        let worktree =
            root.map(|root| call.workspace.worktree(Path::new(&root))).transpose()?.flatten();
        let workspace = worktree.as_deref().unwrap_or(call.workspace);

        let mut answer = (self.function)(Call { workspace, ..call }, arguments.into())?;
        let for_agent = call.door == Door::Mcp && limit.is_none();
        for list in self.lists {
            let agent_limit = if answer[list].is_object() { AGENT_ENTRIES } else { AGENT_LIMIT };
            Page { limit: if for_agent { Some(agent_limit) } else { limit }, offset }
                .cut(&mut answer, &[list]);
        }
        if let Some(field) = self.text {
            let bytes = if for_agent { AGENT_BYTES } else { usize::MAX };
            Page { limit, offset }.cut_text(&mut answer, field, bytes);
        }
        if for_agent {
            self.shorten
                .filter(|_| offset == 0)
                .into_iter()
                .for_each(|shorten| shorten(&mut answer));
            shrink(&mut answer, self.lists, AGENT_BYTES);
            trim(&mut answer, AGENT_MOST_BYTES);
        }
        Ok(answer)
    }

    fn take<T: DeserializeOwned>(&self, arguments: &mut Object, name: &str) -> Result<Option<T>> {
        let value = arguments.shift_remove(name).map(serde_json::from_value).transpose();
        value.map_err(|error| invalid(self.name, &format!("{name}: {error}")))
    }
}

fn invalid(operation: &str, cause: &str) -> Error {
    let mut cause = cause.trim_start_matches(".: ").to_owned();
    if let Some((start, wanted)) = cause.rsplit_once(", expected ") {
        cause = format!("{start}, expected {}", in_words(wanted));
    }
    let message = format!("invalid arguments for {operation}: {cause}");
    Error::invalid_arguments(message, "correct them by the input schema and call again")
}

/// Serde calls numbers by Rust's names for them.
fn in_words(wanted: &str) -> String {
    let up_to = |most: u32| format!("a whole number from 0 to {most}");
    match wanted {
        "u8" => up_to(u8::MAX.into()),
        "u16" => up_to(u16::MAX.into()),
        "u32" => up_to(u32::MAX),
        "u64" | "usize" => "a whole number that is not negative".to_owned(),
        "i32" | "i64" => "a whole number".to_owned(),
        "f32" | "f64" => "a number".to_owned(),
        _ => wanted.to_owned(),
    }
}
