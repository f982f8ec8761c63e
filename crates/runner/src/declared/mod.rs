//! What `knockon.toml` says about tests, and the suites that it declares.

mod patterns;

use knockon_model::{
    DeclaredSuite, Ecosystem, Language, RepoPath, Runner, SETTINGS_FILE, Suite, SuiteInput,
};
pub use patterns::{apply, named_tests};

use crate::findings::Findings;
use crate::runners::BEHIND_ANY_COMMAND;
use crate::test_runner::TestRunner;

/// A suite has the ecosystem of its own files.
const COMMAND: Runner = Runner { name: "command", ecosystem: Ecosystem::Python };

/// The extensions of files that no command runs as a test.
const DATA: &str = "ambr cfg csv gif gitignore gitkeep html ini jpeg jpg json jsonl md pdf png snap svg toml txt xml";

/// A command of the user's, such as `make test`.
pub struct Declared;

impl TestRunner for Declared {
    fn id(&self) -> Runner {
        COMMAND
    }

    fn takes_selection(&self) -> bool {
        false
    }

    fn measures_lines(&self) -> bool {
        false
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
    if for_pytest.contains(&known.len()) {
        suite.runner = BEHIND_ANY_COMMAND.id();
    }
    // Beside tests of a known runner, another file is data, a helper, or a test that the command
    // starts by itself. Imports tell what such a test reaches only in the runner's own language.
    suite.blind = known.is_empty();
    for &file in tests.iter().filter(|file| !known.contains(file)) {
        let path = tree.path(file);
        let is_program = || findings.files.text(path).is_some_and(|it| it.contains("__main__"));
        match Language::of(path).map(Language::ecosystem) {
            Some(Ecosystem::Python) if !for_pytest.is_empty() && !is_program() => {}
            Some(it) if it == suite.runner.ecosystem && for_pytest.is_empty() => {
                let role = "among the suite's test files";
                suite.inputs.push(SuiteInput { file, scope: RepoPath::root(), role });
            }
            None if is_data(path) => {}
            _ => suite.blind = true,
        }
    }
    suite.tests = if suite.blind { tests } else { known };
    Suite { name: declared.name.clone(), is_declared: true, ..suite }
}

fn is_data(path: &RepoPath) -> bool {
    let extension = path.name().rsplit_once('.').map_or("", |(_, it)| it);
    DATA.split(' ').any(|it| it.eq_ignore_ascii_case(extension))
}
