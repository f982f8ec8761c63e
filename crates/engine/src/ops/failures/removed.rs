//! Failures whose tests were deleted or renamed, so that no pass will ever resolve them.

use knockon_model::{FailureRecord, FailureStatus, Files, TestList, text};
use knockon_store::{NewRun, Store};
use rustc_hash::FxHashSet;

use crate::{Result, Workspace};

/// Closes each open failure whose file ran without its test in `new`, which is already recorded.
pub(crate) fn close(
    workspace: &Workspace,
    store: &mut Store,
    files: &dyn Files,
    new: NewRun<'_>,
) -> Result<()> {
    let listed = new.lists.iter().flat_map(|list| &list.tests);
    let ids = listed.chain(new.results.iter().map(|result| &result.id));
    // A failure may be registered without its parameters.
    let present: FxHashSet<_> = ids.flat_map(|id| [id.as_str(), id.without_parameters()]).collect();
    let ran: FxHashSet<_> =
        new.results.iter().filter(|it| !it.id.is_file()).map(|it| it.id.file()).collect();
    let is_missing = |FailureRecord { test, test_file, label, last_seen, .. }: &FailureRecord| {
        let Some(file) = test_file.as_ref().filter(|_| !test.is_file()) else { return false };
        // Without a list of the file's tests, a filter may have left this one out. A title may be
        // put together at run time, so only a function's name can be missed in the text.
        let name = test.name().split('/').next().unwrap_or_default();
        let is_unnamed = || {
            !name.contains(' ') && !text::holds_name(&files.text(file).unwrap_or_default(), name)
        };
        (*last_seen <= new.run.content_time() && *label == new.run.label)
            && !present.contains(test.as_str())
            && (new.lists.iter().any(|list| list.file == *file)
                || (new.run.complete && ran.contains(file.as_str()) && is_unnamed()))
    };
    for record in store
        .failures(&[FailureStatus::New, FailureStatus::InProgress])?
        .into_iter()
        .filter(is_missing)
    {
        let evidence = workspace.evidence_in(store)?;
        let Some(failed) = evidence.runs.get(&record.trail.failed_in) else { continue };
        // A name that was only typed in may never have been a test's.
        let was_a_test = !failed.about.registered || record.trail.passed_in.is_some();
        // On the same content, a missing test depends on the environment, unless it has another id.
        let cases = |list: &TestList| {
            list.tests
                .iter()
                .filter(|it| it.without_parameters() == record.test.without_parameters())
                .count()
        };
        let lists = evidence.lists.get(record.test.file()).into_iter().flatten();
        let had: usize = lists
            .filter(|it| it.runs.contains(record.trail.failed_in))
            .map(|it| cases(&it.value))
            .sum();
        let is_edited = failed.content.is_none()
            || failed.content != new.manifest.digest(&store.report_paths()?);
        if was_a_test && (is_edited || had == new.lists.iter().map(cases).sum::<usize>()) {
            store.close_as_removed(&record.id, new.run.time)?;
        }
    }
    Ok(())
}

impl Workspace {
    /// Open failures first, then the most recently seen.
    pub(crate) fn failures(&self, with_resolved: bool) -> Result<Vec<FailureRecord>> {
        let all = [FailureStatus::New, FailureStatus::InProgress, FailureStatus::Resolved];
        let statuses = if with_resolved { &all[..] } else { &all[..2] };
        let Some(store) = self.history()? else { return Ok(Vec::new()) };
        let mut records = store.failures(statuses)?;
        records.iter_mut().for_each(|record| self.close_if_file_is_gone(record));
        records.retain(|record| statuses.contains(&record.status));
        records.sort_by_key(|record| record.status == FailureStatus::Resolved);
        Ok(records)
    }

    /// This is not stored, so that the failure is open again on a branch that has the file.
    pub(crate) fn close_if_file_is_gone(&self, record: &mut FailureRecord) {
        let is_gone = |file: &str| self.root.absolute(file).try_exists().is_ok_and(|it| !it);
        let is_open = record.status != FailureStatus::Resolved;
        if is_open && record.test_file.as_deref().is_some_and(is_gone) {
            (record.status, record.trail.removed) = (FailureStatus::Resolved, true);
        }
    }
}
