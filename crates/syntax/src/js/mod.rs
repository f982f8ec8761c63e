//! JavaScript and TypeScript, with the script blocks of Vue and Svelte, parsed by oxc.

mod blocks;
mod definitions;
mod effects;
mod erased;
mod flow;
pub mod manifest;
mod names;
mod outline;
mod parse;
mod state;
mod tokens;

pub use blocks::{Block, attribute, blocks};
use knockon_model::Language;
pub use names::{ALL, Binding, Import, JSX, Mention, Names, Place, exported};
pub(crate) use outline::outline;
use oxc_ast::ast::Program;
pub use parse::{STACK, parse};
pub use state::{State, Value, Variable};
pub use tokens::{Token, code};

use crate::Flow;

/// `None` for a file that does not parse, and for a component, whose template is code too.
pub fn names(path: &str, bytes: &[u8]) -> Option<Names> {
    read_module(path, crate::text(bytes)?, names::read)
}

/// `None` as for [`names`].
pub fn state(path: &str, source: &str) -> Option<State> {
    read_module(path, source, |program| state::read(program, path))
}

pub(crate) fn flow(path: &str, source: &str) -> Option<Flow> {
    read_module(path, source, flow::read)
}

fn read_module<T: Send>(
    path: &str,
    source: &str,
    read: impl FnOnce(&Program<'_>) -> T + Send,
) -> Option<T> {
    matches!(Language::of(path)?, Language::JavaScript | Language::TypeScript).then_some(())?;
    parse::on_a_deep_stack(|| parse(blocks(path, source).first()?, read))
}
