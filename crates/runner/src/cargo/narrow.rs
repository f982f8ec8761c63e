//! Cargo selects by package and target, never by file.

use std::collections::BTreeSet;

use knockon_model::SuitePart;
use toml::Table;

use crate::command::narrow::{LeftOut, Narrowed, replaced};
use crate::command::request::{Request, Start};

const TARGETS: &str = "--lib --bin --bins --test --tests --example --examples --bench --benches \
    --all-targets --doc";
/// Cargo refuses a feature that none of the chosen packages has.
const BINDING: [&str; 4] = ["--manifest-path", "--features", "-F", "--archive-file"];

pub fn narrow(request: &Request, start: &Start, left_out: &LeftOut) -> Narrowed {
    let (arguments, tree) = (&start.arguments, request.files.tree());
    let is_joined =
        |word: &String| word.len() > 2 && ["-p", "-F"].iter().any(|it| word.starts_with(it));
    if arguments.has(&BINDING) || arguments.0.iter().any(is_joined) {
        return Narrowed::OutOfReach("the command's options tie Cargo to its packages");
    }
    let parts: Vec<_> = request.suites.suites.iter().flat_map(|suite| &suite.parts).collect();
    let known: BTreeSet<_> = parts.iter().map(|part| part.package.as_str()).collect();
    let (named, excluded) =
        (arguments.values(&["-p", "--package"]), arguments.values(&["--exclude"]));
    let is_plain = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let usual = usual_package(request, start);
    let scope: BTreeSet<&str> = if !named.iter().chain(&excluded).all(is_plain) {
        return Narrowed::OutOfReach("the command names packages by a pattern or a version");
    } else if arguments.has(&["--workspace", "--all"]) {
        known.iter().copied().filter(|name| !excluded.contains(name)).collect()
    } else if !named.is_empty() {
        named.into_iter().collect()
    } else {
        match &usual {
            Some(Some(package)) => BTreeSet::from([package.as_str()]),
            Some(None) => known.clone(),
            None => return Narrowed::OutOfReach("name Cargo's packages with -p or --workspace"),
        }
    };
    let is_kept = |part: &&SuitePart| {
        scope.contains(part.package.as_str()) && !left_out.files.contains(tree.path(part.test))
    };
    let kept: Vec<_> = parts.into_iter().filter(is_kept).collect();
    let unknown: Vec<_> = scope.difference(&known).copied().collect();
    let packages = kept.iter().map(|part| part.package.as_str()).chain(unknown.iter().copied());
    let packages: BTreeSet<_> = packages.collect();
    if packages.is_empty() {
        return Narrowed::Nothing;
    }
    let has_targets = arguments.has(&TARGETS.split(' ').collect::<Vec<_>>());
    if has_targets && !arguments.has(&["--all-targets", "--tests"]) {
        return Narrowed::OutOfReach("the command names targets, which a package may lack");
    }
    let by_target = if has_targets || !unknown.is_empty() { &[][..] } else { &kept };
    replaced(request, start, &scope_words(&arguments.0), options(packages, by_target))
}

/// The options that choose `packages` and, if each of `parts` has one, their targets.
pub fn options(packages: BTreeSet<&str>, parts: &[&SuitePart]) -> Vec<String> {
    // A target option applies to every package, and leaves out all else, doctests included.
    let targets: Option<BTreeSet<_>> =
        parts.iter().map(|part| part.target.as_deref().filter(|it| !it.starts_with('-'))).collect();
    let packages = packages.into_iter().flat_map(|package| ["-p", package]);
    let targets = targets.into_iter().flatten().flat_map(|target| ["--test", target]);
    packages.chain(targets).map(str::to_owned).collect()
}

/// What Cargo tests here when no package is named: one package, or with `Some(None)` all of them.
fn usual_package(request: &Request, start: &Start) -> Option<Option<String>> {
    let text = start.folder.join("Cargo.toml").and_then(|path| request.files.text(&path))?;
    let manifest: Table = text.parse().ok()?;
    if manifest.get("workspace").is_some_and(|it| it.get("default-members").is_some()) {
        return None;
    }
    match manifest.get("package") {
        Some(package) => Some(Some(package.get("name")?.as_str()?.to_owned())),
        None => Some(None),
    }
}

/// Where the arguments choose packages.
fn scope_words(words: &[String]) -> Vec<usize> {
    let has_value = |word: &str| ["-p", "--package", "--exclude"].contains(&word);
    let chooses = |&at: &usize| {
        let name = words[at].split('=').next().unwrap_or_default();
        has_value(name)
            || ["--workspace", "--all"].contains(&name)
            || at.checked_sub(1).is_some_and(|before| has_value(&words[before]))
    };
    (0..words.len()).filter(chooses).collect()
}
