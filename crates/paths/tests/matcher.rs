use knockon_model::{RepoPath, Tree};
use knockon_paths::PathMatcher;
use proptest::prelude::*;

fn tree(files: &str) -> Tree {
    Tree::new(files.split(' ').map(RepoPath::from_normal).collect())
}

/// Matches the paths of one report. Each comes with its file, or with `""` for none.
#[track_caller]
fn check(files: &str, hints: &[&str], report: &[(&str, &str)]) {
    let tree = tree(files);
    let (reported, expected): (Vec<_>, Vec<_>) = report.iter().copied().unzip();
    let found = PathMatcher::new(&tree, "/work/shop").find_all(&reported, hints);
    let found: Vec<_> = found.iter().map(|id| id.map_or("", |id| tree.path(id))).collect();
    assert_eq!(found, expected, "{reported:?}");
}

#[track_caller]
fn check_each(files: &str, paths: &[(&str, &str)]) {
    paths.iter().for_each(|path| check(files, &[], &[*path]));
}

#[test]
fn every_spelling_finds_the_file() {
    for path in [
        "src/my cart.py",
        "./src//x/../my cart.py",
        "../src/my cart.py",
        "shop/src/my cart.py",
        "my cart.py",
        "/work/shop/src/my cart.py",
        "/app/src/my cart.py",
        r"D:\a\shop\SRC\My Cart.py",
        r"\\?\C:\shop\src\my cart.py",
        r"\\host\share\src\my cart.py",
        "file:///work/shop/src/my%20cart.py?v=1",
        "file:///c%3A/x/Src/my%20cart.py",
        "webpack://shop/./src/my cart.py",
        "/work/shop/.tox/py311/lib/python3.11/site-packages/my cart.py",
    ] {
        let tree = Tree::new(["setup.py", "src/my cart.py"].map(RepoPath::from_normal).to_vec());
        let found = PathMatcher::new(&tree, "/work/shop").find(path, &[]);
        assert_eq!(found, tree.id("src/my cart.py"), "{path}");
    }
}

#[test]
fn a_windows_root_is_found_in_any_case() {
    let tree = tree("a.py shop/a.py");
    let matcher = PathMatcher::new(&tree, r"C:\Work\shop");
    assert_eq!(matcher.find("c:/work/SHOP/A.py", &[]), tree.id("a.py"));
}

#[test]
fn namesakes_are_not_confused() {
    check_each(
        "util.py api/util.py old/api/util.py web/page.py a/x.py b/x.py main.py app/main.py",
        &[
            ("/ci/old/api/util.py", "old/api/util.py"),
            ("/ci/shop/util.py", "util.py"),
            ("/ci/shop/web/util.py", ""),
            ("/work/shop/gone/util.py", ""),
            ("gone/util.py", ""),
            ("../other/util.py", ""),
            ("UTIL.py", ""),
            ("x.py", ""),
            ("/app/main.py", ""),
        ],
    );
}

#[test]
fn installed_code_is_not_the_projects() {
    for path in [
        "/usr/lib/python3.11/json/decoder.py",
        "/home/u/.local/share/uv/python/cpython-3.12/lib/python3.12/json/decoder.py",
        r"C:\Python311\Lib\json\decoder.py",
        "/v/lib/python3.11/site-packages/other/json/decoder.py",
        ".venv/lib/python3.11/site-packages/requests/utils.py",
        "/v/site-packages/utils.py",
        "/v/site-packages/yaml/loader.py",
        "/app/node_modules/left/src/index.js",
        "node_modules/left/src/index.js",
        "/home/u/.cargo/registry/src/index/serde-1.0.0/src/lib.rs",
        "/rustc/0123456789012345678901234567890123456789/library/core/src/lib.rs",
        "/home/u/go/pkg/mod/example.com/errors@v0.9.1/errors.go",
        "/usr/local/go/src/errors/errors.go",
        "node:internal/src/index.js",
    ] {
        let files =
            "json/decoder.py utils.py shop/yaml/loader.py src/index.js src/lib.rs errors.go";
        check(files, &[], &[(path, "")]);
    }
}

#[test]
fn the_projects_own_installed_package_matches() {
    check_each(
        "src/shop/cart.py tests/shop/cart.py libs/tax/pyproject.toml libs/tax/tax/vat.py",
        &[
            ("/ci/.tox/py/lib/python3.11/site-packages/shop/cart.py", "src/shop/cart.py"),
            (r".tox\py\Lib\site-packages\tax\vat.py", "libs/tax/tax/vat.py"),
        ],
    );
}

#[test]
fn a_shared_prefix_settles_namesakes_and_strays() {
    check(
        "main.py app/main.py app/db.py util.py db.c",
        &[],
        &[
            ("/app/main.py", "main.py"),
            ("/app/app/main.py", "app/main.py"),
            ("/app/app/db.py", "app/db.py"),
            ("/app/generated/util.py", ""),
            ("/opt/other/db.c", ""),
        ],
    );
}

const MONOREPO: &str = "p/a/package.json p/a/src/index.ts p/a/src/a.ts \
    p/b/package.json p/b/src/index.ts p/b/src/b.ts p/b/src/c.ts";

#[test]
fn a_report_speaks_of_the_package_that_holds_it() {
    let hints = ["p/a/coverage", "p/a", "p", ""];
    check(MONOREPO, &hints, &[("src/index.ts", "p/a/src/index.ts"), ("src/b.ts", "")]);
    check(MONOREPO, &hints, &[("/app/src/index.ts", "p/a/src/index.ts")]);
    check(MONOREPO, &hints, &[("../b/src/index.ts", "p/b/src/index.ts")]);
    check(MONOREPO, &hints, &[("/ci/p/b/src/index.ts", "p/b/src/index.ts")]);
}

#[test]
fn paths_tell_their_package_together() {
    check_each(MONOREPO, &[("src/index.ts", ""), ("/ci/p/gone/src/a.ts", "")]);
    check(MONOREPO, &[], &[("src/index.ts", "p/b/src/index.ts"), ("src/b.ts", "p/b/src/b.ts")]);
    let report = [("/app/src/index.ts", "p/a/src/index.ts"), ("/app/src/a.ts", "p/a/src/a.ts")];
    check(MONOREPO, &[], &report);
}

#[test]
fn a_path_of_two_joined_packages_stays_open() {
    let report = [
        ("src/index.ts", ""),
        ("src/a.ts", "p/a/src/a.ts"),
        ("src/b.ts", "p/b/src/b.ts"),
        ("src/c.ts", "p/b/src/c.ts"),
    ];
    check(MONOREPO, &[], &report);
}

#[test]
fn java_packages_are_found_in_every_module() {
    let files = "a/src/java/x/A.java a/src/java/x/B.java b/src/java/x/B.java b/src/java/y/C.java";
    let [a, c] = [("x/A.java", "a/src/java/x/A.java"), ("y/C.java", "b/src/java/y/C.java")];
    check(files, &[], &[a, ("x/B.java", ""), c]);
    check(files, &["b/target", "b"], &[("x/B.java", "b/src/java/x/B.java"), c]);
}

#[test]
fn go_module_paths_lose_the_module() {
    check_each(
        "go.mod panic.go tax/vat.go svc/go.mod svc/db/db.go",
        &[
            ("example.com/o/store/v2/tax/vat.go", "tax/vat.go"),
            ("example.com/service/db/db.go", "svc/db/db.go"),
            ("runtime/panic.go", ""),
        ],
    );
}

proptest! {
    #[test]
    fn a_whole_tree_from_elsewhere_matches_itself(
        files in prop::collection::btree_set("([ab]/){0,3}[xy]\\.py", 1..12),
        prefix in "|/work/shop/|/ci/job/|C:/ci/job/|file:///ci/job/",
    ) {
        let tree = tree(&Vec::from_iter(files).join(" "));
        let reported: Vec<_> = tree.paths().iter().map(|path| format!("{prefix}{path}")).collect();
        let reported: Vec<_> = reported.iter().map(String::as_str).collect();
        let found = PathMatcher::new(&tree, "/work/shop").find_all(&reported, &[]);
        prop_assert_eq!(found, tree.iter().map(|(id, _)| Some(id)).collect::<Vec<_>>());
    }

    #[test]
    fn a_match_has_the_reported_name(path in r"(file://|C:|\.\.|[/\\]|[aAé%]|\.go|site-packages){0,9}") {
        let tree = tree("a é/a é/é A/a.go go.mod setup.py");
        if let Some(file) = PathMatcher::new(&tree, "/é").find(&path, &["é"]) {
            prop_assert!(path.to_lowercase().contains(tree.path(file).name()));
        }
    }
}
