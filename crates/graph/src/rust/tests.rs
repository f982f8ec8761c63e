use knockon_model::{Files, MemoryFiles, Progress, RepoPath};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Cache, Graph, Options, build};

const MANIFEST: &str = "[package]\nname = \"a\"\nedition = \"2021\"\n";

fn graph(files: &MemoryFiles) -> Graph {
    build(files, &Options::default(), &mut Cache::default(), &Progress::default())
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
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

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
