use knockon_model::{Files, MemoryFiles, Progress, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::outline;
use crate::{Cache, Graph, Options, build};

const MANIFEST: &str = "[package]\nname = \"a\"\nedition = \"2021\"\n";

fn graph(files: &MemoryFiles) -> Graph {
    build(files, &Options::default(), &mut Cache::default(), &Progress::default())
}

#[test]
fn an_outline_has_methods_headers_and_no_comments() {
    let source = "\
impl<T> Cart<T> {
    /// Sums.
    #[inline]
    fn total(&self) -> u32 {
        let sum = add(
            1, // one
        );
        if sum > 1 {
            return 0;
        }
        sum
    }
}
";
    let found = outline(source).unwrap();
    let span = |first, last| Span { first, last };
    let total = &found.functions[0];
    assert_eq!((&*total.name, total.span, total.body), ("Cart::total", span(3, 12), span(5, 12)));
    assert_eq!(found.statements, [span(5, 7), span(8, 8), span(9, 9), span(11, 11)]);
    assert_eq!(found.code_lines.ranges(), [(1, 1), (3, 13)]);
    assert_eq!(outline("fn broken( {"), None);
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
        outline(&source);
    }
}
