//! Puts a run in the history.

use super::answer::Ran;
use super::outcome::RunOutcome;
use crate::{Call, Result};

pub fn record(call: Call<'_>, outcome: RunOutcome) -> Result<Ran> {
    let RunOutcome { ran, to_record } = outcome;
    let Some((data, files)) = to_record else { return Ok(ran) };
    let recorded = call.record(&mut call.workspace.history_for_writing()?, &files, data)?;
    Ok(Ran { run: Some(recorded.run.id), resolved: recorded.resolved, ..ran })
}
