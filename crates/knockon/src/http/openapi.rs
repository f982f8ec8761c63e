//! `/api/openapi.json`: the API's description, made from the types that the routes use.

use std::sync::LazyLock;

use axum::Json;
use knockon_engine::registry::{self, Operation};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::events::ProjectEvent;
use super::{failures, generation, open};

static DOCUMENT: LazyLock<Value> = LazyLock::new(document);

pub async fn serve() -> Json<&'static Value> {
    Json(&DOCUMENT)
}

fn document() -> Value {
    let settings = SchemaSettings::draft2020_12().for_serialize().with(|settings| {
        settings.definitions_path = "/components/schemas".into();
    });
    let mut api = Api { paths: Map::new(), types: settings.into_generator(), named: Map::new() };
    api.open_routes();
    registry::operations().iter().for_each(|operation| api.operation(operation));
    api.failure_routes();
    api.generation_routes();
    api.route(("get", "/api/openapi.json"), "openapi", "This document.", json!({"type": "object"}));
    let events = json!({
        "schema": {"type": "string"},
        "x-event-data": api.types.subschema_for::<ProjectEvent>(),
    });
    let summary = "A `ready` event, then a `change` event whenever answers may have changed.";
    let route = api.route(("get", "/api/events"), "events", summary, Value::Null);
    route["responses"]["200"]["content"] = json!({"text/event-stream": events});
    api.name("ApiError", error_schema());

    let mut schemas = api.types.take_definitions(true);
    for (name, schema) in api.named {
        let earlier = schemas.insert(name.clone(), schema);
        debug_assert!(earlier.is_none(), "two schemas are named {name}");
    }
    schemas.sort_keys();
    json!({
        "openapi": "3.1.0",
        "info": {"title": "knockon", "version": env!("CARGO_PKG_VERSION")},
        "security": [{"token": []}],
        "paths": api.paths,
        "components": {
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            "responses": {"Error": {
                "description": "Why it could not be done.",
                "content": content(reference("ApiError")),
            }},
            "schemas": schemas,
        },
    })
}

struct Api {
    paths: Map<String, Value>,
    types: SchemaGenerator,
    /// Schemas that no Rust type names.
    named: Map<String, Value>,
}

impl Api {
    fn open_routes(&mut self) {
        let path = json!({"type": "string", "minLength": 1});
        let query = json!({"type": "string", "minLength": 1, "maxLength": 1000});
        self.open::<open::Health>("/health", &[]);
        self.open::<open::QueryAnswer>("/query", &[("query", &query)]);
        self.open::<open::DependenciesAnswer>("/dependencies", &[("file", &path)]);
        self.open::<open::DependentsAnswer>("/dependents", &[("file", &path)]);
        self.open::<open::ChainAnswer>("/dependency-chain", &[("from", &path), ("to", &path)]);
        self.open::<open::CyclesAnswer>("/circular-dependencies", &[]);
    }

    /// A route that needs no token. It is a POST if it takes `fields`.
    fn open<O: JsonSchema>(&mut self, path: &str, fields: &[(&str, &Value)]) {
        let id = path[1..].replace('-', "_");
        let described = O::json_schema(&mut self.types);
        let summary = described.get("description").and_then(Value::as_str).unwrap_or_default();
        let output = self.types.subschema_for::<O>().into();
        let method = if fields.is_empty() { "get" } else { "post" };
        let route = self.route((method, path), &id, summary, output);
        if !fields.is_empty() {
            let properties: Value = fields.iter().map(|&(name, it)| (name, it.clone())).collect();
            let required: Value = fields.iter().map(|&(name, _)| name).collect();
            let input = json!({"type": "object", "properties": properties, "required": required});
            route["requestBody"] = body(input, true);
        }
        route["security"] = json!([]);
    }

    fn operation(&mut self, operation: &Operation) {
        let title = title(operation);
        let output = operation.output_schema(&mut self.types);
        let output = self.name(&format!("{title}Output"), output.into());
        let input = input_schema(operation);
        let needs_body = input.get("required").is_some();
        let input = self.name(&format!("{title}Input"), input);
        let path = format!("/api/ops/{}", operation.name);
        let route = self.route(("post", &path), operation.name, operation.description, output);
        route["requestBody"] = body(input, needs_body);
    }

    /// These share the schemas of the operations behind them.
    fn failure_routes(&mut self) {
        let found = |(path, name)| Some((path, registry::find(name)?));
        for (method, routes) in [("get", &failures::GETS[..]), ("post", &failures::POSTS)] {
            for (path, operation) in routes.iter().copied().filter_map(found) {
                let schema = |side| reference(&format!("{}{side}", title(operation)));
                let (id, text) = (format!("{}_route", operation.name), operation.description);
                let route = self.route((method, path), &id, text, schema("Output"));
                match method {
                    "get" => route["parameters"] = parameters(path, operation),
                    _ => route["requestBody"] = body(schema("Input"), true),
                }
            }
        }
    }

    fn generation_routes(&mut self) {
        let state = json!({
            "type": "object",
            "properties": {
                "state": {"enum": ["none", "running", "finished", "failed", "dismissed"]},
                "answer": reference("GenerateArtifactOutput"),
                "error": reference("ApiError"),
            },
            "required": ["state"],
        });
        let (path, state) = (generation::PATH, self.name("Generation", state));
        let text = "The latest background generation, with its answer or its error.";
        self.route(("get", path), "get_generation", text, state.clone());
        for operation in generation::offered() {
            let (name, input) = (operation.name, reference(&format!("{}Input", title(operation))));
            let text = format!("Start `{name}` in the background.");
            let (path, id) = (format!("{path}/{name}"), format!("start_{name}"));
            let route = self.route(("post", &path), &id, &text, state.clone());
            route["requestBody"] = body(input, true);
        }
        for (verb, text) in [
            ("cancel", "Cancel the background generation. Answers that have come are saved."),
            ("dismiss", "Forget the answer or the error of the background generation."),
        ] {
            let (path, id) = (format!("{path}/{verb}"), format!("{verb}_generation"));
            self.route(("post", &path), &id, text, state.clone());
        }
    }

    /// `request` is a method and a path.
    fn route(&mut self, request: (&str, &str), id: &str, text: &str, output: Value) -> &mut Value {
        let (method, path) = request;
        let error = json!({"$ref": "#/components/responses/Error"});
        let route = &mut self.paths.entry(path).or_insert(Value::Null)[method];
        *route = json!({
            "operationId": id,
            "description": text,
            "responses": {
                "200": {"description": "The answer.", "content": content(output)},
                "4XX": error,
                "5XX": error,
            },
        });
        route
    }

    fn name(&mut self, name: &str, schema: Value) -> Value {
        self.named.insert(name.into(), schema);
        reference(name)
    }
}

fn title(operation: &Operation) -> String {
    operation.name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

fn parameters(path: &str, operation: &Operation) -> Value {
    let schema = Value::from(operation.input_schema());
    let parameter = |(name, field): (&String, &Value)| {
        if name == failures::ID && path.contains("{id}") {
            return json!({"name": "id", "in": "path", "required": true, "schema": field});
        }
        let required = schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
        json!({"name": name, "in": "query", "required": required, "schema": field})
    };
    schema["properties"].as_object().into_iter().flatten().map(parameter).collect()
}

/// The tool's schema, saying too that null stands for an argument that is left out.
fn input_schema(operation: &Operation) -> Value {
    let mut schema = Value::from(operation.input_schema());
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let fields = schema["properties"].as_object_mut().into_iter().flatten();
    for (_, field) in fields.filter(|(name, _)| !required.iter().any(|it| it == *name)) {
        field["type"] = json!([field["type"], "null"]);
        if let Some(Value::Array(choices)) = field.get_mut("enum") {
            choices.push(Value::Null);
        }
        // openapi-typescript would make a field that has a default a required one.
        if let Some(default) = field.as_object_mut().and_then(|it| it.shift_remove("default")) {
            field["x-default"] = default;
        }
    }
    schema
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

fn body(schema: Value, required: bool) -> Value {
    json!({"required": required, "content": content(schema)})
}

fn content(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}

fn error_schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "error": {"type": "string", "description": "The cause."},
            "code": {"type": "string"},
            "help": {"type": "string", "description": "The next step."},
            "timestamp": {"type": "string", "format": "date-time"},
        },
        "required": ["error", "code", "help", "timestamp"],
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_api_is_as_reviewed() {
        insta::assert_snapshot!(serde_json::to_string_pretty(&super::document()).unwrap());
    }
}
