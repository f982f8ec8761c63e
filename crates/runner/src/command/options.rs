//! Which of a command's arguments leave tests out.
//!
//! An argument is harmless only if it is listed as such, so an unknown one never makes a run whole.

use knockon_model::Filter;

/// Each is a list of words. One that ends in `=` takes a value, and `*` stands for any ending.
pub struct Options {
    pub harmless: &'static str,
    pub choose_tests: &'static str,
    pub stop_early: &'static str,
    /// What any other word does that is no option.
    pub word: fn(&str) -> Filter,
}

impl Options {
    /// What `arguments` leave out of all that the `usual` ones run.
    pub fn filters(&self, arguments: &[String], usual: &[String]) -> Vec<Filter> {
        let (given, usual) = (self.parse(arguments), self.parse(usual));
        let added = given.iter().filter(|it| !usual.contains(it)).map(|&(name, _)| {
            if find(self.stop_early, name).is_some() {
                Filter::EarlyStop
            } else if find(self.choose_tests, name).is_some() {
                Filter::Tests(name.to_owned())
            } else if name.starts_with('-') {
                Filter::Files(name.to_owned())
            } else {
                (self.word)(name)
            }
        });
        let dropped = usual.iter().any(|it| !given.contains(it)).then(not_the_usual_command);
        let mut filters: Vec<_> = added.chain(dropped).collect();
        filters.dedup();
        filters
    }

    pub fn lists(&self, name: &str) -> bool {
        self.entry(name).is_some()
    }

    fn entry(&self, name: &str) -> Option<&'static str> {
        [self.harmless, self.choose_tests, self.stop_early].iter().find_map(|it| find(it, name))
    }

    /// Each argument that is not harmless, with its value.
    fn parse<'a>(&self, words: &'a [String]) -> Vec<(&'a str, Option<&'a str>)> {
        let (mut words, mut parsed) = (words.iter().map(String::as_str).peekable(), Vec::new());
        while let Some(word) = words.next() {
            let split = word.split_once('=').filter(|_| word.starts_with('-'));
            let name = split.map_or(word, |(name, _)| name);
            let entry = self.entry(name);
            let takes_next = split.is_none() && entry.is_some_and(|it| it.ends_with('='));
            let value = words.next_if(|next| takes_next && !next.starts_with('-'));
            if find(self.harmless, name).is_none() {
                parsed.push((name, value.or(split.map(|(_, value)| value))));
            }
        }
        parsed
    }
}

/// The word itself is not kept, as it may hold anything.
pub fn path(_: &str) -> Filter {
    Filter::Files("a path".to_owned())
}

pub fn not_the_usual_command() -> Filter {
    Filter::Files("another command than the suite's".to_owned())
}

fn find(list: &'static str, name: &str) -> Option<&'static str> {
    list.split(' ').find(|entry| {
        let entry = entry.trim_end_matches('=');
        entry.strip_suffix('*').map_or(entry == name, |start| name.starts_with(start))
    })
}
