//! Snapshots and their line hashes.

use jiff::Timestamp;
use knockon_model::{ContentId, LineHashes, RepoPath};
use knockon_store::{NewCoverage, Retention, Store};

#[test]
fn pruning_keeps_newer_snapshots_and_only_their_hashes() {
    let mut store = Store::in_memory().unwrap();
    let at = |second| Timestamp::from_second(second).unwrap();
    for (id, second, text) in [("old", 1, b"a"), ("new", 9, b"b")] {
        let mut new = NewCoverage { time: at(second), ..NewCoverage::default() };
        new.hashes.push((ContentId::of(text), LineHashes::of(text)));
        new.seen.contents.insert(RepoPath::from_normal("a.py"), ContentId::of(text));
        store.save_snapshot(id, &new).unwrap();
    }
    assert_eq!(store.prune_snapshots(at(5)).unwrap(), 1);
    assert_eq!(store.snapshot("old").unwrap(), None);
    assert!(store.snapshot("new").unwrap().is_some());
    store.prune(&Retention::default()).unwrap();
    assert_eq!(
        Vec::from_iter(store.line_hashes("a.py").unwrap().into_keys()),
        [ContentId::of(b"b")]
    );
}
