//! Go: `imports` turns text into import paths, and `resolve` turns those into files.

mod embed;
mod imports;
mod modules;
mod packages;
mod resolve;
#[cfg(test)]
mod tests;

pub(crate) use imports::scan;
pub(crate) use resolve::Resolver;
