//! Which parts of a `test` script become steps, and what the suite's own command keeps.

use knockon_model::MemoryFiles;
use serde_json::json;

/// The usual command, then each step with its time.
fn taken_apart(test: &str) -> String {
    let scripts = json!({"test": test, "lint": "eslint .", "unit": "jest", "test:types": "tsc"});
    let manifest = json!({"scripts": scripts, "jest": {}}).to_string();
    let files = MemoryFiles::new([("package.json", manifest.as_str()), ("a.test.js", "")]);
    let suite = knockon_runner::find_suites(&files).suites.remove(0);
    let steps = suite.steps.iter().flat_map(|steps| &steps.all);
    let steps = steps
        .map(|step| format!("{:?} {}", step.time, &step.id.as_str()["package.json::".len()..]));
    [suite.launcher.join(" ")].into_iter().chain(steps).collect::<Vec<_>>().join("; ")
}

#[test]
fn no_part_of_a_script_is_dropped() {
    for (script, expected) in [
        ("jest --watchAll && echo done", "npx jest"),
        ("jest --randomize --seed 5", "npx jest --randomize --seed 5"),
        ("export TZ=UTC && jest", "env TZ=UTC npx jest"),
        ("run-s lint unit", "npx jest; Before lint"),
        ("npm run unit -- --ci && yarn lint", "npx jest; After lint"),
        ("npm exec -- tsc -p test && jest", "npx jest; Before npm exec -- tsc -p test"),
        ("npm run test:types -- -b && jest", "npx jest; Before npm run test:types -- -b"),
        ("jest && cd src && tsc", "npx jest; After cd src && tsc"),
        ("jest; tsc", "npx jest; After test"),
        ("TZ=UTC jest && TZ=EST jest", "env TZ=UTC npx jest; After TZ=EST jest"),
        ("jest unit && jest slow && npm test --workspaces", "npx jest"),
        ("dotenv -- jest", "npx jest; After test"),
    ] {
        assert_eq!(taken_apart(script), expected, "{script}");
    }
}
