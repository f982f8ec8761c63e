//! Finds the module declarations, paths and included files of one source file.

use knockon_syntax::rust::{Token, is_word, tokens};
use rustc_hash::FxHashSet;

use super::form;
use crate::EdgeKind;
use crate::imports::{Import, Imports};

/// Bounds the nesting of inline modules and the length of a path.
const MAX_DEPTH: usize = 128;
/// Keywords that may stand before a path's leading `::`, or before a negation.
const KEYWORDS: [&str; 14] = [
    "as", "const", "dyn", "else", "for", "if", "impl", "in", "let", "match", "mut", "return",
    "where", "while",
];

pub(super) fn scan(source: &str) -> Result<Imports, String> {
    let tokens = tokens(source).ok_or("the Rust parser gave up")?;
    let mut scanner = Scanner { tokens: &tokens, ..Scanner::default() };
    while scanner.at < tokens.len() {
        scanner.step();
        if scanner.inline.len() > MAX_DEPTH {
            return Err(format!("its modules nest more than {MAX_DEPTH} deep"));
        }
    }
    // A brace is missing, so what follows these modules may well lie outside them.
    for &(_, start) in &scanner.inline {
        scanner.found[start].form = form::OPAQUE;
    }
    let mut imports = Imports::default();
    scanner.found.into_iter().for_each(|import| imports.push(import));
    Ok(imports)
}

#[derive(Default)]
struct Scanner<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
    found: Vec<Import<String>>,
    /// How many braces are open, and how many brackets of any shape.
    braces: usize,
    brackets: usize,
    /// The open inline modules: the braces outside each, and its place in `found`.
    inline: Vec<(usize, usize)>,
    /// The brackets outside the outermost macro input that need not be code of this module.
    macro_input: Option<usize>,
    attribute: Option<usize>,
    /// The `path` attributes of the coming item, each with whether it always applies.
    paths: Vec<(String, bool)>,
    /// The paths that this stretch of one module has already named.
    seen: FxHashSet<String>,
}

impl<'a> Scanner<'a> {
    fn step(&mut self) {
        let token = self.peek(0);
        match (token.text, self.peek(1).text) {
            ("{" | "(" | "[" | "}" | ")" | "]" | ";", _) => self.punctuation(token.text),
            ("#", "[") => self.attribute = self.attribute.or(Some(self.brackets)),
            ("path", "=") if self.attribute.is_some() => {
                let always = self.before(1).text == "[";
                self.paths.extend(self.peek(2).string().map(|path| (path, always)));
            }
            ("mod", _) => self.module(),
            ("use", next) if next != "<" => return self.use_tree(),
            ("extern", "crate") => {
                let name = self.peek(2).word().unwrap_or_default();
                let alias = self.peek(4).word().filter(|_| self.peek(3).text == "as");
                self.push(form::EXTERN_CRATE, name, alias.unwrap_or(name));
            }
            ("enum", name) if name.starts_with(char::is_lowercase) => {
                self.push(form::OPAQUE, "", "")
            }
            ("cargo_bin" | "cargo_bin_cmd", "(" | "!") => {
                let name = self.peek(2).string().or_else(|| self.peek(3).string());
                let name = name.filter(|name| !name.starts_with("CARGO_"));
                self.push(form::BINARY, &name.unwrap_or_default(), "");
            }
            (_, "!") if token.word().is_some_and(|word| !KEYWORDS.contains(&word)) => {
                self.macro_call(token.text);
            }
            (_, "::") if token.word().is_some_and(|word| !KEYWORDS.contains(&word)) => {
                return self.path();
            }
            (text, _) if text.starts_with('"') => self.string(text.trim_matches('"')),
            _ => {}
        }
        self.at += 1;
    }

    fn punctuation(&mut self, text: &str) {
        match text {
            "{" => (self.braces, self.brackets) = (self.braces + 1, self.brackets + 1),
            "(" | "[" => self.brackets += 1,
            ";" => {}
            _ => {
                self.brackets = self.brackets.saturating_sub(1);
                self.macro_input.take_if(|outside| *outside >= self.brackets);
                self.attribute.take_if(|outside| *outside >= self.brackets);
            }
        }
        if text == "}" {
            self.braces = self.braces.saturating_sub(1);
            if self.inline.pop_if(|(outside, _)| *outside == self.braces).is_some() {
                self.push(form::END, "", "");
                self.seen = FxHashSet::default();
            }
        }
        if matches!(text, "{" | "}" | ";") {
            self.paths.clear();
        }
    }

    fn module(&mut self) {
        // In a macro, `$name` and `#name` may each be two tokens.
        let end = if matches!(self.peek(1).text, "$" | "#") { 3 } else { 2 };
        let (name, paths) = (self.peek(1).word(), std::mem::take(&mut self.paths));
        match (name, self.peek(end).text) {
            (_, "{") => {
                self.inline.push((self.braces, self.found.len()));
                let path = paths.first().map_or("", |(path, _)| path);
                self.push(form::INLINE, name.unwrap_or("$"), path);
                self.seen = FxHashSet::default();
            }
            (Some(name), _) => {
                for (path, _) in &paths {
                    self.push(form::MODULE, name, path);
                }
                if !paths.iter().any(|(_, always)| *always) {
                    let doubt = if paths.is_empty() { 0 } else { form::TENTATIVE };
                    self.push(form::MODULE | doubt, name, "");
                }
            }
            (None, _) => {}
        }
    }

    /// Stops at the first token that cannot belong to the tree, since its `;` may be missing.
    fn use_tree(&mut self) {
        let (mut path, mut groups) = (Vec::<&str>::new(), Vec::new());
        loop {
            self.at += 1;
            let (token, last) = (self.peek(0), self.before(1).text);
            let is_expected = matches!(last, "use" | "::" | "{" | ",") && path.len() < MAX_DEPTH;
            match (token.text, token.word()) {
                ("use" | "pub" | "mod" | "fn", _) => return,
                ("::", _) if path.is_empty() => path.push(""),
                ("::", _) => {}
                ("{", _) if is_expected => groups.push(path.len()),
                ("," | "}", _) if !groups.is_empty() => {
                    let start =
                        if token.text == "}" { groups.pop() } else { groups.last().copied() };
                    path.truncate(start.unwrap_or(0));
                }
                ("*", _) if is_expected => self.push(form::USE, &path.join("::"), "*"),
                (_, Some(word)) if is_expected => {
                    if word != "self" || path.is_empty() {
                        path.push(word);
                    }
                    if self.peek(1).text != "::" {
                        let is_renamed = self.peek(1).text == "as";
                        let name =
                            if is_renamed { self.peek(2).word() } else { path.last().copied() };
                        self.push(form::USE, &path.join("::"), name.unwrap_or("_"));
                        self.at += if is_renamed { 2 } else { 0 };
                    }
                }
                _ => {
                    // `step` will meet the braces that close these.
                    self.braces += groups.len();
                    self.brackets += groups.len();
                    if token.text == ";" {
                        groups.iter().for_each(|_| self.punctuation("}"));
                    }
                    return;
                }
            }
        }
    }

    /// Stops at the last segment, which may be a macro's name.
    fn path(&mut self) {
        let (last, earlier) = (self.before(1).text, self.before(2).text);
        let is_visibility = last == "in" && earlier == "(";
        let is_relative = matches!(last, "$" | "#" | ".")
            || (last == "::" && (earlier.starts_with('$') || matches!(earlier, ">" | ">>")));
        let mut path = if last == "::" { vec![""] } else { Vec::new() };
        while let (Some(word), "::") = (self.peek(0).word(), self.peek(1).text) {
            path.push(word);
            self.at += 2;
        }
        path.truncate(MAX_DEPTH);
        if !is_visibility && !is_relative {
            self.mention(path.join("::"));
        }
    }

    fn mention(&mut self, path: String) {
        if !path.starts_with(char::is_uppercase) && !self.seen.contains(&path) {
            self.push(form::PATH, &path, "");
            self.seen.insert(path);
        }
    }

    fn string(&mut self, text: &str) {
        if let Some(name) = text.strip_prefix("CARGO_BIN_EXE_") {
            self.push(form::BINARY, name, "");
        } else if self.attribute.is_some() && text.contains("::") && text.split("::").all(is_word) {
            // As in `#[serde(with = "crate::dates")]`.
            self.mention(text.to_owned());
        }
    }

    fn macro_call(&mut self, name: &str) {
        let is_definition = name == "macro_rules";
        if !is_definition && !matches!(self.peek(2).text, "(" | "[" | "{") {
            return;
        }
        let item_level = self.inline.last().map_or(0, |(outside, _)| outside + 1);
        let is_item = self.braces == item_level && self.before(1).text != "=";
        if is_item && !is_definition {
            self.push(form::OPAQUE, "", "");
        }
        if matches!(name, "include" | "include_str" | "include_bytes")
            && let Some((path, detail)) = self.included()
        {
            self.push(form::INCLUDE, &path, detail);
            if let Some(found) = self.found.last_mut().filter(|_| name != "include") {
                found.kind = EdgeKind::Asset;
            }
        }
        // By custom, `cfg_if!` and its kin pass their items through.
        if !name.starts_with("cfg_") {
            self.macro_input = self.macro_input.or(Some(self.brackets));
        }
    }

    /// The argument of an include macro, unless a part of it is known only when compiling.
    fn included(&self) -> Option<(String, &'static str)> {
        let (mut path, mut detail, mut depth) = (String::new(), "", 0);
        for ahead in 2..MAX_DEPTH {
            let token = self.peek(ahead);
            match token.text {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" if depth == 1 => return Some((path, detail)),
                ")" | "]" | "}" => depth -= 1,
                "concat" | "env" | "std" | "core" | "::" | "!" | "," => {}
                "\"CARGO_MANIFEST_DIR\"" => detail = form::FROM_PACKAGE,
                _ if self.peek(ahead.saturating_sub(3)).text == "env" => return None,
                _ => path += &token.string()?,
            }
        }
        None
    }

    fn push(&mut self, form: u8, specifier: &str, detail: &str) {
        self.found.push(Import {
            kind: EdgeKind::Import,
            form: form | if self.macro_input.is_some() { form::TENTATIVE } else { 0 },
            line: if self.at < self.tokens.len() { self.peek(0) } else { self.before(1) }.line,
            specifier: specifier.to_owned(),
            detail: detail.to_owned(),
        });
    }

    fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.at + ahead).copied().unwrap_or_default()
    }

    fn before(&self, back: usize) -> Token<'a> {
        self.at.checked_sub(back).and_then(|at| self.tokens.get(at)).copied().unwrap_or_default()
    }
}
