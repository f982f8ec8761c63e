//! Contexts as they are stored and exported. Most tests run the same lines of most files, so each
//! set of lines is written once, and shared in memory when it is read.

use std::collections::HashMap;
use std::hash::Hash;

use knockon_model::{Context, ContextKind, Input, LineSet, RepoPath};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct CompactContexts {
    files: Vec<RepoPath>,
    lines: Vec<(u32, LineSet)>,
    #[serde(default)]
    inputs: Vec<Input>,
    contexts: Vec<CompactContext>,
}

#[derive(Serialize, Deserialize)]
struct CompactContext {
    kind: ContextKind,
    /// Indexes into [`CompactContexts::lines`].
    lines: Vec<u32>,
    opened: Vec<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    loaded: Vec<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    changed_state: Vec<u32>,
    listed: Vec<RepoPath>,
    subprocess: bool,
    /// Indexes into [`CompactContexts::inputs`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    inputs: Vec<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    reads_environment: bool,
}

impl CompactContexts {
    pub fn of(files: &[RepoPath], contexts: &[Context]) -> Self {
        let (mut lines, mut line_places) = (Vec::new(), HashMap::new());
        let (mut inputs, mut input_places) = (Vec::new(), HashMap::new());
        let contexts = contexts.iter().map(|context| CompactContext {
            kind: context.kind.clone(),
            lines: indexes(&context.lines, &mut lines, &mut line_places),
            opened: context.opened.clone(),
            loaded: context.loaded.clone(),
            changed_state: context.changed_state.clone(),
            listed: context.listed.clone(),
            subprocess: context.subprocess,
            inputs: indexes(&context.inputs, &mut inputs, &mut input_places),
            reads_environment: context.reads_environment,
        });
        Self { contexts: contexts.collect(), lines, inputs, files: files.to_vec() }
    }

    /// `None` if an index leads nowhere.
    pub fn expand(self) -> Option<(Vec<RepoPath>, Vec<Context>)> {
        let Self { files, lines, inputs, contexts } = self;
        let contexts = contexts.into_iter().map(|context| {
            let context = Context {
                lines: items(&context.lines, &lines)?,
                inputs: items(&context.inputs, &inputs)?,
                kind: context.kind,
                opened: context.opened,
                loaded: context.loaded,
                changed_state: context.changed_state,
                listed: context.listed,
                subprocess: context.subprocess,
                reads_environment: context.reads_environment,
            };
            Some(context).filter(|it| it.files().all(|at| (at as usize) < files.len()))
        });
        let contexts = contexts.collect::<Option<_>>()?;
        Some((files, contexts))
    }
}

/// Where each of `items` is in `table`, to which the new ones are added.
fn indexes<'a, T: Clone + Eq + Hash>(
    items: &'a [T],
    table: &mut Vec<T>,
    places: &mut HashMap<&'a T, u32>,
) -> Vec<u32> {
    let place = |item: &'a T| {
        *places.entry(item).or_insert_with(|| {
            table.push(item.clone());
            table.len() as u32 - 1
        })
    };
    items.iter().map(place).collect()
}

fn items<T: Clone>(indexes: &[u32], table: &[T]) -> Option<Vec<T>> {
    indexes.iter().map(|at| table.get(*at as usize).cloned()).collect()
}
