//! The schemas of operations. Those of inputs have the plain form that every MCP client and model
//! accepts.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::Answer;

pub(crate) type Object = Map<String, Value>;

/// The schema of `T` with no references, unions with null, or number formats.
pub(crate) fn flat<T: JsonSchema>() -> Object {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>().ensure_object().clone();
    schema.shift_remove("title");
    schema.shift_remove("description");
    schema.entry("properties").or_insert_with(|| Object::new().into());
    simplify(&mut schema);
    schema
}

/// The schema of `O` once its lists may have been cut.
pub(crate) fn output<O: Answer>(types: &mut SchemaGenerator) -> Object {
    let mut schema = O::json_schema(types).ensure_object().clone();
    if !O::LISTS.is_empty() || O::TEXT.is_some() {
        let count = json!({"type": "integer", "minimum": 1});
        let counts: Value =
            O::LISTS.iter().chain(&O::TEXT).map(|list| (*list, count.clone())).collect();
        schema.entry("properties").or_insert(Value::Null)["omitted"] = json!({
            "description": "How many items were left out of each list that was cut.",
            "type": "object",
            "properties": counts,
        });
    }
    schema
}

fn simplify(schema: &mut Object) {
    if let Some(Value::Array(choices)) =
        schema.shift_remove("anyOf").or_else(|| schema.shift_remove("oneOf"))
    {
        let choices: Vec<_> =
            choices.into_iter().filter(|choice| choice["type"] != "null").collect();
        if let [Value::Object(only)] = choices.as_slice() {
            for (key, value) in only {
                schema.entry(key).or_insert_with(|| value.clone());
            }
            return simplify(schema);
        }
        // An enum whose variants have their own documentation.
        let names = choices.iter().flat_map(|choice| {
            choice["enum"].as_array().map_or(std::slice::from_ref(&choice["const"]), Vec::as_slice)
        });
        schema.insert("enum".into(), names.cloned().collect());
        schema.insert("type".into(), "string".into());
    }
    if let Some(kind) =
        schema.get("type").and_then(|kinds| kinds.as_array()?.iter().find(|kind| *kind != "null"))
    {
        schema.insert("type".into(), kind.clone());
    }
    if let Some(Value::Array(names)) = schema.get_mut("enum") {
        names.retain(|name| !name.is_null());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    schema.retain(|key, value| match key.as_str() {
        "format" => false,
        "default" => !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()),
        "additionalProperties" => *value != Value::Bool(true),
        _ => true,
    });
    for (key, value) in schema.iter_mut() {
        match (key.as_str(), value) {
            ("properties", Value::Object(fields)) => {
                fields.values_mut().filter_map(Value::as_object_mut).for_each(simplify)
            }
            ("items" | "additionalProperties", Value::Object(inner)) => simplify(inner),
            _ => {}
        }
    }
}
