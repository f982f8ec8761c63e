//! `check` for the dashboard, without the bulk that a large project adds and no page shows.

use knockon_model::{Audit, Warning};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Affected, Check, CheckInput, check};
use crate::{Answer, Call, Result};

const MOST_LISTED: usize = 200;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangeOverviewInput {
    /// The git revision to compare with. Default: that of check_change
    pub base: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangeOverview {
    #[serde(flatten)]
    pub check: Check,
    pub affected_total: usize,
    /// The affected files that hold a selected test or lie between one and the change.
    pub on_the_way: Vec<Affected>,
    /// Unresolved imports in files that did not change. They are not among `warnings`.
    pub far_imports: Vec<Warning>,
    pub far_imports_total: usize,
    /// What `run --affected` would have done in place of the whole runs.
    pub audit: Audit,
}

impl Answer for ChangeOverview {}

pub(super) fn get_change_overview(
    call: Call<'_>,
    input: ChangeOverviewInput,
) -> Result<ChangeOverview> {
    let mut check = check(call, CheckInput { base: input.base, ..CheckInput::default() })?;
    let on_the_way = on_the_way(&check);
    let changed: FxHashSet<_> = check.changed.iter().map(|file| &file.path).collect();
    let is_far = |warning: &mut Warning| {
        warning.code == "unresolved_import"
            && !warning.path.as_ref().is_some_and(|path| changed.contains(path))
    };
    let mut far_imports: Vec<_> = check.warnings.extract_if(.., is_far).collect();
    let (affected_total, far_imports_total) = (check.affected.len(), far_imports.len());
    check.affected.truncate(MOST_LISTED);
    far_imports.truncate(MOST_LISTED);
    let audit = call.workspace.evidence()?.audit.clone();
    Ok(ChangeOverview { check, affected_total, on_the_way, far_imports, far_imports_total, audit })
}

fn on_the_way(check: &Check) -> Vec<Affected> {
    let mut unseen: FxHashMap<_, _> =
        check.affected.iter().map(|file| (file.path.as_str(), file)).collect();
    let mut found = Vec::new();
    for test in &check.tests.selected {
        let mut path = test.id.split_once("::").map_or(test.id.as_str(), |(file, _)| file);
        while let Some(file) = unseen.remove(path) {
            found.push(file.clone());
            path = file.via.as_str();
        }
    }
    found
}
