//! Node's command line.

use crate::javascript::names::is_script;

/// Node takes globs from version 21 and plain paths before, so no escape of these suits both.
pub const SPECIAL: [char; 6] = ['[', '{', '(', '*', '?', '\\'];

/// The options whose value may be the next word, apart from those that begin with `--test-`.
const WITH_VALUE: &str = "-r --require --import --loader --experimental-loader --env-file -C \
    --conditions --watch-path --tsconfig --disable-warning --experimental-test-isolation";
const TEST_FLAGS: [&str; 4] =
    ["--test-only", "--test-force-exit", "--test-update-snapshots", "--test-randomize"];

pub fn takes_value(word: &str) -> bool {
    WITH_VALUE.split(' ').any(|option| option == word)
        || (word.starts_with("--test-") && !word.contains('=') && !TEST_FLAGS.contains(&word))
}

/// Whether these arguments of Node start its test runner. After a script, `--test` is the script's.
pub fn start_tests(arguments: &[String]) -> bool {
    let Some(test) = arguments.iter().position(|word| word == "--test") else { return false };
    !arguments[..test].iter().enumerate().any(|(at, word)| {
        let is_value = at > 0 && takes_value(&arguments[at - 1]);
        !word.starts_with('-') && !is_value && (at == 0 || is_script(word))
    })
}

/// The options, each with its value after `=`, and the files or patterns to run.
pub fn split(arguments: &[String]) -> (Vec<String>, Vec<String>) {
    let (mut options, mut files, mut arguments) = (Vec::new(), Vec::new(), arguments.iter());
    while let Some(word) = arguments.next() {
        let name = if word == "-r" { "--require" } else { word };
        if takes_value(name) {
            options.extend(arguments.next().map(|value| format!("{name}={value}")));
        } else if word.starts_with('-') {
            options.push(word.clone());
        } else {
            files.push(word.clone());
        }
    }
    (options, files)
}
