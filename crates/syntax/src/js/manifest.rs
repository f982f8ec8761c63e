//! `package.json` and the lockfiles of npm, pnpm and Yarn, as the keys that may bear on a run.

use knockon_model::{Definition, DefinitionKind, ManifestFormat, text};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_64;

/// Only people, registries, installers and tools that take no part in a test run read these.
const DESCRIPTIVE: &str = "author bugs commitlint contributors description engines eslintConfig \
    files funding homepage husky keywords license lint-staged maintainers packageManager prettier \
    private publishConfig repository simple-git-hooks size-limit version";
/// A script with one of these words may run the tests, or prepare them.
const FOR_TESTS: [&str; 6] = ["test", "spec", "jest", "mocha", "build", "prepare"];

/// `None` if the text does not parse.
pub fn keys(format: ManifestFormat, text: &str) -> Option<Vec<Definition>> {
    let json = || serde_json::from_str::<Map<String, Value>>(text).ok();
    match format {
        ManifestFormat::PackageJson => Some(package(&json()?)),
        ManifestFormat::NpmLock => Some(npm_lock(&json()?)),
        ManifestFormat::PnpmLock => Some(blocks(text, "  ")),
        ManifestFormat::YarnLock => Some(blocks(text, "")),
        _ => None,
    }
}

fn package(manifest: &Map<String, Value>) -> Vec<Definition> {
    let mut keys = Vec::new();
    for (name, value) in manifest {
        match value.as_object() {
            _ if DESCRIPTIVE.split_whitespace().any(|it| it == name) => {
                keys.push(key(DefinitionKind::Packaging, name, value));
            }
            Some(all) if name.ends_with("ependencies") => {
                keys.extend(
                    all.iter().map(|(name, it)| key(DefinitionKind::Requirement, name, it)),
                );
            }
            Some(all) if name == "scripts" => {
                let used = scripts_for_tests(all).into_iter();
                keys.extend(used.map(|name| key(DefinitionKind::Setting, name, &all[name])));
            }
            _ => keys.push(key(DefinitionKind::Setting, name, value)),
        }
    }
    keys
}

/// With those that they call, by name or by a pattern such as `check:*`.
fn scripts_for_tests(scripts: &Map<String, Value>) -> Vec<&str> {
    let body = |name: &str| scripts[name].as_str().unwrap_or_default();
    let (mut used, mut rest): (Vec<_>, Vec<_>) =
        scripts.keys().map(String::as_str).partition(|name| {
            FOR_TESTS.iter().any(|word| name.contains(word) || body(name).contains(word))
        });
    let mut next = 0;
    while let Some(caller) = used.get(next).map(|name| body(name)) {
        let is_called = |name: &mut &str| {
            let own = name.trim_start_matches("pre").trim_start_matches("post");
            [name, own]
                .iter()
                .any(|it| text::holds_name(caller, it.split(':').next().unwrap_or(it)))
        };
        used.extend(rest.extract_if(.., is_called));
        next += 1;
    }
    used
}

fn npm_lock(lock: &Map<String, Value>) -> Vec<Definition> {
    let entries = |name| lock.get(name).and_then(Value::as_object).into_iter().flatten();
    let installed = entries("packages").filter_map(|(path, entry)| {
        Some(key(DefinitionKind::Requirement, path.rsplit_once("node_modules/")?.1, (path, entry)))
    });
    // The first format lists them by name.
    let named =
        entries("dependencies").map(|(name, it)| key(DefinitionKind::Requirement, name, it));
    installed.chain(named).collect()
}

/// Both formats have a block for each package, headed by `name@version` at this indentation.
fn blocks(text: &str, indentation: &str) -> Vec<Definition> {
    let lines: Vec<_> = text.lines().map(str::trim_end).filter(|it| !it.is_empty()).collect();
    let is_inside =
        |line: &str| line.strip_prefix(indentation).is_some_and(|it| it.starts_with(' '));
    let package = |block: &[&str]| {
        let head = block[0].strip_prefix(indentation)?.trim_start_matches(['"', '\'', '/']);
        // A scope begins with `@` too, and old versions of pnpm write `name/version`.
        let ends = head.match_indices(['@', '/']).map(|(at, _)| at);
        let end = ends.into_iter().nth(if head.starts_with('@') { 2 } else { 0 })?;
        Some(key(DefinitionKind::Requirement, &head[..end], block))
    };
    lines.chunk_by(|_, next| is_inside(next)).filter_map(package).collect()
}

fn key(kind: DefinitionKind, name: &str, value: impl std::fmt::Debug) -> Definition {
    let code = xxh3_64(format!("{value:?}").as_bytes());
    Definition { kind, names: vec![name.to_owned()], code, ..Definition::default() }
}
