//! Opening the database, and bringing it to today's format.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use crate::StoreError;
use crate::migrations::{self, CURRENT};

const PATIENCE: Duration = Duration::from_secs(30);

/// One connection. Any number of them, in any number of processes, may use one file.
#[derive(Debug)]
pub struct Store {
    pub(crate) connection: Connection,
    was_upgraded: bool,
}

impl Store {
    /// Opens the history for writing, creating it if need be.
    pub fn open(file: &Path) -> Result<Self, StoreError> {
        refuse_what_is_no_database(file)?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
        let mut store = Self::connect(file, flags)?;
        if format(&store.connection)? < CURRENT {
            store.use_write_ahead_log()?;
            store.connection.pragma_update(None, "secure_delete", true)?;
            store.was_upgraded = (1..CURRENT).contains(&store.migrate()?);
            store.connection.pragma_update(None, "secure_delete", false)?;
        }
        if store.was_upgraded {
            // What a migration took out may be a secret, with copies in free pages and in the log.
            // The history is whole without this, so a lack of room for it is no error.
            for statement in ["VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"] {
                let _ = store.connection.execute_batch(statement);
            }
        }
        Ok(store)
    }

    /// Opens the history to ask it questions. `None` if nothing was ever recorded.
    pub fn open_existing(file: &Path) -> Result<Option<Self>, StoreError> {
        if !file.exists() {
            return Ok(None);
        }
        match Self::open(file) {
            // Reading through the log needs an index beside it, which a read-only folder or a full
            // disk has no room for.
            Err(StoreError::Unusable(error))
                if matches!(
                    error.sqlite_error_code(),
                    Some(
                        ErrorCode::ReadOnly
                            | ErrorCode::CannotOpen
                            | ErrorCode::DiskFull
                            | ErrorCode::SystemIoFailure
                    )
                ) =>
            {
                let store = Self::connect_without_writing(file)?;
                match format(&store.connection)? {
                    // Its making was cut short, so it holds nothing.
                    0 => Ok(None),
                    CURRENT => Ok(Some(store)),
                    _ => store.migrated_in_memory()?.ok_or(error.into()).map(Some),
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

    /// An empty history that lasts as long as this value.
    pub fn in_memory() -> Result<Self, StoreError> {
        let mut store = Self { connection: Connection::open_in_memory()?, was_upgraded: false };
        store.migrate()?;
        Ok(store)
    }

    pub fn is_read_only(&self) -> Result<bool, StoreError> {
        let is_copy = self.connection.pragma_query_value(None, "query_only", |row| row.get(0))?;
        Ok(is_copy || self.connection.is_readonly(rusqlite::MAIN_DB)?)
    }

    /// Whether opening it brought the file from an older format to today's.
    pub fn was_upgraded(&self) -> bool {
        self.was_upgraded
    }

    fn connect(file: &Path, flags: OpenFlags) -> Result<Self, StoreError> {
        // A repository could ship the file as a link to somewhere outside.
        let flags = flags | OpenFlags::SQLITE_OPEN_NOFOLLOW | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(file, flags)?;
        connection.busy_timeout(PATIENCE)?;
        Ok(Self { connection, was_upgraded: false })
    }

    fn connect_without_writing(file: &Path) -> Result<Self, StoreError> {
        let has = |extension| file.with_extension(extension).exists();
        let (has_log, has_index) = (has("db-wal"), has("db-shm"));
        let how = match (has_log, has_index) {
            // The main file holds everything.
            (false, _) => "immutable=1",
            (true, true) => "readonly_shm=1",
            // No one has it open. SQLite keeps the index in memory under an exclusive lock, which
            // a reader can only pretend to take.
            (true, false) if cfg!(windows) => "vfs=win32-none",
            (true, false) => "vfs=unix-none",
        };
        let path =
            file.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let store = Self::connect(Path::new(&format!("file:{path}?{how}")), flags)?;
        store.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        if has_log && !has_index {
            store.connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        }
        Ok(store)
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

    /// Gives the format that it found. That is read again under the write lock, since several
    /// processes can start at once.
    fn migrate(&mut self) -> Result<usize, StoreError> {
        self.write(|transaction| {
            let found = format(transaction)?;
            migrations::apply(transaction, found)?;
            Ok(found)
        })
    }

    /// A copy in today's format, for questions to an older file that cannot be written. `None` if
    /// another process keeps the file locked.
    fn migrated_in_memory(&self) -> Result<Option<Self>, StoreError> {
        const ALL_PAGES: i32 = -1;
        let mut copy = Self { connection: Connection::open_in_memory()?, was_upgraded: false };
        copy.connection.pragma_update(None, "temp_store", "MEMORY")?;
        if Backup::new(&self.connection, &mut copy.connection)?.step(ALL_PAGES)? != StepResult::Done
        {
            return Ok(None);
        }
        copy.migrate()?;
        // A write must fail, and not vanish with the copy.
        copy.connection.pragma_update(None, "query_only", true)?;
        Ok(Some(copy))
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

/// SQLite would wait on a pipe, and write over a file of one byte.
fn refuse_what_is_no_database(file: &Path) -> Result<(), StoreError> {
    let why = match file.metadata() {
        Ok(about) if !about.is_file() => "it is not a regular file",
        Ok(about) if about.len() == 1 => "it is cut short",
        _ => return Ok(()),
    };
    Err(StoreError::Damaged(why.to_owned()))
}

/// 0 for a database that holds nothing yet.
fn format(connection: &Connection) -> Result<usize, StoreError> {
    let stated = connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))?;
    let (found, known) = (stated as usize, CURRENT);
    // One statement, since another process may be making the tables now.
    let foreign = "SELECT 1 FROM sqlite_schema, pragma_user_version WHERE user_version = 0";
    if found == 0 && connection.prepare(foreign)?.exists([])? {
        return Err(StoreError::Damaged("it has tables, but no format number".to_owned()));
    }
    if found > known { Err(StoreError::Newer { found, known }) } else { Ok(found) }
}
