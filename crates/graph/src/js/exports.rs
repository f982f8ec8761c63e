//! The `exports` and `imports` maps of a package, and the star patterns that tsconfig shares.

use serde_json::{Map, Value};

/// Which of the conditions `import` and `require` holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Loader {
    Import,
    Require,
    /// An `import` that may be compiled to `require`.
    Either,
}

/// What `map` gives for `key`, which is `.`, `./path` or `#name`.
pub(super) fn targets(map: &Value, key: &str, loader: Loader) -> Vec<String> {
    let is_table =
        |map: &&Map<_, _>| map.keys().next().is_some_and(|it| it.starts_with(['.', '#']));
    let entry = match map.as_object().filter(is_table) {
        Some(table) => best_match(table, key),
        None => (key == ".").then_some((map, "")),
    };
    let Some((target, star)) = entry else { return Vec::new() };
    let mut targets = Vec::new();
    choose(target, loader, &mut targets);
    if targets.is_empty() {
        choose(target, Loader::Either, &mut targets);
    }
    targets.iter().map(|target| target.replace('*', star)).collect()
}

/// The entry for `key`, with what its star stands for. The longest start before a star wins.
pub(super) fn best_match<'t, 'k>(
    table: &'t Map<String, Value>,
    key: &'k str,
) -> Option<(&'t Value, &'k str)> {
    if let Some(value) = table.get(key) {
        return Some((value, ""));
    }
    let matches = table.iter().filter_map(|(pattern, value)| {
        let (start, end) = pattern.split_once('*')?;
        Some(((start.len(), end.len()), value, key.strip_prefix(start)?.strip_suffix(end)?))
    });
    matches.max_by_key(|(rank, ..)| *rank).map(|(_, value, star)| (value, star))
}

/// Adds every target that some tool may take, and says whether all tools have then taken one.
/// The JSON parser bounds the depth.
fn choose<'v>(target: &'v Value, loader: Loader, targets: &mut Vec<&'v str>) -> bool {
    match target {
        Value::String(path) => targets.push(path),
        Value::Array(items) => items.iter().for_each(|item| _ = choose(item, loader, targets)),
        Value::Object(conditions) => {
            return conditions.iter().any(|(name, target)| match (name.as_str(), loader) {
                ("import", Loader::Require) | ("require", Loader::Import) => false,
                ("default", _) | ("import", Loader::Import) | ("require", Loader::Require) => {
                    choose(target, loader, targets)
                }
                _ => {
                    choose(target, loader, targets);
                    false
                }
            });
        }
        _ => {}
    }
    true
}
