//! Signs that a Python file was saved while the tests ran, and so after they had loaded it. Its
//! report is newer all the same, and says of each line what was true of another.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// No file that is older than this when its report is written can have been saved during the run.
const LONGEST_RUN: Duration = Duration::from_secs(6 * 60 * 60);

/// Where coverage.py wrote a report.
pub(super) struct PythonRun {
    reported: SystemTime,
    /// When the tests ended, and their data file was written.
    ended: Option<SystemTime>,
    writes_bytecode: bool,
}

impl PythonRun {
    pub fn of(root: &Path, report: &Path) -> Option<Self> {
        let modified = |path: &Path| path.metadata().ok()?.modified().ok();
        let folders =
            report.ancestors().skip(1).take_while(|it| it.starts_with(root)).chain([root]);
        let reported = modified(report)?;
        let is_same_run =
            |at: &SystemTime| reported.duration_since(*at).is_ok_and(|it| it.as_secs() < 60);
        Some(Self {
            reported,
            ended: folders
                .filter_map(|folder| modified(&folder.join(".coverage")))
                .find(is_same_run),
            writes_bytecode: std::env::var_os("PYTHONDONTWRITEBYTECODE")
                .is_none_or(|it| it.is_empty()),
        })
    }

    pub fn loaded_other_text(&self, file: &Path) -> bool {
        let is_python = file.extension().is_some_and(|it| it == "py");
        let Some(about) = is_python.then(|| file.metadata().ok()).flatten() else { return false };
        let Ok(saved) = about.modified() else { return false };
        if !self.reported.duration_since(saved).is_ok_and(|age| age < LONGEST_RUN) {
            return false;
        }
        // Systems note the first read after a write. Here that was the writing of the report.
        let first_read = about.accessed().ok();
        let is_read_late = self
            .ended
            .zip(first_read)
            .is_some_and(|(ended, read)| ended <= read && read <= self.reported);
        is_read_late || (self.writes_bytecode && is_compiled_from_other(file, saved, about.len()))
    }
}

/// Whether the module has bytecode, and none from its text as it is. See PEP 552.
fn is_compiled_from_other(file: &Path, saved: SystemTime, size: u64) -> bool {
    let start = format!("{}.", file.file_stem().unwrap_or_default().to_string_lossy());
    let entries = fs::read_dir(file.with_file_name("__pycache__")).into_iter().flatten().flatten();
    let own = entries.filter(|it| {
        it.file_name().to_string_lossy().starts_with(&start)
            && it.file_type().is_ok_and(|it| it.is_file())
    });
    let header = |entry: fs::DirEntry| {
        let mut header = [0; 16];
        File::open(entry.path()).ok()?.read_exact(&mut header).ok()?;
        // Other bytecode goes by a hash.
        (header[4..8] == [0; 4]).then_some(header)
    };
    let seconds = saved.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let expected = [(seconds as u32).to_le_bytes(), (size as u32).to_le_bytes()].concat();
    let headers: Vec<_> = own.filter_map(header).collect();
    !headers.is_empty() && headers.iter().all(|header| header[8..] != expected[..])
}
