//! The syntax that `go.mod` and `go.work` share.

/// One directive, such as `use ./api`. Each line of a block counts as one.
#[derive(Debug, PartialEq, Eq)]
pub struct Directive<'a> {
    pub verb: &'a str,
    pub arguments: Vec<&'a str>,
}

pub fn directives(text: &str) -> Vec<Directive<'_>> {
    let (mut found, mut block) = (Vec::new(), None);
    for line in text.lines() {
        match (block, words(line).as_slice()) {
            (_, []) => {}
            (_, [verb, "("]) => block = Some(*verb),
            (_, [")"]) => block = None,
            (Some(verb), rest) => found.push(Directive { verb, arguments: rest.to_vec() }),
            (None, [verb, rest @ ..]) => found.push(Directive { verb, arguments: rest.to_vec() }),
        }
    }
    found
}

/// The words of a line up to its comment, without their quotes.
fn words(line: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
        let (word, after) = match first {
            '"' | '`' => rest[1..].split_once(first).unwrap_or((&rest[1..], "")),
            '(' | ')' => rest.split_at(1),
            _ => {
                let mut ends = rest.char_indices().filter(|&(at, c)| {
                    c.is_whitespace() || "()".contains(c) || rest[at..].starts_with("//")
                });
                rest.split_at(ends.next().map_or(rest.len(), |(at, _)| at))
            }
        };
        words.push(word);
        rest = after.trim_start();
    }
    words
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_block_equals_its_lines(path in "[aé./ ()]{1,8}", comment in "[a\"`() ]{0,6}") {
            let block = format!("use(//{comment}\r\n\r\n\t\"{path}\"//{comment}\r\n)\r\n");
            prop_assume!(!["(", ")"].contains(&path.as_str()));
            let line = format!("use `{path}`");
            prop_assert_eq!(directives(&block), [Directive { verb: "use", arguments: vec![&path] }]);
            prop_assert_eq!(directives(&block), directives(&line));
        }
    }
}
