//! The graph as dependency-cruiser's JSON reporter writes it, for the tools that read that.

use std::collections::BTreeMap;

use knockon_graph::EdgeKind;
use knockon_model::Language;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::export::{ExportInput, export_of};
use crate::{Answer, Call, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Cruise {
    modules: Vec<Module>,
    summary: Value,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Module {
    source: String,
    dependencies: Vec<Dependency>,
    dependents: Vec<String>,
    could_not_resolve: bool,
    orphan: bool,
    valid: bool,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Dependency {
    /// The graph keeps no specifier that resolved, so this is the same as `resolved`.
    module: String,
    resolved: String,
    module_system: &'static str,
    dependency_types: &'static [&'static str],
    dynamic: bool,
    circular: bool,
    followable: bool,
    could_not_resolve: bool,
    core_module: bool,
    exotically_required: bool,
    valid: bool,
}

impl Answer for Cruise {
    const LISTS: &'static [&'static str] = &["modules"];
}

pub fn export_depcruise(call: Call<'_>, input: ExportInput) -> Result<Cruise> {
    let snapshot = call.snapshot()?;
    let graph = export_of(call, &snapshot, input)?;
    let mut groups = FxHashMap::default();
    for (group, cycle) in snapshot.graph.cycles(|_, _| true).into_iter().enumerate() {
        groups.extend(cycle.files.iter().map(|&file| (snapshot.files.tree().path(file), group)));
    }
    let mut modules: BTreeMap<&str, Module> =
        graph.files.iter().map(|file| (file.path.as_str(), Module::default())).collect();
    for edge in &graph.edges {
        let group = groups.get(&edge.from);
        modules.entry(&edge.from).or_default().dependencies.push(Dependency {
            dependency_types: match edge.kind {
                EdgeKind::Type => &["local", "type-only"],
                EdgeKind::Dynamic => &["local", "dynamic-import"],
                _ => &["local"],
            },
            dynamic: matches!(edge.kind, EdgeKind::Dynamic | EdgeKind::Lazy),
            circular: group.is_some() && group == groups.get(&edge.to),
            followable: Language::of(&edge.to).is_some(),
            could_not_resolve: false,
            ..Dependency::unresolved(&edge.to)
        });
        modules.entry(&edge.to).or_default().dependents.push(edge.from.to_string());
    }
    // Its reporters expect every dependency to be listed as a module, found or not.
    for import in &graph.unresolved {
        let dependency = Dependency::unresolved(&import.specifier);
        modules.entry(&import.from).or_default().dependencies.push(dependency);
        let missing = || Module { could_not_resolve: true, ..Module::default() };
        let module = modules.entry(&import.specifier).or_insert_with(missing);
        module.dependents.push(import.from.to_string());
    }
    let summary = json!({
        "violations": [], "error": 0, "warn": 0, "info": 0, "ignore": 0, "optionsUsed": {},
        "totalCruised": modules.len(),
        "totalDependenciesCruised": graph.edges.len() + graph.unresolved.len(),
    });
    let modules = modules.into_iter().map(|(source, module)| Module {
        source: source.to_owned(),
        orphan: module.dependencies.is_empty() && module.dependents.is_empty(),
        valid: true,
        ..module
    });
    Ok(Cruise { modules: modules.collect(), summary })
}

impl Dependency {
    fn unresolved(name: &str) -> Self {
        Self {
            module: name.to_owned(),
            resolved: name.to_owned(),
            module_system: "es6",
            dependency_types: &["unknown"],
            could_not_resolve: true,
            valid: true,
            ..Self::default()
        }
    }
}
