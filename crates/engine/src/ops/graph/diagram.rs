//! The graph in the languages of Graphviz and Mermaid.

use knockon_graph::EdgeKind;
use knockon_model::Warning;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::export::{ExportInput, export};
use crate::{Answer, Call, Result};

/// Mermaid's default `maxEdges` and `maxTextSize`.
const MERMAID_EDGES: usize = 500;
const MERMAID_CHARACTERS: usize = 50_000;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Diagram {
    pub text: String,
    pub warnings: Vec<Warning>,
}

impl Answer for Diagram {}

pub fn export_dot(call: Call<'_>, input: ExportInput) -> Result<Diagram> {
    let graph = export(call, input)?;
    let mut text = String::from("digraph imports {\n  rankdir=LR;\n  node [shape=box];\n");
    let id = |path: &str| visible(&path.replace('\\', "\\\\")).replace('"', "\\\"");
    for file in &graph.files {
        // Graphviz reads escapes and HTML entities in a label, and a name is the default label.
        let label = id(&visible(&file.path)).replace('&', "&amp;");
        let name = id(&file.path);
        let label = if label == name { String::new() } else { format!(" [label=\"{label}\"]") };
        text += &format!("  \"{name}\"{label};\n");
    }
    for edge in &graph.edges {
        let style = match edge.kind {
            EdgeKind::Import => String::new(),
            kind => format!(" [style=dashed, label=\"{kind}\"]"),
        };
        text += &format!("  \"{}\" -> \"{}\"{style};\n", id(&edge.from), id(&edge.to));
    }
    Ok(Diagram { text: text + "}\n", warnings: Vec::new() })
}

pub fn export_mermaid(call: Call<'_>, input: ExportInput) -> Result<Diagram> {
    let graph = export(call, input)?;
    let mut text = String::from("flowchart LR\n");
    let mut ids = FxHashMap::default();
    for (id, file) in graph.files.iter().enumerate() {
        ids.insert(&file.path, id);
        text += &format!("  n{id}[\"{}\"]\n", mermaid_label(&visible(&file.path)));
    }
    for edge in &graph.edges {
        let arrow = match edge.kind {
            EdgeKind::Import => "-->".to_owned(),
            kind => format!("-.->|{kind}|"),
        };
        text += &format!("  n{} {arrow} n{}\n", ids[&edge.from], ids[&edge.to]);
    }
    let too_large = graph.edges.len() > MERMAID_EDGES || text.len() > MERMAID_CHARACTERS;
    let message = format!(
        "by default Mermaid draws at most {MERMAID_EDGES} edges and {MERMAID_CHARACTERS} \
        characters; narrow the graph with --around FILE, or use --format dot"
    );
    let warnings = too_large.then(|| Warning::new("too_large_to_draw", message));
    Ok(Diagram { text, warnings: warnings.into_iter().collect() })
}

/// A label is read as Markdown and HTML, so whatever could be markup becomes an entity.
fn mermaid_label(path: &str) -> String {
    let mut label = String::new();
    for (at, letter) in path.char_indices() {
        let inside_a_word = letter == '_'
            && path[..at].ends_with(char::is_alphanumeric)
            && path[at + 1..].starts_with(char::is_alphanumeric);
        if letter.is_alphanumeric() || "/.-".contains(letter) || inside_a_word {
            label.push(letter);
        } else {
            label += &format!("#{};", u32::from(letter));
        }
    }
    label
}

/// `path` with its control characters written as escapes.
fn visible(path: &str) -> String {
    let mut shown = String::new();
    for letter in path.chars() {
        if letter.is_control() {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}
