//! The search for a cause, with a rule in place of a test.

use knockon_insight::bisect::{
    Conclusion, Edits, FilePair, Observation, Question, Stopped, Undone, search,
};
use knockon_model::{FileKind, FileVersion, RepoPath};
use proptest::prelude::*;

fn edits(path: &str, good: &str, today: &str) -> Edits {
    let version = |text: &str| {
        let (path, bytes) = (RepoPath::from_normal(path), text.into());
        Some(FileVersion { path, bytes, kind: FileKind::Plain })
    };
    Edits::between(vec![FilePair { good: version(good), today: version(today) }])
}

fn text(edits: &Edits, undone: &Undone) -> String {
    String::from_utf8(edits.version(0, undone).unwrap().bytes).unwrap()
}

/// The cause's lines, and every content that was tried.
fn cause(edits: &Edits, fails: impl Fn(&str) -> bool) -> (String, Vec<String>) {
    let order = &Vec::from_iter(edits.all());
    let question = Question {
        edits,
        order,
        test_file: None,
        known_causes: &[],
        is_doubtful: false,
        is_one_of_many: false,
    };
    let mut tried = Vec::new();
    let conclusion = search(&question, |undone, _| {
        tried.push(text(edits, undone));
        Ok(if fails(&text(edits, undone)) { Observation::Fails } else { Observation::Passes })
    });
    let Conclusion::Proven { cause, .. } = conclusion else { panic!("{conclusion:?}") };
    (edits.lines(&cause)[0].1.to_string(), tried)
}

fn numbered(count: u32, mark: &str) -> String {
    (1..=count).map(|line| format!("line {line} {mark}\n")).collect()
}

#[test]
fn edits_that_need_each_other_are_undone_together() {
    let cases = [
        // The fault is in a block that is new.
        ("a.js", "f();\n", "if (x) {\n  g();\n  bad();\n}\nf();\n", "3"),
        // The block itself is the fault.
        ("a.js", "f();\ng();\n", "if (bad) {\nf();\ng();\n}\n", "1,4"),
        ("a.py", "f()\ng()\n", "if bad:\n    f()\n    g()\n", "1-3"),
        ("a.py", "f(a)\n", "f(\n    bad,\n)\n", "2"),
        // A variable cannot go while it is used.
        ("a.py", "f()\n", "size = bad\nf()\ng(size)\n", "1,3"),
        ("a.json", "[\n1\n]\n", "[\n1,\n\"bad\"\n]\n", "2-3"),
    ];
    for (path, good, today, expected) in cases {
        let (lines, tried) = cause(&edits(path, good, today), |text| text.contains("bad"));
        assert_eq!(lines, expected, "{today}");
        let parses = |text: &String| match path {
            "a.json" => knockon_syntax::is_json(text),
            _ => knockon_syntax::outline(&RepoPath::from_normal(path), text).is_some(),
        };
        assert!(tried.iter().all(parses), "{tried:?}");
    }
}

#[test]
fn a_stopped_search_gives_the_smallest_pass_so_far() {
    let edits = &edits("a.txt", &numbered(40, "old"), &numbered(40, "new"));
    let order = &Vec::from_iter(edits.all());
    let question = Question {
        edits,
        order,
        test_file: None,
        known_causes: &[],
        is_doubtful: false,
        is_one_of_many: false,
    };
    let mut runs = 0..6;
    let conclusion = search(&question, |undone, _| {
        runs.next().ok_or(Stopped)?;
        Ok(if undone.contains(&6) { Observation::Passes } else { Observation::Fails })
    });
    assert_eq!(conclusion, Conclusion::Stopped(Some((0..8).collect())));
}

proptest! {
    #[test]
    fn undoing_every_edit_gives_the_good_text(good in "[ab \r\n{}]{0,40}", today in "[ab \r\n{}]{0,40}") {
        let edits = edits("a.txt", &good, &today);
        prop_assert_eq!(text(&edits, &edits.all()), good);
        prop_assert_eq!(text(&edits, &Undone::new()), today);
    }

    #[test]
    fn exactly_the_faulty_lines_are_found(
        faulty in prop::collection::btree_set(1..=60u32, 1..4),
        needs_all in any::<bool>(),
    ) {
        let edits = edits("a.txt", &numbered(60, "old"), &numbered(60, "new"));
        let (lines, tried) = cause(&edits, |text| {
            let mut are_in = faulty.iter().map(|line| text.contains(&format!("line {line} new")));
            if needs_all { are_in.all(|it| it) } else { are_in.any(|it| it) }
        });
        prop_assert_eq!(lines, faulty.iter().copied().collect::<knockon_model::LineSet>().to_string());
        prop_assert!(tried.len() <= 10 + 14 * faulty.len(), "{} runs", tried.len());
    }
}
