//! Go's and Rust's reports name a package where others name a file.

use knockon_model::{Ecosystem, Files, RepoPath, Tree};
use rustc_hash::FxHashMap;

use super::{Name, in_file};

pub struct Packages<'a> {
    files: &'a dyn Files,
    /// The folders of Go modules and of crates, by name; `None` for a name that two have.
    roots: Option<FxHashMap<(Ecosystem, String), Option<&'a str>>>,
    /// For each Go package that was asked about, the file of each of its functions.
    functions: FxHashMap<String, FxHashMap<String, &'a RepoPath>>,
}

impl<'a> Packages<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, roots: None, functions: FxHashMap::default() }
    }

    pub fn name(&mut self, class: &str, test: &str) -> Option<Name<'a>> {
        if class.is_empty() || class.contains(' ') {
            return None;
        }
        self.go_test(class, test).or_else(|| self.rust_test(class, test))
    }

    /// `package` is an import path, and `test` is `TestX` or `TestX/subtest`.
    fn go_test(&mut self, package: &str, test: &str) -> Option<Name<'a>> {
        if !self.functions.contains_key(package) {
            let functions = self.go_functions(package).unwrap_or_default();
            self.functions.insert(package.to_owned(), functions);
        }
        let file = *self.functions.get(package)?.get(test.split('/').next()?)?;
        Some(in_file(file, &[test], Some(file.folder())))
    }

    /// The files that hold a Go package's tests, sorted.
    pub fn go_test_files(&mut self, package: &str) -> Vec<&'a RepoPath> {
        let is_test = |name: &str| {
            name != "TestMain" && ["Test", "Fuzz"].iter().any(|start| name.starts_with(start))
        };
        let functions = self.go_functions(package).unwrap_or_default().into_iter();
        let mut files: Vec<_> = functions.filter(|it| is_test(&it.0)).map(|it| it.1).collect();
        files.sort_unstable();
        files.dedup();
        files
    }

    fn go_functions(&mut self, package: &str) -> Option<FxHashMap<String, &'a RepoPath>> {
        let ends = package.match_indices('/').map(|(at, _)| at).take(32).chain([package.len()]);
        let mut ends = ends.collect::<Vec<_>>().into_iter().rev();
        let (root, end) =
            ends.find_map(|end| Some((self.root(Ecosystem::Go, &package[..end])?, end)))?;
        let folder = RepoPath::from_normal(root).join(package[end..].trim_start_matches('/'))?;
        let mut functions = FxHashMap::default();
        for (_, file) in self.files.tree().below(&folder) {
            if file.ends_with("_test.go") && file.folder() == folder.as_str() {
                let text = self.files.text(file).unwrap_or_default();
                let declared =
                    text.lines().filter_map(|l| l.strip_prefix("func ")?.split_once('('));
                functions.extend(declared.map(|(name, _)| (name.to_owned(), file)));
            }
        }
        Some(functions)
    }

    /// `binary` is nextest's `crate`, `crate::test` or `crate::bin/name`, and `test` a path of
    /// modules and a function.
    fn rust_test(&mut self, binary: &str, test: &str) -> Option<Name<'a>> {
        let (package, target) = binary.split_once("::").unwrap_or((binary, ""));
        let root = self.root(Ecosystem::Cargo, package)?;
        let tree = self.files.tree();
        let file = |path: &str| Some(tree.path(tree.id(&RepoPath::from_normal(root).join(path)?)?));
        let main = |stem: String| file(&format!("{stem}.rs")).or(file(&format!("{stem}/main.rs")));
        let found = match target.split_once('/') {
            None if target.is_empty() => file("src/lib.rs"),
            None => main(format!("tests/{target}")),
            Some(("bin", name)) => main(format!("src/bin/{name}")).or(file("src/main.rs")),
            Some(("bench", name)) => main(format!("benches/{name}")),
            Some((_, name)) => main(format!("examples/{name}")),
        }?;
        let (found, rest) = rust_module(tree, found, test);
        Some(in_file(found, &[rest], Some(root)))
    }

    fn root(&mut self, kind: Ecosystem, name: &str) -> Option<&'a str> {
        let roots = self.roots.get_or_insert_with(|| {
            let mut roots = FxHashMap::default();
            for path in self.files.tree().paths() {
                if let Some(key) = declared_name(path, self.files) {
                    roots.entry(key).and_modify(|root| *root = None).or_insert(Some(path.folder()));
                }
            }
            roots
        });
        *roots.get(&(kind, name.to_owned()))?
    }
}

/// The file that holds a test of the crate at `root`, and the test's path from there.
pub fn rust_module<'a, 't>(
    tree: &'a Tree,
    root: &'a RepoPath,
    test: &'t str,
) -> (&'a RepoPath, &'t str) {
    let (mut found, mut folder, mut rest) = (root, root.folder().to_owned(), test);
    while let Some((module, inner)) = rest.split_once("::") {
        folder = format!("{folder}/{module}").trim_start_matches('/').to_owned();
        let id = tree.id(&format!("{folder}.rs")).or(tree.id(&format!("{folder}/mod.rs")));
        let Some(id) = id else { break };
        (found, rest) = (tree.path(id), inner);
    }
    (found, rest)
}

fn declared_name(manifest: &RepoPath, files: &dyn Files) -> Option<(Ecosystem, String)> {
    match manifest.name() {
        "go.mod" => {
            let text = files.text(manifest)?;
            let name = text.lines().find_map(|line| line.trim().strip_prefix("module"))?;
            Some((Ecosystem::Go, name.split_whitespace().next()?.trim_matches('"').to_owned()))
        }
        "Cargo.toml" => {
            let table: toml::Table = files.text(manifest)?.parse().ok()?;
            Some((Ecosystem::Cargo, table.get("package")?.get("name")?.as_str()?.to_owned()))
        }
        _ => None,
    }
}
