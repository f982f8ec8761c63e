//! Fills in the references that a client's syntax allows in a value.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use knockon_secrets::is_secret_name;

use super::command_line::is_name;
use super::secrets::Secrets;
use super::{Origin, document};
use crate::clients::{Os, Syntax};

/// Bounds what one entry can draw from variables and files.
const MAX_DRAWN_KIB: usize = 256;

/// Goes on past what is missing, so that the entry's other secrets are still known.
pub struct Expander<'a> {
    origin: Origin<'a>,
    /// The entry's own `env`, from which a bridge such as mcp-remote fills in its arguments.
    /// An unset reference to one of these names is left for it.
    pub own: Option<&'a BTreeMap<String, String>>,
    drawn: usize,
    pub secrets: Secrets,
    /// The first thing that could not be had.
    pub missing: Option<String>,
    /// A value came from the user's variables or from a file.
    pub borrowed: bool,
    /// The project's folder, or a file in it, went into the entry.
    pub uses_project: bool,
}

impl<'a> Expander<'a> {
    pub fn new(origin: Origin<'a>) -> Self {
        Self {
            origin,
            own: None,
            drawn: 0,
            secrets: Secrets::default(),
            missing: None,
            borrowed: false,
            uses_project: false,
        }
    }

    /// What is filled in is not searched again.
    pub fn expand(&mut self, text: &str) -> String {
        let mut done = String::new();
        let mut rest = text;
        // Without this, each of many unclosed braces would search the rest of the text.
        let tail = text.len() - text.rfind('}').unwrap_or(0);
        while let Some(start) = rest.find(['$', '{', '%']) {
            done.push_str(&rest[..start]);
            rest = &rest[start..];
            let (length, value) = self.reference(rest, rest.len() > tail);
            done.push_str(value.as_deref().unwrap_or(&rest[..length]));
            rest = &rest[length..];
        }
        done + rest
    }

    /// The length of the reference that starts `text`, and its value if it has one.
    fn reference(&mut self, text: &str, closes: bool) -> (usize, Option<String>) {
        let inside =
            |open: &str| Some(text.strip_prefix(open).filter(|_| closes)?.split_once('}')?.0);
        if let Some(body) = inside("${{").filter(|body| text[body.len() + 4..].starts_with('}')) {
            let name = body.trim().strip_prefix("secrets.").filter(|_| self.knows(Syntax::Secrets));
            return (body.len() + 5, name.and_then(|name| self.required(name)));
        }
        if let Some(body) = inside("${") {
            return (body.len() + 3, self.braced(body));
        }
        if self.knows(Syntax::OpenCode) {
            if let Some(name) = inside("{env:") {
                return (name.len() + 6, self.required(name));
            }
            if let Some(written) = inside("{file:") {
                let path = self.path(written, self.origin.path.parent());
                let value = self.file(&path).map(|text| text.trim().to_owned());
                value.iter().for_each(|value| self.secrets.consider("secret", value));
                return (written.len() + 7, value);
            }
        }
        let name = text[1..]
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .next()
            .unwrap_or_default();
        let percent =
            self.origin.places.os == Os::Windows && text[1 + name.len()..].starts_with('%');
        let length = match text.as_bytes()[0] {
            b'$' => name.len() + 1,
            b'%' if percent => name.len() + 2,
            _ => return (1, None),
        };
        // An unset name stays, since `$` is also a character of passwords.
        let value =
            (self.knows(Syntax::Bare) && is_name(name)).then(|| self.variable(name)).flatten();
        (if value.is_some() { length } else { 1 }, value)
    }

    fn braced(&mut self, body: &str) -> Option<String> {
        if let Some(name) = body.strip_prefix("env:").filter(|_| self.knows(Syntax::Env)) {
            return self.required(name);
        }
        if self.knows(Syntax::Editor) {
            let shown = |path: &Path| path.display().to_string();
            let project = self.origin.project();
            self.uses_project |= matches!(body, "workspaceFolder" | "workspaceRoot");
            let value = match body {
                "userHome" => Some(Some(shown(&self.origin.places.home))),
                "/" | "pathSeparator" => {
                    Some(Some(if self.origin.places.os == Os::Windows { "\\" } else { "/" }.into()))
                }
                "workspaceFolder" | "workspaceRoot" => Some(project.map(shown)),
                "workspaceFolderBasename" => {
                    Some(project.and_then(Path::file_name).map(|name| shown(name.as_ref())))
                }
                _ => None,
            };
            if let Some(value) = value {
                return value.or_else(|| {
                    self.lack(format!("it uses ${{{body}}}; scan from inside a project"))
                });
            }
            if ["input:", "command:", "config:", "workspaceFolder:"]
                .iter()
                .any(|kind| body.starts_with(kind))
            {
                return self
                    .lack(format!("it uses ${{{body}}}, which only the editor can fill in"));
            }
        }
        let (name, default) =
            body.split_once(":-").map_or((body, None), |(name, default)| (name, Some(default)));
        if !self.knows(Syntax::Braced) || !is_name(name) {
            return None;
        }
        match default {
            Some(default) => {
                if is_secret_name(name) {
                    self.secrets.consider(name, default);
                }
                self.variable(name)
                    .filter(|value| !value.is_empty())
                    .or_else(|| Some(default.to_owned()))
            }
            None if self.own.is_some_and(|own| own.contains_key(name)) => self.variable(name),
            None => self.required(name),
        }
    }

    pub fn required(&mut self, name: &str) -> Option<String> {
        self.variable(name).or_else(|| {
            // People paste the token itself where the name of its variable belongs.
            let plain = is_name(name) && !name.contains(|c: char| c.is_ascii_lowercase());
            let which =
                if plain { format!("the variable {name}") } else { "a variable".to_owned() };
            self.lack(format!("it needs {which}, which is not set; set it and scan again"))
        })
    }

    pub fn variable(&mut self, name: &str) -> Option<String> {
        let value = self.origin.places.variable(name)?;
        self.draw(value.len())?;
        self.secrets.consider(name, value);
        Some(value.to_owned())
    }

    pub fn file(&mut self, path: &Path) -> Option<String> {
        self.draw(0)?;
        match document::text(path, self.origin.fence(), MAX_DRAWN_KIB as u64) {
            Ok(text) => self.draw(text.len()).map(|()| text),
            Err(why) => self.lack(format!("it needs {}, but {why}", path.display())),
        }
    }

    /// `text` as a path, with `~` for the home folder, relative to `base`.
    pub fn path(&self, text: &str, base: Option<&Path>) -> PathBuf {
        match Path::new(text).strip_prefix("~") {
            Ok(rest) => self.origin.places.home.join(rest),
            Err(_) => base.unwrap_or(Path::new("")).join(text),
        }
    }

    pub fn lack<T>(&mut self, what: String) -> Option<T> {
        self.missing.get_or_insert(what);
        None
    }

    fn draw(&mut self, bytes: usize) -> Option<()> {
        self.borrowed = true;
        self.drawn = self.drawn.saturating_add(bytes);
        if self.drawn > MAX_DRAWN_KIB * 1024 {
            return self.lack(format!("its variables and files come to over {MAX_DRAWN_KIB} KiB"));
        }
        Some(())
    }

    fn knows(&self, syntax: Syntax) -> bool {
        self.origin.client.variables.contains(&syntax)
    }
}
