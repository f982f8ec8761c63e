//! Imports that name many files at once.

use globset::GlobSet;
use knockon_model::path::below;
use regex::Regex;

use super::importer::Importer;
use super::mentions::Form;
use super::probe::{glob, is_relative, join};

impl Importer<'_> {
    /// Finds what `import.meta.glob` matches. `left_out` holds a pattern to a line.
    pub fn glob(&mut self, pattern: &str, left_out: &str) {
        let left_out: Vec<_> = left_out.lines().flat_map(|pattern| self.globs(pattern)).collect();
        for (folder, matcher) in self.globs(pattern) {
            let matches = |path: &str, folder: &str, matcher: &Option<GlobSet>| {
                Some(matcher.as_ref()?.is_match(below(path, folder)?))
            };
            let files = self.configs.tree.below(&folder).filter(|(_, path)| {
                // A pattern that cannot be read takes every file in, and none out.
                matches(path, &folder, &matcher) != Some(false)
                    && !left_out.iter().any(|out| matches(path, &out.0, &out.1) == Some(true))
            });
            self.probe.found.extend(files.map(|(file, _)| file));
        }
    }

    /// Finds the files of `folder` whose `./name` matches the regular expression `filter`.
    pub fn context(&mut self, form: Form, folder: &str, filter: &str) {
        // JavaScript has syntax, such as lookahead, that is refused here. Then every file counts.
        let filter = Regex::new(filter).ok();
        for folder in self.folders_named(folder) {
            let files = self.configs.tree.below(&folder).filter(|(_, path)| {
                let name = below(path, &folder).unwrap_or_default();
                (form == Form::Context || !name.contains('/'))
                    && filter.as_ref().is_none_or(|filter| filter.is_match(&format!("./{name}")))
            });
            self.probe.found.extend(files.map(|(file, _)| file));
        }
    }

    /// Each folder that `pattern` may start from, with a matcher for the paths below it.
    fn globs(&self, pattern: &str) -> Vec<(String, Option<GlobSet>)> {
        let literal = pattern.find(['*', '?', '[', '{', '(']).unwrap_or(pattern.len());
        let (start, rest) = pattern.split_at(pattern[..literal].rfind('/').map_or(0, |at| at + 1));
        // Brackets are extended globs, such as `*.(js|ts)`, which would be taken literally.
        let matcher =
            glob(rest).filter(|_| !rest.contains('(')).and_then(|it| GlobSet::new([it]).ok());
        let folders = self.folders_named(if start.is_empty() { "/" } else { start });
        folders.into_iter().map(|folder| (folder, matcher.clone())).collect()
    }

    fn folders_named(&self, specifier: &str) -> Vec<String> {
        let mut folders = Vec::new();
        if is_relative(specifier) {
            folders.extend(join(self.folder, specifier));
        } else if let Some(rest) = specifier.strip_prefix('/') {
            let mut places = self.served_roots().filter_map(|root| join(root, rest));
            folders.extend(places.find(|place| self.configs.tree.is_folder(place)));
        } else {
            let specifier = format!("{}/", specifier.trim_end_matches('/'));
            folders.extend(self.projects.iter().flat_map(|project| project.places(&specifier)));
            folders.extend(self.aliased(&specifier));
        }
        let real = |folder: String| match self.configs.tree.through_links(&folder) {
            Some(real) => real.to_string(),
            None => folder,
        };
        folders.into_iter().map(real).collect()
    }
}
