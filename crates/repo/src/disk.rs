//! Reading one file that may be hostile: a link, a pipe, or huge.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, Read};
use std::path::Path;

use knockon_model::{Stamp, text};

/// Git's own limit for an ignore file.
const MAX_SETTINGS_BYTES: u64 = 100 << 20;

/// Replaces the content of `buffer` with that of a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64, buffer: &mut Vec<u8>) -> io::Result<Stamp> {
    let too_large =
        || io::Error::new(io::ErrorKind::FileTooLarge, format!("over the limit of {limit} bytes"));
    let mut file = open(path)?;
    let stamp = stamp(&file.metadata()?)?;
    let size = usize::try_from(stamp.size).ok().filter(|_| stamp.size <= limit);
    let size = size.ok_or_else(too_large)?;
    // Asking for one byte more shows the end of the file without a second read.
    buffer.resize(size + 1, 0);
    let filled = match file.read(buffer) {
        Err(error) if error.kind() == io::ErrorKind::Interrupted => 0,
        result => result?,
    };
    buffer.truncate(filled);
    if filled != size {
        file.take(limit).read_to_end(buffer)?;
    }
    if buffer.len() as u64 > limit { Err(too_large()) } else { Ok(stamp) }
}

/// The text of one of git's small files, if it can be read.
pub fn settings(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    read(path, MAX_SETTINGS_BYTES, &mut bytes).ok()?;
    Some(text::decode(&bytes).into_owned())
}

/// The stamp of a regular file; an error for anything else.
pub fn stamp(metadata: &Metadata) -> io::Result<Stamp> {
    if metadata.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if !metadata.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
    }
    let (modified, changed) = times(metadata);
    #[cfg(unix)]
    let (inode, is_executable) = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.mode() & 0o100 != 0)
    };
    #[cfg(not(unix))]
    let (inode, is_executable) = (0, false);
    Ok(Stamp { size: metadata.len(), modified, changed, inode, is_executable })
}

#[cfg(unix)]
fn open(path: &Path) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    OpenOptions::new().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

#[cfg(not(unix))]
fn open(path: &Path) -> io::Result<File> {
    stamp(&path.symlink_metadata()?)?;
    OpenOptions::new().read(true).open(path)
}

#[cfg(unix)]
fn times(metadata: &Metadata) -> (i64, i64) {
    use std::os::unix::fs::MetadataExt;
    let nanos = |seconds: i64, rest| seconds.saturating_mul(1_000_000_000).saturating_add(rest);
    (nanos(metadata.mtime(), metadata.mtime_nsec()), nanos(metadata.ctime(), metadata.ctime_nsec()))
}

#[cfg(not(unix))]
fn times(metadata: &Metadata) -> (i64, i64) {
    let age = metadata.modified().ok().and_then(|at| at.duration_since(std::time::UNIX_EPOCH).ok());
    let modified = age.map_or(0, |age| i64::try_from(age.as_nanos()).unwrap_or(i64::MAX));
    (modified, modified)
}
