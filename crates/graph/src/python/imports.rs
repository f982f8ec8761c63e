//! Finds a file's imports in one pass that skips strings and comments and builds no syntax tree.

use knockon_syntax::python::with_unix_newlines;
use memchr::memchr_iter;

use super::cursor::Cursor;
use super::form;
use super::literal::{self, Literal, Unclosed};
use super::lookahead::{argument, imported_names, is_type_checking, starts_statement};
use crate::EdgeKind;
use crate::imports::{Import, Imports};

/// Functions that load the module named by their first argument, each with its form.
const LOADERS: [(&str, u8); 4] = [
    ("import_module", form::REQUIRED),
    ("__import__", form::REQUIRED),
    ("run_module", form::REQUIRED),
    ("importorskip", form::GUARDED),
];

/// The bytes of code that the scanner stops at.
const STOPS: [bool; 256] = {
    let (mut table, mut bytes) = ([false; 256], b"\n#\"'\\;:()[]{}".as_slice());
    while let [byte, rest @ ..] = bytes {
        table[*byte as usize] = true;
        bytes = rest;
    }
    table
};

pub(super) fn scan(source: &str) -> Result<Imports, String> {
    let source = with_unix_newlines(source);
    let scan = |strings_span_lines| Scanner::new(&source, strings_span_lines).run();
    // Any of the quotes may be the stray one, so the second try reads every line as if it were code.
    scan(true).or_else(|_| scan(false)).map_err(|_| "a string is not closed".to_owned())
}

/// A block that changes what the imports inside it mean.
#[derive(Clone, Copy)]
struct Block {
    /// The indentation of its header.
    indent: usize,
    kind: EdgeKind,
    form: u8,
}

struct Scanner<'a> {
    cursor: Cursor<'a>,
    imports: Imports,
    strings_span_lines: bool,
    blocks: Vec<Block>,
    open_brackets: usize,
    /// The form of each string in this statement, if it assigns a list of modules.
    listing: Option<u8>,
    /// Whether the file names any loader, once asked.
    loads_modules: Option<bool>,
    /// The last offset whose line was counted, and that line.
    counted: (usize, u32),
    specifier: String,
    detail: String,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, strings_span_lines: bool) -> Self {
        Self {
            cursor: Cursor { text, at: 0 },
            imports: Imports::default(),
            strings_span_lines,
            blocks: Vec::new(),
            open_brackets: 0,
            listing: None,
            loads_modules: None,
            counted: (0, 1),
            specifier: String::new(),
            detail: String::new(),
        }
    }

    fn run(mut self) -> Result<Imports, Unclosed> {
        self.line();
        while let Some(gap) = self.cursor.rest().iter().position(|&byte| STOPS[byte as usize]) {
            self.cursor.at += gap;
            let byte = self.cursor.peek();
            if byte == b'"' || byte == b'\'' {
                self.string()?;
                continue;
            }
            self.cursor.at += 1;
            match byte {
                b'\n' => self.line(),
                b'#' => self.cursor.skip_to_line_end(),
                b'\\' => _ = self.cursor.eat(b'\n'),
                b';' | b':' => {
                    self.cursor.skip_spaces();
                    if matches!(self.cursor.peek(), b'i' | b'f' | b'l') {
                        self.statement();
                    }
                }
                b'(' => {
                    self.open_brackets += 1;
                    self.call()?;
                }
                b'[' | b'{' => self.open_brackets += 1,
                _ => self.open_brackets = self.open_brackets.saturating_sub(1),
            }
        }
        Ok(self.imports)
    }

    /// Reads the start of a line, where blocks open and close.
    fn line(&mut self) {
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
        while self.cursor.eat(b'\x0c') {}
        let indent = self.cursor.rest().iter().take_while(is_blank).count();
        self.cursor.at += indent;
        self.cursor.skip_spaces();
        let first = self.cursor.peek();
        if first == b'\n' || first == b'#' {
            return;
        }
        if self.open_brackets > 0 && !starts_statement(self.cursor) {
            return;
        }
        // A statement cannot stand between brackets, so any that are open were left so by mistake.
        self.open_brackets = 0;
        self.listing = None;
        while self.blocks.pop_if(|block| block.indent >= indent).is_some() {}

        let mut ahead = self.cursor;
        let inner = Block { indent, ..self.block() };
        let word = ahead.word();
        ahead.skip_spaces();
        match word {
            "import" | "from" | "lazy" => self.statement(),
            "def" | "async" if word == "def" || ahead.eat_keyword("def") => {
                self.blocks.push(Block { kind: inner.kind.max(EdgeKind::Lazy), ..inner });
            }
            "if" | "elif" if is_type_checking(ahead) => {
                self.blocks.push(Block { kind: EdgeKind::Type, ..inner });
            }
            "try" | "except" => self.blocks.push(Block { form: form::GUARDED, ..inner }),
            "pytest_plugins" | "INSTALLED_APPS" => self.listing = Some(form::MENTION),
            "__all__" => self.listing = Some(form::EXPORT),
            "sys" if ahead.rest().starts_with(b".path") => self.mark(form::EDITS_PATH),
            _ => {}
        }
    }

    fn block(&self) -> Block {
        let module = Block { indent: 0, kind: EdgeKind::Import, form: form::REQUIRED };
        self.blocks.last().copied().unwrap_or(module)
    }

    /// Reads an import statement, if one comes next.
    fn statement(&mut self) {
        let Block { kind, form, .. } = self.block();
        let mut ahead = self.cursor;
        let kind = if ahead.eat_keyword("lazy") { kind.max(EdgeKind::Lazy) } else { kind };
        if self.import(&mut ahead, kind, form) {
            self.cursor = ahead;
        }
    }

    fn import(&mut self, cursor: &mut Cursor<'_>, kind: EdgeKind, form: u8) -> bool {
        let start = cursor.at;
        self.specifier.clear();
        self.detail.clear();
        if cursor.eat_keyword("from") {
            cursor.dotted_name(&mut self.specifier);
            if !cursor.eat_keyword("import") {
                return false;
            }
            imported_names(cursor, &mut self.detail);
            self.push(kind, form, start);
            return true;
        }
        if !cursor.eat_keyword("import") {
            return false;
        }
        loop {
            self.specifier.clear();
            cursor.dotted_name(&mut self.specifier);
            self.push(kind, form, start);
            if cursor.eat_keyword("as") {
                cursor.word();
                cursor.skip_spaces();
            }
            if !cursor.eat(b',') {
                return true;
            }
            cursor.skip_spaces();
        }
    }

    /// Reads the first argument after a `(`, if the function is one that loads modules.
    fn call(&mut self) -> Result<(), Unclosed> {
        let start = self.cursor.at - 1;
        let before = &self.cursor.text.as_bytes()[..start];
        let loader = LOADERS.iter().find(|(name, _)| before.ends_with(name.as_bytes()));
        let Some(&(_, form)) = loader else { return Ok(()) };
        let mut ahead = argument(self.cursor, "name");
        let anchor = ["__name__", "__package__"].into_iter().find(|name| ahead.eat_keyword(name));
        if anchor.is_some() && ahead.eat(b'+') {
            ahead.skip_trivia();
        }
        if !literal::seek_quote(&mut ahead) {
            return Ok(());
        }
        self.cursor = ahead;
        if !self.adjacent_strings()? {
            return Ok(());
        }
        self.specifier.insert_str(0, anchor.unwrap_or_default());
        let mut ahead = self.cursor;
        ahead.skip_trivia();
        if ahead.eat(b'+') {
            self.specifier.push('*');
        }
        let is_certain = self.anchor(ahead) && !self.specifier.contains('*');
        let form = if is_certain { form.max(self.block().form) } else { form::TENTATIVE };
        self.push(EdgeKind::Dynamic, form, start);
        Ok(())
    }

    /// Settles where a loader's name starts from; `after` follows the first argument. False if that
    /// is computed, and the file's own package is a guess.
    fn anchor(&mut self, mut after: Cursor<'_>) -> bool {
        self.detail.clear();
        if let Some(rest) = self.specifier.strip_prefix("__package__.") {
            self.specifier = format!(".{rest}");
        } else if let Some(rest) = self.specifier.strip_prefix("__name__.") {
            self.specifier = format!(".{rest}");
            self.detail.push_str(form::FROM_MODULE);
        } else if self.specifier.starts_with('.') && after.eat(b',') {
            let mut package = argument(after, "package");
            if package.eat_keyword("__name__") {
                self.detail.push_str(form::FROM_MODULE);
            } else if literal::seek_quote(&mut package) {
                let package = literal::read_within_line(&mut package).text;
                let rest = self.specifier.trim_start_matches('.');
                let dots = self.specifier.len() - rest.len();
                let base = package.rsplitn(dots, '.').last().unwrap_or_default();
                self.specifier = format!("{base}.{rest}");
            } else {
                return package.eat_keyword("__package__");
            }
        }
        true
    }

    fn string(&mut self) -> Result<(), Unclosed> {
        let start = self.cursor.at;
        if !self.adjacent_strings()? {
            return Ok(());
        }
        self.detail.clear();
        if self.specifier.contains(".*") && self.loads_modules() {
            // The name may be built here and reach the loader through a variable or a wrapper.
            self.specifier.truncate(self.specifier.find(':').unwrap_or(self.specifier.len()));
            self.anchor(Cursor { text: "", at: 0 });
            if !self.specifier.starts_with('*') {
                self.push(EdgeKind::String, form::TENTATIVE, start);
            }
            self.detail.clear();
        }
        if let Some(form) = self.listing {
            self.push(EdgeKind::String, form, start);
        } else if let Some(module) = literal::mentioned_module(&self.specifier) {
            self.specifier.truncate(module.len());
            self.push(EdgeKind::String, form::MENTION, start);
        } else if self.specifier == "__main__" {
            self.mark(form::RUNS_AS_SCRIPT);
        }
        Ok(())
    }

    fn loads_modules(&mut self) -> bool {
        let text = self.cursor.text;
        *self
            .loads_modules
            .get_or_insert_with(|| LOADERS.iter().any(|(name, _)| text.contains(name)))
    }

    /// Passes strings that Python joins into one. If they spell a name, it is left in `specifier`.
    fn adjacent_strings(&mut self) -> Result<bool, Unclosed> {
        self.specifier.clear();
        let mut is_name = true;
        loop {
            let literal = match self.strings_span_lines {
                true => literal::read(&mut self.cursor)?,
                false => literal::read_within_line(&mut self.cursor),
            };
            is_name = is_name && literal::append_name(literal.text, &mut self.specifier);
            if literal.triple && !is_name {
                self.doctests(&literal);
            }
            let mut ahead = self.cursor;
            match self.open_brackets {
                0 => ahead.skip_spaces(),
                _ => ahead.skip_trivia(),
            }
            if !literal::seek_quote(&mut ahead) {
                return Ok(is_name);
            }
            self.cursor = ahead;
        }
    }

    fn doctests(&mut self, literal: &Literal<'_>) {
        let text = &self.cursor.text[..literal.start + literal.text.len()];
        let bytes = literal.text.as_bytes();
        for at in memchr_iter(b'>', bytes).filter(|&at| bytes[at..].starts_with(b">>> ")) {
            let before = bytes[..at].iter().rev().find(|byte| !matches!(byte, b' ' | b'\t'));
            if before.is_some_and(|&byte| byte != b'\n') {
                continue;
            }
            let mut example = Cursor { text, at: literal.start + at + 3 };
            example.skip_spaces();
            while self.import(&mut example, EdgeKind::Lazy, form::TENTATIVE) && example.eat(b';') {
                example.skip_spaces();
            }
        }
    }

    fn mark(&mut self, form: u8) {
        let kind = EdgeKind::String;
        self.imports.push(Import { kind, form, line: 0, specifier: "", detail: "" });
    }

    fn push(&mut self, kind: EdgeKind, form: u8, offset: usize) {
        if self.specifier.is_empty() {
            return;
        }
        let (counted, line) = self.counted;
        let passed = self.cursor.text.as_bytes().get(counted..offset).unwrap_or_default();
        let line = line + memchr_iter(b'\n', passed).count() as u32;
        self.counted = (offset.max(counted), line);
        let (specifier, detail) = (self.specifier.as_str(), self.detail.trim_end());
        self.imports.push(Import { kind, form, line, specifier, detail });
    }
}
