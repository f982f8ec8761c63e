//! The lists, kept apart from the entries, with which some clients turn servers off.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::document::Documents;
use super::{Origin, entry, fence, sections};
use crate::Scope;
use crate::clients::Rule;

/// By client and project.
#[derive(Default)]
pub struct DisableLists(HashMap<(&'static str, Option<PathBuf>), Lists>);

/// `None` for a list whose file could not be read.
type Lists = Vec<(Rule, Option<HashSet<String>>)>;

impl DisableLists {
    /// `None` if only a list that could not be read might turn the server off.
    pub fn turn_off(
        &mut self,
        name: &str,
        origin: Origin,
        documents: &mut Documents,
    ) -> Option<bool> {
        let key = (origin.client.id, origin.project().map(Path::to_owned));
        let lists = self.0.entry(key).or_insert_with(|| load(origin, documents));
        let mut lists = lists
            .iter()
            .filter(|(rule, _)| *rule != Rule::OffInProjectFile || origin.scope == Scope::Project);
        let mut read = lists.clone().filter_map(|(rule, names)| Some((rule, names.as_ref()?)));
        let off = read.any(|(rule, names)| match rule {
            Rule::Off | Rule::OffInProjectFile => names.contains(name),
            Rule::Only => !names.is_empty() && !names.contains(name),
            Rule::Enablement => names.contains(&name.trim().to_lowercase()),
        });
        (off || lists.all(|(_, names)| names.is_some())).then_some(off)
    }
}

fn load(origin: Origin, documents: &mut Documents) -> Lists {
    let mut lists = Vec::new();
    for list in origin.client.disable_lists {
        for path in origin.places.existing(&list.place) {
            let fence = fence(origin.places, list.place.scope());
            let Some(document) = documents.get(&path, fence) else {
                lists.push((list.rule, None));
                continue;
            };
            for (kept_for, value) in sections(&document, list.key) {
                // Paths compare by their parts, so either slash will do on Windows.
                if kept_for.is_none() || kept_for == origin.project() {
                    lists.push((list.rule, Some(names(value, list.rule))));
                }
            }
        }
    }
    lists
}

fn names(value: &Value, rule: Rule) -> HashSet<String> {
    if rule != Rule::Enablement {
        return entry::list(value).into_iter().collect();
    }
    let states = value.as_object().into_iter().flatten();
    states
        .filter(|(_, state)| state["enabled"] == false)
        .map(|(name, _)| name.to_lowercase())
        .collect()
}
