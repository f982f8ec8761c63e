//! Lists of patterns in the manner of `.gitignore`.

use globset::{Glob, GlobBuilder, GlobSet};

use crate::{FileId, Tree};

const MAX_PATTERN_BYTES: usize = 1024;

/// Patterns, of which the last one that matches a path decides.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    patterns: Vec<Pattern>,
    set: GlobSet,
    /// For each glob of `set`, the index of its pattern.
    owners: Vec<usize>,
}

/// Matches a file by its own path or by that of a folder above it.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub text: String,
    /// Where it was written, for messages.
    pub line: u32,
    globs: Vec<Glob>,
}

impl Globs {
    /// The error finishes "the list …".
    pub fn new(patterns: Vec<Pattern>) -> Result<Self, String> {
        let globs = || {
            (0..).zip(&patterns).flat_map(|(at, it)| it.globs.iter().map(move |glob| (at, glob)))
        };
        let set = GlobSet::new(globs().map(|(_, glob)| glob))
            .map_err(|_| "is too long or too intricate to compile".to_owned())?;
        let owners = globs().map(|(at, _)| at).collect();
        Ok(Self { patterns, set, owners })
    }

    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub fn matches(&self, path: &str) -> bool {
        let last = || self.set.matches(path).last().map(|&glob| &self.patterns[self.owners[glob]]);
        self.set.is_match(path) && last().is_some_and(|pattern| !pattern.text.starts_with('!'))
    }

    /// The files that match, in path order.
    pub fn files<'a>(&'a self, tree: &'a Tree) -> impl Iterator<Item = FileId> + 'a {
        let candidates = tree.iter().take(if self.is_empty() { 0 } else { tree.len() });
        candidates.filter(|(_, path)| self.matches(path)).map(|(file, _)| file)
    }

    /// The patterns that match none of `paths`.
    pub fn unused<'p>(&self, mut paths: impl Iterator<Item = &'p str>) -> Vec<&Pattern> {
        let mut unused: Vec<_> = self.patterns.iter().map(Some).collect();
        let mut left = unused.len();
        while left > 0
            && let Some(path) = paths.next()
        {
            for glob in self.set.matches(path) {
                left -= usize::from(unused[self.owners[glob]].take().is_some());
            }
        }
        unused.into_iter().flatten().collect()
    }
}

impl Pattern {
    /// The error finishes "the pattern …".
    pub fn new(text: &str, line: u32) -> Result<Self, String> {
        if text.len() > MAX_PATTERN_BYTES {
            return Err(format!("is longer than the limit of {MAX_PATTERN_BYTES} bytes"));
        }
        let path = text.strip_prefix('!').unwrap_or(text).replace('\\', "/");
        let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        if path.trim().is_empty() {
            return Err("is empty".to_owned());
        }
        if parts.contains(&"..") || matches!(path.as_bytes(), [_, b':', b'/', ..]) {
            return Err("leads outside the root".to_owned());
        }
        let is_anchored = path.trim_end_matches('/').contains('/') || parts.is_empty();
        let start = if is_anchored { "" } else { "**/" };
        let mut spellings = vec![parts.join("/")];
        // Web frameworks name routes `[id]`, which as a glob would not match itself.
        if path.contains('[') {
            let bracket = |c| if c == '[' { "[[]".to_owned() } else { String::from(c) };
            spellings.push(spellings[0].chars().map(bracket).collect());
        }
        let mut globs = Vec::new();
        for spelling in spellings {
            let itself = (!path.ends_with('/')).then(|| format!("{start}{spelling}"));
            let below = format!("{start}{spelling}/**").trim_start_matches('/').to_owned();
            for glob in itself.into_iter().chain([below]) {
                let built =
                    GlobBuilder::new(&glob).literal_separator(true).empty_alternates(true).build();
                globs.push(built.map_err(|error| format!("is not a glob: {}", error.kind()))?);
            }
        }
        Ok(Self { text: text.to_owned(), line, globs })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_an_ignore_file() {
        let paths = ["vendor", "vendor/a.py", "x/vendor/a.gen.ts", "vendors/b.ts", "app/[id]/c.ts"];
        for (patterns, expected) in [
            ("vendor", "vendor vendor/a.py x/vendor/a.gen.ts"),
            ("vendor/", "vendor/a.py x/vendor/a.gen.ts"),
            ("/vendor/", "vendor/a.py"),
            ("./vendor/**", "vendor/a.py"),
            ("x\\vendor", "x/vendor/a.gen.ts"),
            ("**/*.gen.ts", "x/vendor/a.gen.ts"),
            ("*/*.{py,ts}", "vendor/a.py vendors/b.ts"),
            ("vendor/ !*.py", "x/vendor/a.gen.ts"),
            ("!*.py vendor/", "vendor/a.py x/vendor/a.gen.ts"),
            ("app/[id]/*.ts", "app/[id]/c.ts"),
            (". !vendor*", "app/[id]/c.ts"),
        ] {
            let list = patterns.split(' ').map(|text| Pattern::new(text, 1).unwrap()).collect();
            let globs = Globs::new(list).unwrap();
            let found: Vec<_> = paths.into_iter().filter(|path| globs.matches(path)).collect();
            assert_eq!(found.join(" "), expected, "{patterns}");
        }
    }
}
