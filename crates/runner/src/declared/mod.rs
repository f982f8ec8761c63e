//! What `knockon.toml` says about tests, and the suites that it declares.

mod patterns;

use knockon_model::{
    DeclaredSuite, Ecosystem, FileId, Language, RepoPath, Runner, SETTINGS_FILE, Suite, Tree,
};
pub use patterns::{apply, named_tests};

use crate::findings::Findings;
use crate::runners::BEHIND_ANY_COMMAND;
use crate::test_runner::TestRunner;

/// A suite has the ecosystem of its own files.
const COMMAND: Runner = Runner { name: "command", ecosystem: Ecosystem::Python };

/// A command of the user's, such as `make test`.
pub struct Declared;

impl TestRunner for Declared {
    fn id(&self) -> Runner {
        COMMAND
    }

    fn unit<'a>(&self, suite: &'a Suite, _: &'a Tree, _: FileId) -> &'a str {
        &suite.name
    }

    fn runtime(&self, _: &Suite) -> Vec<knockon_model::Input> {
        crate::runtime::of("", "")
    }
}

/// Each takes its files from the suites that were found.
pub fn add_suites(findings: &mut Findings) {
    for declared in &findings.files.settings().suites {
        let suite = suite(findings, declared);
        if suite.tests.is_empty() {
            let message = format!("{SETTINGS_FILE}: the suite {} has no test file", declared.name);
            findings.warn("unmatched_setting", message, &RepoPath::from_normal(SETTINGS_FILE));
        }
        findings.test_code.extend(&suite.tests);
        findings.suites.push(suite);
    }
}

fn suite(findings: &mut Findings, declared: &DeclaredSuite) -> Suite {
    let tree = findings.tree;
    let tests: Vec<_> = declared.tests.files(tree).filter(|&file| !tree.is_ghost(file)).collect();
    let language = tests.iter().find_map(|&file| Language::of(tree.path(file)));
    let runner =
        Runner { ecosystem: language.map_or(COMMAND.ecosystem, Language::ecosystem), ..COMMAND };
    let mut suite = Suite::new(runner, declared.folder.clone(), declared.command.clone());
    let (mut known, mut for_pytest) = (Vec::new(), Vec::new());
    for found in findings.suites.iter_mut().filter(|it| !it.is_declared) {
        let taken: Vec<_> =
            found.tests.extract_if(.., |it| tests.binary_search(it).is_ok()).collect();
        if !taken.is_empty() && !found.blind {
            suite.inputs.extend(found.inputs.iter().cloned());
            suite.prunes_snapshots |= found.prunes_snapshots;
            for_pytest.extend((found.runner == BEHIND_ANY_COMMAND.id()).then_some(taken.len()));
            known.extend(taken);
        }
    }
    if for_pytest.iter().any(|count| *count == known.len()) {
        suite.runner = BEHIND_ANY_COMMAND.id();
    }
    // Beside tests of a known runner, other files are helpers and data. Without any, the tests may
    // reach the code in any way.
    suite.blind = known.is_empty();
    suite.tests = if suite.blind { tests } else { known };
    Suite { name: declared.name.clone(), is_declared: true, ..suite }
}
