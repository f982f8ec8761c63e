//! The notes of debugging steps.

use jiff::Timestamp;
use knockon_model::Note;
use rusqlite::{Connection, params};

use crate::columns::Time;
use crate::{Store, StoreError};

impl Store {
    /// A failure's notes of every session, oldest first.
    pub fn notes(&self, failure: &str) -> Result<Vec<Note>, StoreError> {
        Ok(notes(&self.connection, failure)?)
    }

    /// Adds a note to `step`, or to the first step without one, and returns the step. That is
    /// chosen under the write lock, so two writers never take the same. `None` if there is none left.
    pub fn add_note(
        &mut self,
        failure: &str,
        step: Option<u8>,
        analysis: &str,
        time: Timestamp,
    ) -> Result<Option<u8>, StoreError> {
        self.write(|transaction| {
            let (session, Time(opened)): (String, _) = transaction.query_row(
                "SELECT session, opened_at FROM failures WHERE id = ?1",
                [failure],
                |row| Ok((row.get(0)?, row.get(1)?)),
            )?;
            let earlier = notes(transaction, failure)?;
            let Some(step) = step.or_else(|| Note::next_step(&earlier, &session)) else {
                return Ok(None);
            };
            let started = earlier.last().map_or(opened, |note| note.completed_at.max(opened));
            transaction.execute(
                "INSERT INTO notes (failure, session, principle, analysis, started_at, completed_at)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                params![failure, session, step, analysis, Time(started.min(time)), Time(time)],
            )?;
            transaction.execute(
                "UPDATE failures SET status = 'in_progress' WHERE id = ?1 AND status = 'new'",
                [failure],
            )?;
            Ok(Some(step))
        })
    }
}

fn notes(connection: &Connection, failure: &str) -> rusqlite::Result<Vec<Note>> {
    let mut query = connection.prepare("SELECT * FROM notes WHERE failure = ?1 ORDER BY number")?;
    let rows = query.query_map([failure], |row| {
        Ok(Note {
            session_id: row.get("session")?,
            principle_number: row.get("principle")?,
            analysis: row.get("analysis")?,
            started_at: row.get::<_, Time>("started_at")?.0,
            completed_at: row.get::<_, Time>("completed_at")?.0,
        })
    })?;
    rows.collect()
}
