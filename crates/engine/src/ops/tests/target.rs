//! The code that a user names: a file, a line of one, or a function.

use knockon_model::text::{holds_name, shortened};
use knockon_model::{Files, Language, Outline, RepoPath, Span};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Call, Error, Result};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Target {
    pub path: RepoPath,
    /// Null for a whole file.
    pub line: Option<u32>,
    pub function: Option<String>,
    /// The lines whose running counts.
    #[serde(skip)]
    pub(super) span: Span,
    /// It runs as its module loads, or is no code, so any test that loads the file may use it.
    #[serde(skip)]
    pub(super) is_outside_functions: bool,
}

/// A function's name may fit several.
pub(super) fn find(call: Call<'_>, files: &dyn Files, typed: &str) -> Result<Vec<Target>> {
    let typed = typed.trim();
    let file = |typed: &str| call.path(typed).ok().filter(|path| files.tree().id(path).is_some());
    if let Some(path) = file(typed) {
        let span = Span { first: 1, last: knockon_model::MAX_LINE };
        return Ok(vec![Target {
            path,
            line: None,
            function: None,
            span,
            is_outside_functions: false,
        }]);
    }
    let within = typed
        .match_indices(':')
        .find_map(|(at, _)| Some((file(&typed[..at])?, typed[at..].trim_start_matches(':'))));
    let found = match within {
        Some((path, rest)) if rest.starts_with(|it: char| it.is_ascii_digit() || it == '-') => {
            return Ok(vec![line(files, path, rest)?]);
        }
        Some((path, name)) => functions(files, &path, name),
        None => {
            let sources =
                files.tree().paths().par_iter().filter(|path| Language::of(path).is_some());
            sources.flat_map_iter(|path| functions(files, path, typed)).collect()
        }
    };
    if found.is_empty() {
        return Err(Error::new(
            "TARGET_NOT_FOUND",
            format!("no file or function of the project is named `{}`", shortened(typed, 200)),
            "give a path such as src/cart.py, a line such as src/cart.py:22, or a name such as Cart.total",
        ));
    }
    Ok(found)
}

/// A column may follow the number, as in a compiler's message.
fn line(files: &dyn Files, path: RepoPath, typed: &str) -> Result<Target> {
    let text = files.text(&path).unwrap_or_default();
    let (number, length) =
        (typed.split(':').next().unwrap_or_default(), text.lines().count() as u32);
    let Some(line) = number.parse().ok().filter(|it| (1..=length).contains(it)) else {
        let message = format!("{path} has no line {}", shortened(number, 20));
        return Err(Error::invalid_arguments(message, format!("give a number from 1 to {length}")));
    };
    let outline = knockon_syntax::outline(&path, &text).unwrap_or_default();
    let function = outline.function_at(line);
    let span = match function {
        Some(function) => statement_at(&outline, line)
            .filter(|it| it.first >= function.body.first)
            .unwrap_or(function.body),
        None => Span { first: line, last: line },
    };
    let (function, is_outside_functions) = (function.map(|it| it.name.clone()), function.is_none());
    Ok(Target { path, line: Some(line), function, span, is_outside_functions })
}

fn statement_at(outline: &Outline, line: u32) -> Option<Span> {
    outline.statements.iter().rfind(|it| it.contains(line)).copied()
}

fn functions(files: &dyn Files, path: &RepoPath, typed: &str) -> Vec<Target> {
    let name = typed.trim_end_matches("()").replace("::", ".");
    let own = name.rsplit('.').next().unwrap_or_default();
    let text = files.text(path).filter(|text| !own.is_empty() && holds_name(text, own));
    let outline = text.and_then(|text| knockon_syntax::outline(path, &text)).unwrap_or_default();
    // A module's path may stand before the name, as in `shop.cart.total`.
    let module = path.rsplit_once('.').map_or("", |(stem, _)| stem).replace('/', ".");
    let is_named = |it: &knockon_model::Function| {
        format!(".{module}.{}", it.name.replace("::", ".")).ends_with(&format!(".{name}"))
    };
    let target = |it: knockon_model::Function| Target {
        path: path.clone(),
        line: Some(it.span.first),
        function: Some(it.name),
        span: it.body,
        is_outside_functions: false,
    };
    outline.functions.into_iter().filter(is_named).map(target).collect()
}
