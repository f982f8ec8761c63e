//! Coverage a folder at a time.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use knockon_model::{Files, Language, Percent, RepoPath, Warning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Known, ReportUsed, how_to_measure};
use crate::{Answer, Call, Result};

const MAX_ENTRIES: usize = 2000;
/// How many entries are opened one level further, and how much of each is listed.
const MAX_INSIDE: usize = 40;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BrowseInput {
    /// Default: the root
    pub folder: Option<String>,
    /// Lists the files at any depth whose path holds this, in any letter case
    pub query: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CoverageFolder {
    /// The whole folder, whatever the query.
    pub folder: CoverageEntry,
    /// Up to 2,000, largest first.
    pub entries: Vec<CoverageEntry>,
    pub entries_left_out: usize,
    /// Reported paths that match no single file. They count in the root's totals.
    pub unmatched: usize,
    /// Empty if no coverage is known.
    pub reports: Vec<ReportUsed>,
    pub how_to_measure: String,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct CoverageEntry {
    pub path: String,
    pub is_folder: bool,
    pub covered: usize,
    pub total: usize,
    pub percent: Option<Percent>,
    /// Measured files.
    pub files: usize,
    /// Those of them that were edited since.
    pub stale_files: usize,
    /// Source files that nothing measured, without test code.
    pub unmeasured_files: usize,
    /// The 40 largest entries of each of the 40 largest folders.
    pub inside: Vec<CoveragePart>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CoveragePart {
    pub path: String,
    pub is_folder: bool,
    pub total: usize,
    pub percent: Option<Percent>,
    pub stale_files: usize,
}

impl Answer for CoverageFolder {}

pub(super) fn browse(call: Call<'_>, input: BrowseInput) -> Result<CoverageFolder> {
    let checkout = call.checkout()?;
    let folder = place(call, input.folder.as_deref())?;
    if !folder.is_root() {
        call.files_at(checkout.tree(), &folder)?;
    }
    let suites = knockon_runner::find_suites(&checkout);
    let mut known = Known::find(call, &[], &checkout, &suites)?;
    let (reports, warnings) = (known.sources.clone(), std::mem::take(&mut known.warnings));
    let (stale, (coverage, _)) = (known.stale_files(), known.into_measured());

    let (tree, settings) = (checkout.tree(), checkout.settings());
    let is_bare_package = |path: &RepoPath| {
        path.name() == "__init__.py" && checkout.stamp(path).is_ok_and(|it| it.size == 0)
    };
    let is_expected = |path: &RepoPath| {
        Language::of(path).is_some()
            && !tree.id(path).is_some_and(|file| suites.is_test_code(file))
            && !settings.excludes(path)
            && !settings.coverage_exclude.matches(path)
            && !is_bare_package(path)
    };
    let files = tree.paths().iter().filter(|path| path.is_in(&folder)).filter_map(|path| {
        let lines = coverage.files.get(path);
        (lines.is_some() || is_expected(path)).then(|| CoverageEntry {
            path: path.to_string(),
            covered: lines.map_or(0, |it| it.covered.len()),
            total: lines.map_or(0, |it| it.total()),
            percent: lines.and_then(|it| it.percent()),
            files: usize::from(lines.is_some()),
            stale_files: usize::from(stale.contains(path)),
            unmeasured_files: usize::from(lines.is_none()),
            ..CoverageEntry::default()
        })
    });
    let files: Vec<_> = files.collect();
    let files: Vec<_> = files.iter().collect();

    let query = input.query.unwrap_or_default().trim().to_lowercase();
    let mut entries = if query.is_empty() {
        opened(&folder, &files)
    } else {
        let found = files.iter().filter(|file| file.path.to_lowercase().contains(&query));
        largest_first(found.map(|file| (*file).clone()))
    };
    let entries_left_out = entries.len().saturating_sub(MAX_ENTRIES);
    entries.truncate(MAX_ENTRIES);

    let mut whole = sum(&folder, &files);
    if folder.is_root() {
        (whole.covered, whole.total) = coverage.totals();
        whole.percent = Percent::of(whole.covered, whole.total);
    }
    Ok(CoverageFolder {
        folder: whole,
        entries,
        entries_left_out,
        unmatched: if folder.is_root() { coverage.unmatched.len() } else { 0 },
        reports,
        how_to_measure: how_to_measure(&suites, |_| true),
        warnings,
    })
}

/// A blank path is the root.
pub(super) fn place(call: Call<'_>, typed: Option<&str>) -> Result<RepoPath> {
    typed.filter(|it| !it.is_empty()).map_or(Ok(RepoPath::root()), |it| call.path(it))
}

/// The folder's entries, the largest of them with their own.
fn opened(folder: &str, files: &[&CoverageEntry]) -> Vec<CoverageEntry> {
    let mut entries = children(folder, files);
    for entry in entries.iter_mut().filter(|it| it.is_folder).take(MAX_INSIDE) {
        let prefix = format!("{}/", entry.path);
        let below = files.iter().copied().filter(|file| file.path.starts_with(&prefix));
        let parts = children(&entry.path, &below.collect::<Vec<_>>()).into_iter().take(MAX_INSIDE);
        entry.inside = parts
            .map(|CoverageEntry { path, is_folder, total, percent, stale_files, .. }| {
                CoveragePart { path, is_folder, total, percent, stale_files }
            })
            .collect();
    }
    entries
}

/// A folder that holds only another folder is passed over, so `src/shop` is one entry.
fn children(folder: &str, files: &[&CoverageEntry]) -> Vec<CoverageEntry> {
    let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
    let (mut own, mut folders) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for &file in files {
        match file.path.get(start..).and_then(|rest| rest.split_once('/')) {
            Some((name, _)) => folders.entry(name).or_default().push(file),
            None => own.push(file.clone()),
        }
    }
    largest_first(folders.values().map(|files| sum(shared_folder(files), files)).chain(own))
}

fn shared_folder<'a>(files: &[&'a CoverageEntry]) -> &'a str {
    let Some(first) = files.first() else { return "" };
    let holds_all = |end: &usize| files.iter().all(|it| it.path.starts_with(&first.path[..=*end]));
    let end = first.path.rmatch_indices('/').map(|(at, _)| at).find(holds_all);
    &first.path[..end.unwrap_or(0)]
}

fn sum(folder: &str, files: &[&CoverageEntry]) -> CoverageEntry {
    let add = |of: fn(&CoverageEntry) -> usize| files.iter().map(|file| of(file)).sum::<usize>();
    let (covered, total) = (add(|it| it.covered), add(|it| it.total));
    CoverageEntry {
        path: folder.to_owned(),
        is_folder: true,
        covered,
        total,
        percent: Percent::of(covered, total),
        files: add(|it| it.files),
        stale_files: add(|it| it.stale_files),
        unmeasured_files: add(|it| it.unmeasured_files),
        inside: Vec::new(),
    }
}

fn largest_first(entries: impl Iterator<Item = CoverageEntry>) -> Vec<CoverageEntry> {
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_key(|entry| Reverse(entry.total));
    entries
}
