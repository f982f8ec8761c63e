//! Reading the `[artifacts]` table.

use knockon_model::{ArtifactSettings, Conflict, Files, Language, RepoPath};

use super::{ConfigError, Table};
use crate::{Root, excluded};

const MAX_NAME_BYTES: usize = 100;
const OWN_FOLDER: &str = "name a folder that is for artifacts alone, such as \"docs/generated\"";

pub(super) fn parse(table: &Table<'_>, root: &Root) -> Result<ArtifactSettings, ConfigError> {
    let usual = ArtifactSettings::default();
    let number = |key, most, usual| Ok(table.number(key, most)?.unwrap_or(usual));
    let files = number("max_files_per_folder", 100_000, usual.max_files_per_folder as u64)?;
    Ok(ArtifactSettings {
        root: folder(table, root)?.unwrap_or(usual.root),
        conflict: conflict(table)?,
        file_name: file_name(table)?.unwrap_or(usual.file_name),
        model: model(table)?,
        temperature: table.fraction("temperature", 2.0)?,
        max_output_tokens: table.number("max_output_tokens", 10_000_000)?,
        max_files_per_folder: files as usize,
        max_file_size_kb: number("max_file_size_kb", 16 << 10, usual.max_file_size_kb)?,
        token_budget: number("token_budget", 10_000_000, usual.token_budget)?,
        include: table.globs("include")?,
        exclude: table.globs("exclude")?,
    })
}

/// Refuses a root that was moved onto source code, whose data files it would hide. The usual root
/// is let be, since the project may have had such a folder before it had knockon.
pub fn check_artifacts_root(files: &dyn Files) -> Result<(), ConfigError> {
    let root = &files.settings().artifacts.root;
    let source = files.tree().below(root).find(|(_, path)| Language::of(path).is_some());
    match source.filter(|_| *root != ArtifactSettings::USUAL_ROOT) {
        Some((_, source)) => Err(ConfigError::new(
            format!("puts `artifacts.root` at {root}, which holds the source file {source}"),
            OWN_FOLDER,
        )),
        None => Ok(()),
    }
}

/// Whether an unknown key tries to say where the code is sent, or with which secret.
pub(super) fn is_for_the_environment(key: &str) -> bool {
    ["provider", "endpoint", "url", "key", "host", "secret", "gemini", "openai"]
        .iter()
        .any(|word| key.contains(word))
}

fn folder(table: &Table<'_>, root: &Root) -> Result<Option<RepoPath>, ConfigError> {
    let Some(text) = table.string("root")? else { return Ok(None) };
    let refuse = |why| Err(table.fault("root", why, OWN_FOLDER));
    let Some(path) = RepoPath::parse(text.trim()).filter(|path| !path.is_root()) else {
        return refuse("must be a relative path to a folder inside the project");
    };
    // Some file systems ignore letter case, and a dot or space at the end of a name.
    let is_taken = |part: &str| {
        let part = part.trim_end_matches(['.', ' ']);
        part.is_empty() || excluded::NAMES.iter().any(|name| name.eq_ignore_ascii_case(part))
    };
    if path.split('/').any(is_taken) {
        return refuse("lies in a folder that belongs to a tool");
    }
    if path.contains(char::is_control) || root.confine(&path).ok().as_ref() != Some(&path) {
        return refuse("leads through a link, or is no usable path");
    }
    if path.folders().chain([path.as_str()]).any(|part| root.absolute(part).is_file()) {
        return refuse("names a file");
    }
    Ok(Some(path))
}

fn conflict(table: &Table<'_>) -> Result<Conflict, ConfigError> {
    match table.string("conflict")?.map(|text| text.trim().to_lowercase()).as_deref() {
        None | Some("overwrite") => Ok(Conflict::Overwrite),
        Some("timestamp") => Ok(Conflict::Timestamp),
        Some(_) => {
            Err(table.fault("conflict", "is not known", "write \"overwrite\" or \"timestamp\""))
        }
    }
}

fn file_name(table: &Table<'_>) -> Result<Option<String>, ConfigError> {
    let Some(pattern) = table.string("file_name")?.map(str::trim) else { return Ok(None) };
    let fixed = pattern.replace("{type}", "x").replace("{ext}", "x");
    let why = if !pattern.contains("{type}") || !pattern.ends_with(".{ext}") {
        "must hold {type} and end in .{ext}"
    } else if pattern.len() > MAX_NAME_BYTES {
        "is longer than the limit of 100 bytes"
    } else if pattern.starts_with('.') {
        "cannot start with a dot"
    } else if !fixed.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it)) {
        "may hold only letters, digits, `-`, `_`, `.`, {type} and {ext}"
    } else {
        return Ok(Some(pattern.to_owned()));
    };
    Err(table.fault("file_name", why, "write a name such as \"{type}.generated.{ext}\""))
}

fn model(table: &Table<'_>) -> Result<Option<String>, ConfigError> {
    match table.string("model")?.map(str::trim) {
        Some(name) if name.is_empty() || name.len() > 200 || name.contains(char::is_control) => {
            Err(table.fault("model", "is not a model's name", "remove it for the default"))
        }
        name => Ok(name.map(str::to_owned)),
    }
}
