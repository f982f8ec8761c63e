//! A report's class names and titles to test ids: `file::group::name`.
//!
//! An id never depends on a test's outcome, as a failure is closed when the same id passes. So
//! nothing here looks at a traceback.

mod dotted;
mod packages;
mod titles;

use std::cell::LazyCell;

use knockon_model::{Ecosystem, Language, RepoPath};

use crate::junit::document::{Case, Class, Document};
use crate::{Project, clean};
use dotted::Modules;
pub use packages::{Packages, rust_module};
use titles::TestFiles;

pub struct Name<'a> {
    pub id: String,
    pub file: Option<&'a RepoPath>,
    /// The folder that the paths in the test's traceback are likely to be relative to.
    pub base: Option<&'a str>,
}

/// The name of each case, in order.
pub fn name_all<'a>(document: &Document, project: &Project<'a>) -> Vec<Name<'a>> {
    let tree = project.files.tree();
    let modules = LazyCell::new(|| Modules::new(tree));
    let is_pytest = is_pytest(document);
    let is_jest = document.title == "jest tests";

    // Neighbours of one class share a claim, and all are matched at once to explain each other.
    let runs: Vec<&[Case]> = document
        .cases
        .chunk_by(|a, b| a.class == b.class && !document.classes[a.class].name.is_empty())
        .collect();
    let claims: Vec<_> =
        runs.iter().map(|run| claim(document, &run[0], is_pytest, || &modules)).collect();
    let paths: Vec<&str> = claims.iter().flatten().map(|claim| claim.path.as_str()).collect();
    let mut found = project.matcher.find_all(&paths, project.hints).into_iter();

    let mut scripts = TestFiles::new(project);
    let mut packages = Packages::new(project.files);
    let mut names: Vec<Name> = Vec::with_capacity(document.cases.len());
    let mut unplaced = Vec::new();
    for (run, claim) in runs.into_iter().zip(&claims) {
        let file = claim.as_ref().and_then(|_| found.next()?).map(|file| tree.path(file));
        for case in run {
            let class = &document.classes[case.class];
            names.push(match (claim, file) {
                (Some(claim), Some(file)) => {
                    let titles = match &claim.groups {
                        Some(groups) if class.name.is_empty() && groups.is_empty() => Vec::new(),
                        Some(groups) => vec![groups.as_str(), &case.name],
                        None if is_whole_file(document, case) => Vec::new(),
                        None if is_node(class) => {
                            names.push(in_file(file, &node_titles(document, case), None));
                            continue;
                        }
                        None if !is_script(file) => vec![case.name.as_str()],
                        None if class.name == claim.path && !is_jest => {
                            scripts.split_at_arrows(file, &case.name)
                        }
                        None => scripts.split_at_spaces(file, &case.name),
                    };
                    let base = file.strip_suffix(claim.path.replace('\\', "/").as_str());
                    in_file(file, &titles, base.map(|base| base.trim_end_matches('/')))
                }
                _ => packages.name(&class.name, &case.name).unwrap_or_else(|| {
                    unplaced.extend((claim.is_none() && !is_pytest).then_some(names.len()));
                    without_file(document, case)
                }),
            });
        }
    }
    place_by_titles(document, &unplaced, &mut scripts, &mut names);
    names
}

pub fn is_pytest(document: &Document) -> bool {
    document.title == "pytest tests" || document.suites.first().is_some_and(|s| s.name == "pytest")
}

/// The file that a report puts a test in.
struct Claim {
    path: String,
    /// Where a dotted name gave the file: the classes that follow the module, joined by `::`.
    groups: Option<String>,
}

fn claim<'m, 't: 'm>(
    document: &Document,
    case: &Case,
    is_pytest: bool,
    modules: impl Fn() -> &'m Modules<'t>,
) -> Option<Claim> {
    let class = &document.classes[case.class];
    let of_path = |path: &str| Claim { path: path.to_owned(), groups: None };
    if is_whole_file(document, case) {
        return Some(of_path(case.name.trim()));
    }
    if !is_pytest && is_script_path(&class.name) {
        return Some(of_path(&class.name));
    }
    // pytest names a module that it cannot collect in place of a test. Its `file` attribute is
    // where a test is defined, which for an inherited one is not where it ran.
    let dotted = if class.name.is_empty() { &case.name } else { &class.name };
    let is_test = is_pytest || case.name.starts_with("test") || dotted.contains('.');
    if is_test
        && !is_node(class)
        && !is_script(&class.file)
        && let Some((path, groups)) = modules().split(dotted)
        && (groups.is_empty() || !class.name.is_empty())
    {
        return Some(Claim { path, groups: Some(groups) });
    }
    if is_pytest {
        return None;
    }
    let suite_files = document.suites_of(class).map(|suite| &suite.file);
    let stated = [&class.file].into_iter().chain(suite_files).find(|file| !file.is_empty());
    let outermost = document.suites_of(class).last().map(|suite| &suite.name);
    stated.or(outermost.filter(|name| is_script_path(name))).map(|path| of_path(path))
}

/// Whether the case stands for a JavaScript file that did not load.
fn is_whole_file(document: &Document, case: &Case) -> bool {
    let class = &document.classes[case.class];
    let is_vitest = class.name == case.name && document.title != "jest tests";
    let is_jest = class.name == "Test suite failed to run";
    // A title may look like a path, where the report names the file beside it.
    let is_node = is_node(class)
        && class.suite.is_none()
        && (class.file.is_empty() || class.file.ends_with(case.name.trim()));
    (is_vitest || is_jest || is_node) && is_script_path(case.name.trim())
}

/// node:test gives each case the same class name, and a suite to each `describe`.
fn is_node(class: &Class) -> bool {
    class.name == "test"
}

fn node_titles(document: &Document, case: &Case) -> Vec<String> {
    let groups = document.suites_of(&document.classes[case.class]).map(|suite| &suite.name);
    // Node escapes quotation marks twice.
    let mut titles: Vec<_> =
        [&case.name].into_iter().chain(groups).map(|title| title.replace("&quot;", "\"")).collect();
    titles.reverse();
    titles
}

fn is_script(path: &str) -> bool {
    Language::of(path).is_some_and(|language| language.ecosystem() == Ecosystem::Node)
}

/// Tells a path from a title such as `loads lib/index.js`.
fn is_script_path(text: &str) -> bool {
    let first = text.split(['/', '\\']).next().unwrap_or(text);
    is_script(text) && (!first.contains(' ') || titles::is_test_file(text))
}

/// By default, jest-junit and node:test name no file. The titles in the test files tell it.
fn place_by_titles<'a>(
    document: &Document,
    unplaced: &[usize],
    scripts: &mut TestFiles<'a>,
    names: &mut [Name<'a>],
) {
    let class = |at: usize| &document.classes[document.cases[at].class];
    let outermost = |at: usize| document.suites_of(class(at)).last().map(std::ptr::from_ref);
    // An outermost suite never spans files.
    for run in unplaced.chunk_by(|&a, &b| outermost(a).is_some() && outermost(a) == outermost(b)) {
        let cases = || run.iter().map(|&at| (at, &document.cases[at]));
        if is_node(class(run[0])) {
            let titles: Vec<_> = cases().map(|(_, case)| node_titles(document, case)).collect();
            let joined: Vec<_> = titles.iter().map(|titles| titles.join(" ")).collect();
            let Some(file) = scripts.file_of(&joined) else { continue };
            for (&at, titles) in run.iter().zip(&titles) {
                names[at] = in_file(file, titles, None);
            }
        } else if document.title == "jest tests"
            || cases().all(|(at, case)| case.name.ends_with(&class(at).name))
        {
            let joined: Vec<_> = cases().map(|(_, case)| &case.name).collect();
            let Some(file) = scripts.file_of(&joined) else { continue };
            for (at, case) in cases() {
                names[at] = in_file(file, &scripts.split_at_spaces(file, &case.name), None);
            }
        }
    }
}

fn in_file<'a>(file: &'a RepoPath, titles: &[impl AsRef<str>], base: Option<&'a str>) -> Name<'a> {
    let titles = titles.iter().map(AsRef::as_ref);
    Name { id: id([file.as_str()].into_iter().chain(titles)), file: Some(file), base }
}

fn without_file(document: &Document, case: &Case) -> Name<'static> {
    let class = &document.classes[case.class];
    let id = if is_node(class) {
        id(["test"].into_iter().chain(node_titles(document, case).iter().map(String::as_str)))
    } else {
        id([class.name.trim(), case.name.trim()].into_iter())
    };
    Name { id: if id.is_empty() { "(unnamed)".to_owned() } else { id }, file: None, base: None }
}

pub fn id<'p>(parts: impl Iterator<Item = &'p str>) -> String {
    let id = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("::");
    let is_printable = id.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    if is_printable { id } else { clean::plain(&id).replace(['\n', '\t'], " ") }
}
