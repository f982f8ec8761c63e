//! The failure that a user means.

use knockon_model::FailureRecord;
use knockon_model::text::shortened;
use knockon_secrets::IdMasker;

use crate::{Call, Error, Result};

/// The one failure with this id, start of an id, or test.
pub(crate) fn find(call: Call<'_>, typed: &str) -> Result<FailureRecord> {
    let typed = typed.trim();
    let store = call.workspace.history()?.filter(|_| !typed.is_empty());
    let named = |name| store.as_ref().map_or(Ok(Vec::new()), |it| it.failures_named(name));
    let mut found = named(typed)?;
    // A runner prints a test's id with its secrets.
    let mut masked = typed.to_owned();
    if IdMasker::from_environment().mask(&mut masked) && found.is_empty() {
        found = named(&masked)?;
    }
    let typed = masked.as_str();
    if found.len() > 1 {
        let choice = |it: &FailureRecord| {
            format!("{:.13} ({})", it.id, format!("{} {}", it.test, it.label).trim_end())
        };
        let choices: Vec<_> = found.iter().map(choice).collect();
        return Err(Error::new(
            "AMBIGUOUS_FAILURE",
            format!("`{typed}` fits several failures"),
            format!("give more of one id, such as {}", choices.join(" or ")),
        ));
    }
    let mut record = found.pop().ok_or_else(|| not_found(typed))?;
    call.workspace.close_if_file_is_gone(&mut record);
    Ok(record)
}

pub(super) fn not_found(typed: &str) -> Error {
    Error::new(
        "FAILURE_NOT_FOUND",
        format!("no failure has the id `{}`", shortened(typed, 200)),
        "`knockon failures list` and list_failures give the ids",
    )
}
