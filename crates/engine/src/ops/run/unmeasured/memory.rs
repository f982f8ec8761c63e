//! The tests that were shown to fail only when measured, each with the content of its file then.

use std::collections::BTreeMap;
use std::fs;

use knockon_model::{ContentId, Files, Manifest, RepoPath, TestId};

use crate::Call;

const NAME: &str = "unmeasured.json";

type Memory = BTreeMap<TestId, ContentId>;

pub(super) fn is_empty(call: Call<'_>) -> bool {
    call.workspace.cache_file(NAME).is_none()
}

/// Those whose file is unchanged.
pub(super) fn read(call: Call<'_>, files: &dyn Files) -> Vec<TestId> {
    let mut bytes = Vec::new();
    let holds = |(test, content): &(TestId, ContentId)| {
        let is_read = files.read(&RepoPath::from_normal(test.file()), &mut bytes).is_ok();
        is_read && ContentId::of(&bytes) == *content
    };
    stored(call).into_iter().filter(holds).map(|(test, _)| test).collect()
}

/// `None` if they cannot all be remembered.
pub(super) fn add(call: Call<'_>, tests: &[TestId], seen: &Manifest) -> Option<()> {
    let mut all = stored(call);
    all.retain(|test, content| seen.get(test.file()) == Some(*content));
    for test in tests {
        let content = seen.get(test.file()).filter(|it| *it != ContentId::UNKNOWN)?;
        all.insert(test.clone(), content);
    }
    call.workspace.save_cache(NAME, |file| fs::write(file, serde_json::to_vec(&all)?));
    (stored(call) == all).then_some(())
}

fn stored(call: Call<'_>) -> Memory {
    let bytes = call.workspace.cache_file(NAME).and_then(|file| fs::read(file).ok());
    bytes.and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default()
}
