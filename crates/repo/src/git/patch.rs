//! The output of `git diff-index -p -U0`, as changes.
//!
//! Only the patch is read. The raw listing would be simpler, but it also names files that were
//! merely touched.

use knockon_model::{Change, Hunk, RepoPath, Status};

pub struct FileDiff {
    pub change: Change,
    /// Git gave no lines, because of the content or of an attribute.
    pub binary: bool,
}

/// `None` if a header is malformed: a file must not be dropped in silence.
pub fn parse(patch: &[u8]) -> Option<Vec<FileDiff>> {
    let mut files: Vec<FileDiff> = Vec::new();
    // A line of content starts with `+`, `-` or `\`, so it is never taken for a header.
    for line in patch.split(|&byte| byte == b'\n') {
        if let Some(names) = line.strip_prefix(b"diff --git ") {
            // The name is there twice, except for a rename, whose later lines put it right.
            let path = name(&names[..names.len() / 2]).unwrap_or_default();
            let change = Change { path, status: Status::Modified, from: None, hunks: Vec::new() };
            files.push(FileDiff { change, binary: false });
        } else if let Some(FileDiff { change, binary }) = files.last_mut() {
            if let Some(ranges) = line.strip_prefix(b"@@ -") {
                change.hunks.push(hunk(ranges)?);
            } else if let Some(from) = line.strip_prefix(b"rename from ") {
                change.status = Status::Renamed;
                change.from = Some(name(from)?);
            } else if let Some(to) = line.strip_prefix(b"rename to ") {
                change.path = name(to)?;
            } else if line.starts_with(b"new file mode ") {
                change.status = Status::Added;
            } else if line.starts_with(b"deleted file mode ") {
                change.status = Status::Deleted;
            } else if line.starts_with(b"Binary files ") {
                *binary = true;
            }
        }
    }
    Some(files)
}

/// Reads `3,2 +4 @@ …`.
fn hunk(ranges: &[u8]) -> Option<Hunk> {
    let mut fields = ranges.split(|&byte| byte == b' ');
    let (old_start, old_len) = range(fields.next()?)?;
    let (new_start, new_len) = range(fields.next()?.strip_prefix(b"+")?)?;
    Some(Hunk { old_start, old_len, new_start, new_len })
}

fn range(field: &[u8]) -> Option<(u32, u32)> {
    let field = str::from_utf8(field).ok()?;
    let (start, len) = field.split_once(',').unwrap_or((field, "1"));
    let (start, len): (u32, u32) = (start.parse().ok()?, len.parse().ok()?);
    Some((start.checked_add(u32::from(len == 0))?, len))
}

/// Reads a name, which git puts in C's quotes when it has unusual bytes.
fn name(field: &[u8]) -> Option<RepoPath> {
    let Some(quoted) = field.strip_prefix(b"\"") else { return Some(lossy_path(field)) };
    let mut bytes = quoted.strip_suffix(b"\"")?.iter().copied();
    let mut plain = Vec::new();
    while let Some(byte) = bytes.next() {
        if byte != b'\\' {
            plain.push(byte);
            continue;
        }
        plain.push(match bytes.next()? {
            b'a' => 0x07,
            b'b' => 0x08,
            b't' => b'\t',
            b'n' => b'\n',
            b'v' => 0x0b,
            b'f' => 0x0c,
            b'r' => b'\r',
            first @ b'0'..=b'3' => {
                let digits = [first, bytes.next()?, bytes.next()?];
                u8::from_str_radix(str::from_utf8(&digits).ok()?, 8).ok()?
            }
            literal => literal,
        });
    }
    Some(lossy_path(&plain))
}

/// A name from git, spelled as the walk spells it when it is not UTF-8.
pub fn lossy_path(name: &[u8]) -> RepoPath {
    RepoPath::from_normal(&String::from_utf8_lossy(name))
}
