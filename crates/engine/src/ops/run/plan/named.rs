//! What `--test` makes of each suite.

use std::collections::BTreeSet;

use knockon_insight::Project;
use knockon_model::{Evidence, Suite, TestId, text};
use knockon_runner::{LeftOut, Narrowing, runner_of};

use super::subset::SuitePlan;
use crate::{Call, Error, Result};

/// Replaces each of `plans`, which are those of `--affected`.
pub(super) fn narrow(
    call: Call<'_>,
    named: &[TestId],
    suites: &[Suite],
    plans: &mut [SuitePlan],
) -> Result<()> {
    let (snapshot, evidence) = (call.whole_snapshot()?, call.workspace.evidence()?);
    let project = snapshot.project();
    let files = project.suites.suites.iter().flat_map(|suite| &suite.tests);
    let files: BTreeSet<_> = files.map(|file| project.tree().path(*file).as_str()).collect();
    let is_known = |id: &TestId| {
        files.contains(id.file())
            && (id.is_file() || tests_in(&evidence, id.file()).any(|test| id.includes(test)))
    };
    if let Some(unknown) = named.iter().find(|id| !is_known(id)) {
        let help =
            "give its path from the project's root; for a test that has never run, name its file";
        return Err(Error::new("UNKNOWN_TEST", format!("no test is known as {unknown}"), help));
    }
    for (suite, plan) in suites.iter().zip(plans) {
        if let Some(suite) = project.suites.suites.iter().find(|it| it.name == suite.name) {
            let still_failing = std::mem::take(&mut plan.still_failing);
            *plan = plan_for(project, &evidence, suite, named, plan);
            plan.still_failing = still_failing;
        }
    }
    Ok(())
}

fn plan_for(
    project: Project<'_>,
    evidence: &Evidence,
    suite: &Suite,
    named: &[TestId],
    affected: &SuitePlan,
) -> SuitePlan {
    let (tree, narrowing) = (project.tree(), runner_of(suite).narrowing());
    let can_leave_out = |test: &TestId| match narrowing {
        Narrowing::LeavesOutTests => true,
        // In JavaScript a test may rely on others of its file, which are then selected with it.
        Narrowing::LeavesOutFiles => runner_of(suite).skips_tests() && affected.leaves_out(test),
        Narrowing::NamesFiles => false,
    };
    let (mut left_out, mut kept, mut others) = (LeftOut::default(), Vec::new(), Vec::new());
    for &file in &suite.tests {
        let path = tree.path(file);
        let own: Vec<_> = named.iter().filter(|id| id.file() == path.as_str()).collect();
        if own.is_empty() {
            left_out.files.insert(path.clone());
            others.push(file);
            continue;
        }
        kept.push(file);
        let unnamed =
            tests_in(evidence, path).filter(|test| !own.iter().any(|id| id.includes(test)));
        left_out.tests.extend(unnamed.filter(|test| can_leave_out(test)).cloned());
    }
    let mut not_imported = BTreeSet::new();
    if narrowing == Narrowing::LeavesOutTests && !kept.is_empty() {
        let needed = knockon_insight::files_to_import(project, evidence, suite, &kept);
        others.retain(|file| !needed.contains(file));
        not_imported.extend(others.into_iter().map(|file| tree.path(file).clone()));
    }
    let note =
        format!("the named tests of {} are in {}", suite.name, text::count(kept.len(), "file"));
    SuitePlan::leaving_out(left_out, not_imported, (!kept.is_empty()).then_some(note))
}

fn tests_in<'a>(evidence: &'a Evidence, file: &str) -> impl Iterator<Item = &'a TestId> + use<'a> {
    let start = format!("{file}::");
    let from_there = evidence.tests.range(TestId(start.clone())..).map(|(id, _)| id);
    from_there.take_while(move |id| id.as_str().starts_with(&start))
}
