//! Opening the database, and bringing it to today's format.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use crate::StoreError;

/// Format `n` is reached by the first `n` of these. A released one is never edited.
const MIGRATIONS: &[&str] = &[include_str!("../migrations/1.sql")];
const PATIENCE: Duration = Duration::from_secs(30);

/// One connection. Any number of them, in any number of processes, may use one file.
#[derive(Debug)]
pub struct Store {
    pub(crate) connection: Connection,
}

impl Store {
    /// Opens the history for writing, creating it if need be.
    pub fn open(file: &Path) -> Result<Self, StoreError> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let mut store = Self::connect(file, flags)?;
        if format(&store.connection)? < MIGRATIONS.len() {
            store.use_write_ahead_log()?;
            store.migrate()?;
        }
        Ok(store)
    }

    /// Opens the history to ask it questions. `None` if nothing was ever recorded.
    pub fn open_existing(file: &Path) -> Result<Option<Self>, StoreError> {
        if !file.exists() {
            return Ok(None);
        }
        match Self::open(file) {
            // Reading through the log needs an index beside it, which a read-only folder has no
            // room for. With no log, the main file holds everything.
            Err(StoreError::Unusable(error))
                if matches!(
                    error.sqlite_error_code(),
                    Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)
                ) && !file.with_extension("db-wal").exists() =>
            {
                let path = file
                    .to_string_lossy()
                    .replace('%', "%25")
                    .replace('?', "%3f")
                    .replace('#', "%23");
                let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
                let store = Self::connect(Path::new(&format!("file:{path}?immutable=1")), flags)?;
                if format(&store.connection)? == MIGRATIONS.len() {
                    Ok(Some(store))
                } else {
                    Err(error.into())
                }
            }
            opened => opened.map(Some),
        }
    }

    /// Reads every page, and gives the format. It writes nothing.
    pub fn verify(&self) -> Result<usize, StoreError> {
        let verdict: String =
            self.connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict != "ok" {
            return Err(StoreError::Damaged(verdict.replace('\n', " ")));
        }
        format(&self.connection)
    }

    pub fn is_read_only(&self) -> Result<bool, StoreError> {
        Ok(self.connection.is_readonly(rusqlite::MAIN_DB)?)
    }

    fn connect(file: &Path, flags: OpenFlags) -> Result<Self, StoreError> {
        // A repository could ship the file as a link to somewhere outside.
        let flags = flags | OpenFlags::SQLITE_OPEN_NOFOLLOW | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(file, flags)?;
        connection.busy_timeout(PATIENCE)?;
        Ok(Self { connection })
    }

    /// SQLite does not wait for others while it switches the journal, so that is done here.
    fn use_write_ahead_log(&self) -> Result<(), StoreError> {
        let start = Instant::now();
        loop {
            match self.connection.pragma_update(None, "journal_mode", "WAL") {
                Err(error)
                    if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && start.elapsed() < PATIENCE =>
                {
                    std::thread::sleep(Duration::from_millis(5));
                }
                done => return Ok(done?),
            }
        }
    }

    /// The format is read again under the write lock, since several processes can start at once.
    fn migrate(&mut self) -> Result<(), StoreError> {
        self.write(|transaction| {
            for migration in &MIGRATIONS[format(transaction)?..] {
                transaction.execute_batch(migration)?;
            }
            Ok(transaction.pragma_update(None, "user_version", MIGRATIONS.len() as u32)?)
        })
    }

    /// Runs `change` whole or not at all. The write lock is taken first: a transaction that reads
    /// and then asks for it fails at once under contention, instead of waiting.
    pub(crate) fn write<T>(
        &mut self,
        change: impl FnOnce(&Transaction<'_>) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let value = change(&transaction)?;
        transaction.commit()?;
        Ok(value)
    }
}

fn format(connection: &Connection) -> Result<usize, StoreError> {
    let found =
        connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize;
    let known = MIGRATIONS.len();
    if found > known { Err(StoreError::Newer { found, known }) } else { Ok(found) }
}
