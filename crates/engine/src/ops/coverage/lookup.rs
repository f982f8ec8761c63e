//! The coverage of the paths that a caller names.

use knockon_model::{Coverage, FileCoverage, LineSet, Percent, RepoPath};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ReportInput, ReportUsed, clip, measure};
use crate::paging::Ranked;
use crate::{Answer, Call, Result};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LookupInput {
    /// A coverage report in any format. Default: the newest found
    pub lcov_path: Option<String>,
    /// Files, or folders to sum
    pub file_paths: Vec<String>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NamedCoverage {
    /// By the path as given. 0 if it is not in the report; null if it has no line that can run.
    pub files: Ranked<Option<Percent>>,
    pub uncovered_lines: Ranked<LineSet>,
    pub not_in_report: Vec<String>,
    /// Edited since they were measured.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stale: Vec<String>,
    /// Only the first of their uncovered lines are listed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lines_cut: Vec<String>,
    pub reports: Vec<ReportUsed>,
}

impl Answer for NamedCoverage {
    const LISTS: &'static [&'static str] =
        &["files", "uncoveredLines", "notInReport", "stale", "linesCut"];
}

pub fn lookup(call: Call<'_>, input: LookupInput) -> Result<NamedCoverage> {
    let named = ReportInput { lcov_path: input.lcov_path, reports: Vec::new() }.named();
    let (_, known) = measure(call, &named)?;
    let mut answer = NamedCoverage { reports: known.sources.clone(), ..NamedCoverage::default() };
    let (stale, (coverage, today)) = (known.stale_files(), known.into_measured());
    for typed in input.file_paths {
        let (path, found) = match coverage.unmatched.get(&typed) {
            Some(file) => (None, vec![(true, file)]),
            None => {
                let path = call.path(&typed)?;
                let found = measured_at(call, &coverage, &path);
                (Some(path), found)
            }
        };
        let carried = path.as_ref().and_then(|path| today.get(path));
        if path.is_some_and(|path| stale.iter().any(|file| file.is_in(&path))) {
            answer.stale.push(typed.clone());
        }
        let covered = found.iter().map(|(_, file)| file.covered.len()).sum();
        let mut percent = Percent::of(covered, found.iter().map(|(_, file)| file.total()).sum());
        match found.as_slice() {
            [] => {
                percent = Some(Percent::ZERO);
                answer.not_in_report.push(typed.clone());
            }
            [(true, file)] => {
                let mut lines = carried.unwrap_or(file).uncovered.clone();
                answer.lines_cut.extend(clip(call, &mut lines).then(|| typed.clone()));
                answer.uncovered_lines.0.push((typed.clone(), lines));
            }
            _ => {}
        }
        answer.files.0.push((typed, percent));
    }
    Ok(answer)
}

/// The files at or below `path`, each with whether it is `path` itself. A file that the project
/// lacks is still found by the name that the report gives it.
fn measured_at<'a>(
    call: Call<'_>,
    coverage: &'a Coverage,
    path: &RepoPath,
) -> Vec<(bool, &'a FileCoverage)> {
    if let Some(file) = coverage.files.get(path) {
        return vec![(true, file)];
    }
    let below = coverage.files.iter().filter(|(file, _)| file.is_in(path));
    let unmatched = coverage.unmatched.iter().filter_map(|(name, file)| {
        let name = std::path::Path::new(name);
        let name = name.strip_prefix(call.workspace.root()).unwrap_or(name).to_string_lossy();
        let name = RepoPath::root().join(&name)?;
        name.is_in(path).then_some((name == *path, file))
    });
    below.map(|(_, file)| (false, file)).chain(unmatched).collect()
}
