//! The credentials in a command line. They are also in its children's, often under no name.

use knockon_secrets::is_secret_name;

pub fn in_line(line: &[String]) -> Vec<String> {
    // A shell's script is a command line within an argument.
    let scripts = line.iter().filter(|arg| arg.contains(' ')).filter_map(|arg| shlex::split(arg));
    let mut secrets = named(line);
    secrets.extend(scripts.flat_map(|words| named(&words)));
    secrets
}

fn named(words: &[String]) -> Vec<String> {
    let is_name = |name: &str| !name.contains([' ', '/', '=']) && is_secret_name(name);
    let apart = words.windows(2).filter_map(|pair| {
        (pair[0].starts_with('-') && !pair[1].starts_with('-') && is_name(&pair[0]))
            .then_some(pair[1].as_str())
    });
    let joined = words.iter().filter_map(|word| {
        let (name, value) = word.split_once(['=', ':'])?;
        // As in `--env=TOKEN=a` and `--header=Authorization: a`.
        let inner = value.split_once(['=', ':']).filter(|_| name.starts_with('-'));
        [(name, value)].into_iter().chain(inner).find(|(name, _)| is_name(name)).map(|pair| pair.1)
    });
    let values = apart.chain(joined).map(str::trim);
    let values = values.map(|value| value.strip_prefix("Bearer ").unwrap_or(value));
    values.filter(|value| !value.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::super::command::words;
    use super::*;

    #[test]
    fn values_with_secret_names_are_found() {
        let line = "a --token one --api-key=two -e DB_PASSWORD=three --env=A_TOKEN=four --port 1 \
                    -H 'Authorization: Bearer five' -c 'b --password six' --no-token --verbose";
        let mut found = in_line(&words(line));
        found.sort();
        assert_eq!(found, ["five", "four", "one", "six", "three", "two"]);
    }
}
