//! The project on disk: its root, its files, and what git says has changed.
//!
//! The repository is not trusted: no path leads out of the root and no read waits on a pipe. Git
//! is only ever asked, never made to write or fetch. This crate parses no source.

mod checkout;
pub mod config;
mod disk;
mod error;
mod excluded;
mod git;
mod ignores;
mod repository;
mod root;
pub mod scratch;
mod walk;

pub use checkout::Checkout;
pub use disk::stamp;
pub use error::RepoError;
pub use excluded::FOLDER_MARKERS;
pub use git::{Base, Churn, Git};
pub use root::{Root, resolve};
