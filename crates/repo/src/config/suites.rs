//! The `[[suites]]` of `knockon.toml`.

use knockon_model::DeclaredSuite;

use super::ConfigError;
use super::table::Table;
use crate::Root;

/// Each is matched against every file.
const MAX_SUITES: usize = 1000;

pub fn parse(top: &Table<'_>, root: &Root) -> Result<Vec<DeclaredSuite>, ConfigError> {
    let (tables, mut suites) = (top.tables("suites")?, Vec::<DeclaredSuite>::new());
    if tables.len() > MAX_SUITES {
        let why = format!("has more entries than the limit of {MAX_SUITES}");
        return Err(top.fault("suites", &why, "join them: `tests` takes a list of globs"));
    }
    for table in tables {
        let name = table.string("name")?.filter(|name| !name.trim().is_empty());
        let name = name.ok_or_else(|| table.fault("name", "is missing", "add name = \"…\""))?;
        if suites.iter().any(|suite| suite.name == name) {
            return Err(table.fault("name", "is that of an earlier suite", "choose another"));
        }
        let command: Vec<_> = table.strings("command")?.iter().map(|it| it.0.to_owned()).collect();
        let help =
            "give each word apart, as in command = [\"make\", \"test\"]; no shell is started";
        match &command[..] {
            [] => return Err(table.fault("command", "is missing or empty", help)),
            [line] if line.contains(' ') => {
                return Err(table.fault("command", "is one word", help));
            }
            _ => {}
        }
        table.string("folder")?;
        suites.push(DeclaredSuite {
            name: name.to_owned(),
            folder: table.paths("folder", root)?.pop().unwrap_or_default(),
            tests: table.required_globs("tests")?,
            command,
        });
    }
    Ok(suites)
}
