//! A workspace parses a coverage report once.

use std::time::Duration;

use knockon_engine::ops::coverage::{FilesInput, summary};
use knockon_engine::{Call, Door, Workspace};
use knockon_model::Progress;

#[test]
fn a_settled_report_is_parsed_once_and_a_rewritten_one_again() {
    let folder = tempfile::tempdir().unwrap();
    let write = |hits: u8| {
        let report = format!("SF:a.py\nDA:1,{hits}\nend_of_record\n");
        std::fs::write(folder.path().join("lcov.info"), report).unwrap();
    };
    let workspace = Workspace::discover(Some(folder.path())).unwrap();
    let covered_and_parsed = || {
        let progress = Progress::default();
        let call = Call { workspace: &workspace, door: Door::Mcp, progress: &progress };
        let covered = summary(call, FilesInput::default()).unwrap().covered;
        (covered, progress.now().0 == "Reading coverage")
    };
    write(0);
    assert_eq!(covered_and_parsed(), (0, true));
    write(1);
    // Until the file clock has surely ticked, a stamp proves nothing.
    std::thread::sleep(Duration::from_millis(2100));
    assert_eq!(covered_and_parsed(), (1, true));
    assert_eq!(covered_and_parsed(), (1, false));
    write(0);
    assert_eq!(covered_and_parsed(), (0, true));
}
