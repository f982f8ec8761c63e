//! Which calls and comments name other files. The parser and the tolerant scan share this.

use knockon_syntax::js::attribute;

use crate::EdgeKind;
use crate::imports::{Import, Imports};

/// The construct that a specifier came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Import,
    /// `import { type A }`, which loads the file under `verbatimModuleSyntax`.
    InlineTypes,
    Require,
    /// Also loads the file's twin in `__mocks__`.
    Mock,
    /// Relative even without `./`.
    Url,
    /// `/// <reference path>`, relative even without `./`.
    Reference,
    /// The detail holds the patterns that take files out, one to a line.
    Glob,
    /// The specifier is a folder, and the detail a regular expression for `./name` at any depth.
    Context,
    /// Like `Context`, for the folder's own files.
    FlatContext,
}

impl Form {
    pub fn of(import: &Import<&str>) -> Self {
        use Form::*;
        let all = [Import, InlineTypes, Require, Mock, Url, Reference, Glob, Context, FlatContext];
        all.get(usize::from(import.form)).copied().unwrap_or(Import)
    }
}

/// What can be told of a call's argument without running it.
pub(super) enum Value {
    /// A string: its known pieces, with something unknown between each two.
    Text(Vec<String>),
    List(Vec<String>),
    Regex(String),
    False,
    ImportMetaUrl,
    Unknown,
}

#[derive(Default)]
pub(super) struct Mentions {
    /// Where the block being read starts in its file.
    pub base: usize,
    /// Each with its offset, from which `finish` counts its line.
    found: Vec<(usize, Import<String>)>,
}

impl Mentions {
    pub fn add(&mut self, at: usize, kind: EdgeKind, form: Form, specifier: &str) {
        self.add_detailed(at, (kind, form), specifier, String::new());
    }

    fn add_detailed(&mut self, at: usize, how: (EdgeKind, Form), specifier: &str, detail: String) {
        let ((kind, form), specifier) = (how, specifier.to_owned());
        self.found
            .push((self.base + at, Import { kind, form: form as u8, line: 0, specifier, detail }));
    }

    /// Records a call of the dotted name `callee`, if that is one that loads files.
    pub fn call(
        &mut self,
        at: usize,
        callee: &[&str],
        in_function: bool,
        arguments: impl FnOnce() -> Vec<Value>,
    ) {
        let Some(how @ (kind, form)) = loader(callee, in_function) else { return };
        match (form, arguments().as_slice()) {
            (Form::Glob, [Value::Text(patterns) | Value::List(patterns), ..]) => {
                let out: Vec<_> = patterns.iter().filter_map(|it| it.strip_prefix('!')).collect();
                for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
                    self.add_detailed(at, how, pattern, out.join("\n"));
                }
            }
            (Form::Context, [Value::Text(folder), options @ ..]) => {
                let form = if let [Value::False, ..] = options { Form::FlatContext } else { form };
                let filter = if let [_, Value::Regex(filter), ..] = options { filter } else { "" };
                self.add_detailed(at, (kind, form), &folder[0], filter.to_owned());
            }
            (Form::Url, [Value::Text(pieces), Value::ImportMetaUrl])
            | (Form::Import | Form::Require | Form::Mock, [Value::Text(pieces), ..]) => {
                match pieces.as_slice() {
                    [specifier] => self.add(at, kind, form, specifier),
                    _ => self.computed(at, kind.max(EdgeKind::Dynamic), pieces),
                }
            }
            _ => {}
        }
    }

    /// A name built at run time may be any file that fits its known pieces.
    fn computed(&mut self, at: usize, kind: EdgeKind, pieces: &[String]) {
        let Some((folder, start)) = pieces[0].rsplit_once('/') else { return };
        let mut pieces: Vec<&str> = pieces.iter().map(String::as_str).collect();
        pieces[0] = start;
        let end = pieces.pop().and_then(|end| end.split('?').next()).unwrap_or_default();
        // The extension may be left out, or be `.js` for a TypeScript file.
        let (end, extension) = match end.strip_suffix(".js") {
            Some(stem) => (stem, r"\.[jt]sx?"),
            None => (end, r"((/index)?\.\w+)?"),
        };
        let escaped: Vec<_> = pieces.into_iter().chain([end]).map(regex::escape).collect();
        let filter = format!(r"^\./{}{extension}$", escaped.join(".*"));
        self.add_detailed(at, (kind, Form::Context), &format!("{folder}/"), filter);
    }

    /// Records a `/// <reference path>`. Between modules one brings no name into scope and only
    /// adds a file to the build, so there it counts for declaration files alone.
    pub fn reference(&mut self, at: usize, comment: &str, in_module: bool) {
        if let Some(directive) = comment.strip_prefix("///")
            && let Some(attributes) = directive.trim_start().strip_prefix("<reference")
            && let Some(path) = attribute(attributes, "path")
            && (!in_module || super::probe::is_declaration(path))
        {
            self.add(at, EdgeKind::Type, Form::Reference, path);
        }
    }

    /// Records the `@import` tags and `{import("…")}` types of a JSDoc comment.
    pub fn jsdoc(&mut self, at: usize, comment: &str) {
        if !comment.starts_with("/**") || !comment.contains("import") {
            return;
        }
        let mut starts: Vec<_> = memchr::memchr_iter(b'@', comment.as_bytes())
            .filter(|&at| comment[..at].ends_with([' ', '\t', '\n', '*']))
            .collect();
        starts.push(comment.len());
        for bounds in starts.windows(2) {
            let tag = &comment[bounds[0] + 1..bounds[1]];
            let (name, text) = tag.split_at(tag.find([' ', '\t', '\r', '\n', '{']).unwrap_or(0));
            let (text, opener) = match name {
                "import" => (text, "from"),
                "example" => continue,
                _ => (braced(text.trim_start()), "import("),
            };
            for specifier in text.split(opener).skip(1).filter_map(quoted) {
                self.add(at + bounds[0], EdgeKind::Type, Form::Import, specifier);
            }
        }
    }

    pub fn finish(mut self, source: &str) -> Imports {
        self.found.sort_by_key(|(offset, _)| *offset);
        let (mut imports, mut counted, mut line) = (Imports::default(), 0, 1);
        for (offset, import) in self.found {
            line += memchr::memchr_iter(b'\n', &source.as_bytes()[counted..offset]).count() as u32;
            counted = offset;
            imports.push(Import { line, ..import });
        }
        imports
    }
}

/// Every call that [`loader`] knows holds one of these words. `new URL` needs `import.meta`.
pub(super) const LOADER_WORDS: [&str; 5] = ["import", "require", "jest", "vi", "vitest"];

fn loader(callee: &[&str], in_function: bool) -> Option<(EdgeKind, Form)> {
    use EdgeKind::{Asset, Dynamic, Import, Lazy};
    Some(match callee {
        ["require"] | ["module", "require"] => {
            (if in_function { Lazy } else { Import }, Form::Require)
        }
        ["require", "resolve"] | ["jest", "requireActual"] => (Dynamic, Form::Require),
        ["require", "context"] => (Dynamic, Form::Context),
        ["import"] | ["import", "meta", "resolve"] | ["vi" | "vitest", "importActual"] => {
            (Dynamic, Form::Import)
        }
        ["import", "meta", "glob" | "globEager"] => (Dynamic, Form::Glob),
        [
            "jest" | "vi" | "vitest",
            "mock"
            | "doMock"
            | "importMock"
            | "requireMock"
            | "createMockFromModule"
            | "unstable_mockModule",
        ] => (Dynamic, Form::Mock),
        ["URL"] => (Asset, Form::Url),
        _ => return None,
    })
}

/// The `{…}` that `text` starts with, or nothing.
fn braced(text: &str) -> &str {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth <= 0
    });
    &text[..end.unwrap_or(0)]
}

fn quoted(text: &str) -> Option<&str> {
    Some(text.trim_start().strip_prefix(['"', '\''])?.split_once(['"', '\''])?.0)
}
