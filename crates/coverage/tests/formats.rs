//! What holds for every format, and the rules of each that `cases/` does not show.

use std::collections::BTreeMap;
use std::io::{self, Read};

use knockon_coverage::{CoverageError, Report};
use knockon_model::{Explain, Files, MemoryFiles, Progress};
use knockon_paths::PathMatcher;
use proptest::prelude::*;

fn read(input: impl Read) -> Result<Report, CoverageError> {
    Report::read("report", input, &Progress::default())
}

/// `path covered/uncovered` for each file, and then `?path` for each that is unmatched.
fn outcome(text: &str, project: &[(&str, &str)], hints: &[&str]) -> Vec<String> {
    let files = MemoryFiles::new(project.iter().copied());
    let matcher = PathMatcher::new(files.tree(), "/project");
    let coverage = read(text.as_bytes()).expect(text).resolve(&files, &matcher, hints);
    let matched = coverage.files.iter();
    let matched = matched.map(|(path, file)| format!("{path} {}/{}", file.covered, file.uncovered));
    matched.chain(coverage.unmatched.keys().map(|path| format!("?{path}"))).collect()
}

/// The counts of `p/é&.x` as Cobertura, Clover, JaCoCo, coverage.py, Istanbul, nyc and llvm-cov.
fn documents(counts: &BTreeMap<u32, i64>) -> [String; 7] {
    let each = |separator: &str, write: &dyn Fn(u32, i64) -> String| {
        counts.iter().map(|(&line, &n)| write(line, n)).collect::<Vec<_>>().join(separator)
    };
    let listed = |hit| counts.iter().filter(|it| (*it.1 > 0) == hit).map(|it| it.0).collect();
    let [executed, missing]: [Vec<_>; 2] = [true, false].map(listed);
    let istanbul = format!(
        r#"{{"path":"p/é&.x","statementMap":{{{}}},"s":{{{}}}}}"#,
        each(",", &|line, _| format!(r#""{line}":{{"start":{{"line":{line}}},"end":{{}}}}"#)),
        each(",\n", &|line, n| format!(r#""{line}":{n}"#)),
    );
    [
        format!(
            "<?xml version='1.0'?>\n<!DOCTYPE coverage SYSTEM 'x.dtd'><!-- é --><coverage><sources>\
             <source>/ci/a&amp;<![CDATA[b]]></source></sources><class filename='p/é&amp;.x'>\
             <lines>{}</lines></class></coverage>",
            each("\n", &|line, n| format!("<line number='{line}' hits='{n}'/>")),
        ),
        format!(
            "<coverage><project><file name='p/é&#38;.x'>{}</file></project></coverage>",
            each("\n", &|line, n| format!("<line num='{line}' count='{n}' type='stmt'/>")),
        ),
        format!(
            "<report><package name='p'><sourcefile name='é&amp;.x'>{}</sourcefile></package></report>",
            each("", &|line, n| format!("<line nr='{line}' mi='1' ci='{n}'/>")),
        ),
        format!(
            r#"{{"meta":{{"x":-1.5e3}},"files":{{"p/\u00e9&.x":{{"executed_lines":{executed:?},"missing_lines":{missing:?}}}}}}}"#
        ),
        format!(r#"{{"p/é&.x":{istanbul}}}"#),
        format!(r#"{{"p/é&.x":{{"data":{istanbul}}}}}"#),
        format!(
            r#"{{"data":[{{"files":[{{"filename":"p/é&.x","segments":[{}]}}]}}],"version":"2"}}"#,
            each(",\n", &|at, n| format!("[{at},1,{n},true,true,false],[{at},9,0,false,false]")),
        ),
    ]
}

fn sample() -> [String; 7] {
    documents(&BTreeMap::from([(1, 20), (2, 0), (4, -1)]))
}

proptest! {
    #![proptest_config(ProptestConfig { ..ProptestConfig::with_cases(64) })]

    #[test]
    fn every_format_gives_the_same_lines(
        counts in prop::collection::btree_map(0..60u32, prop_oneof![-1..2i64, any::<i64>()], 1..40),
    ) {
        let lcov: String = counts.iter().map(|(line, n)| format!("DA:{line},{n}\n")).collect();
        let go: String = counts.iter().map(|(at, n)| format!("p/é&.x:{at}.1,{at}.9 1 {n}\n")).collect();
        let project = [("p/é&.x", "")];
        let expected = outcome(&format!("SF:p/é&.x\n{lcov}end_of_record\n"), &project, &[]);
        for text in documents(&counts).into_iter().chain([format!("mode: count\n{go}")]) {
            prop_assert_eq!(&outcome(&text, &project, &[]), &expected, "{}", text);
            let saved = format!("\u{feff}\r\n{}\r\n", text.replace('\n', "\r\n\r\n"));
            prop_assert_eq!(&outcome(&saved, &project, &[]), &expected, "{}", saved);
        }
    }

    #[test]
    fn damage_gives_a_report_or_a_message_of_one_line(
        format in 0..7usize, at in any::<prop::sample::Index>(), byte: u8,
    ) {
        let mut bytes = sample()[format].clone().into_bytes();
        *at.get_mut(&mut bytes) = byte;
        if let Err(error) = read(&bytes[..]) {
            prop_assert!(!error.to_string().contains(char::is_control));
        }
    }
}

#[test]
fn every_cut_of_a_document_is_truncated() {
    for text in sample() {
        for cut in 1..text.len() {
            let message = read(&text.as_bytes()[..cut]).unwrap_err().to_string();
            assert!(message.starts_with("report is truncated"), "{cut} of {text}: {message}");
        }
    }
}

#[test]
fn a_conflict_is_found_far_into_a_report() {
    for text in sample().into_iter().chain(["mode: set\na.go:1.1,2.2 1 1\n".to_owned()]) {
        let (start, end) = text.split_once('\n').unwrap_or((&text, ""));
        // Around the end of the first buffer, and after it.
        for length in (65_526..65_538).chain([200_000]) {
            let blank = "\n".repeat(length - start.len());
            let text = format!("{start}{blank}<<<<<<< HEAD\n=======\n>>>>>>> other\n{end}");
            let message = read(text.as_bytes()).unwrap_err().to_string();
            assert!(message.contains("conflict"), "{length} after {start}: {message}");
        }
    }
}

#[test]
fn an_error_names_the_cause() {
    let deep_json = format!(r#"{{"meta":{}"#, "[".repeat(128));
    let deep_xml = format!("<coverage>{}", "<a>".repeat(128));
    for (text, cause) in [
        ("{}", "is empty"),
        ("mode: set\n", "is empty"),
        ("<coverage><packages/></coverage>", "is empty"),
        (r#"{"meta":{},"files":{}}"#, "is empty"),
        ("<!-- <b> --><html/>", "is an HTML page"),
        ("<testsuites/>", "is a JUnit test report"),
        (r#"{"name":"shop"}"#, "is JSON of another kind"),
        (r#"{"compilerOptions":{}}"#, "is JSON of another kind"),
        (r#"{"total":{"lines":{},"statements":{}}}"#, "reporter in place of `json-summary`"),
        (r#"{"data":[{"files":[{"filename":"a","summary":{}}]}]}"#, "without `-summary-only`"),
        (r#"{"a":{"statementMap":{"0":{"start":{"line":1}}},"s":{}}}"#, "is malformed"),
        (r#"{"meta":{},"files":{"a":{"executed_lines":[1]}}}"#, "missing field `missing_lines`"),
        ("<coverage/><coverage/>", "a second document starts at byte 11"),
        ("<coverage><file name='a'><line num='1'/>", "lacks its number or its count"),
        ("<!DOCTYPE c [<!ENTITY e 'a'>]><coverage><file name='&e;'/></coverage>", "entity"),
        ("<!DOCTYPE c [<!ENTITY e 'a'>]><coverage><source>&e;</source></coverage>", "entity"),
        ("mode: set\ra.go:1.1,2.1 1 1\r", "end in CR alone"),
        (r#"{"src/a.js":{"s":{"0":"1"}}}"#, "is malformed: invalid type"),
        ("mode: set\na.go:1.1,2.", "is truncated"),
        ("mode: set\na.go:3.1,2.1 1 1\n", "is malformed at line 2"),
        ("mode: set\na.go:1.1,10000001.1 1 1\n", "past the limit of 10000000"),
        ("<coverage><file name='a'><line num='99999999999' count='1'/>", "limit of 10000000"),
        (r#"{"files":{"a":{"executed_lines":[10000001]"#, "past the limit of 10000000"),
        (&deep_json, "past the limit of 128 levels"),
        (&deep_xml, "past the limit of 128 levels"),
    ] {
        let error = read(text.as_bytes()).unwrap_err();
        let message = format!("{error}: {}", error.help());
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn an_endless_tag_is_refused() {
    let error = read(b"<coverage a='".chain(io::repeat(b'a'))).unwrap_err();
    assert_eq!(error.code(), "COVERAGE_PAST_LIMIT");
}

#[test]
fn blocks_of_millions_of_lines_are_ranges() {
    let go = format!("mode: set\n{}", "a:1.1,10000000.1 1 1\n".repeat(5000));
    let file = r#"{"filename":"a","segments":[[1,1,1,true,true],[10000000,1,0,false,false]]}"#;
    let llvm = format!(r#"{{"data":[{{"files":[{}]}}]}}"#, [file; 5000].join(","));
    for text in [go, llvm] {
        assert_eq!(outcome(&text, &[("a", "")], &[]), ["a 1-10000000/"]);
    }
}

#[test]
fn lines_that_are_not_code_count_neither_way() {
    for text in [
        r#"{"files":{"a":{"executed_lines":[1,3],"missing_lines":[2],"excluded_lines":[3]}}}"#,
        "<coverage><file name='a'><line num='3' type='method' count='1'/>\
         <line num='1' type='cond' truecount='0' falsecount='2'/>\
         <line num='2' type='cond' truecount='0' falsecount='0'/></file></coverage>",
        r#"{"data":[{"files":[{"filename":"a","segments":[[1,1,1,true,true,false],
           [1,9,0,true,false,true],[3,1,0,false,true,false],[5,1,0,false,false,false]]}]}]}"#,
    ] {
        assert_eq!(outcome(text, &[("a", "")], &[]), ["a 1/2"], "{text}");
    }
}

#[test]
fn cobertura_paths_start_from_a_source() {
    let project = ["util.py", "api/util.py", "api/app.py", "web/util.py"].map(|path| (path, ""));
    let cases: [(&[&str], &[&str], &[&str]); 6] = [
        (&["/ci/shop/api"], &["util.py"], &["api/util.py 1/"]),
        (&[r"C:\ci\shop\web"], &["util.py"], &["web/util.py 1/"]),
        (&["api"], &["util.py"], &["api/util.py 1/"]),
        (&[""], &["util.py"], &["util.py 1/"]),
        (&["/project/web"], &["app.py"], &["?app.py"]),
        (&["/ci/api", "/ci/web"], &["util.py", "app.py"], &["api/app.py 1/", "?util.py"]),
    ];
    for (sources, paths, expected) in cases {
        let sources: String = sources.iter().map(|it| format!("<source>{it}</source>")).collect();
        let lines = "<lines><line number='1' hits='1'/></lines>";
        let classes: String =
            paths.iter().map(|it| format!("<class filename='{it}'>{lines}</class>")).collect();
        let text = format!("<coverage>{sources}{classes}</coverage>");
        assert_eq!(outcome(&text, &project, &[]), expected, "{text}");
    }
}

#[test]
fn go_paths_start_from_their_module() {
    let project = [
        ("go.mod", "module example.com/shop\n"),
        ("main.go", ""),
        ("tools/main.go", ""),
        ("lib/go.mod", "module example.com/shop/tools\n"),
        ("lib/main.go", ""),
        ("one/go.mod", "module demo\n"),
        ("one/main.go", ""),
        ("two/go.mod", "module demo\n"),
        ("two/main.go", ""),
    ];
    for (path, hints, expected) in [
        ("example.com/shop/main.go", &[][..], "main.go 1/"),
        ("example.com/shop/tools/main.go", &[], "lib/main.go 1/"),
        ("example.com/shop/gone/main.go", &[], "?example.com/shop/gone/main.go"),
        ("example.com/other/main.go", &[], "?example.com/other/main.go"),
        ("demo/main.go", &[], "?demo/main.go"),
        ("demo/main.go", &["two"], "two/main.go 1/"),
        ("/project/one/main.go", &[], "one/main.go 1/"),
    ] {
        let text = format!("mode: set\n{path}:1.1,1.9 1 1\n");
        assert_eq!(outcome(&text, &project, hints), [expected]);
    }
}

#[test]
fn java_classes_of_one_name_are_kept_apart() {
    let project = ["a/src/main/java/p/U.java", "b/src/main/java/p/U.java", "a/pom.xml"];
    let project = project.map(|path| (path, ""));
    let package =
        "<package name='p'><sourcefile name='U.java'><line nr='1' ci='1'/></sourcefile></package>";
    let one = format!("<report>{package}</report>");
    let both = format!("<report><group>{package}</group><group>{package}</group></report>");
    assert_eq!(outcome(&one, &project, &["a/target", "a"]), ["a/src/main/java/p/U.java 1/"]);
    assert_eq!(outcome(&one, &project, &[]), ["?p/U.java"]);
    assert_eq!(outcome(&both, &project, &["a/target", "a"]), ["?p/U.java"]);
}
