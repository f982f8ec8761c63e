//! Contexts as they are stored and exported. Most tests run the same lines of most files, so each
//! set of lines is written once, and shared in memory when it is read.

use std::collections::HashMap;

use knockon_model::{Context, ContextKind, LineSet, RepoPath};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct CompactContexts {
    files: Vec<RepoPath>,
    lines: Vec<(u32, LineSet)>,
    contexts: Vec<CompactContext>,
}

#[derive(Serialize, Deserialize)]
struct CompactContext {
    kind: ContextKind,
    /// Indexes into [`CompactContexts::lines`].
    lines: Vec<u32>,
    opened: Vec<u32>,
    listed: Vec<RepoPath>,
    subprocess: bool,
}

impl CompactContexts {
    pub fn of(files: &[RepoPath], contexts: &[Context]) -> Self {
        let (mut lines, mut places) = (Vec::new(), HashMap::new());
        let contexts = contexts.iter().map(|context| {
            let Context { kind, lines: ran, opened, listed, subprocess } = context;
            let ran = ran.iter().map(|set| {
                *places.entry(set).or_insert_with(|| {
                    lines.push(set.clone());
                    lines.len() as u32 - 1
                })
            });
            CompactContext {
                kind: kind.clone(),
                lines: ran.collect(),
                opened: opened.clone(),
                listed: listed.clone(),
                subprocess: *subprocess,
            }
        });
        Self { contexts: contexts.collect(), lines, files: files.to_vec() }
    }

    /// `None` if an index leads nowhere.
    pub fn expand(self) -> Option<(Vec<RepoPath>, Vec<Context>)> {
        let Self { files, lines, contexts } = self;
        let contexts = contexts.into_iter().map(|context| {
            let CompactContext { kind, lines: ran, opened, listed, subprocess } = context;
            let ran = ran.iter().map(|at| lines.get(*at as usize).cloned());
            Some(Context { kind, lines: ran.collect::<Option<_>>()?, opened, listed, subprocess })
                .filter(|context| context.files().all(|at| (at as usize) < files.len()))
        });
        let contexts = contexts.collect::<Option<_>>()?;
        Some((files, contexts))
    }
}
