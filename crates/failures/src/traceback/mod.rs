//! Tracebacks to frames. Each language's module reads text and knows nothing of the project.

mod go;
mod java;
mod javascript;
mod python;
mod rust;

use std::borrow::Cow;

use knockon_model::{Frame, MAX_LINE, RepoPath};
use knockon_secrets::redact;
use rustc_hash::FxHashMap;

use crate::Project;

const MAX_FRAMES: usize = 100;
/// A longer line is data that a test printed, not a frame.
const MAX_FRAME_LINE: usize = 2_000;

/// The error that `text` reports, and its frames, outermost first.
///
/// One language's message can quote another's traceback, so the first stack that enters the
/// project wins.
pub fn read<'a>(text: &'a str, project: &Project) -> (Option<Thrown<'a>>, Vec<Frame>) {
    let mut fallback: Option<(Option<Thrown>, Vec<Frame>)> = None;
    for parse in [python::parse, rust::parse, go::parse, java::parse, javascript::parse] {
        let Trace { thrown, stacks } = parse(text);
        let mut outside = Vec::new();
        for stack in &stacks {
            let frames = locate(stack, project);
            if frames.iter().any(|frame| frame.path.is_some()) {
                return (thrown, frames);
            }
            if outside.is_empty() {
                outside = frames;
            }
        }
        let is_better = match &fallback {
            Some((_, frames)) => frames.is_empty() && !outside.is_empty(),
            None => thrown.is_some() || !outside.is_empty(),
        };
        if is_better {
            fallback = Some((thrown, outside));
        }
    }
    fallback.unwrap_or_default()
}

/// What a language's module finds in a text.
#[derive(Default)]
struct Trace<'a> {
    thrown: Option<Thrown<'a>>,
    /// The stack of the error itself, then those of its causes. Each is outermost first.
    stacks: Vec<Vec<Call<'a>>>,
}

/// An error's type, which may be empty, and its message.
pub struct Thrown<'a> {
    pub kind: &'a str,
    pub message: Cow<'a, str>,
}

impl<'a> Thrown<'a> {
    pub fn new(kind: &'a str, message: impl Into<Cow<'a, str>>) -> Self {
        Self { kind, message: message.into() }
    }

    /// Reads `Type`, `Type: message` or `Type [CODE]: message`.
    pub fn split(text: &'a str) -> Option<Self> {
        let in_name = |c: char| c.is_alphanumeric() || "_.$<>".contains(c);
        let (kind, mut rest) = text.split_at(text.find(|c| !in_name(c)).unwrap_or(text.len()));
        if let Some((code, after)) = rest.strip_prefix(" [").and_then(|rest| rest.split_once(']'))
            && !code.contains(char::is_whitespace)
        {
            rest = after;
        }
        let message = rest.strip_prefix(':').unwrap_or(rest);
        let is_apart = rest.is_empty() || [": ", ":\n", "\n"].iter().any(|s| rest.starts_with(s));
        let is_name = kind.starts_with(|c: char| c.is_alphabetic() || c == '_');
        (is_name && (is_apart || rest == ":")).then(|| Self::new(kind, message.trim()))
    }

    /// Like [`split`](Self::split), where any other text is a message without a type.
    fn read(text: &'a str) -> Self {
        Self::split(text).unwrap_or_else(|| Self::new("", text))
    }

    /// Tells `KeyError: x` from `expected: x`.
    pub fn is_named_like_an_error(&self) -> bool {
        let endings = ["Error", "Exception", "Warning", "Failure", "Failed", "Exit", "Interrupt"];
        endings.iter().any(|ending| self.kind.ends_with(ending))
    }
}

/// A frame as it was printed.
#[derive(Clone)]
struct Call<'a> {
    file: &'a str,
    line: u32,
    function: Option<&'a str>,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    /// The file may be the project's.
    Unknown,
    /// A dependency, the standard library, or code without a file.
    Library,
    /// The file may be the project's, if its path ends like this.
    Package(String),
}

impl<'a> Call<'a> {
    fn new(file: &'a str, line: &str, function: Option<&'a str>, is_library: bool) -> Option<Self> {
        let line = line.parse().ok().filter(|line| *line <= MAX_LINE)?;
        let origin = if is_library { Origin::Library } else { Origin::Unknown };
        (!file.is_empty() && file.len() + function.map_or(0, str::len) <= MAX_FRAME_LINE)
            .then_some(Self { file, line, function, origin })
    }

    /// Reads `file:line` or `file:line:column`.
    fn at(place: &'a str, function: Option<&'a str>, is_library: bool) -> Option<Self> {
        let (before, last) = place.rsplit_once(':').filter(|(_, last)| is_number(last))?;
        let with_column = before.rsplit_once(':').filter(|(_, line)| is_number(line));
        let (file, line) = with_column.unwrap_or((before, last));
        Self::new(file, line, function, is_library)
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn folders(file: &str) -> impl Iterator<Item = &str> {
    file.rsplit(['/', '\\']).skip(1)
}

/// Each run of lines that are frames, turned round: for languages that print the deepest first.
fn stacks_of<'a>(text: &'a str, call: fn(&'a str) -> Option<Call<'a>>) -> Vec<Vec<Call<'a>>> {
    let mut stacks = Vec::new();
    let mut stack = Vec::new();
    for line in text.lines().map(str::trim).chain([""]) {
        if let Some(call) = call(line) {
            stack.push(call);
        } else if !stack.is_empty() && !line.starts_with("at ") {
            stacks.push(stack.drain(..).rev().collect());
        }
    }
    stacks
}

/// The text above the first line for which `is_end` holds.
fn above(text: &str, is_end: impl Fn(&str) -> bool) -> &str {
    let lines = text.split_inclusive('\n').take_while(|line| !is_end(line.trim()));
    text[..lines.map(str::len).sum()].trim()
}

fn locate(stack: &[Call], project: &Project) -> Vec<Frame> {
    let mut known: FxHashMap<&str, Option<&RepoPath>> = FxHashMap::default();
    let mut located = Vec::with_capacity(stack.len());
    for call in stack {
        let path = match &call.origin {
            Origin::Library => None,
            Origin::Unknown => *known.entry(call.file).or_insert_with(|| project.find(call.file)),
            Origin::Package(ending) => project.find(ending).filter(|path| path.ends_with(ending)),
        };
        // A virtual environment that no ignore file names is part of the tree.
        located.push((call, path.filter(|path| !python::is_installed(path))));
    }
    if located.len() > MAX_FRAMES && located.iter().any(|(_, path)| path.is_some()) {
        located.retain(|(_, path)| path.is_some());
    }
    if located.len() > MAX_FRAMES {
        located.drain(MAX_FRAMES / 2..located.len() - MAX_FRAMES / 2);
    }
    let frame = |(call, path): (&Call, Option<&RepoPath>)| Frame {
        file: redact(call.file).into_owned(),
        path: path.cloned(),
        line: call.line,
        function: call.function.map(|name| redact(name).into_owned()),
        ..Frame::default()
    };
    located.into_iter().map(frame).collect()
}
