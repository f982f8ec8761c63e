//! Every operation, listed once. The doors offer what they find here.

use std::sync::LazyLock;

pub use crate::operation::{Effect, Operation, Toolset};
use crate::ops;

static OPERATIONS: LazyLock<Vec<Operation>> = LazyLock::new(|| {
    [
        ops::check::operations,
        ops::project::operations,
        ops::tests::operations,
        ops::graph::operations,
        ops::coverage::operations,
        ops::failures::operations,
        ops::artifacts::operations,
        ops::scan::operations,
    ]
    .iter()
    .flat_map(|area| area())
    .collect()
});

pub fn operations() -> &'static [Operation] {
    &OPERATIONS
}

pub fn find(name: &str) -> Option<&'static Operation> {
    operations().iter().find(|operation| operation.name == name)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn no_schema_has_a_shape_that_clients_choke_on() {
        for operation in operations() {
            let schema = Value::Object(operation.input_schema()).to_string();
            for shape in
                ["$ref", "$defs", "anyOf", "oneOf", "allOf", "\"type\":[", "null", "uint", ":true"]
            {
                let schema = schema.replace("\"default\":true", "");
                assert!(!schema.contains(shape), "{} has {shape}: {schema}", operation.name);
            }
        }
    }
}
