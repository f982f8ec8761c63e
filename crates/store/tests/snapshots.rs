//! Snapshots and their line hashes.

use jiff::Timestamp;
use knockon_model::{ContentId, LineHashes};
use knockon_store::{NewCoverage, Store};

#[test]
fn pruning_keeps_newer_snapshots_and_the_hashes_they_share() {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::open(&folder.path().join("history.db")).unwrap();
    let at = |second| Timestamp::from_second(second).unwrap();
    let hashed = |text: &&str| (ContentId::of(text.as_bytes()), LineHashes::of(text.as_bytes()));
    for (id, second, texts) in [("old", 1, ["a", "b"]), ("new", 9, ["b", "c"])] {
        let hashes = texts.iter().map(hashed).collect();
        let new = NewCoverage { time: at(second), hashes, ..NewCoverage::default() };
        store.save_snapshot(id, &new).unwrap();
    }
    assert_eq!(store.prune_snapshots(at(5)).unwrap(), 1);
    assert_eq!(store.snapshot("old").unwrap(), None);
    assert!(store.snapshot("new").unwrap().is_some());
    assert_eq!(store.line_hashes(ContentId::of(b"a")).unwrap(), None);
    assert_eq!(store.line_hashes(ContentId::of(b"b")).unwrap(), Some(LineHashes::of(b"b")));
}
