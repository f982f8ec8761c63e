//! Settings that have a tool delete each snapshot that a run did not use, whichever file owns it.
//!
//! A plain update is safe when whole files are left out. pytest's plugin leaves out single tests, so
//! it has a wider rule of its own.

use std::env;

const STORED: [&str; 5] = ["snap", "snaps", "snapshot", "snapshots", "insta"];
const PRUNING: [&str; 5] = ["trim", "prune", "obsolete", "unreferenced", "references"];

/// Whether any of these options, or of these `NAME=value` words, is such a setting.
pub fn any_prunes(words: &[String]) -> bool {
    words.iter().enumerate().any(|(at, word)| match word.split_once('=') {
        Some((name, value)) => prunes(name, value),
        None => word.starts_with('-') && prunes(word, words.get(at + 1).map_or("1", |it| it)),
    })
}

/// Whether a command would inherit such a setting.
pub fn environment_prunes() -> bool {
    env::vars_os().any(|(name, value)| {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        match &*name {
            "PYTEST_ADDOPTS" => any_prunes(&shlex::split(&value).unwrap_or_default()),
            _ => prunes(&name, &value),
        }
    })
}

/// Goes by the setting's words, so that it needs no list of tools.
fn prunes(name: &str, value: &str) -> bool {
    let (name, value) = (name.to_lowercase(), value.to_lowercase());
    let words = || name.split(['-', '_']);
    words().any(|word| STORED.contains(&word))
        && words().chain(value.split(',')).any(|word| PRUNING.contains(&word))
        && !["", "0", "false", "ignore"].contains(&&*value)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_settings_that_prune_snapshots_count() {
        for (line, expected) in [
            ("--inline-snapshot=fix,trim", true),
            ("-q --inline-snapshot trim", true),
            ("INSTA_SNAPSHOT_REFERENCES_FILE=used.txt", true),
            ("JEST_IMAGE_SNAPSHOT_TRACK_OBSOLETE=1", true),
            ("JEST_IMAGE_SNAPSHOT_TRACK_OBSOLETE=", false),
            ("--inline-snapshot=fix -k trim", false),
            ("INSTA_UPDATE=always --snapshot-update --updateSnapshot", false),
            ("BRANCH=trim-snapshots test_trim_snapshots", false),
        ] {
            let words: Vec<_> = line.split(' ').map(str::to_owned).collect();
            assert_eq!(super::any_prunes(&words), expected, "{line}");
        }
    }
}
