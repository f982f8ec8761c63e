//! The state of `.knockon/`, and the age of what it knows.

use std::{fs, io};

use jiff::Timestamp;
use knockon_model::text::count;
use knockon_model::{Files, WholeRun};

use super::{Diagnosis, Level};
use crate::ops::coverage::how_to_measure;
use crate::{Call, Result};

/// Older evidence is a warning, once the files have moved on.
const OLD_DAYS: i64 = 14;
const RECORD: &str = "run `knockon run`";

/// Whether the history can be read.
pub(super) fn store(call: Call<'_>, found: &mut Diagnosis) -> bool {
    let workspace = call.workspace;
    let writable = workspace.create_state_folder().and_then(|state| {
        tempfile::tempfile_in(&state)?;
        Ok(state)
    });
    match writable {
        Err(error) => {
            let message = format!("nothing can be recorded in .knockon: {error}");
            found.add("store", Level::Problem, message, "make it a folder that you may write to");
        }
        Ok(state) => match try_cache(&state.join("cache")) {
            Ok(()) => found.ok("store", ".knockon and its cache can be written"),
            Err(error) => {
                let message = format!("no cache can be kept, so every call is slow: {error}");
                found.add("store", Level::Warning, message, "delete .knockon/cache");
            }
        },
    }
    let readable = database(call, found).map_err(|error| found.fail("store", error)).is_ok();
    let fix = "wait for the tests to end, or delete that file from .knockon/runs";
    found.warn("store", &workspace.left_run_warnings(), fix);
    readable
}

fn try_cache(folder: &std::path::Path) -> io::Result<()> {
    if folder.is_symlink() {
        return Err(io::Error::other("its folder is a link"));
    }
    fs::create_dir_all(folder)?;
    tempfile::tempfile_in(folder).map(drop)
}

fn database(call: Call<'_>, found: &mut Diagnosis) -> Result<()> {
    let Some(store) = call.workspace.history()? else { return Ok(()) };
    let (format, runs) =
        (store.verify()?, count(call.workspace.evidence_in(&store)?.runs.len(), "run"));
    if store.is_read_only()? {
        let message = "history.db is read-only, so no run can be recorded";
        found.add("store", Level::Problem, message, "make .knockon/history.db writable");
    } else {
        found.ok("store", format!("history.db is intact: format {format}, {runs}"));
    }
    Ok(())
}

pub(super) fn evidence(call: Call<'_>, files: &dyn Files, found: &mut Diagnosis) {
    if let Err(error) = judge(call, files, found) {
        found.fail("evidence", error);
    }
}

fn judge(call: Call<'_>, files: &dyn Files, found: &mut Diagnosis) -> Result<()> {
    let evidence = call.workspace.evidence()?;
    let Some(WholeRun { run: newest, .. }) = WholeRun::all(evidence.all_runs()).into_iter().next()
    else {
        let message = "no test result is recorded, so tests are selected by imports alone";
        found.add("evidence", Level::Note, message, RECORD);
        return Ok(());
    };
    let number =
        evidence.runs.iter().max_by_key(|(_, run)| run.about.time).map_or(0, |(number, _)| *number);
    let reports = call
        .workspace
        .history()?
        .map(|store| store.report_paths())
        .transpose()?
        .unwrap_or_default();
    let changed = evidence.manifest(number).differences(&call.manifest(files, None));
    let changed = changed.iter().filter(|path| !reports.contains(*path)).count();
    let results = format!("the newest results are {} old", age(newest.time));
    let since = format!("{results}, and {} changed since", count(changed, "file"));
    if !newest.complete {
        let message = format!("{results}, but a run was cut short, so its passes do not count");
        found.add("evidence", Level::Warning, message, RECORD);
    } else if changed == 0 {
        found.ok("evidence", format!("{results}, and no file changed since"));
    } else if hours_since(newest.time) >= OLD_DAYS * 24 {
        found.add("evidence", Level::Warning, since, RECORD);
    } else {
        found.ok("evidence", since);
    }
    match &evidence.audit {
        audit if audit.runs == 0 => {}
        audit if audit.missed == 0 => found.ok("evidence", format!("audit: {audit}")),
        audit => {
            let fix = "unless those tests fail by chance, add their files to `tests.always` in knockon.toml";
            found.add("evidence", Level::Note, format!("audit: {audit}"), fix);
        }
    }
    match evidence.runs.values().filter_map(|run| run.measured_at).max() {
        Some(time) => found.ok("evidence", format!("the newest coverage is {} old", age(time))),
        None => {
            let message =
                "no run has recorded coverage, which knockon needs to find untested lines";
            let fix = how_to_measure(&knockon_runner::find_suites(files), |_| true);
            found.add("evidence", Level::Note, message, fix);
        }
    }
    Ok(())
}

fn hours_since(time: Timestamp) -> i64 {
    Timestamp::now().duration_since(time).as_hours()
}

fn age(time: Timestamp) -> String {
    match usize::try_from(hours_since(time)).unwrap_or(0) {
        0 => "under an hour".to_owned(),
        hours @ 1..48 => count(hours, "hour"),
        hours => count(hours / 24, "day"),
    }
}
