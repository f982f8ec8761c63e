-- Times are nanoseconds since 1970. A BLOB is JSON, compressed with zlib.

-- The content of every file that a run saw. Runs on the same content share a row.
CREATE TABLE manifests (
    number  INTEGER PRIMARY KEY,
    digest  TEXT NOT NULL UNIQUE,
    files   BLOB NOT NULL
) STRICT;

CREATE TABLE runs (
    number    INTEGER PRIMARY KEY AUTOINCREMENT,
    id        TEXT NOT NULL UNIQUE,
    time      INTEGER NOT NULL,
    label     TEXT NOT NULL,
    -- Of the reports that it was read from, to notice a repeated import.
    digest    TEXT,
    manifest  INTEGER NOT NULL REFERENCES manifests,
    -- The run's description, as JSON.
    about     TEXT NOT NULL,
    results   BLOB NOT NULL
) STRICT;
CREATE INDEX runs_by_digest ON runs (digest);

-- The last word on each test. It can be derived from the runs, and saves reading them all.
CREATE TABLE latest (
    test     TEXT NOT NULL,
    label    TEXT NOT NULL,
    file     TEXT,
    outcome  TEXT NOT NULL,
    run      INTEGER NOT NULL,
    time     INTEGER NOT NULL,
    PRIMARY KEY (test, label)
) STRICT, WITHOUT ROWID;

CREATE TABLE failures (
    id          TEXT PRIMARY KEY,
    test        TEXT NOT NULL,
    label       TEXT NOT NULL,
    test_file   TEXT,
    status      TEXT NOT NULL,
    first_seen  INTEGER NOT NULL,
    last_seen   INTEGER NOT NULL,
    count       INTEGER NOT NULL,
    resolved_at INTEGER,
    -- The error and its frames, as JSON.
    failure     TEXT NOT NULL,
    UNIQUE (test, label)
) STRICT;
CREATE INDEX failures_by_status ON failures (status);
