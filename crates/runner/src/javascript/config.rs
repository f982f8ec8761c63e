//! A runner's configuration file: finding it, reading it, and the files that it names.

use knockon_model::{FileId, RepoPath, SuiteInput};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::evaluate::{Module, evaluate};
use super::names::{has_test_name, is_script};
use crate::findings::{Findings, suite_wide};

pub const ROLE: &str = "the test runner's configuration";
const EXTENSIONS: [&str; 9] = ["ts", "mts", "cts", "js", "mjs", "cjs", "json", "tsx", "jsx"];
const MAX_IMPORT_DEPTH: usize = 4;

/// The first file in `folder` that has one of these stems.
pub fn find(findings: &Findings, folder: &RepoPath, stems: &[&str]) -> Option<RepoPath> {
    candidates(findings, folder, stems)
        .find(|&file| !findings.tree.is_ghost(file))
        .map(|file| findings.tree.path(file).clone())
}

pub fn candidates(
    findings: &Findings,
    folder: &RepoPath,
    stems: &[&str],
) -> impl Iterator<Item = FileId> {
    let names =
        stems.iter().flat_map(|stem| EXTENSIONS.map(|extension| format!("{stem}.{extension}")));
    names.filter_map(|name| findings.file(folder, &name))
}

/// Reads `file` with the project's modules that it imports. Their strings count as its own.
pub fn load(findings: &mut Findings, file: &RepoPath) -> Module {
    let mut loader = Loader { findings, values: FxHashMap::default(), strings: Vec::new() };
    let value = loader.load(file, 0);
    Module { value, strings: loader.strings }
}

struct Loader<'a, 'b> {
    findings: &'a mut Findings<'b>,
    values: FxHashMap<RepoPath, Value>,
    strings: Vec<String>,
}

impl Loader<'_, '_> {
    fn load(&mut self, file: &RepoPath, depth: usize) -> Value {
        if let Some(known) = self.values.get(file) {
            return known.clone();
        }
        self.values.insert(file.clone(), Value::Null);
        let Some(text) = self.findings.read(file) else { return Value::Null };
        let folder = folder_of(file);
        let module = if is_script(file) {
            evaluate(file, &text, &mut |specifier| {
                let found =
                    resolve(self.findings, &folder, specifier).filter(|_| depth < MAX_IMPORT_DEPTH);
                let tree = self.findings.tree;
                found.map_or(Value::Null, |found| self.load(tree.path(found), depth + 1))
            })
        } else {
            // JSON with comments is a JavaScript expression.
            evaluate("config.mjs", &format!("export default {text}"), &mut |_| Value::Null)
        };
        let Module { value, strings } = module.unwrap_or_default();
        if depth > 0 {
            // Seen from the importer, a path that starts at this module is another string.
            let named = strings.iter().filter_map(|name| resolve(self.findings, &folder, name));
            let named = named.map(|file| format!("/{}", self.findings.tree.path(file)));
            self.strings.extend(named);
        }
        self.strings.extend(strings);
        self.values.insert(file.clone(), value.clone());
        value
    }
}

/// The files, other than tests, that the words of a command name.
pub fn named_by_command(findings: &Findings, cwd: &RepoPath, words: &[String]) -> Vec<SuiteInput> {
    let names = words.iter().flat_map(|word| word.split(['=', ' ']));
    let named = names.filter_map(|name| resolve(findings, cwd, name));
    let named = named.filter(|&file| !has_test_name(findings.tree.path(file)));
    named.map(|file| suite_wide(file, "named in the test script")).collect()
}

/// The file that `name` means when read from `base`, or from the root if it starts with `/`.
pub fn resolve(findings: &Findings, base: &RepoPath, name: &str) -> Option<FileId> {
    let name = name.strip_prefix("<rootDir>/").unwrap_or(name);
    // A bare word, such as `node` or `test`, is a name and not a path.
    if !name.contains(['.', '/']) || name.ends_with(['.', '/']) {
        return None;
    }
    let path = name.strip_prefix('/').map_or_else(|| base.join(name), RepoPath::parse)?;
    let tree = findings.tree;
    // TypeScript files are named by the extension that they compile to.
    let stem =
        [".js", ".mjs", ".cjs"].iter().find_map(|end| path.strip_suffix(end)).unwrap_or(&path);
    let completed =
        |start: &str| EXTENSIONS.iter().find_map(|end| tree.find(&format!("{start}.{end}")));
    tree.find(&path).or_else(|| completed(stem)).or_else(|| completed(&format!("{path}/index")))
}

pub fn folder_of(file: &RepoPath) -> RepoPath {
    RepoPath::from_normal(file.folder())
}

/// A setting that is one value or a list of them, as a list.
pub fn entries(setting: &Value) -> &[Value] {
    setting.as_array().map_or(std::slice::from_ref(setting), Vec::as_slice)
}

/// The entries of a setting that are known strings.
pub fn strings(setting: &Value) -> impl Iterator<Item = &str> {
    entries(setting).iter().filter_map(Value::as_str)
}

/// The strings at any depth of a value.
pub fn all_strings(value: &Value) -> Vec<String> {
    let (mut pending, mut found) = (vec![value], Vec::new());
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => found.push(text.clone()),
            Value::Array(values) => pending.extend(values),
            Value::Object(map) => pending.extend(map.values()),
            _ => {}
        }
    }
    found
}
