//! Shares evidence among the worktrees of a repository.
//!
//! Each keeps a history of its own, so that agents do not wait for each other and a failure stays
//! where it happened. Before it selects, a worktree takes over another's runs up to the one whose
//! content is nearest to its own. Those on the other's further edits would be of no use.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use knockon_model::{Evidence, Files, Input, InputKind, Manifest, RunNumber};
use knockon_repo::Root;
use knockon_store::Store;
use serde::{Deserialize, Serialize};

use crate::workspace::HISTORY;
use crate::{Call, Result};

const LOOKS: &str = "worktrees.json";

/// What was found when another worktree's history was last looked at.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Look {
    /// Of that history, and of where `HEAD` stood here.
    state: (i64, Option<i64>),
    /// The runs that were taken, which pruning may have dropped since.
    taken: BTreeSet<String>,
    /// The contents of those that were not.
    passed_over: BTreeSet<u64>,
}

impl Call<'_> {
    /// Another worktree's history only saves work, so one that cannot be read is passed over.
    pub(crate) fn adopt_runs_of_other_worktrees(&self, files: &dyn Files) {
        let mut others = self.workspace.root.other_worktrees();
        others.retain(|other| other.state_folder().join(HISTORY).is_file());
        if others.is_empty() {
            return;
        }
        let has_history = self.workspace.root.state_folder().join(HISTORY).is_file();
        let before: Option<BTreeMap<PathBuf, Look>> =
            self.workspace.cached_json(LOOKS).filter(|_| has_history);
        let before = before.unwrap_or_default();
        let (today, mut looks) = (self.manifest(files, None), BTreeMap::new());
        for other in &others {
            let last = before.get(other.path()).cloned().unwrap_or_default();
            match self.look_at(other, &today, last) {
                Ok(look) => _ = looks.insert(other.path().to_owned(), look),
                Err(error) => {
                    tracing::debug!("{} was passed over: {error}", other.path().display())
                }
            }
        }
        if looks != before {
            self.workspace.cache_json(LOOKS, &looks);
        }
    }

    fn look_at(&self, other: &Root, today: &Manifest, last: Look) -> Result<Look> {
        let Some(store) = Store::open_existing(&other.state_folder().join(HISTORY))? else {
            return Ok(last);
        };
        let state =
            (store.evidence_digest()?.unwrap_or_default(), self.workspace.root.head_moved());
        let content = today.digest(&store.report_paths()?);
        if state == last.state && content.is_none_or(|it| !last.passed_over.contains(&it)) {
            return Ok(last);
        }
        let (theirs, ours) = (store.evidence()?, self.workspace.evidence()?);
        let known: BTreeSet<_> = ours.all_runs().map(|run| &run.id).chain(&last.taken).collect();
        let nearest = nearest_run(&theirs, today);
        let until = nearest
            .filter(|(distance, _)| nearest_run(&ours, today).is_none_or(|own| *distance <= own.0));
        let is_known = |number: &RunNumber| known.contains(&theirs.run(*number).id);
        let (held, passed_over): (BTreeSet<_>, BTreeSet<_>) = (theirs.runs.keys().copied())
            .partition(|it| is_known(it) || until.is_some_and(|(_, last)| *it <= last));
        // A crash or a failure that was typed in says nothing of this worktree.
        let is_of_use = |it: &RunNumber| theirs.run(*it).complete && !theirs.run(*it).registered;
        let new: BTreeSet<_> =
            held.iter().copied().filter(|it| !is_known(it) && is_of_use(it)).collect();
        if !new.is_empty() {
            let rename = |input| seen_from(self.workspace.root(), other.path(), input);
            self.workspace.history_for_writing()?.adopt((&store, &theirs), &new, rename)?;
        }
        Ok(Look {
            state,
            taken: held.iter().map(|it| theirs.run(*it).id.clone()).collect(),
            passed_over: passed_over.iter().filter_map(|it| theirs.runs[it].content).collect(),
        })
    }
}

/// The newest of the runs that saw the fewest files differ from today's, and how many those are.
fn nearest_run(evidence: &Evidence, today: &Manifest) -> Option<(usize, RunNumber)> {
    let mut contents = BTreeSet::new();
    let distinct = evidence
        .runs
        .iter()
        .rev()
        .filter(|(_, run)| run.content.is_none_or(|it| contents.insert(it)));
    let distance = |number| evidence.manifest(number).differences(today).len();
    distinct.map(|(number, _)| (distance(*number), *number)).min_by_key(|(distance, _)| *distance)
}

/// A worktree with no Python environment of its own can only use the other's.
fn seen_from(own: &Path, other: &Path, input: Input) -> Input {
    let is_borrowed = input.kind == InputKind::Packages
        && !input.name.ends_with("node_modules")
        && !own.join(&input.name).exists();
    let borrowed = other.join(&input.name);
    if is_borrowed { input.kind.of(borrowed.to_string_lossy().replace('\\', "/")) } else { input }
}
