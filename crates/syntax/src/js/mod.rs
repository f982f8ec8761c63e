//! JavaScript and TypeScript, with the script blocks of Vue and Svelte, parsed by oxc.

mod blocks;
mod outline;
mod parse;
mod tokens;

pub use blocks::{Block, attribute, blocks};
pub(crate) use outline::outline;
pub use parse::{STACK, parse};
pub use tokens::{Token, code};
