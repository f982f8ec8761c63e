//! Opens and parses a file, once. No message quotes it, since any line can hold a secret.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{panic, thread};

use jsonc_parser::ParseOptions;
use jsonc_parser::errors::ParseErrorKind;
use serde_json::Value;
use toml::de::{DeTable, DeValue};

use crate::Problem;
use crate::clients::Format;

/// `~/.claude.json` grows with each project ever opened.
pub const MAX_CONFIG_KIB: u64 = 32 * 1024;
const MAX_DEPTH: usize = 128;
const STACK_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Documents {
    parsed: HashMap<PathBuf, Option<Rc<Value>>>,
    pub problems: Vec<Problem>,
}

impl Documents {
    pub fn get(&mut self, path: &Path, fence: Option<&Path>) -> Option<Rc<Value>> {
        if let Some(known) = self.parsed.get(path) {
            return known.clone();
        }
        let parsed = text(path, fence, MAX_CONFIG_KIB)
            .and_then(|text| parse_on_own_stack(&text, Format::of(path)));
        let document = parsed.map_err(|message| self.complain(path, message)).ok().map(Rc::new);
        self.parsed.insert(path.to_owned(), document.clone());
        document
    }

    pub fn complain(&mut self, path: &Path, message: String) {
        self.problems.push(Problem { path: Some(path.display().to_string()), message });
    }

    pub fn count(&self) -> usize {
        self.parsed.values().flatten().count()
    }
}

/// The text of a regular file, which must be inside `fence` if there is one.
pub fn text(path: &Path, fence: Option<&Path>, max_kib: u64) -> Result<String, String> {
    let unreadable = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound => "it does not exist; check the path or the link".to_owned(),
        _ => format!("it cannot be read: {error}"),
    };
    if let Some(fence) = fence {
        // By name first, since even a look at a network path logs in to its host on Windows.
        let inside = path.starts_with(fence)
            && path
                .canonicalize()
                .map_err(unreadable)?
                .starts_with(fence.canonicalize().map_err(unreadable)?);
        if !inside {
            return Err("it leads out of the project; --trust-project reads it".to_owned());
        }
    }
    // Opening a FIFO would wait for ever.
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err("it is not a regular file, so it was not opened".to_owned());
    }
    if metadata.len() > max_kib * 1024 {
        return Err(format!("it is over the limit of {max_kib} KiB; make it smaller"));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(max_kib * 1024).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    Ok(knockon_model::text::decode(&bytes).into_owned())
}

/// The parsers recurse, and their own limits allow more than a usual thread's stack holds.
pub fn parse_on_own_stack(text: &str, format: Option<Format>) -> Result<Value, String> {
    thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(STACK_BYTES);
        match parser.spawn_scoped(scope, || parse(text, format)) {
            Ok(parser) => parser.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
            Err(error) => Err(format!("no thread could be started to read it: {error}")),
        }
    })
}

fn parse(text: &str, format: Option<Format>) -> Result<Value, String> {
    let value = match format {
        Some(Format::Json) => json(text)?,
        Some(Format::Toml) => toml(text)?,
        Some(Format::Yaml) => yaml(text)?,
        None => json(text).or_else(|error| {
            // YAML would make something of most broken JSON.
            let other =
                (!text.trim_start().starts_with('{')).then(|| toml(text).or_else(|_| yaml(text)));
            other.and_then(Result::ok).ok_or(error)
        })?,
    };
    match value {
        _ if deeper_than(MAX_DEPTH, &value) => Err(too_deep()),
        Value::Object(_) | Value::Null => Ok(value),
        _ => Err("it holds no keys at its top, so it is not a client's configuration".to_owned()),
    }
}

fn json(text: &str) -> Result<Value, String> {
    // A forgotten comma or quote stops the client too, so it is worth an error.
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_loose_object_property_names: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    jsonc_parser::parse_to_serde_value(text, &options).map_err(|error| {
        let what = match error.kind() {
            ParseErrorKind::MultipleRootJsonValues => "a second JSON value starts",
            ParseErrorKind::NestingDepthExceeded => return too_deep(),
            _ => "it is not valid JSON",
        };
        invalid(what, Some((error.line_display() as u64, error.column_display() as u64)))
    })
}

fn toml(text: &str) -> Result<Value, String> {
    // The parser limits brackets and dotted keys apart. Together they reach thousands of levels.
    let table = DeTable::parse(text).map(|table| DeValue::Table(table.into_inner()));
    if table.is_ok_and(|table| toml_deeper_than(MAX_DEPTH, &table)) {
        return Err(too_deep());
    }
    toml::from_str(text).map_err(|error| {
        let position = error.span().and_then(|span| text.get(..span.start)).map(|before| {
            let line = before.rsplit('\n').next().unwrap_or_default();
            (before.matches('\n').count() as u64 + 1, line.chars().count() as u64 + 1)
        });
        invalid("it is not valid TOML, or is too deep,", position)
    })
}

fn yaml(text: &str) -> Result<Value, String> {
    // Otherwise the arguments `y` and `off` would turn into booleans, and `007` into a number.
    let options = serde_saphyr::options! { strict_booleans: true, leading_zero_numbers_as_strings: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let position = error.location().map(|at| (at.line(), at.column()));
        invalid("it is not valid YAML, or is too deep or too long,", position)
    })
}

fn deeper_than(levels: usize, value: &Value) -> bool {
    let deeper = |inner: &Value| deeper_than(levels - 1, inner);
    match value {
        Value::Object(map) => levels == 0 || map.values().any(deeper),
        Value::Array(list) => levels == 0 || list.iter().any(deeper),
        _ => false,
    }
}

fn toml_deeper_than(levels: usize, value: &DeValue) -> bool {
    let deeper = |inner: &toml::Spanned<DeValue>| toml_deeper_than(levels - 1, inner.get_ref());
    match value {
        DeValue::Table(table) => levels == 0 || table.values().any(deeper),
        DeValue::Array(list) => levels == 0 || list.iter().any(deeper),
        _ => false,
    }
}

fn too_deep() -> String {
    format!("it is nested over {MAX_DEPTH} levels deep; flatten it to have it read")
}

fn invalid(what: &str, position: Option<(u64, u64)>) -> String {
    let at = position.map(|(line, column)| format!(" at line {line}, column {column}"));
    format!("{what}{}; correct the file to have it read", at.unwrap_or_default())
}
