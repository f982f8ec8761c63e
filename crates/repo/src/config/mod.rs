//! Reading `knockon.toml`. It holds no address and no secret, and no command but a suite's.
//!
//! A new setting is an entry in [`KEYS`], a line in [`parse`] and a field of [`Settings`].

mod artifacts;
mod audit;
mod edit;
mod error;
mod suites;
mod table;

use std::io::ErrorKind;
use std::path::PathBuf;

use knockon_model::{DeclaredEdge, Limits, SETTINGS_FILE, Settings, TestSettings, text};
use toml::de::DeTable;

pub use artifacts::check_artifacts_root;
pub use audit::audit;
pub use edit::Edit;
pub use error::ConfigError;
use error::syntax_error;
use table::Table;

use crate::{Root, disk};

const MAX_BYTES: u64 = 1 << 20;
/// Each is matched against every file.
const MAX_EDGES: usize = 1000;

const KEYS: &[&str] = &[
    "include",
    "exclude",
    "source_roots",
    "tests",
    "tests.patterns",
    "tests.always",
    "tests.ignore_variables",
    "suites",
    "suites.name",
    "suites.folder",
    "suites.tests",
    "suites.command",
    "coverage",
    "coverage.exclude",
    "edges",
    "edges.from",
    "edges.to",
    "limits",
    "limits.files",
    "limits.source_file_mb",
    "limits.report_mb",
    "artifacts",
    "artifacts.root",
    "artifacts.conflict",
    "artifacts.file_name",
    "artifacts.model",
    "artifacts.temperature",
    "artifacts.max_output_tokens",
    "artifacts.max_files_per_folder",
    "artifacts.max_file_size_kb",
    "artifacts.token_budget",
    "artifacts.include",
    "artifacts.exclude",
];

/// The settings as they are on disk now.
pub fn load(root: &Root) -> Result<Settings, ConfigError> {
    match read(root)? {
        Some((_, bytes)) => parse(&text::decode(&bytes), root),
        None => Ok(Settings::default()),
    }
}

/// Where the file really is, and its bytes. `None` if there is none.
fn read(root: &Root) -> Result<Option<(PathBuf, Vec<u8>)>, ConfigError> {
    let unreadable = |why: &dyn std::fmt::Display| {
        ConfigError::new(
            format!("cannot be read: {why}"),
            "make it a readable file inside the project",
        )
    };
    let path = root.confine(SETTINGS_FILE).map_err(|error| unreadable(&error))?;
    let mut bytes = Vec::new();
    match disk::read(&root.absolute(&path), MAX_BYTES, &mut bytes) {
        Ok(_) => Ok(Some((root.absolute(&path), bytes))),
        Err(error) if error.kind() == ErrorKind::NotFound && path == SETTINGS_FILE => Ok(None),
        Err(error) if error.kind() == ErrorKind::FileTooLarge => Err(ConfigError::new(
            format!("is larger than the limit of {} MB", MAX_BYTES >> 20),
            "replace long lists of files with globs",
        )),
        Err(error) => Err(unreadable(&error)),
    }
}

fn parse(text: &str, root: &Root) -> Result<Settings, ConfigError> {
    let lines = text::LineIndex::new(text);
    let document = DeTable::parse(text).map_err(|error| syntax_error(text, &error))?;
    let top = Table::new(&lines, String::new(), 0, Some(document.get_ref()))?;
    let (tests, limits) = (top.table("tests")?, top.table("limits")?);
    let edges = top.tables("edges")?;
    if edges.len() > MAX_EDGES {
        let message = format!("has more [[edges]] than the limit of {MAX_EDGES}");
        return Err(ConfigError::new(message, "join them: `from` and `to` take lists of globs"));
    }
    let edge = |edge: &Table<'_>| {
        Ok(DeclaredEdge { from: edge.required_globs("from")?, to: edge.required_globs("to")? })
    };
    let usual = Limits::default();
    let bytes = |key, most, usual| Ok(limits.number(key, most)?.map_or(usual, |mb| mb << 20));
    Ok(Settings {
        include: top.globs("include")?,
        exclude: top.globs("exclude")?,
        source_roots: top.paths("source_roots", root)?,
        tests: TestSettings {
            patterns: tests.globs("patterns")?,
            always: tests.globs("always")?,
            ignore_variables: tests.globs("ignore_variables")?,
        },
        suites: suites::parse(&top, root)?,
        coverage_exclude: top.table("coverage")?.globs("exclude")?,
        edges: edges.iter().map(edge).collect::<Result<_, _>>()?,
        limits: Limits {
            // File ids, and the parsers' offsets, have 32 bits.
            files: limits.number("files", 1_000_000_000)?.map_or(usual.files, |n| n as usize),
            source_bytes: bytes("source_file_mb", 2048, usual.source_bytes)?,
            report_bytes: bytes("report_mb", 1_000_000_000, usual.report_bytes)?,
        },
        artifacts: artifacts::parse(&top.table("artifacts")?, root)?,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PIECES: &[&str] = &[
        "exclude = ",
        "source_roots = ",
        "[tests]\n",
        "[[edges]]\n",
        "[limits]\n",
        "[[suites]]\n",
        "command = ",
        "[artifacts]\n",
        "root = ",
        "file_name = ",
        "temperature = ",
        "from = ",
        "files = ",
        "'a/*'",
        "'é['",
        "'../x'",
        "''",
        "[",
        "]",
        ",",
        "\n",
        "\r\n",
        "-1",
        "0x10",
        "{",
        "}",
        "é",
        ".",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_fault_is_placed_on_a_line_of_the_file(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..8)) {
            let (text, folder) = (pieces.concat(), std::env::temp_dir());
            if let Err(error) = parse(&text, &Root::discover(Some(&folder), &folder).unwrap()) {
                let lines = 1..=text.split('\n').count() as u32;
                prop_assert!(error.line.is_some_and(|line| lines.contains(&line)), "{error}");
            }
        }
    }
}
