//! Traces as they are stored and exported. Most tests run the same lines of most files, so each
//! set of lines is written once, and shared in memory when it is read.

use std::collections::HashMap;

use knockon_model::{Context, ContextKind, LineSet, RepoPath, TestId, TestTrace, Traces};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(crate) struct CompactTraces {
    files: Vec<RepoPath>,
    lines: Vec<(u32, LineSet)>,
    contexts: Vec<CompactContext>,
    tests: Vec<TestTrace>,
    collected: Vec<TestId>,
    partly_collected: Vec<RepoPath>,
    packages: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct CompactContext {
    kind: ContextKind,
    /// Indexes into [`CompactTraces::lines`].
    lines: Vec<u32>,
    opened: Vec<u32>,
    listed: Vec<RepoPath>,
    subprocess: bool,
}

impl CompactTraces {
    pub fn of(traces: &Traces) -> Self {
        let Traces { files, contexts, tests, collected, partly_collected, packages } = traces;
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
        Self {
            contexts: contexts.collect(),
            lines,
            files: files.clone(),
            tests: tests.clone(),
            collected: collected.clone(),
            partly_collected: partly_collected.clone(),
            packages: *packages,
        }
    }

    /// The collected tests first, in their order.
    pub fn ids_mut(&mut self) -> impl Iterator<Item = &mut TestId> {
        self.collected.iter_mut().chain(self.tests.iter_mut().map(|test| &mut test.id))
    }

    /// `None` if an index leads nowhere.
    pub fn expand(self) -> Option<Traces> {
        let Self { files, lines, contexts, tests, collected, partly_collected, packages } = self;
        let contexts = contexts.into_iter().map(|context| {
            let CompactContext { kind, lines: ran, opened, listed, subprocess } = context;
            let ran = ran.iter().map(|at| lines.get(*at as usize).cloned());
            Some(Context { kind, lines: ran.collect::<Option<_>>()?, opened, listed, subprocess })
        });
        let contexts = contexts.collect::<Option<_>>()?;
        Some(Traces { files, contexts, tests, collected, partly_collected, packages })
            .filter(Traces::is_sound)
    }
}
