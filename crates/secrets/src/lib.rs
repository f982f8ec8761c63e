//! Takes secrets out of what knockon stores, shows or sends: text, tracebacks and test ids.
//!
//! This crate finds secrets. Its callers decide which text must be free of them.

mod masked_ids;
mod redact;
mod variables;

pub use masked_ids::{IdMasker, is_masked, is_ordinary};
pub use redact::{
    is_secret_name, named_literals, redact, redact_by_line, redact_prose, redact_source,
};
pub use variables::{drop_variables, listed_strings};
