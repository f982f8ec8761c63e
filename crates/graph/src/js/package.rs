//! What a `package.json` says.

use std::sync::Arc;

use serde_json::Value;

pub(super) struct Package {
    pub folder: String,
    pub json: Arc<Value>,
}

impl Package {
    pub fn name(&self) -> Option<&str> {
        self.json["name"].as_str()
    }

    /// The version, or the place, that the package asks for `name` at.
    pub fn dependency(&self, name: &str) -> Option<&str> {
        let tables =
            ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
        tables.iter().find_map(|table| self.json[table][name].as_str())
    }

    /// The entry points of a package with no `exports`. Each tool prefers another.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        let fields = ["main", "module", "browser", "react-native", "svelte", "types", "typings"];
        fields.into_iter().filter_map(|field| self.json[field].as_str())
    }
}

/// Splits `@scope/name/rest` into the package's name and `/rest`.
pub(super) fn split_name(specifier: &str) -> (&str, &str) {
    let mut slashes = specifier.match_indices('/');
    let end = slashes.nth(usize::from(specifier.starts_with('@')));
    specifier.split_at(end.map_or(specifier.len(), |(at, _)| at))
}
