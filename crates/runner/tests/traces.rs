//! A run file's traces, as the project's files and tests.

use knockon_failures::Project;
use knockon_model::{ContextKind, Coverage, Files, MemoryFiles, RepoPath, Traces};
use knockon_paths::PathMatcher;
use knockon_runner::pytest::RunFile;

const RUN: &str = r#"{"knockon_run":2}
{"start":{"time":1,"rootdir":"/app"}}
{"traced":{"packages":7,"files":["/app/tests/test_a.py","/app/shop.py","/app/ignored.py","/app/data.txt"]}}
{"context":{"kind":"test","name":"tests/test_a.py::test_1","file":0,"lines":[[1,"3"],[2,"1"]],"uses":[2]}}
{"context":{"kind":"test","name":"tests/test_a.py::test_2","file":0,"opened":[3],"listed":["/app","/app/tests","/apple"]}}
{"context":{"kind":"fixture","name":"db","lines":[[1,"9"]]}}
{"context":{"kind":"memo","file":1,"guard":"3-3","lines":[[1,"4"]]}}
{"context":{"kind":"import","file":2,"lines":[[1,"1"]]}}
{"measured":{"file":1,"covered":"1,3,4,9","uncovered":"6"}}
{"end":{"time":2,"complete":true,"status":0}}"#;

fn read(text: &str) -> Option<(Traces, Coverage)> {
    let files = MemoryFiles::new([("tests/test_a.py", ""), ("shop.py", ""), ("data.txt", "")]);
    let matcher = PathMatcher::new(files.tree(), "/elsewhere");
    let project = Project { files: &files, matcher: &matcher, hints: &[""] };
    RunFile::parse("run", text.as_bytes()).unwrap()?.traces(&project)
}

fn trusted(text: &str) -> Vec<bool> {
    read(text).unwrap().0.tests.iter().map(|test| test.trusted).collect()
}

#[test]
fn a_test_has_its_fixtures_and_the_memos_whose_guards_it_ran() {
    let (traces, _) = read(RUN).unwrap();
    let kinds = |test: usize| -> Vec<_> {
        let contexts = traces.tests[test].contexts.iter();
        contexts.map(|at| traces.contexts[*at as usize].kind.clone()).collect()
    };
    let shared = [ContextKind::Fixture("db".into()), ContextKind::Memo("shop.py:3".into())];
    assert_eq!(kinds(0)[1..], shared);
    assert_eq!(kinds(1), [ContextKind::Test]);
    assert!(traces.contexts.iter().any(|it| it.kind == ContextKind::Everyone));
}

#[test]
fn a_containers_files_and_folders_become_the_projects() {
    let (traces, coverage) = read(RUN).unwrap();
    let own = &traces.contexts[traces.tests[1].contexts[0] as usize];
    assert_eq!(traces.files[own.opened[0] as usize].as_str(), "data.txt");
    assert_eq!(own.listed.iter().map(RepoPath::as_str).collect::<Vec<_>>(), ["", "tests"]);
    assert_eq!(coverage.files[&RepoPath::from_normal("shop.py")].uncovered.first(), Some(6));
}

#[test]
fn a_loss_reaches_whoever_depends_on_the_context() {
    let losing = |kind: &str| RUN.replace(kind, &format!("{kind},\"lost\":true"));
    assert_eq!(trusted(RUN), [true, true]);
    assert_eq!(trusted(&losing("\"fixture\"")), [false, true]);
    assert_eq!(trusted(&losing("\"memo\"")), [false, true]);
    assert_eq!(trusted(&losing("\"import\"")), [false, false]);
}

#[test]
fn a_cut_file_has_no_traces() {
    assert!((0..RUN.len()).all(|end| read(&RUN[..end]).is_none()));
}

#[test]
fn a_number_that_leads_nowhere_is_refused() {
    for (old, new) in [("\"uses\":[2]", "\"uses\":[5]"), ("\"opened\":[3]", "\"opened\":[4]")] {
        assert!(RunFile::parse("run", RUN.replace(old, new).as_bytes()).is_err());
    }
}
