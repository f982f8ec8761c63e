//! Turns specifiers into files. Where Python's choice depends on how it is run, every candidate
//! gets an edge, since a missed one is a test that nobody runs.

use knockon_model::{FileId, Files, Warning};

use super::config::Config;
use super::form;
use super::modules::{Module, ModuleId, Modules, SourceKind};
use super::search_path::{Placement, Root, SearchPath};
use super::stdlib::{StandardLibrary, StdlibKind};
use crate::EdgeKind;
use crate::imports::{Import, Imports};
use crate::language::{Links, Resolve};

/// Endings that make a dotted string the name of a data file, not of an attribute.
const DATA_SUFFIXES: [&str; 14] = [
    "cfg", "csv", "db", "html", "ini", "js", "json", "md", "png", "toml", "txt", "xml", "yaml",
    "yml",
];

pub(crate) struct Resolver<'a> {
    files: &'a dyn Files,
    modules: Modules<'a>,
    search_path: SearchPath<'a>,
    standard: StandardLibrary,
    config: Config,
}

impl<'a> Resolver<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        let modules = Modules::new(files.tree());
        let config = if modules.is_empty() { Config::default() } else { Config::read(files) };
        let search_path =
            SearchPath::new(&modules, &config.layouts, &files.settings().source_roots);
        Self { files, modules, search_path, standard: StandardLibrary::new(), config }
    }
}

impl Resolve for Resolver<'_> {
    fn resolve(&self, from: FileId, imports: &Imports, links: &mut Links) {
        let Some(folder) = self.modules.folder_of(from) else { return };
        let path = self.files.tree().path(from);
        let mut importer = Importer {
            resolver: self,
            modules: &self.modules,
            from,
            folder,
            is_init: path.name().starts_with("__init__."),
            roots: self.search_path.roots(&self.modules, folder),
            imports,
            marks: None,
            links,
        };
        // Each file leads to its own package, so one edge reaches every `__init__.py` above.
        let above = if importer.is_init { self.modules[folder].parent } else { Some(folder) };
        importer.link_package(above, 1);
        let weakest = if path.ends_with(".pyi") { EdgeKind::Type } else { EdgeKind::Import };
        for import in imports.iter() {
            importer.resolve(Import { kind: import.kind.max(weakest), ..import });
        }
    }

    fn warnings(&self) -> Vec<Warning> {
        self.config.warnings.clone()
    }
}

/// How much of an import was found, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Found {
    Nothing,
    /// The package that it starts with, which lacks the rest.
    Package,
    /// A namespace package or a deleted file: a later root may hold more.
    Some,
    All,
}

/// The resolution of one file's imports.
struct Importer<'a> {
    resolver: &'a Resolver<'a>,
    modules: &'a Modules<'a>,
    from: FileId,
    folder: ModuleId,
    is_init: bool,
    roots: Vec<Root>,
    imports: &'a Imports,
    /// A bit for each form among `imports`, once asked for.
    marks: Option<u8>,
    links: &'a mut Links,
}

impl Importer<'_> {
    fn resolve(&mut self, import: Import<&str>) {
        let is_missing = match import.form {
            form::RUNS_AS_SCRIPT | form::EDITS_PATH => false,
            form::EXPORT => {
                let submodule = self.modules.child(self.folder, import.specifier);
                if let Some(submodule) = submodule.filter(|_| self.is_init) {
                    self.link(submodule, &import);
                }
                false
            }
            _ if import.specifier.starts_with('.') => self.relative(&import) < Found::Some,
            _ => !self.absolute(&import),
        };
        if is_missing && matches!(import.form, form::REQUIRED | form::GUARDED) {
            self.links.unresolved(import.specifier, import.line);
        }
    }

    fn relative(&mut self, import: &Import<&str>) -> Found {
        let rest = import.specifier.trim_start_matches('.');
        let dots = import.specifier.len() - rest.len();
        let from_module = import.detail == form::FROM_MODULE;
        let import = Import { detail: if from_module { "" } else { import.detail }, ..*import };
        let levels = (dots - 1).saturating_sub(usize::from(from_module && !self.is_init));
        let Some(package) = self.modules.upwards(self.folder).nth(levels) else {
            return Found::Nothing;
        };
        match self.follow(package, rest, &import) {
            Found::All => Found::All,
            found => found.max(self.other_portions(package, rest, &import)),
        }
    }

    /// Follows `rest` from the other folders that make up `package`, when projects share its name.
    fn other_portions(&mut self, package: ModuleId, rest: &str, import: &Import<&str>) -> Found {
        let modules = self.modules;
        let (mut dotted, mut found) = (rest.to_owned(), Found::Nothing);
        for top in modules.upwards(package) {
            let Module { name, files, parent, .. } = &modules[top];
            // Many projects have folders of these names, and do not share them.
            if *name == "src" || is_test_folder(name) {
                break;
            }
            let is_on_path = self.roots.iter().any(|root| Some(root.folder) == *parent);
            for other in self.resolver.search_path.installed(modules, name) {
                let is_namespace = files.is_empty() && modules[other].files.is_empty();
                let joins = || is_namespace || self.shares_name(top, other, &dotted);
                if is_on_path && other != top && joins() {
                    found = found.max(self.follow(other, &dotted, import));
                }
            }
            dotted = format!("{name}.{dotted}");
        }
        found
    }

    /// Returns whether the import is accounted for, inside the project or outside.
    fn absolute(&mut self, import: &Import<&str>) -> bool {
        let (name, rest) = import.specifier.split_once('.').unwrap_or((import.specifier, ""));
        let standard = self.resolver.standard.get(name);
        let is_data_file = import.form == form::MENTION && DATA_SUFFIXES.contains(&rest);
        if standard == Some(StdlibKind::BuiltIn) {
            return true;
        }
        let mut found = Found::Nothing;
        let mut own_package = None;
        for index in 0..self.roots.len() {
            let root = self.roots[index];
            let Some(top) = self.modules.child(root.folder, name) else { continue };
            let module = &self.modules[top];
            let cannot_hide = standard.is_some() && (!root.certain || module.files.is_empty());
            if cannot_hide || (is_data_file && !self.modules.descend(top, rest).1) {
                continue;
            }
            // `tests/shop/` mirrors `shop/`, and `bin/shop.py` starts it, without hiding it.
            let is_namesake = match module.is_package() {
                true => is_test_folder(self.modules[root.folder].name),
                false => module.files.iter().any(|source| source.file == self.from),
            };
            let here = self.follow(top, rest, import);
            if here == Found::All && !is_namesake {
                return true;
            }
            if !is_namesake || here > Found::Package {
                found = found.max(here);
            }
            if module.is_live() && !is_namesake {
                own_package.get_or_insert(top);
            }
        }
        if standard.is_some() || is_data_file {
            return true;
        }
        let is_declared = self.resolver.config.declared.contains(name);
        match found.max(self.elsewhere(name, rest, own_package, is_declared, import)) {
            Found::Nothing => is_declared || import.form == form::GUARDED,
            Found::Package => false,
            Found::Some | Found::All => true,
        }
    }

    /// Looks outside the file's own roots, in the likeliest places that have the module.
    fn elsewhere(
        &mut self,
        name: &str,
        rest: &str,
        own_package: Option<ModuleId>,
        is_declared: bool,
        import: &Import<&str>,
    ) -> Found {
        let mut found = Found::Nothing;
        let beside = self.modules.child(self.folder, name).filter(|_| own_package.is_none());
        if let Some(beside) = beside.filter(|_| !is_declared && self.has(form::RUNS_AS_SCRIPT)) {
            found = self.follow(beside, rest, import);
        }
        for placement in [Placement::Installed, Placement::Package, Placement::Loose] {
            if found >= Found::Some || (placement > Placement::Installed && is_declared) {
                break;
            }
            let candidates = self.resolver.search_path.elsewhere(name);
            for (_, top) in candidates.filter(|candidate| candidate.0 == placement) {
                if placement == Placement::Loose && !self.may_extend_path(import) {
                    break;
                }
                let joins = |own| own != top && self.shares_name(own, top, rest);
                if own_package.is_none_or(joins) {
                    found = found.max(self.follow(top, rest, import));
                }
            }
        }
        found
    }

    /// Whether `other` is a further portion of the package `own`, not a stranger of the same name.
    fn shares_name(&self, own: ModuleId, other: ModuleId, rest: &str) -> bool {
        if self.modules.descend(other, rest).0 == other {
            return false;
        }
        let files = self.resolver.files;
        let sources = self.modules[own].files.iter().filter(|source| source.is_init);
        let mut texts = sources.filter_map(|source| files.text(files.tree().path(source.file)));
        self.modules[other].files.is_empty()
            || texts.any(|text| text.contains("extend_path") || text.contains("declare_namespace"))
    }

    /// A test's path is often extended for it, by a `conftest.py` or by the command that runs it.
    fn may_extend_path(&mut self, import: &Import<&str>) -> bool {
        let path = self.resolver.files.tree().path(self.from);
        let is_test = || path.name().starts_with("test_") || path.split('/').any(is_test_folder);
        import.form != form::MENTION && (self.has(form::EDITS_PATH) || is_test())
    }

    fn has(&mut self, form: u8) -> bool {
        let forms = || self.imports.iter().fold(0, |bits, import| bits | 1 << import.form);
        *self.marks.get_or_insert_with(forms) & 1 << form != 0
    }

    /// Links what `dotted` and the import's names lead to from `start`.
    fn follow(&mut self, start: ModuleId, dotted: &str, import: &Import<&str>) -> Found {
        if import.form == form::TENTATIVE && dotted.contains('*') {
            return self.follow_pattern(start, dotted, import);
        }
        let (id, is_whole) = self.modules.descend(start, dotted);
        let module = &self.modules[id];
        // A plain module can put submodules into `sys.modules`, as `six` does.
        let is_plain = !module.files.is_empty() && !module.is_package();
        if !is_whole {
            if is_plain || (import.form == form::MENTION && !module.files.is_empty()) {
                self.link(id, import);
                if import.form == form::MENTION {
                    return if is_plain && module.is_live() { Found::All } else { Found::Some };
                }
            } else if import.form != form::MENTION {
                // The packages on the way are loaded even if the rest is generated or compiled.
                self.link_package(Some(id), import.line);
            }
            let is_regular = self.modules[start].is_package();
            return if is_regular { Found::Package } else { Found::Nothing };
        }

        let (mut submodules, mut attributes) = (false, import.detail.is_empty());
        if module.children.is_empty() && is_plain {
            attributes = true;
        } else {
            for name in import.detail.split_terminator(' ') {
                let submodule = self.modules.child(id, name);
                submodules |= submodule.is_some();
                // A deleted submodule or a plain folder leaves the name to the package.
                attributes |= submodule.is_none_or(|it| !self.modules[it].is_live());
                submodule.into_iter().for_each(|submodule| self.link(submodule, import));
            }
        }
        if attributes {
            self.link(id, import);
        }
        if module.is_live() || !attributes {
            Found::All
        } else if submodules || import.detail.is_empty() || !module.files.is_empty() {
            Found::Some
        } else {
            Found::Nothing
        }
    }

    /// Links each module whose name fits, where a `*` stands for any part of one name.
    fn follow_pattern(&mut self, start: ModuleId, pattern: &str, import: &Import<&str>) -> Found {
        let modules = self.modules;
        let mut matches = vec![start];
        for part in pattern.split('.') {
            let Some(((head, _), (_, tail))) = part.split_once('*').zip(part.rsplit_once('*'))
            else {
                matches = matches.iter().filter_map(|&it| modules.child(it, part)).collect();
                continue;
            };
            let fits = |name: &str| name.starts_with(head) && name.ends_with(tail);
            let children = matches.iter().flat_map(|&it| &modules[it].children).copied();
            matches = children.filter(|&child| fits(modules[child].name)).collect();
        }
        matches.iter().for_each(|&module| self.link(module, import));
        if matches.is_empty() { Found::Nothing } else { Found::Some }
    }

    fn link(&mut self, module: ModuleId, import: &Import<&str>) {
        let mut leads_to_package = false;
        for (source, kind) in self.modules[module].targets(import.kind) {
            self.links.edge(source.file, kind, import.line);
            leads_to_package |= !source.is_ghost && source.kind != SourceKind::Compiled;
        }
        if !leads_to_package {
            self.link_package(self.modules[module].parent, import.line);
        }
    }

    fn link_package(&mut self, folder: Option<ModuleId>, line: u32) {
        let modules = self.modules;
        for above in folder.into_iter().flat_map(|folder| modules.upwards(folder)) {
            let inits = modules[above].files.iter().filter(|source| source.is_init);
            inits.clone().for_each(|init| self.links.edge(init.file, EdgeKind::Package, line));
            // A deleted file has no edges to carry the chain on.
            if inits.clone().any(|init| !init.is_ghost) {
                return;
            }
        }
    }
}

fn is_test_folder(name: &str) -> bool {
    matches!(name, "test" | "tests" | "testing" | "unit" | "integration")
}
