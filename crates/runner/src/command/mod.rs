//! Command lines: what every runner uses to read one and to change it.

pub mod launch;
pub mod line;
pub mod narrow;
pub mod options;
pub mod request;
pub mod words;
