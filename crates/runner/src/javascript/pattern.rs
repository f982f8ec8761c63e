//! The globs and regular expressions that choose test files.
//!
//! Globs become regular expressions because test patterns lean on extended syntax, such as
//! `*.?(c|m)js`, which `globset` does not read.

use std::rc::Rc;

use knockon_model::RepoPath;
use regex::bytes::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub enum Pattern {
    /// A test of the rest of a path below a folder. Defaults use it to skip compiling.
    Rule(RepoPath, fn(&str) -> bool),
    /// Matches the rest of a path below a folder.
    Below(RepoPath, Rc<Regex>),
    /// Matches an absolute path, for which the root stands in as `/`.
    Absolute(Rc<Regex>),
    /// A file, or a folder with all that is in it.
    Place(RepoPath),
}

impl Pattern {
    /// A folder that holds every match.
    pub fn folder(&self) -> RepoPath {
        match self {
            Self::Rule(folder, _) | Self::Below(folder, _) => folder.clone(),
            Self::Absolute(_) => RepoPath::root(),
            Self::Place(place) => RepoPath::from_normal(place.folder()),
        }
    }

    pub fn matches(&self, path: &RepoPath) -> bool {
        match self {
            Self::Rule(folder, rule) => path.relative_to(folder).is_some_and(rule),
            Self::Below(folder, regex) => path
                .relative_to(folder)
                .is_some_and(|rest| !rest.is_empty() && regex.is_match(rest.as_bytes())),
            Self::Absolute(regex) => regex.is_match(&[b"/", path.as_bytes()].concat()),
            Self::Place(place) => path.is_in(place),
        }
    }
}

/// Compiles each expression once, as the packages of a monorepo repeat them.
#[derive(Default)]
pub struct Patterns(FxHashMap<String, Option<Rc<Regex>>>);

impl Patterns {
    /// A glob read from `folder`.
    pub fn glob(&mut self, folder: &RepoPath, glob: &str) -> Option<Pattern> {
        let Some(special) = glob.find(['*', '?', '[', '{', '(', '\\']) else {
            return folder.join(glob).map(Pattern::Place);
        };
        let (fixed, rest) = glob.split_at(glob[..special].rfind('/').map_or(0, |at| at + 1));
        Some(Pattern::Below(folder.join(fixed)?, self.compile(format!("^{}$", translate(rest)?))?))
    }

    /// One of Playwright's globs, which match the end of a path in any letter case.
    pub fn ending(&mut self, glob: &str) -> Option<Pattern> {
        self.compile(format!("(?i)/{}$", translate(glob)?)).map(Pattern::Absolute)
    }

    /// One of Jest's regular expressions, in which `<rootDir>` stands for `root`.
    pub fn regex(&mut self, root: &RepoPath, source: &str) -> Option<Pattern> {
        if let Some(rest) = source.trim_start_matches('^').strip_prefix("<rootDir>/")
            && !rest.contains(['|', '<'])
        {
            return Some(Pattern::Below(root.clone(), self.compile(format!("^{rest}"))?));
        }
        let root =
            if root.is_root() { "^".to_owned() } else { format!("^/{}", regex::escape(root)) };
        self.compile(source.replace("<rootDir>", &root)).map(Pattern::Absolute)
    }

    fn compile(&mut self, source: String) -> Option<Rc<Regex>> {
        let build = |source: &String| {
            let mut builder = RegexBuilder::new(source);
            // ASCII classes are what JavaScript means, and are far quicker to compile.
            builder.unicode(!source.is_ascii()).size_limit(1 << 20).build().ok().map(Rc::new)
        };
        self.0.entry(source).or_insert_with_key(build).clone()
    }
}

/// `None` for what a regular expression cannot say: `!(…)`, and ranges in braces.
fn translate(glob: &str) -> Option<String> {
    let mut regex = String::new();
    let mut closers = Vec::new();
    let mut rest = glob;
    while let Some(c) = rest.chars().next() {
        let starts_name =
            matches!(glob[..glob.len() - rest.len()].chars().last(), None | Some('/' | '{' | ','));
        rest = &rest[c.len_utf8()..];
        let mut take = |prefix: &str| rest.strip_prefix(prefix).map(|after| rest = after).is_some();
        match c {
            '!' if take("(") => return None,
            '?' | '*' | '+' | '@' if take("(") => {
                regex.push_str("(?:");
                closers.push((')', if c == '@' { None } else { Some(c) }));
            }
            '*' if starts_name && take("*/") => regex.push_str("(?:.*/)?"),
            '*' if take("*") => regex.push_str(".*"),
            '*' => regex.push_str("[^/]*"),
            '?' => regex.push_str("[^/]"),
            '(' | '{' => {
                regex.push_str("(?:");
                closers.push((if c == '(' { ')' } else { '}' }, None));
            }
            ')' | '}' => {
                regex.push(')');
                regex.extend(closers.pop().filter(|(closer, _)| *closer == c)?.1);
            }
            '|' if matches!(closers.last(), Some((')', _))) => regex.push('|'),
            ',' if matches!(closers.last(), Some(('}', _))) => regex.push('|'),
            '.' if !closers.is_empty() && take(".") => return None,
            '[' => {
                let negation = if take("!") { "^" } else { "" };
                let (class, after) = rest.split_once(']')?;
                // A folder may really be called `[id]`, and the runners accept that too.
                regex.push_str(&format!(r"(?:[{negation}{class}]|\[{}\])", regex::escape(class)));
                rest = after;
            }
            '\\' => {
                let escaped = rest.chars().next()?;
                rest = &rest[escaped.len_utf8()..];
                regex.push_str(&regex::escape(&escaped.to_string()));
            }
            _ => regex.push_str(&regex::escape(&c.to_string())),
        }
    }
    closers.is_empty().then_some(regex)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn matches(glob: &str, path: &str) -> Option<bool> {
        let pattern = Patterns::default().glob(&RepoPath::root(), glob)?;
        Some(pattern.matches(&RepoPath::from_normal(path)))
    }

    #[test]
    fn extended_globs_match() {
        let glob = "**/?(*.)+(spec|test).?([mc])[jt]s?(x)";
        assert_eq!(matches(glob, "a/b.test.mts"), Some(true));
        assert_eq!(matches(glob, "spec.jsx"), Some(true));
        assert_eq!(matches(glob, "a/latest.js"), Some(false));
        assert_eq!(matches("!(a).js", "b.js"), None);
    }

    proptest! {
        #[test]
        fn plain_globs_agree_with_globset(
            glob in r"(\*\*/|a/|\*/){0,2}(a|b|\{a,b\}|\?)?\*(a|\[ab\])?",
            path in "([ab]/){0,3}[ab]{1,3}",
        ) {
            let oracle = globset::GlobBuilder::new(&glob).literal_separator(true).build().unwrap();
            prop_assert_eq!(matches(&glob, &path), Some(oracle.compile_matcher().is_match(&path)));
        }

        #[test]
        fn an_escaped_name_matches_itself(name in r"[aé*?+@!(){},|\[\]]{1,8}") {
            let escaped: String = name.chars().flat_map(|c| ['\\', c]).collect();
            prop_assert_eq!(matches(&escaped, &name), Some(true));
        }
    }
}
