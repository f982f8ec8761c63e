use std::collections::BTreeMap;
use std::io::{self, Read};

use knockon_coverage::{CoverageError, Report};
use knockon_model::{Coverage, Files, MemoryFiles, Progress};
use knockon_paths::PathMatcher;
use proptest::prelude::*;

const CLEAN: &str = "SF:é.c\nDA:1,1\nDA:2,0\nend_of_record\nSF:b.c\nDA:3,7\nend_of_record\n";

fn read(input: impl Read) -> Result<Report, CoverageError> {
    Report::read("lcov.info", input, &Progress::default())
}

fn coverage(text: &str) -> Coverage {
    let files = MemoryFiles::new([("a.c", ""), ("b.c", "")]);
    let matcher = PathMatcher::new(files.tree(), "/project");
    read(text.as_bytes()).unwrap().resolve(&files, &matcher, &[])
}

#[test]
fn one_missed_line_of_thousands_is_not_100_percent() {
    let lines: String = (1..=2000).map(|line| format!("DA:{line},1\n")).collect();
    let coverage = coverage(&format!("SF:a.c\n{lines}DA:2001,0\nend_of_record\n"));
    assert_eq!(coverage.files["a.c"].percent().unwrap().value(), 99.9);
}

#[test]
fn a_path_that_matches_nothing_keeps_its_lines() {
    let coverage = coverage(CLEAN);
    assert_eq!(coverage.unmatched["é.c"].uncovered.to_string(), "2");
    assert_eq!(coverage.totals(), (2, 3));
}

#[test]
fn other_ways_to_save_a_report_read_the_same() {
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{CLEAN}"),
        format!("\n# note\n{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', " \n\n\t"),
        CLEAN.replace("end_of_record\n", "end_of_record"),
        CLEAN.replace("end_of_record\n", "LH:1\n"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(read(&bytes[..]).unwrap(), read(CLEAN.as_bytes()).unwrap());
    }
}

#[test]
fn an_error_names_the_file_and_the_cause() {
    for (text, cause) in [
        ("\u{feff} \r\n\n", "is empty"),
        ("TN:\nend_of_record\n", "is empty: it measures no file"),
        ("<?xml version='1.0'?>\n<!-- x -->\n<HTML>", "is an HTML page"),
        ("12 passed\nSF:a.c\n", "is not a coverage report"),
        ("SQLite format 3\0", "is an SQLite database"),
        ("<<<<<<< HEAD\nSF:a.c\n", "has merge conflict markers at line 1"),
        ("SF:a.c\nDA:1,1\nDA:2,", "is truncated: it stops midway at line 3"),
        ("SF:a.c\nDA:1,1\nend_of_record\nSF:b.c\nFN:1,f\n", "is truncated"),
        ("SF:a.c\nDA:1,1\n", "is truncated"),
        ("SF:a.c\nDA:1,1\nSF:b.c\nend_of_record\n", "is truncated: it stops midway at line 3"),
        ("SF:a.c\nDA:x,1\n", "is malformed at line 2: \"DA:x,1\" is not DA:line,count"),
        ("TN:\rSF:a\r", r#"is malformed at line 1: "TN:\rSF:a" has lines that end in CR alone"#),
        ("SF:a.c\nDA:1,NaN\n", "is malformed at line 2"),
        ("SF:a.c\nda:1,0\n", "is malformed at line 2"),
        ("SF:a.c\n\u{1b}[2J\n", r#"is malformed at line 2: "\u{1b}[2J""#),
        ("SF:a.c\nLH:1SF:b.c\nDA:1,1\n", "is malformed at line 2"),
        ("SF:a.c\nend_of_record\nDA:1,1\n", "is malformed at line 3"),
        ("SF:a.c\nDA:10000001,1\n", "names a line number past the limit of 10000000 at line 2"),
        ("SF:a.c\nDA:4294967297,1\n", "names a line number past the limit"),
    ] {
        let message = read(text.as_bytes()).unwrap_err().to_string();
        assert!(message.starts_with(&format!("lcov.info {cause}")), "{text:?}: {message}");
    }
}

#[test]
fn an_endless_line_is_refused_early() {
    let progress = Progress::default();
    let error = Report::read("r", b"TN:\nSF:".chain(io::repeat(b'a')), &progress).unwrap_err();
    assert_eq!(error.to_string(), "r is past the limit of 1 MB for one record at line 2");
    assert!(progress.now().1 < 2 << 20);
}

#[test]
fn records_that_span_buffers_are_read_and_counted() {
    let text = CLEAN.repeat(5000);
    let progress = Progress::default();
    let report = Report::read("r", text.as_bytes(), &progress).unwrap();
    assert_eq!(report, read(CLEAN.as_bytes()).unwrap());
    assert_eq!(progress.now().1, text.len() as u64);
}

proptest! {
    #![proptest_config(ProptestConfig { ..ProptestConfig::with_cases(64) })]

    #[test]
    fn a_line_is_covered_if_any_record_covers_it(
        sections in prop::collection::vec(
            (r"(\./|/project/)?a\.c", prop::collection::vec((0..900u32, -1..3i32), 0..700)),
            1..5,
        ),
    ) {
        let mut text = String::new();
        let mut expected = BTreeMap::<u32, bool>::new();
        for (path, records) in sections {
            text += &format!("SF:{path}\n");
            for (line, count) in records {
                text += &format!("DA:{line},{count}\n");
                *expected.entry(line).or_default() |= count > 0;
            }
            text += "end_of_record\n";
        }
        expected.remove(&0);
        let file = &coverage(&text).files["a.c"];
        let hits = file.covered.iter().map(|line| (line, true));
        let found = file.uncovered.iter().map(|line| (line, false)).chain(hits);
        prop_assert_eq!(file.total(), expected.len());
        prop_assert_eq!(found.collect::<BTreeMap<_, _>>(), expected);
    }

    #[test]
    fn a_report_that_was_cut_covers_nothing_more(cut in 0..CLEAN.len()) {
        if let Some(text) = CLEAN.get(..cut).filter(|text| read(text.as_bytes()).is_ok()) {
            let mut merged = coverage(CLEAN);
            merged.merge(coverage(text));
            prop_assert_eq!(merged, coverage(CLEAN));
        }
    }

    #[test]
    fn damage_gives_a_report_or_a_message_of_one_line(
        text in r"SF:a\n(SF:|DA:|LH:|end_of_record|[0-9]{1,12}|[-,e#é\x00\r\n]){0,20}",
    ) {
        if let Err(error) = read(text.as_bytes()) {
            prop_assert!(!error.to_string().contains(char::is_control));
        }
    }
}
