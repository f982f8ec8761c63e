//! Specifiers that are not paths: aliases, `#imports`, packages and builtins.

use knockon_model::path::below;

use super::exports::{Loader, targets};
use super::importer::Importer;
use super::package::{Package, split_name};
use super::probe::{child, is_declaration, is_relative, join};
use super::workspace;

const BUILTINS: &str = "assert async_hooks buffer bun child_process cluster console constants \
    crypto dgram diagnostics_channel dns domain events fs http http2 https inspector module net \
    os path perf_hooks process punycode querystring readline repl stream string_decoder sys \
    timers tls trace_events tty url util v8 vm wasi worker_threads zlib";

/// Modules that a package provides under another name: how they start, and that package.
const PROVIDED: [(&str, &str); 12] = [
    ("$app/", "@sveltejs/kit"),
    ("$env/", "@sveltejs/kit"),
    ("$service-worker", "@sveltejs/kit"),
    ("./$types", "@sveltejs/kit"),
    ("#app", "nuxt"),
    ("#imports", "nuxt"),
    ("#components", "nuxt"),
    ("#build", "nuxt"),
    ("@jest/globals", "jest"),
    ("@theme/", "@docusaurus/core"),
    ("@docusaurus/", "@docusaurus/core"),
    ("~icons/", "unplugin-icons"),
];

/// Folders that builds commonly write to, and that they commonly split their output into.
const OUTPUTS: [&str; 13] = [
    "dist", "build", "lib", "out", "esm", "cjs", "es", "mjs", "umd", "commonjs", "types", "dts",
    "module",
];

impl Importer<'_> {
    /// Finds the files behind a bare specifier. Says whether it is known to lie outside instead.
    pub fn bare(&mut self, specifier: &str, loader: Loader) -> bool {
        let (mut done, mut outside) = (false, false);
        for index in 0..self.projects.len() {
            let places = self.projects[index].places(specifier);
            done |= places.iter().any(|place| self.path(place));
            let installed = |place: &String| place.contains("node_modules/");
            outside |= places.first().is_some_and(installed);
        }
        // An alias that leads to types alone says nothing of what runs.
        if done {
            return false;
        }
        if !specifier.starts_with('#') {
            return self.package(specifier, loader) || outside;
        }
        let mapped = |package: &&Package| package.json.get("imports").is_some();
        let Some(package) = self.packages.iter().copied().find(mapped) else { return outside };
        for target in targets(&package.json["imports"], specifier, loader) {
            if is_relative(&target) {
                self.entry(package, &target);
            } else {
                outside |= self.package(&target, loader);
            }
        }
        outside
    }

    /// Whether a framework that the project uses makes up this module.
    pub fn is_provided(&self, specifier: &str) -> bool {
        PROVIDED.iter().any(|(start, by)| specifier.starts_with(start) && self.declares(by))
    }

    fn package(&mut self, specifier: &str, loader: Loader) -> bool {
        let (name, rest) = split_name(specifier);
        let is_builtin = || BUILTINS.split(' ').any(|builtin| builtin == name);
        let Some(package) = workspace::find(self.configs, self.folder, name) else {
            return match self.packages.iter().find_map(|package| package.dependency(name)) {
                // Its source should be here, so changes to it would go unseen.
                Some(wanted) => !wanted.starts_with("workspace:"),
                None => {
                    let types = name.trim_start_matches('@').replace('/', "__");
                    name.contains(':') || is_builtin() || self.declares(&format!("@types/{types}"))
                }
            };
        };
        let subpath = format!(".{rest}");
        let mut done = false;
        if let Some(exports) = package.json.get("exports").filter(|it| !it.is_null()) {
            for target in targets(exports, &subpath, loader) {
                done |= self.entry(package, &target);
            }
        } else if rest.is_empty() {
            done = self.folder_module(&package.folder);
        } else {
            done = self.entry(package, &subpath) || self.entry(package, &format!("src{rest}"));
        }
        if !done && rest.is_empty() {
            // A bundle is named freely, and is built from the package's main source file.
            let sources = package.json["source"].as_str().into_iter();
            if sources.chain(["src/index", "src/main", "index"]).any(|it| self.entry(package, it)) {
                let exported = targets(&package.json["exports"], ".", loader);
                let named = exported.iter().map(String::as_str).chain(package.entries());
                let bundles = named.filter_map(|it| join(&package.folder, it));
                let bundles = bundles.filter(|it| !is_declaration(it));
                self.built
                    .extend(bundles.zip(self.probe.found.last().copied().into_iter().cycle()));
            }
        }
        is_builtin()
    }

    /// Finds a file that `package` names, and the source that it is built from.
    pub fn entry(&mut self, package: &Package, target: &str) -> bool {
        let Some(path) = join(&package.folder, target) else { return false };
        let mut done = self.probe.file(&path) || self.probe.index(&path);
        // A folder may be a package of its own, kept only to point at an entry.
        if let Some(inner) = self.configs.package_at(&path).filter(|_| !done) {
            for entry in inner.entries().filter_map(|entry| join(&path, entry)) {
                done |= self.probe.file(&entry) | self.source_of(&entry, false);
            }
        }
        self.source_of(&path, done) || done
    }

    /// Finds the source that the build output `path` comes from.
    pub fn source_of(&mut self, path: &str, exists: bool) -> bool {
        let is_found = self.find_source(path, exists);
        if is_found && !exists && !is_declaration(path) {
            self.built.extend(self.probe.found.last().map(|source| (path.to_owned(), *source)));
        }
        is_found
    }

    fn find_source(&mut self, path: &str, exists: bool) -> bool {
        let configs = self.configs;
        let endings = [".d.ts", ".d.mts", ".d.cts", ".js", ".mjs", ".cjs", ".jsx"];
        let stem = endings.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path);
        let mut module = |path: String| self.probe.file(&path) || self.probe.index(&path);
        for folder in configs.above(path) {
            let mut outputs = folder.outputs(configs).iter();
            if outputs
                .any(|(out, source)| below(stem, out).is_some_and(|it| module(child(source, it))))
            {
                return true;
            }
            if folder.package(configs).is_none() {
                continue;
            }
            let mut rest = below(stem, folder.path).unwrap_or_default();
            while !rest.is_empty() {
                let (first, after) = rest.split_once('/').unwrap_or((rest, ""));
                if !OUTPUTS.contains(&first) {
                    break;
                }
                rest = after;
                let roots =
                    if exists { &["src"][..] } else { &["src", "source", "src/lib", "lib", "."] };
                let places = roots.iter().filter_map(|root| join(folder.path, &child(root, rest)));
                if places.into_iter().any(&mut module) {
                    return true;
                }
            }
            break;
        }
        false
    }
}

/// Whether a specifier names one of Node.js's own modules.
pub fn is_built_into_node(specifier: &str) -> bool {
    let name = specifier.split('/').next().unwrap_or_default();
    specifier.starts_with("node:") || BUILTINS.split(' ').any(|builtin| builtin == name)
}
