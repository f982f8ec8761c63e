//! The recorded runs: listing, pruning, and carrying them between machines. For the command line.

use std::io;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use knockon_model::{Audit, Warning, WholeRun};
use knockon_store::{Export, ExportFault, Retention, Store};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Answer, Call, Error, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct RunList {
    pub total: usize,
    /// Newest first. The shards of one split are one run.
    pub runs: Vec<WholeRun>,
    /// What `run --affected` would have done in place of the whole runs, pruned ones included.
    pub audit: Audit,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Exported {
    pub path: String,
    pub runs: usize,
    pub bytes: u64,
}

/// Each shard counts as one.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ImportedRuns {
    pub imported: usize,
    pub already_imported: usize,
    pub warnings: Vec<Warning>,
}

#[derive(Debug)]
pub struct PruneInput {
    /// The newest runs to keep, needed or not.
    pub keep: u32,
    pub snapshot_days: u16,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Pruned {
    pub pruned: usize,
    pub kept: usize,
    pub pruned_snapshots: usize,
}

impl Answer for RunList {
    const LISTS: &'static [&'static str] = &["runs"];
}
impl Answer for Exported {}
impl Answer for ImportedRuns {}
impl Answer for Pruned {}

pub fn list(call: Call<'_>, (): ()) -> Result<RunList> {
    let evidence = call.workspace.evidence()?;
    let runs = WholeRun::all(evidence.all_runs());
    Ok(RunList { total: runs.len(), runs, audit: evidence.audit.clone() })
}

fn whole_runs(store: &Store) -> Result<Vec<WholeRun>> {
    Ok(WholeRun::all(store.evidence()?.all_runs()))
}

pub fn export(call: Call<'_>, file: PathBuf) -> Result<Exported> {
    let path = file.to_string_lossy().into_owned();
    let unwritable = |error: io::Error| {
        let message = format!("the runs cannot be written to {path}: {error}");
        let help = "name a file in a folder that you may write to, on a disk with free space";
        Error::new("EXPORT_UNWRITABLE", message, help)
    };
    let runs = list(call, ())?.total;
    let Some(mut store) = call.workspace.history()?.filter(|_| runs > 0) else {
        return Err(Error::new("NO_RUNS", "no run is recorded", "record one with `knockon run`"));
    };
    refuse_other_file(&file)?;
    call.progress.begin("Exporting runs", 0);
    let folder = file.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder).map_err(unwritable)?;
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut draft = tempfile::Builder::new();
    // As for any new file, since another user often uploads it. The default is owner only.
    #[cfg(unix)]
    draft.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let draft = draft.tempfile_in(folder).map_err(unwritable)?;
    store.export(draft.as_file())?.map_err(unwritable)?;
    let written = draft.persist(&file).map_err(io::Error::from).and_then(|it| it.metadata());
    let bytes = written.map_err(unwritable)?.len();
    // Or it would count as a change of unknown reach.
    let location = std::path::absolute(&file).map_err(unwritable)?;
    if let Ok(inside) = call.workspace.root.confine(&location.to_string_lossy()) {
        store.add_report_path(inside)?;
    }
    Ok(Exported { path, runs, bytes })
}

/// A slip of the shell's completion must not cost a source file, or the history itself.
fn refuse_other_file(file: &Path) -> Result<()> {
    let Ok(about) = file.metadata() else { return Ok(()) };
    let is_export = |it| !matches!(Export::read(it, 4096), Err(ExportFault::Foreign));
    if about.is_file() && (about.len() == 0 || std::fs::File::open(file).is_ok_and(is_export)) {
        return Ok(());
    }
    let message = format!("{} is there already, and is not an export", file.display());
    Err(Error::new("EXPORT_UNWRITABLE", message, "name another file, or delete this one"))
}

pub fn import(call: Call<'_>, files: Vec<String>) -> Result<ImportedRuns> {
    let limit = call.workspace.settings()?.limits.report_bytes;
    call.progress.begin("Reading runs", files.len() as u64);
    let mut exports = Vec::new();
    for typed in &files {
        let file = call.report(typed).map_err(|error| match error.code {
            "REPORT_NOT_FOUND" => Error::new(
                error.code,
                format!("{typed} does not exist"),
                "check the path, or write the file with `knockon runs export`",
            ),
            _ => error,
        })?;
        let mut export =
            Export::read(file.open()?, limit).map_err(|it| refused(&file.name, &it))?;
        export.reports.extend(file.inside);
        exports.push(export);
        call.progress.advance(1);
    }
    call.progress.begin("Recording runs", 0);
    let mut store = call.workspace.history_for_writing()?;
    let was = whole_runs(&store)?;
    let today = call.manifest(&call.checkout()?, None);
    let count = store.import(&exports, &today)?;
    let is_touched = |run: &&WholeRun| !was.contains(run);
    let runs = whole_runs(&store)?;
    let warnings = runs.iter().filter(is_touched).filter_map(missing_shards).collect();
    Ok(ImportedRuns { imported: count.added, already_imported: count.known, warnings })
}

fn refused(name: &str, fault: &ExportFault) -> Error {
    let (code, help) = match fault {
        ExportFault::Foreign => (
            "EXPORT_UNREADABLE",
            "write one with `knockon runs export`; for JUnit XML, use `knockon failures import`",
        ),
        ExportFault::Newer(_) => ("EXPORT_TOO_NEW", "upgrade knockon"),
        ExportFault::TooLarge(_) => (
            "REPORT_TOO_LARGE",
            "run `knockon runs prune` before exporting, or raise `limits.report_mb` in knockon.toml",
        ),
        ExportFault::Damaged(_) => ("EXPORT_DAMAGED", "download or export it again"),
    };
    Error::new(code, format!("{name} {fault}"), format!("nothing was imported; {help}"))
}

fn missing_shards(whole: &WholeRun) -> Option<Warning> {
    let shards = whole.shards.as_ref().filter(|it| !it.missing.is_empty())?;
    let missing: knockon_model::LineSet = shards.missing.iter().copied().collect();
    let message = format!(
        "run {:.8} is incomplete, and its passes do not count, until shard {missing} of {} is imported; import the export of each shard",
        whole.run.id, shards.count
    );
    Some(Warning::new("missing_shard", message))
}

pub fn prune(call: Call<'_>, input: PruneInput) -> Result<Pruned> {
    let Some(mut store) = call.workspace.history()? else { return Ok(Pruned::default()) };
    call.progress.begin("Pruning runs", 0);
    let was = whole_runs(&store)?.len();
    let age = SignedDuration::from_hours(24 * i64::from(input.snapshot_days));
    let pruned_snapshots = store.prune_snapshots(Timestamp::now() - age)?;
    let keep = input.keep as usize;
    let usual = call.workspace.usual_retention();
    store.prune(&Retention {
        whole_runs: keep,
        listed_runs: keep,
        earlier_contents: 0,
        ..usual
    })?;
    let kept = whole_runs(&store)?.len();
    Ok(Pruned { pruned: was.saturating_sub(kept), kept, pruned_snapshots })
}
