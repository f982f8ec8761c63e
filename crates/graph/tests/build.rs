//! What a case file cannot express: settings, warnings, sizes and the bytes of a file.

use knockon_graph::{Cache, Graph, build};
use knockon_model::{Files, MemoryFiles, Progress, RepoPath, Settings};
use proptest::prelude::*;

const MANIFEST: &str = "[package]\nname = \"a\"\nedition = \"2021\"\n";

fn graph(files: &MemoryFiles) -> Graph {
    build(files, &mut Cache::default(), &Progress::default())
}

fn reaches_tax(files: &MemoryFiles) -> bool {
    let tax = files.tree().id("code/tax.py").unwrap();
    !graph(files).dependents(tax).is_empty()
}

#[test]
fn a_named_source_root_is_searched() {
    let files = MemoryFiles::new([("run.py", "import tax"), ("code/tax.py", "")]);
    assert!(!reaches_tax(&files));
    let source_roots = vec![RepoPath::from_normal("code")];
    assert!(reaches_tax(&files.with_settings(Settings { source_roots, ..Settings::default() })));
}

#[test]
fn each_configuration_gives_its_root_however_it_was_saved() {
    for (name, text) in [
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = ['x', './code']\n"),
        ("pyproject.toml", "[tool.setuptools]\npackage-dir = {'' = 'code'}\n"),
        ("pyproject.toml", "[tool.poetry]\npackages = [{include = 'tax', from = 'code'}]\n"),
        ("pyproject.toml", "[tool.hatch.build.targets.wheel]\npackages = ['code/x']\n"),
        ("pytest.ini", "[pytest]\npythonpath = x code\n"),
        ("setup.cfg", "[options]\nPackage_Dir =\n    = code\n"),
        ("setup.py", "setup(\n    package_dir = {'': 'code'},\n)\n"),
        ("setup.py", "# it's\nsetup(packages=find_packages(where='code'))\n"),
    ] {
        let crlf = text.replace('\n', "\r\n");
        for text in [text, &crlf, &format!("\u{feff}{text}"), &text.replace('\n', "\n\n")] {
            let files =
                MemoryFiles::new([("run.py", "import tax"), ("code/tax.py", ""), (name, text)]);
            assert!(reaches_tax(&files), "{name}: {text:?}");
        }
    }
}

#[test]
fn broken_configuration_is_a_warning_unless_there_is_no_python() {
    let broken = ("pyproject.toml", "\n[project");
    let warnings = |files| graph(&files).warnings;
    let found = warnings(MemoryFiles::new([broken, ("a.py", "")]));
    assert!(matches!(&found[..], [it] if it.message.contains("line 2")), "{found:?}");
    assert_eq!(warnings(MemoryFiles::new([broken])), []);
}

#[test]
fn unreadable_configuration_is_a_warning_and_paths_still_resolve() {
    let too_deep = "[".repeat(100_000);
    for (name, content) in [
        ("package.json", "{ \"name\": "),
        ("package.json", &too_deep),
        ("tsconfig.json", "<html>"),
        ("tsconfig.json", "{ \"extends\": \"./missing\" }"),
        ("pnpm-workspace.yaml", "packages: [a"),
    ] {
        let source = "import './b'; import 'c';";
        let files = MemoryFiles::new([(name, content), ("a.js", source), ("b.js", "")]);
        let graph = graph(&files);
        assert_eq!(graph.edges().count(), 1);
        let warned: Vec<_> = graph.warnings.iter().map(|it| it.path.as_deref()).collect();
        assert_eq!(warned, [Some(name)]);
    }
}

#[test]
fn a_large_package_is_joined_by_few_edges() {
    let names = (0..200).flat_map(|n| [format!("f{n}.go"), format!("f{n}_test.go")]);
    let gone = [RepoPath::from_normal("a.go")];
    let files = MemoryFiles::new(names.map(|name| (name, "package p"))).with_ghosts(&gone);
    let graph = graph(&files);
    assert!(graph.edges().count() < 1_100);
    let reached = |path| graph.reach_dependents(files.tree().id(path)).iter().count();
    assert_eq!((reached("a.go"), reached("f77.go"), reached("f77_test.go")), (401, 400, 200));
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let edges = |save: fn(&str) -> String| {
        let files = [("Cargo.toml", MANIFEST), ("src/lib.rs", "// a\nmod b;\n"), ("src/b.rs", "")];
        graph(&MemoryFiles::new(files.map(|(path, text)| (path, save(text))))).edges().collect()
    };
    let clean: Vec<_> = edges(str::to_owned);
    assert_eq!(edges(|text| format!("\u{feff}{}", text.replace('\n', "\r\n"))), clean);
}

#[test]
fn deep_nesting_is_skipped_with_a_reason() {
    let source = format!("{}{}", "mod a {".repeat(5000), "}".repeat(5000));
    let files = MemoryFiles::new([("src/lib.rs", source)]);
    assert!(graph(&files).skipped[0].reason.contains("nest"));
}

proptest! {
    #[test]
    fn any_tokens_leave_a_module_tied_to_its_crate(
        noise in r#"((mod|use|as|b|self|super|crate|::|[{}()\[\];,*#!$"é]|include!|path =) ){0,30}"#
    ) {
        let source = format!("mod b;\n{noise}");
        let files = [("Cargo.toml", MANIFEST), ("src/lib.rs", &source), ("src/b.rs", &noise)];
        let files = MemoryFiles::new(files);
        let id = |path| files.tree().id(path).unwrap();
        let (graph, root, child) = (graph(&files), id("src/lib.rs"), id("src/b.rs"));
        prop_assert!(graph.reach_dependencies([root]).contains(child));
        prop_assert!(graph.reach_dependencies([child]).contains(root));
        knockon_syntax::outline(&RepoPath::from_normal("lib.rs"), &source);
    }
}
