//! The crate against real folders and real git.

mod base;
mod changes;
mod ci;
mod project;
mod root;
mod settings;
mod walk;
