//! Typed values out of a TOML table, with errors that name the key and its line.

use knockon_model::text::LineIndex;
use knockon_model::{Globs, Pattern, RepoPath};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{ConfigError, KEYS};
use crate::Root;

const OUT_OF_RANGE: &str = "correct it, or remove it for the default";

type Result<T> = std::result::Result<T, ConfigError>;
type Value<'a> = Spanned<DeValue<'a>>;

/// A table whose keys are all known. One that is absent reads as empty.
pub struct Table<'a> {
    lines: &'a LineIndex,
    /// Its name and a dot; empty at the top.
    prefix: String,
    offset: usize,
    entries: Option<&'a DeTable<'a>>,
}

impl<'a> Table<'a> {
    pub fn new(
        lines: &'a LineIndex,
        prefix: String,
        offset: usize,
        entries: Option<&'a DeTable<'a>>,
    ) -> Result<Self> {
        let keys = entries.into_iter().flat_map(|entries| entries.keys());
        let is_known = |key: &str| !key.contains('.') && KEYS.contains(&&*format!("{prefix}{key}"));
        match keys.filter(|key| !is_known(key.get_ref())).min_by_key(|key| key.span().start) {
            Some(key) => Err(unknown_key(&prefix, key.get_ref()).at(lines.line(key.span().start))),
            None => Ok(Self { lines, prefix, offset, entries }),
        }
    }

    pub fn table(&self, key: &str) -> Result<Self> {
        match self.get(key) {
            Some(value) => self.inner(key, value, &format!("start it with [{key}]")),
            None => Self::new(self.lines, format!("{}{key}.", self.prefix), self.offset, None),
        }
    }

    pub fn tables(&self, key: &str) -> Result<Vec<Self>> {
        let Some(value) = self.get(key) else { return Ok(Vec::new()) };
        let help = format!("start each with [[{key}]]");
        let items = value.get_ref().as_array();
        let items = items.ok_or_else(|| self.mistyped(key, value, "a list of tables", &help))?;
        items.iter().map(|item| self.inner(key, item, &help)).collect()
    }

    pub fn globs(&self, key: &str) -> Result<Globs> {
        let help = "write a pattern as in .gitignore, from the root: \"vendor/\", \"**/*.gen.ts\"";
        let pattern = |(text, line): (&str, u32)| {
            Pattern::new(text, line).map_err(|why| {
                let message = format!("{:?} in `{}{key}` {why}", shortened(text), self.prefix);
                ConfigError::new(message, help).at(line)
            })
        };
        let patterns: Vec<_> =
            self.strings(key)?.into_iter().map(pattern).collect::<Result<_>>()?;
        let line = patterns.first().map_or(1, |pattern| pattern.line);
        Globs::new(patterns).map_err(|why| {
            ConfigError::new(format!("`{}{key}` {why}", self.prefix), "use fewer, simpler patterns")
                .at(line)
        })
    }

    pub fn required_globs(&self, key: &str) -> Result<Globs> {
        Some(self.globs(key)?).filter(|globs| !globs.is_empty()).ok_or_else(|| {
            let message = format!("`{}{key}` is missing or empty", self.prefix);
            ConfigError::new(message, format!("add {key} = \"GLOB\""))
                .at(self.lines.line(self.offset))
        })
    }

    pub fn paths(&self, key: &str, root: &Root) -> Result<Vec<RepoPath>> {
        let path = |(text, line)| {
            root.confine(text).map_err(|error| {
                let message = format!("in `{}{key}`, {error}", self.prefix);
                ConfigError::new(message, "give a path inside the project, relative to its root")
                    .at(line)
            })
        };
        self.strings(key)?.into_iter().map(path).collect()
    }

    /// A whole number from 1 to `most`.
    pub fn number(&self, key: &str, most: u64) -> Result<Option<u64>> {
        let Some(value) = self.get(key) else { return Ok(None) };
        let help = "write digits alone, with no quotes or unit";
        let digits = value.get_ref().as_integer();
        let digits = digits.ok_or_else(|| self.mistyped(key, value, "a whole number", help))?;
        let number = u64::from_str_radix(digits.as_str(), digits.radix()).ok();
        let number = number.filter(|number| (1..=most).contains(number)).map(Some);
        number.ok_or_else(|| self.fault(key, &format!("must be from 1 to {most}"), OUT_OF_RANGE))
    }

    /// A number, whole or not, from 0 to `most`.
    pub fn fraction(&self, key: &str, most: f64) -> Result<Option<f64>> {
        let Some(value) = self.get(key) else { return Ok(None) };
        let number = match value.get_ref() {
            DeValue::Float(digits) => digits.as_str().parse().ok(),
            DeValue::Integer(digits) => {
                i32::from_str_radix(digits.as_str(), digits.radix()).ok().map(f64::from)
            }
            _ => return Err(self.mistyped(key, value, "a number", "write it with no quotes")),
        };
        let number = number.filter(|number| (0.0..=most).contains(number)).map(Some);
        number.ok_or_else(|| self.fault(key, &format!("must be from 0 to {most}"), OUT_OF_RANGE))
    }

    pub fn string(&self, key: &str) -> Result<Option<&'a str>> {
        let Some(value) = self.get(key) else { return Ok(None) };
        let mistyped = || self.mistyped(key, value, "a string", &format!("write {key} = \"…\""));
        value.get_ref().as_str().map(Some).ok_or_else(mistyped)
    }

    /// `why` follows the name of the key.
    pub fn fault(&self, key: &str, why: &str, help: &str) -> ConfigError {
        let line = self.get(key).map_or(self.lines.line(self.offset), |value| self.line(value));
        ConfigError::new(format!("`{}{key}` {why}", self.prefix), help).at(line)
    }

    /// Each string with its line. A lone string is a list of one.
    pub fn strings(&self, key: &str) -> Result<Vec<(&'a str, u32)>> {
        let Some(value) = self.get(key) else { return Ok(Vec::new()) };
        let items =
            value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| &items[..]);
        let string = |item: &'a Value<'a>| match item.get_ref().as_str() {
            Some(text) => Ok((text, self.line(item))),
            None => Err(self.mistyped(key, item, "strings", &format!("write {key} = [\"…\"]"))),
        };
        items.iter().map(string).collect()
    }

    fn inner(&self, key: &str, value: &'a Value<'a>, help: &str) -> Result<Self> {
        let entries = value.get_ref().as_table();
        let entries = entries.ok_or_else(|| self.mistyped(key, value, "a table", help))?;
        Self::new(self.lines, format!("{}{key}.", self.prefix), value.span().start, Some(entries))
    }

    fn get(&self, key: &str) -> Option<&'a Value<'a>> {
        self.entries?.get(key)
    }

    fn line(&self, value: &Value<'_>) -> u32 {
        self.lines.line(value.span().start)
    }

    fn mistyped(&self, key: &str, value: &Value<'_>, wanted: &str, help: &str) -> ConfigError {
        let found = value.get_ref().type_str();
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        let message = format!("`{}{key}` takes {wanted}, not {article} {found}", self.prefix);
        ConfigError::new(message, help).at(self.line(value))
    }
}

/// The value is never shown: it may be a secret that was put in the wrong file.
fn unknown_key(prefix: &str, key: &str) -> ConfigError {
    let typed = shortened(key);
    let lower = typed.to_lowercase();
    if prefix == "artifacts." && super::artifacts::is_for_the_environment(&lower) {
        return ConfigError::new(
            format!("`{prefix}{}` cannot be set in a file of the project", typed.escape_debug()),
            "choose the provider with KNOCKON_PROVIDER, and set its key and address in the \
             environment: GEMINI_API_KEY, or OPENAI_BASE_URL and OPENAI_API_KEY",
        );
    }
    let split = |known: &'static str| known.split_at(known.rfind('.').map_or(0, |at| at + 1));
    let distance = |&(table, name): &(&str, &str)| {
        let edits = strsim::osa_distance(name, &lower);
        // A key of another table is meant only if it is spelt nearly right.
        (table != prefix && edits > 1, edits, table != prefix)
    };
    let (table, name) = KEYS.iter().copied().map(split).min_by_key(distance).unwrap_or_default();
    let help = match table.strip_suffix('.') {
        _ if table == prefix => {
            let here = KEYS.iter().copied().map(split).filter(|(table, _)| *table == prefix);
            format!(
                "the keys here are {}",
                here.map(|(_, name)| name).collect::<Vec<_>>().join(", ")
            )
        }
        Some(table) => format!("move it into the `{table}` table"),
        None => "move it above the first table".to_owned(),
    };
    let typed = typed.escape_debug();
    ConfigError::new(format!("unknown key `{prefix}{typed}`; the nearest is `{table}{name}`"), help)
}

fn shortened(text: &str) -> String {
    text.chars().take(80).collect()
}
