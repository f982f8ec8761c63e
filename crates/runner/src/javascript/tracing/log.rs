//! The log that `trace.cjs` writes for one registry of modules.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde::Deserialize;

#[derive(Default)]
pub(super) struct Log {
    /// Whether V8 may have optimized a function, whose calls it then fails to report.
    pub is_optimized: bool,
    pub files: Vec<PathBuf>,
    pub tests: Vec<Test>,
    pub stretches: Vec<Stretch>,
    pub scripts: FxHashMap<u32, Script>,
    pub packages: BTreeSet<String>,
}

#[derive(Deserialize)]
pub(super) struct Test {
    pub file: PathBuf,
    pub titles: Vec<String>,
}

/// What happened between two readings of V8's counters.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Stretch {
    /// Among the log's files, the one that the runner was working on.
    #[serde(skip)]
    pub file: Option<usize>,
    /// Among the log's tests, those that were running.
    pub tests: Vec<usize>,
    /// By script, each function as `start, end, count` for itself and then for its blocks.
    pub ran: Vec<(u32, Vec<Vec<u64>>)>,
    pub opened: Vec<PathBuf>,
    pub listed: Vec<PathBuf>,
    /// Paths of which it asked whether they exist.
    pub sought: Vec<PathBuf>,
    pub written: Vec<PathBuf>,
    pub variables: Vec<String>,
    pub subprocess: bool,
    pub reads_environment: bool,
    /// A package has read something, and may keep it for later tests.
    pub is_kept: bool,
}

#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
pub(super) struct Script {
    pub path: String,
    /// The name of the file that holds its text. `None` if V8 had dropped that.
    pub source: Option<String>,
    /// What V8 adds to a position in the text, and on its first line, to get one in the source map.
    #[serde(default)]
    pub start_line: i64,
    #[serde(default)]
    pub start_column: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Entry {
    Start { is_optimized: bool },
    File(PathBuf),
    Test(Test),
    Stretch(Stretch),
    Script(NumberedScript),
    End { packages: Vec<String> },
}

#[derive(Deserialize)]
struct NumberedScript {
    id: u32,
    #[serde(flatten)]
    script: Script,
}

impl Log {
    /// `None` unless it ends with a file's end. A process that died may have left anything unsaid.
    pub fn parse(text: &str) -> Option<Self> {
        let (mut log, mut file, mut has_ended) = (Self::default(), None, false);
        for line in text.lines() {
            let entry = serde_json::from_str(line).ok()?;
            has_ended = matches!(entry, Entry::End { .. });
            match entry {
                Entry::Start { is_optimized } => log.is_optimized = is_optimized,
                Entry::File(path) => {
                    let known = log.files.iter().rposition(|it| *it == path);
                    file = known.or(Some(log.files.len()));
                    log.files.extend(known.is_none().then_some(path));
                }
                Entry::Test(test) => log.tests.push(test),
                Entry::Stretch(stretch) => {
                    stretch.tests.iter().all(|at| *at < log.tests.len()).then_some(())?;
                    log.stretches.push(Stretch { file, ..stretch });
                }
                Entry::Script(it) => _ = log.scripts.insert(it.id, it.script),
                Entry::End { packages } => log.packages.extend(packages),
            }
        }
        has_ended.then_some(log)
    }
}
