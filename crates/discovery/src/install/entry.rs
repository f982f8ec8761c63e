//! The entry that a client should have, and the edits that lead from a file to it.

use serde_json::{Map, Value, json};

use super::splice::{self, Step};
use super::{Destination, NAME, Request, Status, TextEdit};
use crate::clients::{Client, Environment, Format, Key, Os, Switch, Syntax};
use crate::config::entry::{Entry, list};
use crate::{Scope, Target};

const OPEN_FOLDER: &str = "${workspaceFolder}";

/// Continue refuses a file without these.
const NEW_LIST_HEAD: [(&str, &str); 3] = [("name", NAME), ("version", "1.0.0"), ("schema", "v1")];

pub struct WantedEntry<'a> {
    client: &'a Client,
    scope: Scope,
    os: Os,
    command: &'a str,
    root: Option<&'a str>,
    variables: &'a [&'static str],
}

pub struct Plan {
    pub status: Status,
    pub edits: Vec<(Vec<Step>, Value)>,
    pub note: Option<String>,
}

impl<'a> WantedEntry<'a> {
    pub fn new(client: &'a Client, scope: Scope, request: &Request<'a>) -> Result<Self, String> {
        // A fixed root would answer for this folder in a second worktree too.
        let root = if client.starts_in_project && request.root_is_found {
            None
        } else if scope == Scope::Project && client.variables.contains(&Syntax::Editor) {
            Some(OPEN_FOLDER)
        } else {
            Some(request.root)
        };
        let mut paths =
            root.filter(|root| *root != OPEN_FOLDER).into_iter().chain([request.command]);
        if let Some(path) = paths.find(|path| would_expand(client, path)) {
            return Err(format!(
                "{} would take part of {path} for a variable; rename it",
                client.name
            ));
        }
        Ok(Self {
            client,
            scope,
            os: request.places.os,
            command: request.command,
            root,
            variables: request.variables,
        })
    }

    /// A whole new entry.
    pub fn fields(&self) -> Value {
        let spelling = &self.client.spelling;
        let mut fields = Map::new();
        fields.extend(spelling.listed.then(|| ("name".to_owned(), json!(NAME))));
        fields.extend(spelling.stdio_type.map(|kind| ("type".to_owned(), json!(kind))));
        fields.extend(self.launch(&[]).into_iter().map(|(name, value)| (name.to_owned(), value)));
        for (name, value) in spelling.required {
            fields.insert((*name).to_owned(), serde_json::from_str(value).unwrap_or_default());
        }
        let mut entry = fields.into();
        for (path, value) in self.passed_variables(&Value::Null) {
            splice::set(&mut entry, &path, &value);
        }
        entry
    }

    /// The edits that have the client pass on each variable that `old` does not name.
    fn passed_variables(&self, old: &Value) -> Vec<(Vec<Step>, Value)> {
        let env = self.client.spelling.env;
        let lacking = self.variables.iter().copied().filter(|name| old[env][name].is_null());
        match self.client.environment {
            Environment::Inherited => Vec::new(),
            Environment::Referenced => lacking
                .map(|name| (vec![Step::Key(env), Step::Key(name)], json!(format!("${name}"))))
                .collect(),
            Environment::Listed(field) => {
                let mut all = old[field].as_array().cloned().unwrap_or_default();
                let known = all.clone();
                all.extend(
                    lacking
                        .filter(|name| !known.iter().any(|it| it == name || it["name"] == *name))
                        .map(Value::from),
                );
                Vec::from_iter((all != known).then(|| (vec![Step::Key(field)], all.into())))
            }
        }
    }

    pub fn plan(&self, document: &Value, to: &Destination) -> Result<Plan, String> {
        match to.keys.iter().find_map(|key| find(document, key)) {
            Some((path, old)) => Ok(self.update(&path, old)),
            None => self.add(document, to),
        }
    }

    fn add(&self, document: &Value, to: &Destination) -> Result<Plan, String> {
        let is_server = |value: &Value| Entry::read(value, self.client, self.os).is_some();
        let in_use = |key: &&Key| {
            section(document, key).as_object().is_some_and(|it| it.values().any(is_server))
        };
        let key = to.keys.iter().find(in_use).unwrap_or(&to.keys[0]);
        // That form is Copilot CLI's, which shares the file and would lose its servers.
        if key.is_empty() && self.client.id == "claude-code" {
            return Err("its servers are not under `mcpServers`; move them there".to_owned());
        }
        let listed = self.client.spelling.listed && to.format == Format::Yaml;
        let last = match section(document, key) {
            Value::Null if listed => Step::Item(0),
            Value::Array(servers) if listed => Step::Item(servers.len()),
            Value::Null | Value::Object(_) if !listed => Step::Key(NAME),
            _ => {
                let kind = if listed { "a list" } else { "a map" };
                return Err(format!("`{}` is not {kind} of servers; correct it", key.join(".")));
            }
        };
        let mut edits = Vec::new();
        if listed && document.is_null() {
            edits.extend(NEW_LIST_HEAD.map(|(name, value)| (vec![Step::Key(name)], json!(value))));
        }
        edits.push((steps(key, last), self.fields()));
        Ok(Plan { status: Status::Added, edits, note: self.tie() })
    }

    /// Only the command, the root and the names of variables are knockon's to change.
    fn update(&self, path: &[Step], old: &Value) -> Plan {
        let (words, entry) = (words(self.client, old), Entry::read(old, self.client, self.os));
        let is_ours = matches!(entry, Some(Entry { target: Target::Launch(_), .. }))
            && words.first().is_some_and(|first| first == self.command || is_knockon(first));
        if !is_ours {
            let note = format!(
                "its `{NAME}` entry is not a plain start of knockon; remove it to have a new one"
            );
            return Plan { status: Status::Skipped, edits: Vec::new(), note: Some(note) };
        }
        let edits: Vec<_> = (self.launch(&words[1..]).into_iter())
            .filter(|(name, value)| old[name] != *value)
            .map(|(name, value)| ([path, &[Step::Key(name)]].concat(), value))
            .chain(
                self.passed_variables(old)
                    .into_iter()
                    .map(|(steps, value)| ([path, &steps].concat(), value)),
            )
            .collect();
        let off = self.client.switch != Switch::Ignored && entry.is_some_and(|it| it.switched_off);
        let note = off.then(|| "the entry is turned off; turn it on in the client".to_owned());
        let status = if edits.is_empty() { Status::Unchanged } else { Status::Updated };
        Plan { status, edits, note: note.or_else(|| self.tie()) }
    }

    /// The fields that start the server, with the user's own arguments among `old` kept.
    fn launch(&self, old: &[String]) -> Vec<(&'static str, Value)> {
        let old: Vec<_> = old.iter().map(String::as_str).collect();
        let (mut args, mut old_root) = (Vec::new(), None);
        let mut words = old.iter().copied();
        while let Some(word) = words.next() {
            match word.strip_prefix("--root=") {
                Some(root) => old_root = Some(root),
                None if word == "--root" => old_root = words.next(),
                None => args.push(word),
            }
        }
        let serves = args.contains(&"mcp");
        let root = self.root.into_iter().flat_map(|root| ["--root", root]);
        let args = match serves {
            true if old_root == self.root => old,
            true => root.chain(args).collect(),
            false => root.chain(["mcp"]).collect(),
        };
        let spelling = &self.client.spelling;
        match spelling.args {
            Some(name) => vec![(spelling.command, json!(self.command)), (name, json!(args))],
            None => vec![(spelling.command, json!([vec![self.command], args].concat()))],
        }
    }

    fn tie(&self) -> Option<String> {
        let root = self.root.filter(|root| *root != OPEN_FOLDER)?;
        Some(if self.scope == Scope::Project {
            format!("it answers for {root}; run `knockon init` again in a copy or after a move")
        } else {
            let id = self.client.id;
            format!(
                "it answers for {root} whichever project is open; \
                 to change that, run `knockon --root DIR init --user --client {id}`"
            )
        })
    }
}

/// Takes out the entry, unless it is someone's own, or `only_for` is another project than its root.
pub fn remove(
    text: &str,
    client: &Client,
    to: &Destination,
    request: &Request,
    only_for: Option<&str>,
) -> Result<TextEdit, String> {
    let document = splice::parse(text, to.format)?;
    let Some((path, entry)) = to.keys.iter().find_map(|key| find(&document, key)) else {
        return Ok(TextEdit::none(text));
    };
    let words = words(client, entry);
    if only_for
        .is_some_and(|root| !words.iter().any(|word| word.trim_start_matches("--root=") == root))
    {
        return Ok(TextEdit::none(text));
    }
    if !words.first().is_some_and(|first| first == request.command || is_knockon(first)) {
        let note = format!(
            "its `{NAME}` entry is not a plain start of knockon, so `init` did not write it"
        );
        return Ok(TextEdit { status: Status::Skipped, text: text.to_owned(), note: Some(note) });
    }
    let edited = splice::remove(text, to.format, &path, NAME);
    let edited = edited
        .ok_or_else(|| format!("its layout allows no safe edit; take `{NAME}` out yourself"))?;
    let is_own_file = splice::parse(&edited, to.format)? == Value::from_iter(NEW_LIST_HEAD);
    Ok(TextEdit {
        status: Status::Removed,
        text: if is_own_file { String::new() } else { edited },
        note: None,
    })
}

/// The program of an entry, and its arguments.
fn words(client: &Client, entry: &Value) -> Vec<String> {
    let mut words = list(&entry[client.spelling.command]);
    words.extend(client.spelling.args.map(|args| list(&entry[args])).unwrap_or_default());
    words
}

/// knockon's entry among the servers at `key`, and the way to it.
pub fn find(document: &Value, key: Key) -> Option<(Vec<Step>, &Value)> {
    let (last, entry) = match section(document, key) {
        Value::Array(servers) => {
            let at = servers.iter().position(|server| server["name"] == NAME)?;
            (Step::Item(at), &servers[at])
        }
        servers => (Step::Key(NAME), &servers[NAME]),
    };
    (!entry.is_null()).then(|| (steps(key, last), entry))
}

fn section(document: &Value, key: Key) -> &Value {
    key.iter().fold(document, |value, name| &value[name])
}

fn steps(key: Key, last: Step) -> Vec<Step> {
    key.iter().copied().map(Step::Key).chain([last]).collect()
}

pub fn is_knockon(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
    let rest = name.trim_end_matches(".exe").strip_prefix(NAME);
    // A version may follow, but `knockon-wrapper.sh` is someone's own program.
    rest.is_some_and(|rest| rest.chars().all(|it| it.is_ascii_digit() || "-_.".contains(it)))
}

fn would_expand(client: &Client, path: &str) -> bool {
    client.variables.iter().any(|syntax| match syntax {
        Syntax::Bare => path.contains('$'),
        Syntax::OpenCode => path.contains("{env:") || path.contains("{file:"),
        Syntax::Braced | Syntax::Env | Syntax::Editor | Syntax::Secrets => path.contains("${"),
    })
}
