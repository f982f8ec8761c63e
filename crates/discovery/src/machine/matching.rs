//! Whether what runs is what a file declares.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::path::{Path, PathBuf};

use url::{Host, Url};

use super::command::{Command, SubjectKind, program, unversioned};
use super::{Container, Instance};
use crate::Launch;

impl Instance {
    /// Whether starting `launch` gives this process or container.
    pub fn runs(&self, launch: &Launch) -> bool {
        let line = [std::slice::from_ref(&launch.command), &launch.args].concat();
        let Some(declared) = Command::parse(&line) else { return false };
        if let Some(container) = &self.container {
            let inside = self.command_lines.last().map(Vec::as_slice).unwrap_or_default();
            return is_container_of(&declared, container, inside);
        }
        let mut folder = launch.cwd.clone().unwrap_or_default();
        folder.extend(&declared.folder);

        self.command_lines.iter().filter_map(|line| Command::parse(line)).any(|seen| {
            // npm's title loses where one argument ends, and the table has no empty ones.
            pieces(&declared.args).eq(pieces(&seen.args))
                && is_same_subject(&declared, &folder, &seen, self.cwd.as_deref())
        })
    }

    /// Whether `url` leads to one of its sockets.
    pub fn serves(&self, url: &str) -> bool {
        let Ok(url) = Url::parse(url) else { return false };
        let ip: IpAddr = match url.host() {
            Some(Host::Domain("localhost")) => Ipv4Addr::LOCALHOST.into(),
            Some(Host::Ipv4(ip)) => ip.into(),
            Some(Host::Ipv6(ip)) => ip.to_canonical(),
            _ => return false,
        };
        let is_localhost = |ip: IpAddr| {
            ip.is_unspecified() || ip == Ipv4Addr::LOCALHOST || ip == Ipv6Addr::LOCALHOST
        };
        self.sockets.iter().any(|socket| {
            let bound = socket.ip().to_canonical();
            url.port_or_known_default() == Some(socket.port())
                && (bound == ip
                    || is_localhost(bound) && is_localhost(ip)
                    || bound.is_unspecified() && ip.is_loopback())
        })
    }
}

/// `inside` is the container's own command line: its image's entry point, then the arguments.
pub fn is_container_of(run: &Command, container: &Container, inside: &[String]) -> bool {
    run.kind == SubjectKind::Image
        && short_image(&run.subject) == short_image(&container.image)
        && inside.ends_with(&run.args)
}

fn short_image(image: &str) -> &str {
    let registries = ["docker.io/", "library/", "localhost/"].iter();
    let short = registries.fold(image, |image, start| image.strip_prefix(start).unwrap_or(image));
    short.strip_suffix(":latest").unwrap_or(short)
}

fn pieces(args: &[String]) -> impl Iterator<Item = &str> {
    args.iter().flat_map(|arg| arg.split_whitespace())
}

fn is_same_subject(declared: &Command, folder: &Path, seen: &Command, cwd: Option<&Path>) -> bool {
    let (wanted, running) = (declared.subject.as_str(), seen.subject.as_str());
    match declared.kind {
        SubjectKind::Inline | SubjectKind::Module => {
            declared.kind == seen.kind && wanted.trim() == running.trim()
        }
        SubjectKind::Image => {
            seen.kind == SubjectKind::Image && short_image(wanted) == short_image(running)
        }
        SubjectKind::Package => {
            seen.kind == SubjectKind::Package
                && (wanted == running
                    || unversioned(wanted) == running
                    || wanted == unversioned(running))
        }
        SubjectKind::Program if !wanted.contains(['/', '\\']) => {
            matches!(seen.kind, SubjectKind::Program | SubjectKind::Script)
                && program(wanted) == program(running)
        }
        SubjectKind::Program | SubjectKind::Script => {
            let wanted = folder.join(wanted);
            let running = cwd.unwrap_or(Path::new("")).join(running);
            if wanted.is_absolute() && running.is_absolute() {
                real(&wanted) == real(&running)
            } else {
                let (wanted, running) = (undotted(&wanted), undotted(&running));
                running.ends_with(&wanted) || wanted.ends_with(&running)
            }
        }
    }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| undotted(path))
}

fn undotted(path: &Path) -> PathBuf {
    path.iter().filter(|step| *step != ".").collect()
}

#[cfg(test)]
mod tests {
    use super::super::command::words;
    use super::*;

    fn launch(line: &str) -> Launch {
        let mut args = words(line);
        Launch { command: args.remove(0), args, ..Launch::default() }
    }

    #[test]
    #[cfg(unix)]
    fn a_declaration_matches_what_it_starts() {
        for (declared, seen, is_match) in [
            ("npx -y @a/b@latest 'x y'", "npm exec @a/b@latest x y", true),
            ("npx -y @a/b@1", "npm exec @a/b@2", false),
            ("npx -y @a/b /one", "npm exec @a/b /two", false),
            ("uvx notes", "/bin/uv tool uvx notes", true),
            ("notes -v", "/v/bin/python3 /v/bin/notes -v", true),
            ("sh -c 'exec node ./a.js'", "node a.js", true),
            ("python /srv/one/a.py", "python3 a.py", true),
            ("uv --directory /srv/one run a.py", "python3 a.py", true),
            ("uv --directory /srv/two run a.py", "python3 a.py", false),
            ("node /srv/two/index.js", "node /srv/one/index.js", false),
            ("python -m a", "python -m b", false),
            ("docker run -i mcp/a", "docker run -i mcp/b", false),
        ] {
            let (command_lines, cwd) = (vec![words(seen)], Some("/srv/one".into()));
            let instance = Instance { command_lines, cwd, ..Instance::default() };
            assert_eq!(instance.runs(&launch(declared)), is_match, "{declared} and {seen}");
        }
    }

    #[test]
    fn the_names_of_loopback_are_alike() {
        for (url, socket, is_match) in [
            ("http://LOCALHOST:1/mcp", "[::]:1", true),
            ("http://[::1]:1", "127.0.0.1:1", true),
            ("http://127.0.0.2:1", "0.0.0.0:1", true),
            ("http://127.0.0.2:1", "127.0.0.1:1", false),
            ("https://localhost/", "127.0.0.1:443", true),
            ("http://localhost:2", "127.0.0.1:1", false),
            ("http://localhost:1", "192.0.2.1:1", false),
            ("http://192.0.2.1:1", "0.0.0.0:1", false),
            ("http://localhost.example:1", "0.0.0.0:1", false),
        ] {
            let instance =
                Instance { sockets: vec![socket.parse().unwrap()], ..Instance::default() };
            assert_eq!(instance.serves(url), is_match, "{url} and {socket}");
        }
    }
}
