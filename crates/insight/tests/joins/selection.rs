use knockon_insight::{Basis, select};

use crate::with_project;

/// Each case is a changed file, and the names of the tests or whole suites that it selects.
fn check(listing: &str, cases: &[(&str, &str)]) {
    with_project(listing, |project| {
        let tree = project.tree();
        let found = cases.iter().map(|&(changed, _)| {
            let picks = select(project, &[tree.id(changed).unwrap()]).picks;
            let names =
                picks.iter().zip(&project.suites.suites).flat_map(|(pick, suite)| {
                    match pick.basis {
                        Basis::All => vec![suite.name.as_str()],
                        Basis::Imports | Basis::Coverage => {
                            pick.tests.iter().map(|(it, _)| tree.path(*it).name()).collect()
                        }
                    }
                });
            (changed, names.collect::<Vec<_>>().join(" "))
        });
        let expected: Vec<_> =
            cases.iter().map(|&(file, tests)| (file, tests.to_owned())).collect();
        assert_eq!(found.collect::<Vec<_>>(), expected);
    });
}

#[test]
fn an_affected_plugin_selects_the_tests_of_its_package_and_a_stray_script_none() {
    check(
        "app/__init__.py
         app/plugins/sum.py: import maths
         app/tool.py: import dates⏎if __name__ == '__main__':⏎ pass
         scripts/plot.py: import dates
         maths.py
         dates.py
         test_app.py: import app
         test_lib.py: import maths, dates
         test_other.py",
        &[
            ("maths.py", "test_app.py test_lib.py"),
            ("dates.py", "test_lib.py"),
            ("app/plugins/sum.py", "pytest"),
        ],
    );
}

#[test]
fn an_affected_program_selects_the_tests_that_start_it() {
    check(
        "cli.py: import maths
         report.py: import dates
         maths.py
         dates.py
         test_lib.py: import maths, dates, cli
         test_report.py: import subprocess⏎subprocess.run(['python', 'report.py'])
         test_shell.py: import subprocess⏎subprocess.run(['shop'])",
        &[
            ("dates.py", "test_lib.py test_report.py"),
            ("maths.py", "test_lib.py test_report.py test_shell.py"),
        ],
    );
}

#[test]
fn documents_and_tool_settings_select_only_their_readers() {
    check(
        "PROMPT.md
         README.md
         docs/guide.rst
         .pre-commit-config.yaml
         eslint.config.js
         setup.py: open('README.md')
         agent.py: open('PROMPT.md') # see `README.md`
         test_agent.py: import agent
         test_guide.py: root.rglob('*.rst')",
        &[
            ("PROMPT.md", "test_agent.py"),
            ("docs/guide.rst", "test_guide.py"),
            ("README.md", ""),
            (".pre-commit-config.yaml", ""),
            ("eslint.config.js", ""),
        ],
    );
}

#[test]
fn conftests_serve_the_tests_below_them() {
    check(
        "a/conftest.py: import db
         a/deep/test_a.py
         b/test_b.py: import old
         empty/conftest.py: import plugin
         db.py
         plugin.py
         -b/conftest.py
         -old.py
         -b/test_gone.py",
        &[
            ("db.py", "test_a.py"),
            ("b/conftest.py", "test_b.py"),
            ("old.py", "test_b.py"),
            ("b/test_gone.py", ""),
            ("plugin.py", "pytest"),
        ],
    );
}

#[test]
fn doctests_do_not_hide_a_module_that_no_test_imports() {
    check(
        "pytest.ini: [pytest]⏎addopts = --doctest-modules
         plugin.py
         shown.py: '''⏎>>> 1⏎1⏎'''
         test_a.py",
        &[("plugin.py", "pytest"), ("shown.py", "shown.py")],
    );
}

#[test]
fn a_monorepo_widens_only_the_suites_concerned() {
    check(
        r#"api/pyproject.toml
           api/shop/__init__.py
           api/shop/setup.py
           api/test_a.py: import shop.setup
           api/test_b.py
           web/package.json: {"scripts": {"test": "vitest"}}
           web/yarn.lock
           web/rates.json
           web/a.test.ts: import "./rates.json"
           web/b.test.ts: readFileSync("web/rates.json")
           web/c.test.ts
           web/__snapshots__/c.test.ts.snap
           schema.sql"#,
        &[
            ("api/pyproject.toml", "pytest:api"),
            ("api/shop/setup.py", "test_a.py"),
            ("web/yarn.lock", "vitest:web"),
            ("web/rates.json", "a.test.ts b.test.ts"),
            ("web/__snapshots__/c.test.ts.snap", "c.test.ts"),
            ("schema.sql", "pytest:api vitest:web"),
        ],
    );
}
