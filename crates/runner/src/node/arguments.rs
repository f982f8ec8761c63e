//! Node's command line.

use crate::javascript::names::is_script;
use crate::layout::may_be_test_folder;

/// Node takes globs from version 21 and plain paths before, so no escape of these suits both.
pub const SPECIAL: [char; 6] = ['[', '{', '(', '*', '?', '\\'];

/// The options whose value may be the next word, apart from those that begin with `--test-`.
const WITH_VALUE: &str = "-r --require --import --loader --experimental-loader --env-file -C \
    --conditions --watch-path --tsconfig --disable-warning --experimental-test-isolation";
const TEST_FLAGS: [&str; 5] = [
    "--experimental-test-coverage",
    "--test-only",
    "--test-force-exit",
    "--test-update-snapshots",
    "--test-randomize",
];

fn takes_value(word: &str) -> bool {
    WITH_VALUE.split(' ').any(|option| option == word)
        || (word.starts_with("--test-") && !word.contains('=') && !TEST_FLAGS.contains(&word))
}

/// Whether these arguments of Node start its test runner. After a script, `--test` is the script's.
pub fn start_tests(arguments: &[String]) -> bool {
    let Some(test) = arguments.iter().position(|word| word == "--test") else { return false };
    let is_program = |at: usize| at == 0 || is_script(&arguments[at]);
    !(0..test).any(|at| is_path(arguments, at) && is_program(at))
}

/// Whether the word `at` is a file, a folder or a pattern to run. After an option that knockon does
/// not know, it is one only if it looks like one.
pub fn is_path(arguments: &[String], at: usize) -> bool {
    let (word, before) = (&arguments[at], at.checked_sub(1).map_or("", |it| &arguments[it]));
    let may_be_value = before.starts_with("--")
        && !before.contains('=')
        && before != "--test"
        && !TEST_FLAGS.contains(&before);
    let has_test_folder = word.split('/').any(may_be_test_folder) && !word.ends_with(".json");
    let looks_like_path =
        is_script(word) || word.contains(SPECIAL) || word.ends_with('/') || has_test_folder;
    !word.starts_with('-') && !takes_value(before) && (!may_be_value || looks_like_path)
}

/// The options, each with its value after `=`, and the files or patterns to run.
pub fn split(arguments: &[String]) -> (Vec<String>, Vec<String>) {
    let (mut options, mut files) = (Vec::<String>::new(), Vec::new());
    for (at, word) in arguments.iter().enumerate() {
        match options.last_mut() {
            _ if is_path(arguments, at) => files.push(word.clone()),
            Some(option) if !word.starts_with('-') => option.extend(["=", word]),
            _ => options.push(if word == "-r" { "--require" } else { word }.to_owned()),
        }
    }
    (options, files)
}
