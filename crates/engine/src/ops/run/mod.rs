//! Running tests and recording what they report. For the command line alone.
//!
//! [`plan`] gives the jobs. Each is made an [`Execution`] in some tree and run there, its
//! [`outcome`] is read, and only [`record`] writes to the history. The steps are apart, too, so that
//! nothing else writes to the terminal while the command has it.

pub(crate) mod advice;
mod answer;
mod content;
mod execute;
pub(crate) mod experiment;
mod job;
mod origin;
mod outcome;
mod plan;
mod record;
mod unmeasured;

pub use answer::{Ran, Runs};
pub use content::Content;
pub use execute::Execution;
pub use execute::exit::Exit;
pub use execute::process::Finished;
pub use execute::signals::{Cutoff, Signals};
pub use job::{Job, RunInput, Share};
pub use knockon_runner::run_as_wrapper;
pub use outcome::{RunOutcome, outcome};
pub use plan::plan;
pub use plan::queue::Jobs;
pub use record::record;
pub use unmeasured::{Doubt, adapt};
