//! Specifiers to files.

use std::sync::OnceLock;

use knockon_model::{FileId, Files, Language, RepoPath, Warning};

use super::config::Configs;
use super::exports::Loader;
use super::importer::Importer;
use super::mentions::Form;
use super::probe::{child, is_declaration, is_relative, join};
use crate::imports::{Import, Imports};
use crate::language::{Links, Resolve};
use crate::{BuiltImport, EdgeKind};

pub(crate) struct Resolver<'a> {
    files: &'a dyn Files,
    /// Made for the first file that imports anything.
    configs: OnceLock<Configs<'a>>,
}

impl<'a> Resolver<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, configs: OnceLock::new() }
    }
}

impl Resolve for Resolver<'_> {
    fn resolve(&self, from: FileId, imports: &Imports, links: &mut Links) {
        if imports.0.is_empty() {
            return;
        }
        let configs = self.configs.get_or_init(|| Configs::new(self.files));
        let mut importer = Importer::new(configs, configs.tree.path(from));
        for import in imports.iter() {
            let outside = importer.find(&import);
            if importer.probe.found.is_empty() && !outside {
                links.unresolved(import.specifier, import.line);
            }
            for &file in &importer.probe.found {
                links.edge(file, importer.kind(&import, file), import.line);
            }
            for (output, source) in
                importer.built.drain(..).filter(|_| import.kind != EdgeKind::Type)
            {
                let (from, source) = (importer.path.clone(), configs.tree.path(source).clone());
                links.built.push(BuiltImport {
                    from,
                    output: RepoPath::from_normal(&output),
                    source,
                });
            }
            importer.probe.found.clear();
            importer.automatic_mock(&import);
            for file in importer.probe.found.drain(..) {
                links.edge(file, EdgeKind::Dynamic, import.line);
            }
        }
    }

    fn warnings(&self) -> Vec<Warning> {
        self.configs.get().map(Configs::warnings).unwrap_or_default()
    }
}

impl Importer<'_> {
    /// Gathers the files behind `import` in the probe. Says whether finding none is fine.
    fn find(&mut self, import: &Import<&str>) -> bool {
        let (form, written) = (Form::of(import), import.specifier);
        match form {
            Form::Glob => self.glob(written, import.detail),
            Form::Context | Form::FlatContext => self.context(form, written, import.detail),
            Form::Url | Form::Reference => return self.url(written),
            Form::Require => return self.module(written, Loader::Require),
            Form::Import | Form::InlineTypes => return self.module(written, self.loader),
            Form::Mock => {
                let outside = self.module(written, self.loader);
                self.mocks(written);
                return outside;
            }
        }
        true
    }

    fn module(&mut self, written: &str, loader: Loader) -> bool {
        // Webpack's loaders come before the last `!`; a name may also really hold `!`, `?` or `#`.
        let plain = without_query(written.rsplit('!').next().unwrap_or(written));
        let outside = self.specifier(plain, loader);
        if plain.len() < written.len() && self.probe.found.is_empty() && !outside {
            return self.specifier(written, loader);
        }
        outside
    }

    fn specifier(&mut self, specifier: &str, loader: Loader) -> bool {
        for place in self.aliased(specifier) {
            self.path(&place);
        }
        // The runner follows an alias that leads to the source, and never comes to the build.
        let built = (!self.probe.found.is_empty()).then_some(self.built.len());
        let outside = if is_relative(specifier) {
            self.relative(specifier);
            specifier.contains("node_modules/")
        } else if let Some(rest) = specifier.strip_prefix('/') {
            // Vite serves its root, and the `public` in it, at `/`.
            let roots = self.served_roots().flat_map(|root| [root.into(), child(root, "public")]);
            roots.filter_map(|root| join(&root, rest)).any(|place| self.path(&place));
            rest.starts_with(['/', '@'])
        } else {
            let roots = self.configs.files.settings().source_roots.iter();
            roots.filter_map(|root| join(root, specifier)).any(|place| self.path(&place));
            self.bare(specifier, loader)
        };
        self.built.truncate(built.unwrap_or(usize::MAX));
        outside || self.probe.found.is_empty() && self.is_provided(specifier)
    }

    fn relative(&mut self, specifier: &str) {
        let Some(path) = join(self.folder, specifier) else { return };
        let names_folder = matches!(specifier.rsplit('/').next(), Some("" | "." | ".."));
        if names_folder && self.folder_module(&path) || self.path(&path) {
            return;
        }
        let merged: Vec<_> = self.projects.iter().flat_map(|it| it.merged_with(&path)).collect();
        merged.iter().any(|path| self.path(path));
    }

    fn url(&mut self, written: &str) -> bool {
        let path = join(self.folder, without_query(written));
        if let Some(path) = &path {
            // A folder is no file, and `new URL(".", import.meta.url)` loads none.
            if path.is_empty() || self.configs.tree.is_folder(path) {
                return true;
            }
            if self.probe.file(path) {
                return false;
            }
        }
        self.module(written, self.loader) || written.ends_with('/') || written.ends_with("..")
    }

    /// Finds the module at `path`: a file, a folder, or the source of either.
    pub fn path(&mut self, path: &str) -> bool {
        self.probe.file(path) || self.folder_module(path) || self.source_of(path, false)
    }

    pub fn folder_module(&mut self, folder: &str) -> bool {
        let mut done = false;
        if let Some(package) = self.configs.package_at(folder) {
            for entry in package.entries() {
                done |= self.entry(package, entry);
            }
            done &= package.json.get("main").is_some();
        }
        done || self.probe.index(folder)
    }

    /// Adds the twins in `__mocks__` of the files found, or of the package that is named.
    fn mocks(&mut self, specifier: &str) {
        for file in self.probe.found.clone() {
            let path = self.configs.tree.path(file);
            let stem = path.name().rsplit_once('.').map_or(path.name(), |(stem, _)| stem);
            self.probe.file(&child(path.folder(), &format!("__mocks__/{stem}")));
        }
        self.package_mocks(specifier);
    }

    /// Jest swaps a package for its twin in `__mocks__` without being asked.
    fn automatic_mock(&mut self, import: &Import<&str>) {
        if self.uses_jest && import.kind != EdgeKind::Type {
            self.package_mocks(import.specifier);
        }
    }

    fn package_mocks(&mut self, specifier: &str) {
        if is_relative(specifier) {
            return;
        }
        let name = specifier.trim_start_matches("node:");
        for package in &self.packages {
            for mocks in ["__mocks__", "src/__mocks__"] {
                let mocks = child(&package.folder, mocks);
                if self.configs.tree.is_folder(&mocks) {
                    let twin = child(&mocks, name);
                    let _ = self.probe.file(&twin) || self.probe.index(&twin);
                }
            }
        }
    }

    fn kind(&self, import: &Import<&str>, file: FileId) -> EdgeKind {
        let (form, path) = (Form::of(import), self.configs.tree.path(file));
        let erased = form == Form::InlineTypes && !self.projects.iter().any(|it| it.keeps_imports);
        if form == Form::Url {
            EdgeKind::Asset
        } else if erased || is_declaration(path) || is_declaration(self.path) {
            EdgeKind::Type
        } else if Language::of(path).is_none_or(|it| matches!(it, Language::Rust | Language::Go)) {
            import.kind.max(EdgeKind::Asset)
        } else {
            import.kind
        }
    }
}

/// Drops `?query` and `#fragment`. A `#` at the start belongs to the name.
fn without_query(specifier: &str) -> &str {
    let mut marks = specifier.match_indices(['?', '#']).map(|(at, _)| at);
    &specifier[..marks.find(|&at| at > 0).unwrap_or(specifier.len())]
}
