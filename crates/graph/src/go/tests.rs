use knockon_model::{Files, MemoryFiles, Progress, RepoPath};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::scan;
use crate::imports::Imports;
use crate::{Cache, Options, build};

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
