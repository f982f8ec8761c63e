use knockon_model::{Files, MemoryFiles, Progress, RepoPath};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{outline, scan};
use crate::imports::Imports;
use crate::{Cache, Options, build};

const CART: &str = "package cart

// A remark.
//go:noinline
func (c *Cart[T]) Total(
\tn int,
) int {
\tconst step = 1
\tif n > 0 &&
\t\tn < 9 {
\t\tn++
\t} else if n < 0 {
\t\tn--
\t}
\tswitch n {
\tcase 1:
\t\tprint(`a

b`)
\t}
\treturn n
}";

#[test]
fn an_outline_has_methods_headers_and_directives() {
    for source in [CART.to_owned(), CART.replace('\n', "\r\n")] {
        let outline = outline(&source).unwrap();
        let [total] = &outline.functions[..] else { panic!("{outline:?}") };
        assert_eq!((&*total.name, total.span.first, total.body.first), ("Cart.Total", 5, 8));
        let statements: Vec<_> = outline.statements.iter().map(|it| (it.first, it.last)).collect();
        assert_eq!(
            statements,
            [(9, 10), (11, 11), (12, 12), (13, 13), (15, 15), (17, 19), (21, 21)]
        );
        let idle: Vec<_> = (1..=22).filter(|&line| !outline.code_lines.contains(line)).collect();
        assert_eq!(idle, [2, 3]);
    }
    assert_eq!(outline("package a\nfunc f( {"), None);
}

#[test]
fn a_large_package_is_joined_by_few_edges() {
    let names = (0..200).flat_map(|n| [format!("f{n}.go"), format!("f{n}_test.go")]);
    let gone = [RepoPath::from_normal("a.go")];
    let files = MemoryFiles::new(names.map(|name| (name, "package p"))).with_ghosts(&gone);
    let graph = build(&files, &Options::default(), &mut Cache::default(), &Progress::default());
    assert!(graph.edges().count() < 1_100);
    let reached = |path| graph.reach_dependents(files.tree().id(path)).iter().count();
    assert_eq!((reached("a.go"), reached("f77.go"), reached("f77_test.go")), (401, 400, 200));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_broken_line_hides_no_other_import(junk in "[a(){}\"'`.,é ]{1,6}", at in 0..8_usize) {
        let mut lines =
            vec!["package p", "import (", "\t\"x/a\"", "\tb \"x/b\"", ")", "import \"x/c\"", "func f() {}"];
        lines.insert(at, &junk);
        let mut imports = Imports::default();
        scan(&lines.join("\n"), &mut imports).unwrap();
        for path in ["x/a", "x/b", "x/c"] {
            prop_assert!(imports.iter().any(|import| import.specifier == path), "{path}");
        }
    }
}
