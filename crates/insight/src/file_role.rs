//! What a file is, going by its path.

use knockon_model::{Ecosystem, FileId, Language, RepoPath, Tree};

use crate::Project;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileRole {
    Source(Ecosystem),
    /// A lockfile, a manifest, or configuration of a toolchain.
    Setup(Ecosystem, &'static str),
    /// Code whose imports knockon does not read.
    OtherLanguage,
    /// For people, their editors and their linters.
    Documentation,
    Data,
}

pub(crate) const LOCKFILE: &str = "a lockfile";
const MANIFEST: &str = "a manifest";
const CONFIGURATION: &str = "test or build configuration";

/// Names, where `*` stands for any text.
const SETUP: &[(Ecosystem, &str, &[&str])] = &[
    (
        Ecosystem::Python,
        LOCKFILE,
        &["uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock*.toml", "constraints*.txt"],
    ),
    (
        Ecosystem::Python,
        MANIFEST,
        &[
            "pyproject.toml",
            "setup.py",
            "setup.cfg",
            "Pipfile",
            "requirements*.txt",
            "*requirements.txt",
            "requirements*.in",
            "environment.yml",
        ],
    ),
    (
        Ecosystem::Python,
        CONFIGURATION,
        &[
            "pytest.ini",
            ".pytest.ini",
            "pytest.toml",
            ".pytest.toml",
            "tox.ini",
            ".coveragerc",
            ".python-version",
        ],
    ),
    (
        Ecosystem::Node,
        LOCKFILE,
        &[
            "package-lock.json",
            "npm-shrinkwrap.json",
            "yarn.lock",
            "pnpm-lock.yaml",
            "bun.lock",
            "bun.lockb",
        ],
    ),
    (Ecosystem::Cargo, LOCKFILE, &["Cargo.lock"]),
    (Ecosystem::Cargo, MANIFEST, &["Cargo.toml"]),
    (Ecosystem::Cargo, CONFIGURATION, &["rust-toolchain", "rust-toolchain.toml", "nextest.toml"]),
    (Ecosystem::Node, MANIFEST, &["package.json", "pnpm-workspace.yaml"]),
    (
        Ecosystem::Node,
        CONFIGURATION,
        &[
            "tsconfig*.json",
            "jsconfig.json",
            "vite.config.*",
            "vitest.config.*",
            "vitest.workspace.*",
            "jest.config.*",
            "babel.config.*",
            ".babelrc*",
            ".swcrc",
            ".mocharc*",
            ".npmrc",
            ".nvmrc",
            ".node-version",
        ],
    ),
    (Ecosystem::Go, LOCKFILE, &["go.sum", "go.work.sum"]),
    (Ecosystem::Go, MANIFEST, &["go.mod", "go.work"]),
];
const PROSE: &[&str] = &["md", "markdown", "rst", "adoc"];
const DOCS_CONTENT: &[&str] = &["txt", "mdx", "png", "jpg", "jpeg", "gif", "svg", "webp", "pdf"];
const DOCS_FOLDERS: &[&str] =
    &["doc", "docs", "documentation", ".github", ".changeset", "changelog.d"];
const NOTICES: &[&str] = &[
    "readme",
    "license",
    "licence",
    "copying",
    "notice",
    "authors",
    "contributors",
    "contributing",
    "changelog",
    "changes",
    "codeowners",
];
/// Of tools that take no part in a test run.
const TOOL_FILES: &[&str] = &[
    ".gitignore",
    ".editorconfig",
    ".mailmap",
    ".git-blame-ignore-revs",
    ".pre-commit-config.yaml",
    ".prettier*",
    "prettier.config.*",
    ".eslint*",
    "eslint.config.*",
    ".markdownlint*",
    ".flake8",
    ".pylintrc",
    "ruff.toml",
    ".ruff.toml",
    "rustfmt.toml",
    ".rustfmt.toml",
    "clippy.toml",
    ".clippy.toml",
    ".readthedocs.*",
    "mkdocs.yml",
    "dependabot.yml",
    "renovate.json",
    "FUNDING.yml",
];
const TOOL_FOLDERS: &[&str] = &[".vscode", ".idea", "ISSUE_TEMPLATE"];
/// Whatever lies in one of these may be read by a test, however it is named.
const TEST_FOLDERS: &[&str] = &[
    "test",
    "tests",
    "__tests__",
    "spec",
    "fixtures",
    "__fixtures__",
    "testdata",
    "test_data",
    "test-data",
    "cases",
    "__snapshots__",
    "templates",
];
const BY_PRODUCTS: &[&str] = &[
    ".coverage",
    ".coverage.*",
    "lcov.info",
    "*.lcov",
    "coverage.xml",
    "coverage.json",
    "coverage.out",
    "cover.out",
    "coverage.info",
    "cobertura.xml",
    "jacoco.xml",
    "jacocoTestReport.xml",
    "coverage-final.json",
    "clover.xml",
    "cobertura-coverage.xml",
    "junit*.xml",
    "*.pyc",
    ".DS_Store",
];
/// A `coverage.json` in one of these is the product's own data.
const PRODUCT_FOLDERS: &[&str] = &["src", "lib", "data", "resources", "assets", "static"];
const BY_PRODUCT_FOLDERS: &[&str] = &["htmlcov", "lcov-report", ".nyc_output"];

impl FileRole {
    pub fn of(path: &RepoPath, tree: &Tree) -> Self {
        let setup = SETUP.iter().find(|(.., names)| is_named(path, names));
        if let Some(&(ecosystem, what, _)) = setup.filter(|_| !is_module_named_setup(path, tree)) {
            Self::Setup(ecosystem, what)
        } else if path.folder().rsplit('/').next() == Some(".cargo")
            && is_named(path, &["config", "config.toml"])
        {
            Self::Setup(Ecosystem::Cargo, CONFIGURATION)
        } else if is_tool_setting(path) {
            Self::Documentation
        } else if let Some(language) = Language::of(path) {
            Self::Source(language.ecosystem())
        } else if Language::is_other(path) {
            Self::OtherLanguage
        } else if is_documentation(path, tree) {
            Self::Documentation
        } else {
            Self::Data
        }
    }
}

/// Whether a file is something that running tests leaves behind, and so no part of a change.
pub fn is_by_product(path: &RepoPath) -> bool {
    // An HTML report mirrors the project's folders, so only those above it tell whose it is.
    let folders = || path.folder().split('/');
    if let Some(at) = folders().position(|part| is_one_of(part, BY_PRODUCT_FOLDERS)) {
        return !folders().take(at).any(|part| is_one_of(part, TEST_FOLDERS));
    }
    // c8 keeps V8's raw counts there.
    let is_raw = path.folder().ends_with("coverage/tmp") && is_named(path, &["coverage-*.json"]);
    (is_named(path, BY_PRODUCTS) || is_raw)
        && !is_below(path, TEST_FOLDERS)
        && !(has_extension(path, &["json", "xml"]) && is_below(path, PRODUCT_FOLDERS))
}

pub(crate) fn is_tool_setting(path: &RepoPath) -> bool {
    (is_named(path, TOOL_FILES) || is_below(path, TOOL_FOLDERS)) && !is_below(path, TEST_FOLDERS)
}

pub(crate) fn is_workflow(path: &RepoPath) -> bool {
    [".github/workflows", ".circleci"].iter().any(|folder| path.is_in(folder))
        || *path == ".gitlab-ci.yml"
}

pub(crate) fn is_in_a_test_folder(path: &RepoPath) -> bool {
    is_below(path, TEST_FOLDERS)
}

/// The test that Jest or Vitest keeps this snapshot file for.
pub(crate) fn snapshot_owner(path: &RepoPath, tree: &Tree) -> Option<FileId> {
    let folder = path.folder().strip_suffix("__snapshots__")?;
    tree.id(&format!("{folder}{}", path.name().strip_suffix(".snap")?))
}

/// In a package, `setup.py` is a module like any other.
fn is_module_named_setup(path: &str, tree: &Tree) -> bool {
    let folder = path.strip_suffix("/setup.py");
    folder.is_some_and(|folder| tree.id(&format!("{folder}/__init__.py")).is_some())
}

/// Whether the name is one that test runners look for. For files that are gone, and so in no suite.
pub(crate) fn is_named_as_test(path: &RepoPath) -> bool {
    let name = path.name();
    is_named(path, &["test_*.py", "*_test.py", "*_test.go"])
        || name.contains(".test.")
        || name.contains(".spec.")
}

/// The nearest folder above `path` that has a manifest; else the root.
pub(crate) fn package_of<'a>(path: &'a RepoPath, tree: &Tree) -> &'a str {
    let has_manifest = |folder: &&str| {
        let manifests = ["go.mod", "package.json", "pyproject.toml", "setup.py"];
        let mut paths = manifests.iter().map(|name| format!("{folder}/{name}"));
        paths.any(|path| tree.id(&path).is_some() && !is_module_named_setup(&path, tree))
    };
    path.folders().find(has_manifest).unwrap_or("")
}

/// The name that an import of `path` ends in.
pub(crate) fn module_name(path: &RepoPath) -> &str {
    match path.name().split('.').next().unwrap_or_default() {
        _ if path.ends_with(".go") => path.folder().rsplit('/').next().unwrap_or_default(),
        "index" | "__init__" => path.folder().rsplit('/').next().unwrap_or_default(),
        stem => stem,
    }
}

/// Whether the file is a test and no part of the product, which a module with doctests is.
pub(crate) fn is_only_a_test(project: Project<'_>, file: FileId) -> bool {
    let tree = project.tree();
    (project.suites.is_test_code(file) && project.is_in_a_suite(file))
        || (tree.is_ghost(file) && is_named_as_test(tree.path(file)))
}

/// Whether a package's build may take in this file of it.
pub fn may_be_built(project: Project<'_>, file: FileId) -> bool {
    let path = project.tree().path(file);
    let is_hidden = path.starts_with('.') || path.contains("/.");
    !is_hidden
        && !project.suites.is_test_code(file)
        && FileRole::of(path, project.tree()) != FileRole::Documentation
        && !is_by_product(path)
}

/// Whether it is documentation, or the settings of an editor or a linter.
pub fn is_for_people(path: &RepoPath) -> bool {
    FileRole::of(path, &Tree::default()) == FileRole::Documentation
}

/// Prose that lies among the code is not counted, since programs load prompts and templates.
fn is_documentation(path: &RepoPath, tree: &Tree) -> bool {
    if is_below(path, TEST_FOLDERS) {
        return false;
    }
    let is_prose = has_extension(path, PROSE);
    let stem = path.name().split(['.', '-']).next().unwrap_or_default();
    let is_notice =
        is_one_of(stem, NOTICES) && (is_prose || path.extension().is_none_or(|end| end == "txt"));
    let package = package_of(path, tree);
    let top = path.relative_to(package).and_then(|rest| rest.split_once('/')).map(|(top, _)| top);
    let in_docs =
        [top, path.split('/').next()].into_iter().flatten().any(|top| is_one_of(top, DOCS_FOLDERS));
    is_notice
        || (is_prose && top.is_none())
        || (in_docs && (is_prose || has_extension(path, DOCS_CONTENT)))
}

fn is_named(path: &RepoPath, patterns: &[&str]) -> bool {
    let name = path.name();
    patterns.iter().any(|pattern| match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => name == *pattern,
    })
}

fn is_below(path: &RepoPath, folders: &[&str]) -> bool {
    path.folder().split('/').any(|part| is_one_of(part, folders))
}

fn has_extension(path: &RepoPath, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| is_one_of(extension, extensions))
}

fn is_one_of(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn role(path: &str) -> FileRole {
        FileRole::of(
            &RepoPath::from_normal(path),
            &Tree::new(vec![RepoPath::from_normal("web/package.json")]),
        )
    }

    #[test]
    fn prose_is_documentation_only_where_programs_do_not_load_it() {
        for path in [
            "README.MD",
            "LICENSE-MIT",
            "docs/a/b.rst",
            "docs/x.png",
            "web/GUIDE.md",
            "web/docs/x.md",
            "src/README.md",
        ] {
            assert_eq!(role(path), FileRole::Documentation, "{path}");
        }
        for path in [
            "src/prompts/system.md",
            "tests/fixtures/README.md",
            "words.txt",
            "docs/schema.json",
            "src/docs/a.md",
            "license.json",
        ] {
            assert_eq!(role(path), FileRole::Data, "{path}");
        }
    }

    #[test]
    fn requirements_are_a_manifest_wherever_they_are() {
        assert_eq!(role("docs/requirements-dev.txt"), FileRole::Setup(Ecosystem::Python, MANIFEST));
    }

    #[test]
    fn a_report_among_fixtures_is_no_by_product() {
        assert!(is_by_product(&RepoPath::from_normal("web/coverage/lcov.info")));
        assert!(!is_by_product(&RepoPath::from_normal("tests/fixtures/lcov.info")));
        assert!(!is_by_product(&RepoPath::from_normal("src/plans/coverage.json")));
    }
}
