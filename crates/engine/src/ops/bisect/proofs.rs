//! The causes that were proven, each kept for as long as the files that its test may use are unchanged.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use knockon_insight::bisect::Usage;
use knockon_insight::{Project, Suspect};
use knockon_model::{Evidence, FailureRecord, Manifest, RepoPath};
use serde::{Deserialize, Serialize};

use super::answer::{Commit, EditedLines};
use crate::Call;

pub(crate) const PROOFS: &str = "proofs.json";
/// Of a long cause, so many places are suspects.
const MOST_PLACES: usize = 5;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Proofs {
    /// Content for which they all hold.
    manifest: Manifest,
    /// By the failure's id.
    all: BTreeMap<String, Proof>,
}

#[derive(Serialize, Deserialize)]
struct Proof {
    edits: Vec<EditedLines>,
    commit: Option<String>,
}

/// The project as it is.
#[derive(Clone, Copy)]
pub(crate) struct Today<'a> {
    pub project: Project<'a>,
    pub evidence: &'a Evidence,
    pub manifest: &'a Manifest,
}

impl Proofs {
    pub fn load(call: Call<'_>) -> Self {
        call.workspace.cached_json(PROOFS).unwrap_or_default()
    }

    /// Those of `open` failures that hold today.
    pub(super) fn load_valid(call: Call<'_>, today: Today<'_>, open: &[FailureRecord]) -> Self {
        let mut known = Self::load(call);
        let valid: Vec<_> = open.iter().filter(|it| known.valid(today, it).is_some()).collect();
        let all = valid.into_iter().filter_map(|record| known.all.remove_entry(&record.id));
        Self { all: all.collect(), manifest: today.manifest.clone() }
    }

    pub(super) fn save(&self, call: Call<'_>) {
        call.workspace.cache_json(PROOFS, self);
    }

    pub(super) fn add(
        &mut self,
        record: &FailureRecord,
        edits: &[EditedLines],
        commits: &[Commit],
    ) {
        let commit = commits.first().map(|it| it.id.clone());
        self.all.insert(record.id.clone(), Proof { edits: edits.to_vec(), commit });
    }

    pub(super) fn remove(&mut self, record: &FailureRecord) {
        self.all.remove(&record.id);
    }

    fn valid(&self, today: Today<'_>, record: &FailureRecord) -> Option<&Proof> {
        let proof = self.all.get(&record.id).filter(|_| !record.trail.flaky)?;
        let usage = LazyCell::new(|| Usage::of(today.project, today.evidence, record));
        let matters = |path: &RepoPath| {
            let is_report = today.evidence.all_runs().any(|run| run.reports.contains(path));
            !is_report && (proof.edits.iter().any(|it| it.path == *path) || usage.may_use(path))
        };
        (!self.manifest.differences(today.manifest).iter().any(matters)).then_some(proof)
    }

    /// The first line of each edit that is proven to break the test on today's files.
    pub fn suspects(&self, today: Today<'_>, record: &FailureRecord) -> Vec<Suspect> {
        let Some(proof) = self.valid(today, record) else { return Vec::new() };
        let places = proof.edits.iter().flat_map(|EditedLines { path, lines }| {
            let firsts = lines.ranges().iter().map(|(first, _)| *first);
            firsts.chain(lines.is_empty().then_some(1)).map(move |line| (path, line))
        });
        let what = if places.clone().count() > 1 { "this edit and others" } else { "this edit" };
        let commit =
            proof.commit.as_ref().map(|id| format!(", of commit {id:.7},")).unwrap_or_default();
        let why = format!("proven: with {what}{commit} undone, the test passes");
        let suspect = |(path, line)| Suspect::proven(today.project, path, line, why.clone());
        places.take(MOST_PLACES).map(suspect).collect()
    }
}
