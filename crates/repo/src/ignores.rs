//! The ignore rules in force in a folder.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use crate::repository::Repository;
use crate::root::repo_path;
use crate::{Root, disk};

/// Only git's own: what a search tool's `.ignore` hides is still run and committed.
pub const IGNORE_FILE: &str = ".gitignore";

/// A stack of ignore files, the innermost on top. Cheap to clone.
#[derive(Clone, Default)]
pub struct Ignores(Option<Arc<Layer>>);

struct Layer {
    matcher: Gitignore,
    anchor: Anchor,
    outer: Ignores,
}

/// How a path of the project is made relative to the folder of an ignore file.
#[derive(Clone)]
enum Anchor {
    /// By dropping this many bytes.
    Inside(usize),
    /// By putting this path, from that folder down to the root, before it.
    Above(String),
}

impl Ignores {
    /// The rules that reach the root from outside it: the user's, the repository's, and those of
    /// the folders between the git top level and the root.
    pub fn above(root: &Root) -> Self {
        let Some(repository) = root.repository() else { return Self::default() };
        let anchor = |folder: &Path| {
            let down = root.path().strip_prefix(folder).ok().and_then(repo_path);
            let down = down.filter(|down| !down.is_root());
            down.map_or(Anchor::Inside(0), |down| Anchor::Above(format!("{down}/")))
        };
        let mut ignores = Self::of_repository(repository, anchor(&repository.top));
        let between = root.path().ancestors().skip(1);
        let between: Vec<_> = between.take_while(|up| up.starts_with(&repository.top)).collect();
        for folder in between.into_iter().rev() {
            ignores = ignores.with(&folder.join(IGNORE_FILE), anchor(folder));
        }
        // Someone who points at an ignored folder means its files, so `*` must not hide them all.
        if ignores.ignores("", true) { Self::default() } else { ignores }
    }

    /// The rules that a submodule or other repository at `prefix` starts afresh with.
    pub fn of_nested(repository: &Repository, prefix: &str) -> Self {
        Self::of_repository(repository, Anchor::Inside(prefix.len()))
    }

    fn of_repository(repository: &Repository, anchor: Anchor) -> Self {
        let files = gitconfig_excludes_path().into_iter();
        // Unlike files of the project, these two may be links.
        let files = files.chain([repository.common.join("info/exclude")]);
        let files = files.filter_map(|file| dunce::canonicalize(file).ok());
        files.fold(Self::default(), |ignores, file| ignores.with(&file, anchor.clone()))
    }

    /// Adds the ignore file of the folder whose paths start with `prefix`.
    pub fn with_file(self, file: &Path, prefix: &str) -> Self {
        self.with(file, Anchor::Inside(prefix.len()))
    }

    fn with(self, file: &Path, anchor: Anchor) -> Self {
        match matcher(file) {
            Some(matcher) => Self(Some(Arc::new(Layer { matcher, anchor, outer: self }))),
            None => self,
        }
    }

    /// Whether the rules leave out `path`, given that they leave out no folder above it.
    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        let mut next = &self.0;
        while let Some(layer) = next {
            let relative: Cow<str> = match &layer.anchor {
                Anchor::Inside(bytes) => path[*bytes..].into(),
                Anchor::Above(down) => format!("{down}{path}").into(),
            };
            let relative = relative.trim_end_matches('/');
            if !relative.is_empty() {
                let verdict = layer.matcher.matched(relative, is_folder);
                if !verdict.is_none() {
                    return verdict.is_ignore();
                }
            }
            next = &layer.outer.0;
        }
        false
    }
}

/// A file or a line that cannot be understood ignores nothing, which only makes the tree larger.
fn matcher(file: &Path) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(".");
    for line in disk::settings(file)?.lines() {
        let _ = builder.add_line(None, &with_literal_braces(line));
    }
    builder.build().ok().filter(|matcher| !matcher.is_empty())
}

/// The matcher reads `{a,b}` as a choice. Git does not.
fn with_literal_braces(line: &str) -> String {
    let mut literal = String::with_capacity(line.len());
    let mut escaped = false;
    for character in line.chars() {
        if matches!(character, '{' | '}') && !escaped {
            literal.push('\\');
        }
        escaped = character == '\\' && !escaped;
        literal.push(character);
    }
    literal
}
