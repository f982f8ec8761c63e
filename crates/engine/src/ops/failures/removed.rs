//! Failures whose tests were deleted or renamed, so that no pass will ever resolve them.

use knockon_model::{FailureRecord, FailureStatus, Files, text};
use knockon_store::{NewRun, Store};
use rustc_hash::FxHashSet;

use crate::{Result, Workspace};

/// Closes each open failure whose file ran without its test in `new`, which is already recorded.
pub(crate) fn close(store: &mut Store, files: &dyn Files, new: NewRun<'_>) -> Result<()> {
    let traces = new.traces.map(|it| &it.traces);
    let collected = traces.iter().flat_map(|it| &it.collected);
    let ids = collected.clone().chain(new.results.iter().map(|it| &it.id)).map(|it| it.as_str());
    // A failure may be registered without its parameters.
    let present: FxHashSet<_> = ids.flat_map(|id| [id.split('[').next(), Some(id)]).collect();
    let collected: FxHashSet<_> = collected.map(|id| id.as_str().split("::").next()).collect();
    let passed_or_failed = new.results.iter().filter(|it| it.id.as_str().contains("::"));
    let ran: FxHashSet<_> = passed_or_failed.filter_map(|it| it.file.as_ref()).collect();
    let registered = store.registered_runs()?;
    let is_removed = |record: &FailureRecord| {
        let Some((file, (_, names))) =
            record.test_file.as_ref().zip(record.test.as_str().split_once("::"))
        else {
            return false;
        };
        let is_listed = collected.contains(&Some(file.as_str()))
            && traces.is_some_and(|it| !it.partly_collected.contains(file));
        // Without a list of the file's tests, a filter may have left this one out.
        let name = names.split(['[', '/', '#']).next().and_then(|it| it.rsplit("::").next());
        let is_unnamed = || {
            let text = files.text(file).unwrap_or_default();
            // A title may be put together at run time, so only a function's name can be missed.
            !names.contains(' ')
                && ran.contains(file)
                && !text::holds_name(&text, name.unwrap_or(names))
        };
        // A name that was only typed in may never have been a test's.
        (record.trail.passed_in.is_some() || !registered.contains(&record.trail.failed_in))
            && record.last_seen <= new.run.content_time()
            && record.label == new.run.label
            && !present.contains(&Some(record.test.as_str()))
            && (is_listed || (new.run.complete && is_unnamed()))
    };
    let open = store.failures(&[FailureStatus::New, FailureStatus::InProgress])?;
    for record in open.into_iter().filter(is_removed) {
        store.close_as_removed(&record.id, new.run.time)?;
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
