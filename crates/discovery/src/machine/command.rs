//! What a command line runs in the end, once its launchers and its interpreter are set aside.

use std::iter::repeat;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SubjectKind {
    #[default]
    Program,
    Package,
    Script,
    Module,
    Image,
    /// Code in the command line itself, such as a shell's pipeline.
    Inline,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    pub kind: SubjectKind,
    pub subject: String,
    pub args: Vec<String>,
    /// The folder that a launcher moves to.
    pub folder: Option<String>,
    /// Its process is there to start another.
    pub launches: bool,
}

/// The launchers, each a program with its subcommand, by what they are given.
const RUNNERS: [(SubjectKind, &str); 3] = [
    (
        SubjectKind::Package,
        "npx, npx-cli.js, pnpx, bunx, uvx, npm exec, pnpm dlx, pnpm exec, yarn dlx, \
        bun x, pipx run, uv tool run, uv tool uvx, go run",
    ),
    (SubjectKind::Module, "npm run, npm start"),
    // Claude Desktop on macOS starts each server through `disclaimer`.
    (
        SubjectKind::Program,
        "uv run, poetry run, pipenv run, bundle exec, env, exec, nohup, sudo, disclaimer",
    ),
];
const RUNNER_VALUES: &str = "-p --package --from --with --with-editable --with-requirements \
    --python --directory --project --index --index-url --default-index --extra-index-url --extra \
    --group --env-file --spec --registry --prefix --cache -u -C";
const INTERPRETERS: &str = "node nodejs bun deno tsx ts-node python pythonw py pypy ruby php perl \
    java dotnet";
const INTERPRETER_VALUES: &str = "-r --require --import --loader --env-file --config -W -X -cp \
    -classpath";
const SHELLS: &str = "sh bash dash zsh ksh ash fish cmd powershell pwsh";
const ENGINES: &str = "docker podman nerdctl";
/// The options of `docker run` are too many to list, and nearly all of the others take a value.
const ENGINE_SWITCHES: &str = "--rm --init --interactive --tty --detach --privileged --read-only \
    --publish-all --quiet --no-healthcheck --oom-kill-disable --sig-proxy --replace";
const MAX_LAUNCHERS: usize = 8;

impl Command {
    pub fn parse(line: &[String]) -> Option<Self> {
        let mut command = Self::default();
        command.become_the(SubjectKind::Program, &untitled(line))?;
        for _ in 0..MAX_LAUNCHERS {
            if command.step_in().is_none() {
                break;
            }
        }
        if command.kind == SubjectKind::Program && command.subject.ends_with(".py") {
            command.kind = SubjectKind::Script;
        }
        Some(command)
    }

    fn step_in(&mut self) -> Option<()> {
        if matches!(self.kind, SubjectKind::Image | SubjectKind::Inline) {
            return None;
        }
        let (name, args) = (program(&self.subject), self.args.clone());
        if is_among(SHELLS, &name) {
            self.step_into_shell(&args)?;
        } else if is_among(ENGINES, &name) {
            let run = args.iter().position(|arg| arg == "run")?;
            let image = after_options(&args[run + 1..], engine_takes_value);
            self.become_the(SubjectKind::Image, image)?;
        } else if let Some((kind, rest)) = given_to_runner(&name, &args) {
            let options = &args[..args.len() - rest.len()];
            if let Some(folder) = value_of("--directory", options) {
                self.folder = Some(folder.to_owned());
            }
            self.launches = true;
            self.become_the(kind, rest)?;
        } else if is_among(INTERPRETERS, name.trim_end_matches(|c| matches!(c, '0'..='9' | '.'))) {
            return self.step_into_interpreter(&args);
        } else {
            return None;
        }
        self.launches = true;
        Some(())
    }

    fn step_into_shell(&mut self, args: &[String]) -> Option<()> {
        let rest = after_options(args, |option| option == "-o" || option == "-ExecutionPolicy");
        let options = &args[..args.len() - rest.len()];
        let is_dash_c = |option: &String| !option.starts_with("--") && option.ends_with('c');
        let windows = |arg: &String| is_among("/c -command", &arg.to_ascii_lowercase());
        let words = match args.iter().position(windows).map(|at| &args[at + 1..]) {
            Some([text]) => text.split_whitespace().map(|w| w.replace('"', "")).collect(),
            Some(words) => words.to_vec(),
            None if options.iter().any(is_dash_c) => {
                let text = rest.first()?;
                match shlex::split(text).filter(|_| !text.contains(['|', '\n'])) {
                    Some(words) if !words.iter().any(|word| word == "&") => words,
                    _ => return self.become_the(SubjectKind::Inline, rest),
                }
            }
            None => return self.become_the(SubjectKind::Script, rest),
        };
        if let [cd, folder, ..] = words.as_slice()
            && cd == "cd"
        {
            self.folder = Some(folder.trim_end_matches(';').to_owned());
        }
        let last = words.rsplit(|word| word == "&&" || word.ends_with(';')).next()?;
        let redirects = |word: &String| word.trim_start_matches(['1', '2']).starts_with(['<', '>']);
        let last = last.split(redirects).next()?;
        self.become_the(SubjectKind::Program, without_assignments(last))
    }

    fn step_into_interpreter(&mut self, args: &[String]) -> Option<()> {
        let takes_value = |option: &str| is_among(INTERPRETER_VALUES, option);
        let rest = after_options(args, takes_value);
        match (args[..args.len() - rest.len()].last().map(String::as_str), rest) {
            (Some("-m"), _) => self.become_the(SubjectKind::Module, rest),
            (Some("-c" | "-e" | "--eval"), _) => self.become_the(SubjectKind::Inline, rest),
            (_, [run, rest @ ..]) if run == "run" => {
                self.become_the(SubjectKind::Script, after_options(rest, takes_value))
            }
            _ => self.become_the(SubjectKind::Script, rest),
        }
    }

    fn become_the(&mut self, kind: SubjectKind, line: &[String]) -> Option<()> {
        let (subject, args) = line.split_first()?;
        (self.kind, self.subject, self.args) = (kind, subject.clone(), args.to_vec());
        Some(())
    }
}

/// npm, and Electron on Linux, replace their arguments with a title that holds them all in one.
pub fn untitled(line: &[String]) -> Vec<String> {
    match line {
        [title, rest @ ..] if title.starts_with("npm ") && rest.iter().all(String::is_empty) => {
            title.split_whitespace().map(str::to_owned).collect()
        }
        [title] if let Some(at) = title.find(" --") => [&title[..at]]
            .into_iter()
            .chain(title[at..].split_whitespace())
            .map(Into::into)
            .collect(),
        _ => line.to_vec(),
    }
}

/// A program's name, alike on each system. A login shell has a dash before it.
pub fn program(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    let bare = [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending));
    bare.unwrap_or(&name).trim_start_matches('-').to_owned()
}

/// A package without its `@1.2` or `==1.2`.
pub fn unversioned(package: &str) -> &str {
    let version = package.match_indices(['@', '=']).find(|(at, _)| *at > 0);
    version.map_or(package, |(at, _)| &package[..at])
}

pub fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

pub fn is_shell(name: &str) -> bool {
    is_among(SHELLS, name)
}

pub fn value_of<'a>(option: &str, args: &'a [String]) -> Option<&'a str> {
    args.iter().enumerate().find_map(|(at, arg)| match arg.strip_prefix(option)? {
        "" => args.get(at + 1).map(String::as_str),
        joined => joined.strip_prefix('='),
    })
}

pub fn after_options(mut args: &[String], takes_value: impl Fn(&str) -> bool) -> &[String] {
    while let [option, rest @ ..] = args
        && option.starts_with('-')
    {
        if option == "--" {
            return rest;
        }
        args = if takes_value(option) { rest.get(1..).unwrap_or_default() } else { rest };
    }
    args
}

fn given_to_runner<'a>(name: &str, args: &'a [String]) -> Option<(SubjectKind, &'a [String])> {
    let operands = |args| after_options(args, |option| is_among(RUNNER_VALUES, option));
    let mut runners = RUNNERS.iter().flat_map(|&(kind, all)| all.split(", ").zip(repeat(kind)));
    runners.find_map(|(runner, kind)| {
        let mut words = runner.split(' ');
        words.next().filter(|program| *program == name)?;
        let rest = words.try_fold(operands(args), |rest, word| {
            rest.split_first().filter(|(first, _)| *first == word).map(|(_, rest)| operands(rest))
        })?;
        Some((kind, if kind == SubjectKind::Program { without_assignments(rest) } else { rest }))
    })
}

fn without_assignments(words: &[String]) -> &[String] {
    &words[words.iter().take_while(|word| word.contains('=')).count()..]
}

fn engine_takes_value(option: &str) -> bool {
    if option.starts_with("--") {
        !option.contains('=') && !is_among(ENGINE_SWITCHES, option)
    } else {
        option[1..].trim_start_matches(['i', 't', 'd', 'P', 'q']).len() == 1
    }
}

#[cfg(test)]
pub fn words(line: &str) -> Vec<String> {
    shlex::split(line).unwrap()
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn launchers_and_interpreters_are_set_aside() {
        for (line, kind, core) in [
            ("npx -y @a/b@1 --port 1", SubjectKind::Package, "@a/b@1 --port 1"),
            ("'npm exec @a/b x' '' ''", SubjectKind::Package, "@a/b x"),
            ("node /usr/bin/npx --yes tsx a.ts", SubjectKind::Script, "a.ts"),
            ("uv tool uvx --from x tool -v", SubjectKind::Package, "tool -v"),
            ("uv --directory /a run server.py", SubjectKind::Script, "server.py"),
            ("bash -lc 'cd /a && K=1 exec python3.12 -u -m a.b 2>log'", SubjectKind::Module, "a.b"),
            (r"'C:\Windows\CMD.EXE' /d /s /c npx.cmd -y a", SubjectKind::Package, "a"),
            ("docker run -i --rm -e K -v a:b --pull=never mcp/a x", SubjectKind::Image, "mcp/a x"),
            ("deno run -A main.ts", SubjectKind::Script, "main.ts"),
            ("java -Xmx1g -jar a.jar", SubjectKind::Script, "a.jar"),
            ("sh -c 'a | b'", SubjectKind::Inline, "'a | b'"),
            ("docker ps", SubjectKind::Program, "docker ps"),
        ] {
            let command = Command::parse(&words(line)).unwrap();
            let parsed = [vec![command.subject], command.args].concat();
            assert_eq!((command.kind, parsed), (kind, words(core)), "{line}");
        }
    }
}
