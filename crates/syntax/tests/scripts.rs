//! The shapes of scripts, of Go and Rust, and of JavaScript's manifests.

use std::collections::BTreeSet;

use knockon_model::Shape;
use proptest::prelude::*;

const SCRIPT: &str = "import { KILO } from './units';\nconst RATE: number = 2;\n\
    export function fee(kg: number): number {\n  return kg * RATE * KILO;\n}\n\
    export class Box {\n  volume() {\n    return [1].map((it) => it);\n  }\n}\n";
const YARN: &str = "# yarn lockfile v1\n\n\"@depot/ui@^1.0.0\":\n  version \"1.0.0\"\n\n\
    left-pad@^1.0.0, left-pad@^1.1.0:\n  version \"2.0.0\"\n";
const PNPM: &str = "lockfileVersion: '9.0'\n\npackages:\n\n  '@depot/ui@1.0.0':\n    \
    resolution: {integrity: a}\n\n  left-pad@2.0.0:\n    resolution: {integrity: b}\n";
const NPM: &str = r#"{"packages": {"": {"name": "depot"},
    "node_modules/@depot/ui": {"version": "1.0.0"},
    "node_modules/@depot/ui/node_modules/left-pad": {"version": "2.0.0"}}}"#;
const SAMPLES: [(&str, &str); 7] = [
    ("a.ts", SCRIPT),
    ("a.go", "package a\n\nconst Rate = 2\n\nfunc Fee(kg int) int {\n\treturn kg * Rate\n}\n"),
    ("a.rs", "const RATE: u32 = 2;\n\npub fn fee(kg: u32) -> u32 {\n    kg * RATE\n}\n"),
    ("package.json", "{\n  \"version\": \"1.0.0\",\n  \"dependencies\": {\"left-pad\": \"2\"}\n}"),
    ("yarn.lock", YARN),
    ("pnpm-lock.yaml", PNPM),
    ("package-lock.json", NPM),
];

fn shape(path: &str, text: &str) -> Shape {
    knockon_syntax::shape(path, text.as_bytes()).expect("the sample parses")
}

/// The names of the definitions that only one of the texts has as they are.
fn changed(path: &str, old: &str, new: &str) -> BTreeSet<String> {
    let keys = |text| {
        let definitions = shape(path, text).definitions.into_iter().flatten();
        definitions.map(|it| (it.name().to_owned(), it.code)).collect::<BTreeSet<_>>()
    };
    keys(old).symmetric_difference(&keys(new)).map(|(name, _)| name.clone()).collect()
}

#[test]
fn a_lockfile_changes_by_package() {
    for (path, text) in &SAMPLES[4..] {
        for (version, name) in [("1.0.0", "@depot/ui"), ("2.0.0", "left-pad")] {
            let changed = changed(path, text, &text.replace(version, "3.0.0"));
            assert!(changed.contains(name), "{path}: {changed:?}");
        }
        assert_eq!(changed(path, text, &text.replace("2.0.0", "3.0.0")).len(), 1, "{path}");
    }
}

#[test]
fn types_and_comments_are_no_part_of_a_script() {
    let plain = SCRIPT.replace(": number", "").replace("return kg", "return /* all */ kg");
    assert_eq!(shape("a.ts", &plain), shape("a.ts", SCRIPT));
    assert_eq!(changed("a.ts", SCRIPT, &SCRIPT.replace("= 2", "= 3")), ["RATE".to_owned()].into());
}

#[test]
fn a_mark_and_other_line_ends_change_no_shape() {
    for (path, text) in SAMPLES {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(shape(path, &saved), shape(path, text), "{path}");
    }
}

proptest! {
    #[test]
    fn a_damaged_file_has_no_shape_or_one_within_its_lines(
        (path, text) in prop::sample::select(&SAMPLES[..]),
        at: prop::sample::Index,
        length in 0..20usize,
        inserted in "[ -~\né]{0,6}",
    ) {
        let start = at.index(text.len());
        let text = [&text[..start], &inserted, &text[text.len().min(start + length)..]].concat();
        let last = text.split('\n').count() as u32;
        for body in knockon_syntax::shape(path, text.as_bytes()).iter().flat_map(|it| &it.bodies) {
            prop_assert!(1 <= body.span.first && body.span.first <= body.span.last);
            prop_assert!(body.span.last <= last);
        }
    }
}
