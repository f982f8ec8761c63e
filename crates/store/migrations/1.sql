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
    results   BLOB NOT NULL,
    -- For a shard, the id of the whole run that it is part of.
    whole     TEXT
) STRICT;
CREATE INDEX runs_by_whole ON runs (whole);
CREATE INDEX runs_by_digest ON runs (digest);

-- Files that are no part of any change, besides the reports that runs name.
CREATE TABLE report_paths (path TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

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
    -- The first pass since it last failed.
    verified_at INTEGER,
    reopened    INTEGER NOT NULL DEFAULT 0,
    flaky       INTEGER NOT NULL DEFAULT 0,
    -- The run in which it last failed, and the last one before that in which it passed.
    failed_in   INTEGER NOT NULL,
    passed_in   INTEGER,
    -- The current walk through the nine steps, and when it began.
    session     TEXT NOT NULL,
    opened_at   INTEGER NOT NULL,
    -- The error and its frames, as JSON.
    failure     TEXT NOT NULL,
    UNIQUE (test, label)
) STRICT;
CREATE INDEX failures_by_status ON failures (status);

-- What was found at each debugging step. Rows are only ever added.
CREATE TABLE notes (
    number        INTEGER PRIMARY KEY,
    failure       TEXT NOT NULL REFERENCES failures ON DELETE CASCADE,
    session       TEXT NOT NULL,
    principle     INTEGER NOT NULL,
    analysis      TEXT NOT NULL,
    started_at    INTEGER NOT NULL,
    completed_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX notes_by_failure ON notes (failure);

-- A hash of each line of a content that was measured.
CREATE TABLE line_hashes (
    content  INTEGER PRIMARY KEY,
    hashes   BLOB NOT NULL
) STRICT;

-- The coverage of a run or of a snapshot, with the content of each file.
CREATE TABLE coverages (
    number    INTEGER PRIMARY KEY,
    run       INTEGER UNIQUE REFERENCES runs ON DELETE CASCADE,
    snapshot  TEXT UNIQUE,
    time      INTEGER NOT NULL,
    lines     BLOB NOT NULL,
    CHECK ((run IS NULL) <> (snapshot IS NULL))
) STRICT;

-- Which line hashes each coverage needs, so that the rest can be pruned.
CREATE TABLE coverage_contents (
    coverage  INTEGER NOT NULL REFERENCES coverages ON DELETE CASCADE,
    content   INTEGER NOT NULL,
    PRIMARY KEY (coverage, content)
) STRICT, WITHOUT ROWID;

-- The last run with coverage that each test took part in.
CREATE TABLE last_measured (
    test   TEXT NOT NULL,
    label  TEXT NOT NULL,
    file   TEXT,
    run    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    time   INTEGER NOT NULL,
    PRIMARY KEY (test, label)
) STRICT, WITHOUT ROWID;
CREATE INDEX last_measured_by_run ON last_measured (run);

-- What each test of a run did.
CREATE TABLE traces (
    run     INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    tests   INTEGER NOT NULL,
    traces  BLOB NOT NULL
) STRICT;

-- The statements and functions of a Python content that was traced.
CREATE TABLE shapes (
    content  INTEGER PRIMARY KEY,
    shape    BLOB NOT NULL
) STRICT;

-- Which shapes and line hashes each run's traces need.
CREATE TABLE trace_contents (
    run      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    content  INTEGER NOT NULL,
    PRIMARY KEY (run, content)
) STRICT, WITHOUT ROWID;

-- The run with each test's newest trace, and the one with its newest passing trace.
CREATE TABLE last_traced (
    test       TEXT NOT NULL,
    label      TEXT NOT NULL,
    file       TEXT NOT NULL,
    -- Of the test's file.
    content    INTEGER NOT NULL,
    run        INTEGER NOT NULL,
    time       INTEGER NOT NULL,
    passed_in  INTEGER,
    passed_at  INTEGER NOT NULL,
    PRIMARY KEY (test, label)
) STRICT, WITHOUT ROWID;
CREATE INDEX last_traced_by_file ON last_traced (file);
