//! Python's own tracebacks, and pytest's long, short and line styles.

use super::{Call, Thrown, Trace, above, folders, is_number};
use crate::clean::CUT;

const CHAINS: [&str; 2] = [
    "The above exception was the direct cause of the following exception:",
    "During handling of the above exception, another exception occurred:",
];

pub(super) fn parse(text: &str) -> Trace<'_> {
    let lines: Vec<&str> = text.lines().filter(|line| *line != CUT.trim()).collect();
    let mut trace = Trace::default();
    // The error that failed the test is printed last, below its causes.
    for (age, lines) in lines.rsplit(|line| CHAINS.contains(line)).enumerate() {
        let (thrown, stack) = exception(lines);
        if age == 0 {
            trace.thrown = thrown;
        }
        trace.stacks.push(stack);
    }
    if let Some(thrown) = trace.thrown.as_mut().filter(|thrown| thrown.kind == "DocTestFailure") {
        let listing = above(text, |line| line.ends_with(": DocTestFailure"));
        let example = above(listing, |line| line.starts_with("Expected")).rfind(">>> ");
        thrown.message = listing[example.unwrap_or(0)..].into();
    }
    trace
}

type Exception<'a> = (Option<Thrown<'a>>, Vec<Call<'a>>);

fn exception<'a>(lines: &[&'a str]) -> Exception<'a> {
    let mut filled = lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
    if filled.next().is_some_and(|line| line.starts_with("+ Exception Group Traceback")) {
        return group(lines);
    }
    let (thrown, stack) = pytest(lines);
    match thrown.as_ref().map(|thrown| thrown.kind) {
        // A doctest's line comes last, below the traceback of what it called.
        Some("UnexpectedException") => {
            let end = lines.iter().rposition(|line| pytest_place(line).is_some());
            let (inner, calls) = native(&lines[..end.unwrap_or(0)]);
            let calls = calls.into_iter().skip_while(|call| !call.file.starts_with("<doctest"));
            (inner.or(thrown), stack.into_iter().chain(calls).collect())
        }
        _ if !stack.is_empty() => (thrown, stack),
        _ => Some(native(lines)).filter(|(_, calls)| !calls.is_empty()).unwrap_or((thrown, stack)),
    }
}

/// Follows an exception group down to its first member, which is what has to be mended.
fn group<'a>(lines: &[&'a str]) -> Exception<'a> {
    let lines = lines.iter().map(|line| line.trim_start());
    let first_member: Vec<&str> = lines
        .take_while(|line| !line.starts_with("+--"))
        .map(|line| line.strip_prefix("| ").unwrap_or(line.trim_start_matches('|')))
        .collect();
    let (mut thrown, mut stack) = (None, Vec::new());
    for level in first_member.split(|line| line.starts_with("+-+-")) {
        let last = level.rsplit(|line| CHAINS.contains(line)).next().unwrap_or_default();
        let (inner, calls) = native(last);
        // A member that was never raised has no frames.
        thrown = inner.or_else(|| described(last)).or(thrown);
        stack.extend(calls);
    }
    (thrown, stack)
}

fn native<'a>(lines: &[&'a str]) -> Exception<'a> {
    let start = lines.iter().position(|line| native_call(line).is_some());
    let Some(lines) = start.map(|start| &lines[start..]) else { return (None, Vec::new()) };
    // Frames and their source are indented further than the error below them.
    let margin = indent(lines[0]).max(1);
    let end = lines.iter().position(|line| !line.trim().is_empty() && indent(line) < margin);
    let (calls, error) = lines.split_at(end.unwrap_or(lines.len()));
    (described(error), calls.iter().filter_map(|line| native_call(line)).collect())
}

/// `File "x.py", line 3, in f`; a syntax error names no function.
fn native_call(line: &str) -> Option<Call<'_>> {
    let (file, rest) = line.trim().strip_prefix("File \"")?.split_once("\", line ")?;
    let (number, function) = rest.split_once(", in ").map_or((rest, None), |(n, f)| (n, Some(f)));
    Call::new(file, number, function, is_library(file))
}

fn pytest<'a>(lines: &[&'a str]) -> Exception<'a> {
    let mut stack = Vec::new();
    let mut marked: Vec<&str> = Vec::new();
    let mut defined = None;
    let mut note = "";
    for &line in lines {
        if let Some(rest) = line.strip_prefix("E   ").or((line.trim_end() == "E").then_some("")) {
            marked.push(rest);
        } else if let Some((file, number, rest)) = pytest_place(line) {
            // The short style names the function; the long style has listed its source above.
            let named = rest.strip_prefix("in ");
            stack.extend(Call::new(file, number, named.or(defined.take()), is_library(file)));
            note = if named.is_some() { "" } else { rest };
        } else if line.starts_with("_ _ _") {
            defined = None;
        } else if defined.is_none() {
            defined = defined_function(line);
        }
    }
    let margin = marked.iter().filter(|line| !line.trim().is_empty()).map(|l| indent(l)).min();
    for line in &mut marked {
        *line = line.get(margin.unwrap_or(0)..).unwrap_or_default();
    }
    if marked.first().is_some_and(|line| native_call(line).is_some()) {
        let (syntax_error, calls) = native(&marked);
        stack.extend(calls);
        return (syntax_error, stack);
    }
    let noted = (!note.is_empty()).then(|| Thrown::read(note));
    let thrown = match (described(&marked), noted) {
        (Some(thrown), Some(noted)) if thrown.kind.is_empty() => {
            Some(Thrown { kind: noted.kind, ..thrown })
        }
        (thrown, noted) => thrown.or(noted),
    };
    (thrown, stack)
}

/// The parts of `x.py:3: in f`, `x.py:3: KeyError`, `x.py:3:` or `x.py:3: KeyError: 'a'`.
fn pytest_place(line: &str) -> Option<(&str, &str, &str)> {
    if line.starts_with([' ', '\t', '>']) {
        return None;
    }
    let (place, rest) = line.split_once(": ").or_else(|| Some((line.strip_suffix(':')?, "")))?;
    let (file, number) = place.rsplit_once(':').filter(|(_, number)| is_number(number))?;
    let rest = rest.trim();
    let is_python = file.ends_with(".py")
        || file.starts_with('<')
        || rest.starts_with("in ")
        || matches!(rest, "DocTestFailure" | "UnexpectedException");
    // The second test keeps out the arguments and locals that pytest lists.
    (is_python && !file.contains(" = ")).then_some((file, number, rest))
}

fn defined_function(line: &str) -> Option<&str> {
    let code = line.trim_start_matches(['>', ' ']);
    let name = code.strip_prefix("async ").unwrap_or(code).strip_prefix("def ")?;
    name.split(['(', '[']).next()
}

/// The error whose type and message are on `lines`.
fn described<'a>(lines: &[&'a str]) -> Option<Thrown<'a>> {
    let (first, rest) = lines.split_first()?;
    let mut thrown = Thrown::read(first.trim());
    for line in rest {
        thrown.message.to_mut().extend(["\n", line]);
    }
    Some(thrown)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

pub(super) fn is_installed(file: &str) -> bool {
    folders(file).any(|folder| matches!(folder, "site-packages" | "dist-packages"))
}

fn is_library(file: &str) -> bool {
    let is_interpreter = |folder: &str| {
        let folder = folder.to_ascii_lowercase();
        let version = folder.strip_prefix("python").or(folder.strip_prefix("pypy"));
        version.is_some_and(|version| version.starts_with(['2', '3']))
    };
    let mut pairs = folders(file).zip(folders(file).skip(1));
    file.starts_with('<')
        // The project itself may be what is installed, which the path matcher can tell.
        || !is_installed(file) && pairs.any(|(folder, parent)| {
            matches!(parent, "lib" | "lib64") && is_interpreter(folder)
                // Windows: `Python312\Lib`, `3.12.1\x64\Lib` or `cpython-3.12…\Lib`.
                || folder == "Lib"
                    && (is_interpreter(parent)
                        || matches!(parent, "x64" | "x86" | "arm64")
                        || parent.starts_with("cpython-"))
        })
}
