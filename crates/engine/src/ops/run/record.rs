//! Judges whether a run is whole, and puts it in the history.

use std::collections::HashSet;
use std::path::Path;

use knockon_model::{Counts, FailureStatus, RepoPath, Run, Runner, Warning, text};
use knockon_store::{NewRun, Store};

use super::gather::{Gathered, gather};
use super::{Ended, Exit, Job, Ran, Ready};
use crate::ops::failures::removed;
use crate::{Call, Result};

pub fn record(call: Call<'_>, ended: Ended) -> Result<Ran> {
    let Ready { job, launch, told, before } = &ended.ready;
    let before = before.as_ref().map_err(Clone::clone)?;
    let mut found = gather(call, job, launch, before);
    let counts = Counts::of(&found.results);
    let mut ran = Ran::of(job, Some(ended.exit));
    ran.warnings.extend(launch.notes.iter().map(|note| Warning::new("runner", note)));
    ran.warnings.append(&mut found.warnings);
    ran.warnings.append(&mut found.coverage.warnings);

    let is_measured = !found.coverage.sources.is_empty() || found.coverage.files().next().is_some();
    let gap = gap(&ended, &found, counts);
    let unheeded = told.unheeded(job, &found.results, found.has_pytest);
    let is_narrowed = job.choice.is_some() && unheeded.is_none();
    let shard = job.choice.as_ref().and_then(|choice| Some(choice.shard.as_ref()?.0.clone()));
    ran.warnings.extend(unheeded.filter(|_| ended.stop().is_none()));
    ran.files = found.results.iter().filter_map(|result| result.file.clone()).collect();
    if found.results.is_empty() {
        // These start even if all is left out, and may then report nothing.
        let is_script = matches!(launch.runner, Some(Runner::Jest | Runner::Vitest));
        let may_be_idle = found.has_pytest || (is_script && !launch.results.is_empty());
        let is_empty = is_narrowed && gap.is_none() && (may_be_idle || !ended.ready.has_work());
        ran.warnings.push(match is_empty {
            true => Warning::new("empty_selection", "no selected test was left to run"),
            false => no_results(job, &found),
        });
        // A crash puts earlier passes in doubt, and a split is whole only with its empty shards.
        let is_worth_keeping = shard.is_some() || (!is_empty && (is_measured || gap.is_some()));
        if !is_worth_keeping {
            return Ok(ran);
        }
    }
    if let Some(gap) = &gap {
        let loss = if counts.passed > 0 { ", so `check` does not count its passes" } else { "" };
        let message = format!("the run is incomplete{loss}: {gap}");
        ran.warnings.push(Warning::new("incomplete", message));
    }

    let mut coverage = is_measured.then(|| found.coverage.for_history(&before.files, ended.time));
    // After the line hashes were taken, so that an edit made meanwhile is seen too.
    let (manifest, mut edited) = before.seen();
    if let Some(new) = &mut coverage {
        new.seen.contents.retain(|path, _| edited.binary_search(path).is_err());
        ran.measured_files = new.seen.coverage.files.len();
    }
    edited.retain(|path| !found.reports.contains(path));
    ran.warnings.extend(edited_meanwhile(&edited));

    let run = Run {
        id: uuid::Uuid::new_v4().to_string(),
        time: ended.time,
        started: Some(before.time),
        commit: before.commit.clone(),
        label: job.label.clone(),
        complete: gap.is_none(),
        assumed: false,
        registered: false,
        shard,
        reports: found.reports.into_iter().collect(),
        counts,
    };
    call.progress.begin("Recording the run", 0);
    let mut store = call.workspace.history_for_writing()?;
    let traces = crate::traces::for_history(&store, found.traces, &manifest, &before.files)?;
    let was_open = open_failures(&store)?;
    let new = NewRun {
        run: &run,
        manifest: &manifest,
        results: &found.results,
        digest: None,
        coverage: coverage.as_ref(),
        traces: traces.as_ref(),
    };
    store.record(new)?;
    let resolved = was_open.difference(&open_failures(&store)?).count();
    removed::close(&mut store, &before.files, new)?;
    Ok(Ran { run: Some(run.id), complete: run.complete, counts, resolved, ..ran })
}

/// Why the results cannot be taken for all that the command set out to test.
fn gap(ended: &Ended, found: &Gathered, counts: Counts) -> Option<String> {
    let unexplained = match ended.exit {
        Exit::Status(101) if counts.passed > 0 && ended.ready.launch.doctests.is_some() => {
            Some("the doctests failed".to_owned())
        }
        Exit::Status(status) if status != 0 && counts.failed == 0 => {
            Some(format!("the command exited with status {status}, though no test failed"))
        }
        _ => None,
    };
    let stopped = ended.stop().map(|signal| {
        let name = signal_hook::low_level::signal_name(signal);
        format!("it was stopped by {}", name.map_or(format!("signal {signal}"), str::to_owned))
    });
    stopped.or_else(|| ended.lost_output.clone()).or_else(|| found.gap.clone()).or(unexplained)
}

fn no_results(job: &Job, found: &Gathered) -> Warning {
    let names_pytest = job.command.iter().any(|word| Path::new(word).ends_with("pytest"));
    let message = if found.has_runner {
        "the runner reported no test; see its output above"
    } else if job.command.iter().any(|word| word.to_string_lossy().starts_with("--ds=")) {
        "pytest ran no test; `--ds` needs `pip install pytest-django`, or record with \
         `knockon run -- python manage.py test`"
    } else if names_pytest {
        "pytest ran no test, or ran out of reach; for a container, see `knockon plugin --help`"
    } else {
        "the command wrote no test report; have it write JUnit XML inside the project"
    };
    Warning::new("no_results", message)
}

fn edited_meanwhile(edited: &[RepoPath]) -> Option<Warning> {
    let first = edited.first()?;
    let files = match edited.len() - 1 {
        0 => first.to_string(),
        more => format!("{first} and {}", text::count(more, "other file")),
    };
    let message = format!(
        "{files} changed during the run, so tests that depend on it must run again; \
         if the tests write it, add it to .gitignore"
    );
    Some(Warning::new("edited_during_run", message).at(first))
}

fn open_failures(store: &Store) -> Result<HashSet<String>> {
    let open = store.failures(&[FailureStatus::New, FailureStatus::InProgress])?;
    Ok(open.into_iter().map(|record| record.id).collect())
}
