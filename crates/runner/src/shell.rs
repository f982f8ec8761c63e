//! Words of a command line, as a shell must be given them.

/// `word` as one argument in this platform's shell: `sh` and its kin, or PowerShell on Windows.
pub fn quote(word: &str) -> String {
    if cfg!(windows) { for_windows(word) } else { for_posix(word) }
}

pub fn line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}

fn for_posix(word: &str) -> String {
    if is_plain(word) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn for_windows(word: &str) -> String {
    // PowerShell takes typographic quotes for plain ones.
    let is_single = |c| matches!(c, '\'' | '\u{2018}'..='\u{201b}');
    let expands = |c| matches!(c, '$' | '`' | '"' | '\u{201c}'..='\u{201e}');
    // It also splits a bare `-a.b` at the dot.
    if is_plain(word) && !(word.starts_with('-') && word.contains('.')) {
        word.to_owned()
    } else if word.contains(expands) {
        let doubled = word.chars().flat_map(|c| std::iter::repeat_n(c, 1 + is_single(c) as usize));
        format!("'{}'", doubled.collect::<String>())
    } else {
        // Double quotes work in cmd.exe too.
        format!("\"{word}\"")
    }
}

fn is_plain(word: &str) -> bool {
    // zsh expands a leading `=`, and PowerShell a leading `@`.
    !word.is_empty()
        && !word.starts_with(['=', '@'])
        && word.chars().all(|c| c.is_alphanumeric() || "_-./:=+@".contains(c))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn powershell_expands_nothing() {
        assert_eq!(for_windows("a/b.py"), "a/b.py");
        assert_eq!(for_windows("it's [a].py"), "\"it's [a].py\"");
        assert_eq!(for_windows("$id's.ts"), "'$id''s.ts'");
    }

    proptest! {
        #[test]
        fn a_quoted_word_reads_back_as_itself(word in "[a é'\"\\\\$*#;=\\[\\]-]{0,12}") {
            prop_assert_eq!(shlex::split(&for_posix(&word)), Some(vec![word]));
        }
    }
}
