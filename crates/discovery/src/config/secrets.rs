//! Picks the values of an entry that a report must hide wherever they turn up.

use std::collections::BTreeSet;

use knockon_secrets::is_secret_name;
use serde_json::Value;
use url::Url;

use super::command_line::on_disk;

/// Hiding every `1` and `true` would leave no report. A secret's name lowers the bar.
const SHORTEST: usize = 8;
const SHORTEST_IF_NAMED: usize = 4;
const PUBLIC: [&str; 4] = ["accept", "content-type", "node_env", "mcp-protocol-version"];

#[derive(Default)]
pub struct Secrets(BTreeSet<String>);

impl Secrets {
    pub fn consider(&mut self, name: &str, value: &str) {
        let value = value.trim();
        let secret = if is_secret_name(name) {
            value.len() >= SHORTEST_IF_NAMED && !matches!(value, "true" | "false")
        } else {
            value.len() >= SHORTEST
                && !PUBLIC.contains(&name.to_lowercase().as_str())
                && !is_address(value)
        };
        if !secret {
            return;
        }
        self.0.insert(value.to_owned());
        // A server may repeat the token without `Bearer`, or the password without its URL.
        let token = value
            .split_once(' ')
            .map(|(_, token)| token.trim())
            .filter(|token| !token.contains(' '));
        self.0.extend(token.filter(|token| token.len() >= SHORTEST).map(str::to_owned));
        let password = Url::parse(value).ok().and_then(|url| url.password().map(str::to_owned));
        self.0.extend(password.filter(|password| password.len() >= SHORTEST_IF_NAMED));
    }

    /// Considers every string and number in `value`, under the nearest key.
    pub fn consider_all(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(map) => {
                map.iter().for_each(|(name, value)| self.consider_all(name, value))
            }
            Value::Array(list) => list.iter().for_each(|value| self.consider_all(name, value)),
            Value::String(text) => self.consider(name, text),
            Value::Number(number) => self.consider(name, &number.to_string()),
            Value::Null | Value::Bool(_) => {}
        }
    }

    pub fn into_vec(self) -> Vec<String> {
        self.0.into_iter().collect()
    }
}

/// A path that exists, or a URL with no room for a secret.
pub fn is_address(value: &str) -> bool {
    let bare = |url: Url| {
        url.has_host()
            && url.username().is_empty()
            && url.password().or(url.query()).or(url.fragment()).is_none()
            && matches!(url.path(), "" | "/" | "/mcp" | "/sse")
    };
    on_disk(value).is_some_and(|path| path.exists()) || Url::parse(value).is_ok_and(bare)
}
