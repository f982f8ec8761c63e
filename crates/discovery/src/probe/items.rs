//! One item of a server's list, as the report has it. Only its name or URI must be there.

use std::collections::HashSet;

use serde_json::Value;

use crate::{Prompt, PromptArgument, Resource, ResourceTemplate, Tool};

pub fn tool(item: &Value) -> Option<Tool> {
    let schema = &item["inputSchema"];
    let required = || elements(&schema["required"]).filter_map(Value::as_str);
    let is_required: HashSet<_> = required().collect();
    let properties = schema["properties"].as_object().into_iter().flat_map(|map| map.keys());
    Some(Tool {
        name: text(item, "name")?,
        description: text(item, "description"),
        input_schema: schema.as_object().cloned().unwrap_or_default(),
        required_parameters: distinct(required()),
        optional_parameters: properties
            .filter(|name| !is_required.contains(name.as_str()))
            .cloned()
            .collect(),
    })
}

pub fn resource(item: &Value) -> Option<Resource> {
    Some(Resource {
        uri: text(item, "uri")?,
        name: text(item, "name").unwrap_or_default(),
        description: text(item, "description"),
        mime_type: text(item, "mimeType"),
    })
}

pub fn template(item: &Value) -> Option<ResourceTemplate> {
    let uri_template = text(item, "uriTemplate")?;
    Some(ResourceTemplate {
        parameters: variables(&uri_template),
        uri_template,
        name: text(item, "name").unwrap_or_default(),
        description: text(item, "description"),
        mime_type: text(item, "mimeType"),
    })
}

pub fn prompt(item: &Value) -> Option<Prompt> {
    let argument = |item: &Value| {
        Some(PromptArgument {
            name: text(item, "name")?,
            kind: "string",
            description: text(item, "description"),
            required: item["required"] == true,
        })
    };
    Some(Prompt {
        name: text(item, "name")?,
        description: text(item, "description"),
        arguments: elements(&item["arguments"]).filter_map(argument).collect(),
    })
}

/// The variables of an RFC 6570 template, without operators (`{?a,b}`) and modifiers (`{a*}`).
fn variables(template: &str) -> Vec<String> {
    let expressions = template.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let names = expressions
        .flat_map(|list| list.trim_start_matches(['+', '#', '.', '/', ';', '?', '&']).split(','))
        .filter_map(|variable| variable.split([':', '*']).next());
    distinct(names.map(str::trim).filter(|name| !name.is_empty()))
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut seen = HashSet::new();
    names.filter(|name| seen.insert(*name)).map(str::to_owned).collect()
}

fn elements(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(item: &Value, key: &str) -> Option<String> {
    item[key].as_str().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn parameters_are_required_or_optional() {
        let schema = json!({"properties": {"b": {}, "a": {}}, "required": ["a", "c", "a", 1]});
        let tool = tool(&json!({"name": "t", "inputSchema": schema})).unwrap();
        assert_eq!(tool.required_parameters, ["a", "c"]);
        assert_eq!(tool.optional_parameters, ["b"]);
    }

    #[test]
    fn an_item_needs_only_its_name() {
        assert!(tool(&json!({"name": "t", "description": 1, "inputSchema": true})).is_some());
        assert!(tool(&json!("t")).is_none());
    }

    #[test]
    fn variables_lose_operators_and_modifiers() {
        assert_eq!(variables("x://{+a}/{b:3}{/c*}{?d,a}{}{open"), ["a", "b", "c", "d"]);
    }

    proptest! {
        #[test]
        fn a_variable_is_a_bare_name_from_the_template(template in "[{}?,:*aé/ ]{0,16}") {
            for name in variables(&template) {
                let is_bare = !name.contains(['{', '}', ',', '*']);
                prop_assert!(is_bare && template.contains(&name));
            }
        }
    }
}
