//! pytest's configuration files.

use knockon_model::RepoPath;
use rustc_hash::FxHashMap;
use toml::{Table, Value};

use super::ini;
use crate::findings::{Findings, words};

/// In pytest's order of precedence. Only the first that configures pytest counts.
pub const NAMES: [&str; 7] = [
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
];

type Settings = FxHashMap<String, Vec<String>>;

#[derive(Default)]
pub struct Config {
    pub file: Option<RepoPath>,
    settings: Settings,
}

impl Config {
    /// The configuration in `folder` itself.
    pub fn read(findings: &mut Findings, folder: &RepoPath) -> Option<Self> {
        NAMES.iter().find_map(|name| {
            let file = folder.join(name)?;
            let settings = parse(name, &findings.read(&file)?).unwrap_or_else(|error| {
                findings.unclear(&file, &format!("it is not valid TOML ({})", error.message()));
                None
            });
            let is_pytests_own = name.contains("pytest");
            let settings = settings.or_else(|| is_pytests_own.then(Settings::default))?;
            let mut config = Self { file: Some(file), settings };
            config.apply_overrides();
            Some(config)
        })
    }

    /// The folder that the paths of settings start from.
    pub fn folder(&self) -> RepoPath {
        RepoPath::from_normal(self.file.as_ref().map_or("", RepoPath::folder))
    }

    pub fn get(&self, key: &str) -> Option<&[String]> {
        self.settings.get(key).map(Vec::as_slice)
    }

    pub fn list(&self, key: &str) -> &[String] {
        self.get(key).unwrap_or_default()
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.list("addopts").iter().any(|word| word == flag)
    }

    /// Every value that `addopts` gives `option`: `--a x`, `--a=x`, `-p x` or `-px`.
    pub fn option(&self, option: &str) -> Vec<&str> {
        let addopts = self.list("addopts");
        let values = addopts.iter().enumerate().filter_map(|(at, word)| {
            match word.strip_prefix(option)? {
                "" => addopts.get(at + 1).map(String::as_str),
                rest => rest.strip_prefix('=').or((option.len() == 2).then_some(rest)),
            }
        });
        values.collect()
    }

    fn apply_overrides(&mut self) {
        let overrides = [self.option("-o"), self.option("--override-ini")].concat();
        let overrides = overrides.iter().filter_map(|setting| setting.split_once('='));
        let overrides: Vec<_> =
            overrides.map(|(key, text)| (key.to_owned(), split(text))).collect();
        self.settings.extend(overrides);
    }
}

fn parse(name: &str, text: &str) -> Result<Option<Settings>, toml::de::Error> {
    if !text.contains("pytest") {
        return Ok(None);
    }
    if !name.ends_with(".toml") {
        let section =
            ini::section(text, if name == "setup.cfg" { "tool:pytest" } else { "pytest" });
        return Ok(section.map(|all| all.into_iter().map(|(key, v)| (key, split(&v))).collect()));
    }
    let document: Table = text.parse()?;
    let table = if name == "pyproject.toml" {
        let pytest = document.get("tool").and_then(|tool| tool.get("pytest"));
        let native = pytest.filter(|table| table.as_table().is_some_and(|t| !t.is_empty()));
        pytest.and_then(|table| table.get("ini_options")).or(native)
    } else {
        document.get("pytest")
    };
    let setting = |(key, value): (&String, &Value)| {
        let values = match value {
            Value::Array(all) => all.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            other => other.as_str().map(split).unwrap_or_default(),
        };
        (key.clone(), values)
    };
    Ok(table.and_then(Value::as_table).map(|table| table.iter().map(setting).collect()))
}

fn split(text: &str) -> Vec<String> {
    shlex::split(text).unwrap_or_else(|| words(text))
}
