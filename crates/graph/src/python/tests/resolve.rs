//! What a case file cannot express: options, warnings and the bytes of a configuration file.

use knockon_model::{Files, MemoryFiles, Progress, RepoPath};

use crate::{Cache, Graph, Options, build};

fn graph(files: &MemoryFiles, options: &Options) -> Graph {
    build(files, options, &mut Cache::default(), &Progress::default())
}

fn reaches_tax(files: &MemoryFiles, options: &Options) -> bool {
    let tax = files.tree().id("code/tax.py").unwrap();
    !graph(files, options).dependents(tax).is_empty()
}

#[test]
fn a_named_source_root_is_searched() {
    let files = MemoryFiles::new([("run.py", "import tax"), ("code/tax.py", "")]);
    assert!(!reaches_tax(&files, &Options::default()));
    assert!(reaches_tax(
        &files,
        &Options { source_roots: vec![RepoPath::from_normal("code")], ..Options::default() }
    ));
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
            assert!(reaches_tax(&files, &Options::default()), "{name}: {text:?}");
        }
    }
}

#[test]
fn broken_configuration_is_a_warning_unless_there_is_no_python() {
    let broken = ("pyproject.toml", "\n[project");
    let warnings = |files| graph(&files, &Options::default()).warnings;
    let found = warnings(MemoryFiles::new([broken, ("a.py", "")]));
    assert!(matches!(&found[..], [it] if it.message.contains("line 2")), "{found:?}");
    assert_eq!(warnings(MemoryFiles::new([broken])), []);
}
