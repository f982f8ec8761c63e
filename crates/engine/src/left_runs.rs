//! Taking in the run files that a pytest out of reach left in `.knockon/runs`.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use knockon_failures::Project;
use knockon_model::{Files, Progress, Run, Scope, Warning};
use knockon_runner::pytest::{Omitted, RunFile, RunFileError, RunFileFault, Session, run_files};
use xxhash_rust::xxh3::Xxh3Default;

use crate::history::RunData;
use crate::ops::coverage::Known;
use crate::{Call, Door, Result, Workspace};

pub(crate) const LEFT_RUNS: &str = "runs";
const SET_ASIDE: &str = "damaged";
/// Where no lock tells, a writer that has been silent this long is taken for dead.
const SILENCE: Duration = Duration::from_secs(60 * 60);

impl Workspace {
    /// A file that cannot be taken in stays, and must not keep the history from being read.
    pub(crate) fn take_in_left_runs(&self) {
        let call = Call { workspace: self, door: Door::Http, progress: &Progress::default() };
        for path in self.left_runs("jsonl") {
            if let Err(error) = take_in(call, &path) {
                tracing::warn!("a pytest run is not recorded: {error}; {}", error.help);
            }
        }
    }

    /// One for each run that the history lacks. Call it after reading the history.
    pub(crate) fn left_run_warnings(&self) -> Vec<Warning> {
        let waiting = self.left_runs("jsonl").into_iter().map(|path| {
            let why = "pytest is still writing it, or knockon cannot read or remove it; wait for the tests to end, or delete the file";
            Warning::new("waiting_run", format!("the run in {} is not recorded yet: {why}", name(&path)))
        });
        let damaged = self.left_runs(SET_ASIDE).into_iter().map(|path| {
            let help = "delete the file, and run the tests again with this version's pytest plugin";
            Warning::new(
                "damaged_run",
                format!("{} could not be read, so its run is not recorded; {help}", name(&path)),
            )
        });
        waiting.chain(damaged).collect()
    }

    /// Files are removed from this folder, so a link to another is never followed.
    fn left_runs(&self, extension: &str) -> Vec<PathBuf> {
        let state = self.root.state_folder();
        let folder = state.join(LEFT_RUNS);
        if folder.is_symlink() || !folder.is_dir() || state.is_symlink() {
            return Vec::new();
        }
        run_files(&folder, extension).unwrap_or_else(|error| {
            tracing::warn!(".knockon/{LEFT_RUNS} cannot be read: {error}");
            Vec::new()
        })
    }
}

/// Processes that meet at one file all offer it to the store, which keeps one run for a digest.
/// So each of them answers with the run, and a crash before the removal adds nothing twice.
fn take_in(call: Call<'_>, path: &Path) -> Result<()> {
    let unreadable = |error: io::Error| RunFileError { name: name(path), fault: error.into() };
    let mut file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        file => file.map_err(unreadable)?,
    };
    // Asked first: a writer that ends between the reading and the asking would seem killed.
    let is_unlocked = file.try_lock_shared().is_ok();
    let about = file.metadata().map_err(unreadable)?;
    let is_silent = about.modified().is_ok_and(|at| at.elapsed().is_ok_and(|age| age > SILENCE));
    let run = match RunFile::parse(&name(path), &file) {
        Ok(run) => run,
        Err(error) => {
            if !matches!(error.fault, RunFileFault::Unreadable(_)) {
                gone_or(fs::rename(path, path.with_extension(SET_ASIDE))).map_err(unreadable)?;
            }
            return Err(error.into());
        }
    };
    let locked_on = run.as_ref().and_then(|run| run.start.locked_on.as_ref());
    let has_ended = run.as_ref().is_some_and(|run| run.end.is_some());
    let is_lock_telling = locked_on.is_some() && locked_on == this_system().as_ref();
    if !(has_ended || if is_lock_telling { is_unlocked } else { is_silent }) {
        return Ok(());
    }
    if let Some(run) = run {
        let mut digest = Xxh3Default::new();
        file.rewind().and_then(|()| io::copy(&mut file, &mut digest)).map_err(unreadable)?;
        let stamp = knockon_repo::stamp(&about).map_err(unreadable)?;
        let written = Timestamp::from_nanosecond(stamp.modified.min(stamp.changed).into());
        record(call, &run, written.unwrap_or_default(), digest.digest128())?;
    }
    drop(file);
    if let Err(error) = gone_or(fs::remove_file(path)) {
        tracing::warn!("{} is recorded, but cannot be removed: {error}", name(path));
    }
    Ok(())
}

fn record(call: Call<'_>, file: &RunFile, written: Timestamp, digest: u128) -> Result<()> {
    let checkout = call.checkout()?;
    let suites = knockon_runner::find_suites(&checkout);
    let folders = suites.suites.iter().map(|suite| suite.cwd.as_str());
    let hints: Vec<&str> = [""].into_iter().chain(folders).collect();
    let matcher = call.matcher(checkout.tree());
    let session =
        Session::of(file, &Project { files: &checkout, matcher: &matcher, hints: &hints }, false);
    if session.results.is_empty() && session.complete {
        return Ok(());
    }
    // A container's clock may be ahead, and its run must not vouch for later edits.
    let ended = session.ended.unwrap_or(written);
    let time = ended.min(written);
    let started = session.started.checked_sub(ended.duration_since(time)).unwrap_or_default();
    let run = Run {
        started: Some(started),
        scope: Scope::of(session.filters),
        complete: session.complete,
        assumed: true,
        ..call.workspace.new_run(time, &file.start.label)
    };
    let seen_until = i64::try_from(started.min(time).as_nanosecond()).unwrap_or_default();
    let manifest = call.manifest(&checkout, Some(seen_until));
    let (traces, lines) = session.traced.unzip();
    let (mut fresh, omitted) = (lines.unwrap_or_default(), Omitted::read(&checkout, &suites));
    fresh.files.retain(|path, _| !omitted.contains(path));
    let measured = Known { fresh, ..Known::default() };
    // Dated from the start, so that a report which the same pytest wrote is newer, and is used.
    let is_measured = !measured.fresh.files.is_empty();
    let mut coverage = is_measured.then(|| measured.for_history(&checkout, started.min(time)));
    if let Some(new) = &mut coverage {
        new.seen.contents.retain(|path, content| manifest.get(path) == Some(*content));
    }
    let (results, lists, traces) = (session.results, session.lists, Vec::from_iter(traces));
    let digest = Some(format!("{digest:032x}"));
    let data = RunData { run, manifest, results, lists, digest, coverage, traces, inputs: None };
    call.record(&mut call.workspace.open_history()?, &checkout, data).map(drop)
}

/// As the plugin names it. Containers share it with their host, and virtual machines do not.
fn this_system() -> Option<String> {
    if cfg!(target_os = "macos") {
        return Some("macos".to_owned());
    }
    Some(fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?.trim().to_owned())
}

/// Another process may have been quicker.
fn gone_or(result: io::Result<()>) -> io::Result<()> {
    result
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn name(path: &Path) -> String {
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    format!(".knockon/{LEFT_RUNS}/{}", file.escape_debug())
}
