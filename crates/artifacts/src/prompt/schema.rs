//! The shape that an answer must have.

use serde_json::{Map, Value, json};

use super::Order;

impl Order {
    /// Keeps to the keywords that both providers honour. Named types are required properties,
    /// since no such keyword can demand one item of each type in a list.
    pub fn schema(&self) -> Value {
        let string = |description: &str| json!({"type": "string", "description": description});
        let text = string(self.format.described());
        let artifacts = if self.types.is_empty() {
            let name = string("a short kebab-case name, such as summary or test-plan");
            json!({"type": "array", "items": object([("type", name), ("content", text)])})
        } else {
            object(self.types.iter().map(|name| (name.as_str(), text.clone())))
        };
        object([("artifacts", artifacts), ("summary", string("what was written, in brief"))])
    }
}

fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let properties: Map<_, _> =
        fields.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    let required: Vec<_> = properties.keys().collect();
    json!({
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}
