-- Times are nanoseconds since 1970. A BLOB is JSON, compressed with zlib.
-- `report_paths`, `failures` and `notes` stay as in format 1. Its other tables are read into these,
-- and dropped.

-- It was closed because its test was deleted or renamed.
ALTER TABLE failures ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;

-- One row: the runs, and the results, traces and coverage that are kept of them.
CREATE TABLE evidence (
    digest  INTEGER NOT NULL,
    packed  BLOB NOT NULL
) STRICT;

-- Why each failed test of a run failed.
CREATE TABLE errors (
    run     INTEGER PRIMARY KEY,
    packed  BLOB NOT NULL
) STRICT;

-- For each content of a file that was measured or traced, a hash of each line.
CREATE TABLE file_hashes (
    file      TEXT PRIMARY KEY,
    -- The ids of those contents, as JSON.
    contents  TEXT NOT NULL,
    packed    BLOB NOT NULL
) STRICT;

-- The same, with the statements and functions of each traced content of a Python file.
CREATE TABLE file_shapes (
    file      TEXT PRIMARY KEY,
    contents  TEXT NOT NULL,
    packed    BLOB NOT NULL
) STRICT;

CREATE TABLE snapshots (
    number  INTEGER PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    time    INTEGER NOT NULL,
    packed  BLOB NOT NULL
) STRICT;

-- Which line hashes each snapshot needs, so that the rest can be pruned.
CREATE TABLE snapshot_contents (
    snapshot  INTEGER NOT NULL REFERENCES snapshots ON DELETE CASCADE,
    file      TEXT NOT NULL,
    content   INTEGER NOT NULL,
    PRIMARY KEY (snapshot, file)
) STRICT, WITHOUT ROWID;
