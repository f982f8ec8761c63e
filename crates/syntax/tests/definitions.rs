use knockon_model::{Definition, DefinitionKind, Effect, Span};
use knockon_syntax::{python_definitions, python_names, shape};
use proptest::prelude::*;

const MODULE: &str = "\
import functools
from .rates import RATE as rate
LIMIT: int = rate * 2
@functools.cache
def fee(kg: int, extra=LIMIT) -> int:
    'A parcel.'
    return kg
NEXT = 1
class Box(Base):
    walls = 4
    def volume(self): return 8
if rate:
    SPARE = 1
";

fn without_lines(all: Vec<Definition>) -> Vec<Definition> {
    all.into_iter().map(|it| Definition { span: Span::default(), ..it }).collect()
}

fn effect(source: &str) -> Effect {
    python_definitions(source.as_bytes()).unwrap().last().unwrap().effect
}

/// The kind and the name of each key that only one of the two texts has as it is.
fn changed_keys(path: &str, old: &str, new: &str) -> Vec<(DefinitionKind, String)> {
    let [old, new] = [old, new].map(|it| shape(path, it.as_bytes()).unwrap().definitions.unwrap());
    let changed = new.iter().filter(|it| !old.contains(it));
    changed.map(|it| (it.kind.clone(), it.name().to_owned())).collect()
}

#[test]
fn only_known_helpers_are_taken_to_do_nothing_else() {
    for (source, expected) in [
        ("import re\nA = re.compile('a')", Effect::None),
        ("from functools import cache\n@cache\ndef f(): pass", Effect::None),
        ("A = lambda: start()", Effect::None),
        ("A = '.'.join(map(str, PARTS))", Effect::None),
        ("from app import add\nA = list(map(add, PARTS))", Effect::Possible),
        ("from app import Rule\nA = Rule()", Effect::Possible),
        ("def pytest_configure(): pass", Effect::Possible),
        ("from app import cache\n@cache\ndef f(): pass", Effect::Likely),
        ("from app import sorted\nA = sorted()", Effect::Likely),
        ("from app import *\nA = sorted()", Effect::Likely),
        ("import os\nos.environ['A'] = 'b'", Effect::Likely),
        ("try:\n    start()\nexcept OSError:\n    pass", Effect::Likely),
    ] {
        assert_eq!(effect(source), expected, "{source}");
    }
}

#[test]
fn a_base_that_the_file_assigns_is_no_built_in() {
    let all = python_definitions(b"Base = make()\nclass A(Base, dict): pass").unwrap();
    assert_eq!(all[1].kind, DefinitionKind::Class(vec!["Base".to_owned()]));
}

#[test]
fn a_manifest_changes_by_key() {
    use DefinitionKind::{Packaging, Requirement, Setting, Tool};
    let pyproject = "[project]\nversion = '1'\ndescription = 'a'\ndependencies = ['Py_YAML>=5']\n\
        [tool.ruff]\nline-length = 88\n[tool.pytest]\nstrict = true\n\
        [tool.poetry.group.dev.dependencies]\nsphinx = '^7'\n";
    for (old, new, expected) in [
        ("'1'", "'2'", Some((Packaging, "version"))),
        ("'a'", "'b'", None),
        (">=5", ">=6", Some((Requirement, "py-yaml"))),
        ("88", "99", Some((Tool, "ruff"))),
        ("true", "false", Some((Setting, "pytest"))),
        ("^7", "^8", Some((Requirement, "sphinx"))),
    ] {
        let expected = Vec::from_iter(expected.map(|(kind, name)| (kind, name.to_owned())));
        assert_eq!(
            changed_keys("pyproject.toml", pyproject, &pyproject.replace(old, new)),
            expected
        );
    }
    let ini = changed_keys("setup.cfg", "[tool:pytest]\na = 1\n", "[tool:pytest]\na = 2\n");
    assert_eq!(ini, [(Setting, "pytest".to_owned())]);
    let list = changed_keys("requirements.txt", "a==1\n", "a==1\nhttps://u:secret@host/b.zip\n");
    assert_eq!(list, [(Setting, String::new())]);
}

proptest! {
    #[test]
    fn comments_blank_lines_and_line_ends_change_no_definition(
        gaps in prop::collection::vec(prop::sample::select(vec!["\n", "\r\n", "  # a\n", "\n\n# b\n"]), 13),
    ) {
        let spaced: String = MODULE.lines().zip(gaps).flat_map(|(line, gap)| [line, gap]).collect();
        let [old, new] = [MODULE, &spaced].map(|it| python_definitions(it.as_bytes()).unwrap());
        prop_assert_eq!(without_lines(old), without_lines(new));
    }

    #[test]
    fn a_definition_does_not_depend_on_what_stands_before_it(
        before in prop::sample::select(vec!["def a():\n    pass\n", "class A:\n    def a():\n        pass\n", "A = 1\n"]),
    ) {
        let [old, new] = ["", before].map(|it| python_definitions(format!("{it}B = 2\n").as_bytes()).unwrap());
        prop_assert_eq!(old.last().map(|it| it.code), new.last().map(|it| it.code));
    }

    #[test]
    fn any_part_of_a_module_is_read_or_refused(start in 0..MODULE.len(), end in 0..MODULE.len()) {
        let part = &MODULE.as_bytes()[start.min(end)..start.max(end)];
        let names = python_names(part).map(|it| it.definitions);
        prop_assert_eq!(names, python_definitions(part));
    }

    #[test]
    fn line_ends_and_a_byte_order_mark_change_no_key(text in "[ab=#\\[\\]: \n-]{0,40}") {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n\r\n"));
        for path in ["tox.ini", "requirements.txt", "pyproject.toml", "uv.lock"] {
            prop_assert_eq!(shape(path, text.as_bytes()), shape(path, saved.as_bytes()));
        }
    }
}
