//! The entry that has a coding agent call `knockon hook stop`.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::splice::{self, Step};
use super::{NAME, Request, Status, TextEdit};
use crate::clients::{Client, Format, HookLayout, Hooks, Os, Syntax};

/// How long the client is told to wait.
const SECONDS: u64 = 300;

pub fn file(hooks: &Hooks, request: &Request) -> Option<PathBuf> {
    request.places.path(if request.user { &hooks.user_file } else { &hooks.project_file })
}

/// Of an entry that is there, only the program is knockon's to change.
pub fn add(
    text: &str,
    (client, hooks): (&Client, &Hooks),
    request: &Request,
) -> Result<TextEdit, String> {
    let document = splice::parse(text, Format::Json)?;
    if client.variables.contains(&Syntax::Bare) && request.command.contains('$') {
        return Err(format!(
            "{} would take part of {} for a variable; rename it",
            client.name, request.command
        ));
    }
    let program = quoted(request.command, request.places.os);
    let mut edits = Vec::new();
    let status = match find(&document, hooks) {
        Some((mut path, arguments)) => {
            let command = json!(format!("{program} {arguments}"));
            path.push(Step::Key("command"));
            edits.extend((*splice::get(&document, &path) != command).then_some((path, command)));
            Status::Updated
        }
        None => {
            let command = format!("{program} hook stop --client {} --timeout {SECONDS}", client.id);
            let timeout = SECONDS * hooks.units_per_second;
            let mut entry = json!({"type": "command", "command": command, "timeout": timeout});
            if hooks.layout == HookLayout::Versioned {
                entry = json!({"command": command, "timeout": timeout});
                edits.extend(
                    document["version"].is_null().then(|| (vec![Step::Key("version")], json!(1))),
                );
            } else if hooks.layout == HookLayout::Groups {
                entry = json!({"hooks": [entry]});
            }
            let mut path = Vec::from_iter(hooks.key.iter().copied().map(Step::Key));
            path.push(match splice::get(&document, &path) {
                Value::Null => Step::Item(0),
                Value::Array(entries) => Step::Item(entries.len()),
                _ => {
                    return Err(format!(
                        "`{}` is not a list of hooks; correct it",
                        hooks.key.join(".")
                    ));
                }
            });
            edits.push((path, entry));
            Status::Added
        }
    };
    let put = |text: String, (path, value): &(Vec<Step>, Value)| {
        splice::put(&text, Format::Json, path, value)
    };
    let edited =
        edits.iter().try_fold(text.to_owned(), put).ok_or("its layout allows no safe edit")?;
    Ok(TextEdit { status, text: edited, note: hooks.note.map(str::to_owned) })
}

pub fn remove(text: &str, hooks: &Hooks) -> Result<TextEdit, String> {
    let mut edited = text.to_owned();
    while let Some((mut path, arguments)) = find(&splice::parse(&edited, Format::Json)?, hooks) {
        if arguments.contains(['&', '|', ';', '\n']) {
            let note =
                "knockon's hook also runs a command of yours; take it out yourself".to_owned();
            return Ok(TextEdit {
                status: Status::Skipped,
                text: text.to_owned(),
                note: Some(note),
            });
        }
        let group = &path[..hooks.key.len() + 1];
        // A group of its own may have other fields.
        if splice::get(&splice::parse(&edited, Format::Json)?, group)["hooks"]
            .as_array()
            .is_some_and(|it| it.len() == 1)
        {
            path.truncate(group.len());
        }
        edited = splice::remove(&edited, Format::Json, &path, NAME)
            .ok_or("its layout allows no safe edit; take knockon's hook out yourself")?;
    }
    if edited != text && splice::parse(&edited, Format::Json)? == json!({"version": 1}) {
        edited =
            splice::remove(&edited, Format::Json, &[Step::Key("version")], NAME).unwrap_or(edited);
    }
    Ok(TextEdit { status: Status::Removed, text: edited, note: None })
}

pub fn is_in(text: &str, hooks: &Hooks) -> bool {
    splice::parse(text, Format::Json).is_ok_and(|document| find(&document, hooks).is_some())
}

/// The way to knockon's hook, and its command's words after the program.
fn find(document: &Value, hooks: &Hooks) -> Option<(Vec<Step>, String)> {
    let key = Vec::from_iter(hooks.key.iter().copied().map(Step::Key));
    let entries = splice::get(document, &key).as_array()?.iter().enumerate();
    let mut all = entries.flat_map(|(at, entry)| {
        let inner = entry["hooks"].as_array().into_iter().flatten().enumerate();
        let inner = inner.map(move |(inner, it)| {
            (vec![Step::Item(at), Step::Key("hooks"), Step::Item(inner)], it)
        });
        inner.chain([(vec![Step::Item(at)], entry)])
    });
    all.find_map(|(path, entry)| {
        let command = entry["command"].as_str()?;
        let (program, arguments) = command.split_at(command.find(" hook stop")?);
        let bare = program.trim_matches(['\'', '"']);
        let is_one_word = bare.len() < program.len() || !bare.contains(' ');
        (is_one_word && super::entry::is_knockon(bare))
            .then(|| ([&key[..], &path].concat(), arguments[1..].to_owned()))
    })
}

/// Clients hand the command to a shell.
fn quoted(program: &str, os: Os) -> String {
    let program = if os == Os::Windows { program.replace('\\', "/") } else { program.to_owned() };
    match os {
        _ if program.chars().all(|it| it.is_alphanumeric() || "/._-:+".contains(it)) => program,
        Os::Windows => format!("\"{program}\""),
        _ => format!("'{}'", program.replace('\'', r"'\''")),
    }
}
