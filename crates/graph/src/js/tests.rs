use knockon_model::RepoPath;
use knockon_syntax::js::STACK;
use proptest::prelude::*;
use proptest::test_runner::Config;

use super::imports::scan;

fn scanned(path: &str, source: &str) -> Vec<(u32, String)> {
    let imports = scan(&RepoPath::from_normal(path), source);
    imports.iter().map(|import| (import.line, import.specifier.to_owned())).collect()
}

#[test]
fn an_import_is_on_the_line_of_its_specifier() {
    let source = "<p/>\n<script>\nimport {\n a } from './a'\n\nrequire('./b')\n</script>";
    for source in
        [source.to_owned(), source.replace('\n', "\r\n"), source.replace("script", "SCRIPT")]
    {
        assert_eq!(scanned("A.vue", &source), [(4, "./a".into()), (6, "./b".into())]);
    }
}

#[test]
fn deep_nesting_keeps_its_imports_and_the_stack() {
    let shapes = [
        ("(", "a", ")"),
        ("[", "a", "]"),
        ("{", "a", "}"),
        ("f({a:", "a", "})"),
        ("`${", "a", "}`"),
        ("<a>", "a", "</a>"),
        ("!", "a", ""),
        ("a=", "a", ""),
        ("a=>", "a", ""),
        ("a?a:", "a", ""),
        ("a+", "a", ""),
        ("a.", "a", ""),
        ("a:", "a", ""),
        ("if(a)a;else ", "a", ""),
        ("new ", "a", ""),
    ];
    let check = move || {
        for (open, middle, close) in shapes {
            // The one is just inside the limit for brackets, the other for bytes.
            for depth in [19_000, 190_000 / open.len()] {
                let nested = [&open.repeat(depth), middle, &close.repeat(depth)].concat();
                let source = format!("if(a){{require('./a');{nested}}}\nimport './b'");
                assert_eq!(scanned("a.js", &source).len(), 2, "{open} {depth} deep");
            }
        }
    };
    rayon::ThreadPoolBuilder::new().stack_size(STACK).build().unwrap().install(check);
}

#[test]
fn anything_left_open_hides_no_import() {
    for open in ["/* note", "x = 'text", "x = `text", "x = /a[", "f(", "x = <p>", "import {", "§"]
    {
        let source = format!("import './a';\n{open}\nimport b from './b';\n");
        assert_eq!(scanned("a.tsx", &source), [(1, "./a".into()), (3, "./b".into())], "{open}");
    }
}

const STATEMENTS: [&str; 16] = [
    "import a, { b } from './a';",
    "import type { T } from \"./t\";",
    "import'./bare';",
    "export * as all from './all';",
    "export { c } from './c';",
    "import e = require('./e');",
    "x = () => import(`./lazy`);",
    "x = `${require('./in')} require('./text')`;",
    "x = /import('.\\/re')[/'\"`]/.test(y) / 2;",
    "x = new URL('./w.js', import.meta.url);",
    "vi.mock('./mocked');",
    "x = import.meta.glob<T>(['./*.js', '!./no.js']);",
    "type U = import('./u').U;",
    "// import './line'\n",
    "/* require('./block') */",
    "x = y.require('./method') + \"import './string'\";",
];

proptest! {
    #![proptest_config(Config {
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_syntax_error_changes_no_import(
        statements in prop::collection::vec(prop::sample::select(&STATEMENTS[..]), 0..12),
        separator in prop::sample::select(&["", "\n", "\r\n\r\n"][..]),
    ) {
        let source = statements.join(separator);
        prop_assert_eq!(scanned("a.ts", &format!("if (; {source}")), scanned("a.ts", &source));
    }

    #[test]
    fn any_text_gives_lines_that_it_has(
        source in r#"(import|require|from|<script>|</script|<!--|/\*\*|\*/| @import|\$\{|[-(){}'"`/\\é.,\n ]){0,40}"#,
        path in prop::sample::select(&["a.js", "a.ts", "a.svelte"][..]),
    ) {
        let lines = 1..=source.split('\n').count() as u32;
        prop_assert!(scanned(path, &source).iter().all(|(line, _)| lines.contains(line)));
    }
}
