//! Finds the edits that make a test fail, by asking how it fares with some of them undone.

mod align;
mod edits;
mod needs;
mod order;
mod search;
mod spectrum;

pub use edits::{EditId, Edits, FilePair, Undone};
pub use order::{Usage, likeliest_first};
pub use search::{Conclusion, Observation, Question, Stopped, search};
