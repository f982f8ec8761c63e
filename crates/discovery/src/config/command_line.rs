//! Splits a command that was written as one string. No shell is involved.

use std::path::Path;

use crate::Launch;
use crate::clients::Os;

const MAX_PATH: usize = 4096;
/// A character that no text holds, to carry Windows' backslashes past the splitter.
const BACKSLASH: &str = "\u{ffff}";

/// The program and its arguments, and whether every quote was closed.
pub fn split(line: &str, os: Os) -> (Vec<String>, bool) {
    let line = line.trim();
    match program_length(line) {
        Some(length) => {
            let (mut words, closed) = words(&line[length..], os);
            words.insert(0, line[..length].to_owned());
            (words, closed)
        }
        None => words(line, os),
    }
}

pub fn words(line: &str, os: Os) -> (Vec<String>, bool) {
    // Continue's references hold spaces, which do not part words.
    let line = line.replace("${{ ", "${{").replace(" }}", "}}");
    let hidden = if os == Os::Windows { line.replace('\\', BACKSLASH) } else { line.clone() };
    match shlex::split(&hidden) {
        Some(words) => (words.iter().map(|word| word.replace(BACKSLASH, "\\")).collect(), true),
        None => (line.split_whitespace().map(str::to_owned).collect(), false),
    }
}

/// The two halves of `NAME=value`.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| is_name(name))
}

/// `NAME=value program arguments`, in its parts. The program is empty if there is none.
pub fn launch_of(words: Vec<String>) -> Launch {
    let settings = Vec::from_iter(words.iter().map_while(|word| assignment(word)));
    let mut rest = words[settings.len()..].iter().cloned();
    let env = settings.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
    Launch { command: rest.next().unwrap_or_default(), args: rest.collect(), env, cwd: None }
}

/// How much of the line is one unquoted path, which may hold spaces.
fn program_length(line: &str) -> Option<usize> {
    if !starts_path(line) || line.contains("\\ ") || line.starts_with("${{") {
        return None;
    }
    let spaces = line.match_indices(char::is_whitespace).map(|(at, _)| at);
    let ends: Vec<_> = spaces.chain([line.len()]).take_while(|&end| end <= MAX_PATH).collect();
    if let Some(&end) = ends.iter().rfind(|&&end| on_disk(&line[..end]).is_some_and(Path::is_file))
    {
        return Some(end);
    }
    // It is not installed, or its path holds a variable, so its shape decides.
    let mut length = *ends.first()?;
    for pair in ends.windows(2) {
        let (before, word) = (line[..pair[0]].to_ascii_lowercase(), line[pair[0]..pair[1]].trim());
        let argument = starts_path(word)
            || word.starts_with(['-', '"', '\'', '@'])
            || word.contains([':', '=']);
        let complete = [".exe", ".cmd", ".bat", ".sh"].iter().any(|end| before.ends_with(end))
            || before.rsplit(['/', '\\']).nth(1).is_some_and(|folder| folder == "bin");
        if argument || complete {
            break;
        }
        if word.contains(['/', '\\']) || word.ends_with(".exe") {
            length = pair[1];
        }
    }
    Some(length)
}

fn starts_path(text: &str) -> bool {
    text.starts_with(['/', '\\', '.', '~', '$', '%'])
        || matches!(text.get(1..3), Some(":\\" | ":/"))
}

/// `text` as a path that is safe to look at. A look at a network path logs in to its host.
pub fn on_disk(text: &str) -> Option<&Path> {
    let network = matches!(text.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]);
    Some(Path::new(text)).filter(|path| path.is_absolute() && !network)
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
