//! Changing `artifacts.root` in `knockon.toml`, and no other byte of it.

use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

use knockon_model::{SETTINGS_FILE, Settings, text};
use toml::de::DeTable;

use super::{ConfigError, parse, read, syntax_error};
use crate::Root;

/// A valid new content for the file, which is not yet written.
pub struct Edit {
    pub settings: Settings,
    file: PathBuf,
    bytes: Vec<u8>,
}

impl Edit {
    pub fn of_artifacts_root(root: &Root, folder: &str) -> Result<Self, ConfigError> {
        let (file, old) = read(root)?.unwrap_or_else(|| (root.absolute(SETTINGS_FILE), Vec::new()));
        let text = text::decode(&old);
        if encoded_like(&old, &text) != old {
            return Err(ConfigError::new("is not valid UTF-8", "save it as UTF-8"));
        }
        let text = with_root(&text, folder)?;
        Ok(Self { settings: parse(&text, root)?, file, bytes: encoded_like(&old, &text) })
    }

    /// Whole or not at all.
    pub fn save(&self) -> Result<(), ConfigError> {
        self.replace().map_err(|error| {
            ConfigError::new(
                format!("cannot be written: {error}"),
                "make it and its folder writable",
            )
        })
    }

    fn replace(&self) -> io::Result<()> {
        let permissions = self.file.metadata().ok().map(|it| it.permissions());
        if permissions.as_ref().is_some_and(std::fs::Permissions::readonly) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        // Not tempfile's own file, which only its owner may read.
        let mut draft = tempfile::Builder::new()
            .make_in(self.file.with_file_name(""), |path| std::fs::File::create_new(path))?;
        draft.write_all(&self.bytes)?;
        if let Some(permissions) = permissions {
            draft.as_file().set_permissions(permissions)?;
        }
        draft.as_file().sync_all()?;
        Ok(draft.persist(&self.file).map(drop)?)
    }
}

/// A splice, since a TOML writer would change line ends and the order of dotted keys.
fn with_root(text: &str, folder: &str) -> Result<String, ConfigError> {
    let document = DeTable::parse(text).map_err(|error| syntax_error(text, &error))?;
    let value = toml::Value::from(folder);
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let splice = |at: Range<usize>, new: String| {
        Ok(format!("{}{new}{}", &text[..at.start], &text[at.end..]))
    };
    let found = document.get_ref().iter().find(|(key, _)| key.get_ref() == "artifacts");
    let Some((key, table)) = found else {
        let gap = if text.is_empty() { 0 } else { 1 + usize::from(!text.ends_with('\n')) };
        return Ok(format!("{text}{}[artifacts]{end}root = {value}{end}", end.repeat(gap)));
    };
    let Some(fields) = table.get_ref().as_table() else {
        return Err(ConfigError::new("has an `artifacts` that is no table", "write [artifacts]"));
    };
    if let Some((_, old)) = fields.iter().find(|(key, _)| key.get_ref() == "root") {
        return splice(old.span(), value.to_string());
    }
    let (key, inner) = (key.span(), table.span().start + 1);
    let line = text[..key.start].rfind('\n').map_or(0, |at| at + 1);
    match text[key.end..].trim_start().chars().next() {
        Some('=') => {
            let rest = if fields.is_empty() { " " } else { "," };
            splice(inner..inner, format!(" root = {value}{rest}"))
        }
        Some(']') => {
            let rest = text[key.end..].find(['\r', '\n']);
            let at = rest.map_or(text.len(), |rest| key.end + rest);
            splice(at..at, format!("{end}root = {value}"))
        }
        _ => splice(line..line, format!("artifacts.root = {value}{end}")),
    }
}

/// With the encoding and the byte order mark of `old`.
fn encoded_like(old: &[u8], text: &str) -> Vec<u8> {
    let units = || std::iter::once(0xfeff).chain(text.encode_utf16());
    match old {
        [0xff, 0xfe, ..] => units().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => units().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into_bytes(),
        _ => text.into(),
    }
}
