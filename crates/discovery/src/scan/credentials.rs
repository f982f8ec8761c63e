//! Collects the values that are secret by where they sit, to hide them wherever else they turn up.

use std::collections::BTreeSet;

use knockon_secrets::is_secret_name;
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::candidate::settings;
use crate::Target;
use crate::config::{Declaration, assignment, is_address};
use crate::machine::Instance;

/// A shorter value is hidden only beside its name, since it is also part of harmless words.
const SHORTEST: usize = 4;
const SHORTEST_UNNAMED: usize = 8;
/// Names that mean a secret in an option or a query, though not in source code.
const SHORT_NAMES: [&str; 8] = ["key", "auth", "pass", "pat", "sig", "signature", "bearer", "jwt"];

#[derive(Default)]
pub struct Credentials(BTreeSet<String>);

impl Credentials {
    pub fn of(declarations: &[Declaration], given: &[Target], instances: &[Instance]) -> Self {
        let mut all = Self::default();
        for declaration in declarations {
            declaration.secrets.iter().for_each(|secret| all.add(secret));
            all.target(&declaration.written);
            if let Ok(target) = &declaration.target {
                all.target(target);
                settings(target).values().for_each(|value| all.url(value));
            }
        }
        for target in given {
            all.target(target);
            settings(target).iter().for_each(|(name, value)| all.setting(name, value));
        }
        for instance in instances {
            instance.secrets.iter().for_each(|secret| all.add(secret));
            // The arguments of a process that is in no report would only hide harmless words.
            if !instance.evidence.is_empty() {
                instance.command_lines.iter().for_each(|words| all.words(words));
                instance.target.iter().for_each(|target| all.target(target));
            }
        }
        all
    }

    pub fn values(&self) -> impl Iterator<Item = &String> {
        self.0.iter()
    }

    fn target(&mut self, target: &Target) {
        match target {
            Target::Launch(launch) => {
                self.words(std::slice::from_ref(&launch.command));
                self.words(&launch.args);
            }
            Target::Endpoint(endpoint) => self.url(&endpoint.url),
        }
    }

    fn words(&mut self, words: &[String]) {
        self.arguments(words);
        // The script of `sh -c` is a command line too.
        for script in words.iter().filter(|word| word.contains(' ')) {
            self.arguments(&shlex::split(script).unwrap_or_default());
        }
    }

    fn arguments(&mut self, words: &[String]) {
        let mut before = "";
        for word in words {
            let (name, value) = word.split_once('=').unwrap_or(("", word));
            if is_secret_value(before, word) {
                self.add(word);
            } else if is_named_secret(name) && !name.contains([' ', '/']) {
                self.add(value);
            }
            for (option, operand) in [(before, word.as_str()), (name, value)] {
                let setting = match option {
                    "-H" | "--header" | "--headers" => operand.split_once(':'),
                    "-e" | "--env" => operand.split_once('='),
                    _ => None,
                };
                setting.into_iter().for_each(|(name, value)| self.setting(name, value));
                self.url(operand);
                if operand.starts_with('{') {
                    self.json("", &serde_json::from_str(operand).unwrap_or_default());
                }
            }
            // As in `env NAME=value server`.
            let is_variable = |name: &str| !name.contains(char::is_lowercase);
            if let Some((name, value)) = assignment(word).filter(|it| is_variable(it.0)) {
                self.setting(name, value);
            }
            before = word;
        }
    }

    /// Some servers take all their settings as one argument.
    fn json(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(map) => map.iter().for_each(|(name, value)| self.json(name, value)),
            Value::Array(list) => list.iter().for_each(|value| self.json(name, value)),
            Value::String(text) => self.setting(name, text),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn setting(&mut self, name: &str, value: &str) {
        let value = value.trim();
        let is_public = ["accept", "content-type"].iter().any(|it| name.eq_ignore_ascii_case(it));
        if is_named_secret(name)
            || value.len() >= SHORTEST_UNNAMED && !is_public && !is_address(value)
        {
            self.add(value);
        }
        self.url(value);
    }

    fn url(&mut self, text: &str) {
        // Cut as written, since a parser would change the spelling, or refuse a `${PORT}`.
        let Some((_, rest)) = text.split_once("://") else { return };
        let (address, query) = rest.split_once(['?', '#']).unwrap_or((rest, ""));
        let (authority, path) = address.split_once('/').unwrap_or((address, ""));
        if let Some((user, _)) = authority.rsplit_once('@') {
            let alone = if text.starts_with("http") { user } else { "" };
            self.add(user.split_once(':').map_or(alone, |(_, password)| password));
        }
        if let Ok(url) = Url::parse(text) {
            let password = url.password().unwrap_or_default();
            self.add(password);
            let pair = format!("={}", password.replace('+', "%2B").replace('&', "%26"));
            form_urlencoded::parse(pair.as_bytes()).for_each(|(_, plain)| self.add(&plain));
        } else if let Some((_, password)) =
            rest.rsplit_once('@').and_then(|it| it.0.split_once(':'))
            && !password.starts_with("${")
        {
            // A password with a bare `/`, `?` or `#` ends the authority early.
            self.add(password);
        }
        path.split('/').filter(|part| is_opaque(part, 20)).for_each(|part| self.add(part));
        for pair in query.split(['&', '#']) {
            let (name, value) = pair.split_once('=').unwrap_or(("", pair));
            if is_named_secret(name) || is_opaque(value, 12) {
                self.add(value);
                form_urlencoded::parse(pair.as_bytes()).for_each(|(_, plain)| self.add(&plain));
            }
        }
    }

    fn add(&mut self, value: &str) {
        let bare = ["Bearer ", "Basic ", "token "].iter().find_map(|it| value.strip_prefix(it));
        let value = bare.unwrap_or(value).trim();
        if value.len() < SHORTEST || is_placeholder(value) {
            return;
        }
        // An error quotes one line of stderr, which may be one line of a key.
        let lines = value.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_UNNAMED);
        self.0.extend(lines.map(str::to_owned));
        // The spellings in which a server's log would repeat it.
        let quoted = Value::from(value).to_string();
        self.0.insert(quoted[1..quoted.len() - 1].to_owned());
        self.0.insert(form_urlencoded::byte_serialize(value.as_bytes()).collect());
        self.0.insert(value.to_owned());
    }
}

/// Whether `word` is the secret in `--api-key word`.
pub fn is_secret_value(option: &str, word: &str) -> bool {
    let takes_secret = option.starts_with('-')
        && !option.starts_with("--no-")
        && !option.contains(['=', ' '])
        && is_named_secret(option);
    takes_secret && !word.starts_with("--") && !is_placeholder(word)
}

fn is_named_secret(name: &str) -> bool {
    let last = name.rsplit(['-', '_']).next().unwrap_or(name);
    is_secret_name(name) || SHORT_NAMES.iter().any(|it| last.eq_ignore_ascii_case(it))
}

/// `${TOKEN}` tells the reader where the secret comes from, and `${TOKEN:-value}` gives it away.
fn is_placeholder(value: &str) -> bool {
    let inside = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    inside.is_some_and(|name| !name.contains(":-") && !name.contains('}'))
        || matches!(value, "true" | "false")
}

/// Hosted servers put a key in the URL under any name, or under none.
fn is_opaque(text: &str, shortest: usize) -> bool {
    let has = |test: fn(&u8) -> bool| text.bytes().any(|byte| test(&byte));
    text.len() >= shortest && (has(u8::is_ascii_digit) || has(u8::is_ascii_uppercase))
}
