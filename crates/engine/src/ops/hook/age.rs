//! Where an agent's change begins, and whether a failure is older.

use std::collections::BTreeSet;

use jiff::Timestamp;
use knockon_model::{ContentId, Evidence, Outcome, RepoPath, RunNumber, TestId};
use knockon_repo::Git;

use crate::ops::check::Check;
use crate::{Call, Result};

const MOST_COMMITS: usize = 200;

/// On the default branch, `check` counts only what is not committed, and an agent may commit there.
/// Its change then begins before the commits that were made since its session began.
pub(super) fn before_own_commits(
    call: Call<'_>,
    answer: &Check,
    began: Timestamp,
) -> Option<String> {
    let git = Git::open(&call.workspace.root)?;
    (git.head().ok()?.as_deref() == base_of(answer)).then_some(())?;
    git.before_own_commits(began.as_second(), MOST_COMMITS).ok()?
}

pub(super) fn base_of(answer: &Check) -> Option<&str> {
    answer.base.as_ref()?.commit.as_deref()
}

pub(super) fn changed_paths(answer: &Check) -> impl Iterator<Item = &RepoPath> {
    answer.changed.iter().flat_map(|file| file.from.iter().chain([&file.path]))
}

/// The recorded runs that saw all files as the base has them.
pub(super) fn runs_of_base(call: Call<'_>, answer: &Check) -> Result<BTreeSet<RunNumber>> {
    let (Some(git), Some(base)) = (Git::open(&call.workspace.root), base_of(answer)) else {
        return Ok(BTreeSet::new());
    };
    let paths: Vec<_> = changed_paths(answer).cloned().collect();
    let contents = git.contents(base, &paths)?;
    let contents: Vec<_> = contents.iter().map(|it| it.as_deref().map(ContentId::of)).collect();
    let (evidence, today) = (call.workspace.evidence()?, call.manifest(&call.checkout()?, None));
    // A submodule has no content that could be compared.
    if paths.iter().zip(&contents).any(|(path, it)| it.is_none() && today.get(path).is_none()) {
        return Ok(BTreeSet::new());
    }
    let reports = call.workspace.history()?.map(|store| store.report_paths()).transpose()?;
    let is_excused = |path: &RepoPath| {
        paths.contains(path)
            || reports.as_ref().is_some_and(|it| it.contains(path))
            || knockon_insight::is_by_product(path)
    };
    let is_of_base = |run: &RunNumber| {
        paths.iter().zip(&contents).all(|(path, it)| evidence.content(path, *run) == *it)
            && evidence.manifest(*run).differences(&today).iter().all(is_excused)
    };
    Ok(evidence.runs.keys().copied().filter(is_of_base).collect())
}

/// Of the newest of `runs` that ran the test.
pub(super) fn outcome_in(
    evidence: &Evidence,
    runs: &BTreeSet<RunNumber>,
    test: &TestId,
) -> Option<Outcome> {
    Some(evidence.tests.get(test)?.results.iter().find(|it| runs.contains(&it.run))?.outcome)
}
