//! The shadow tree of documents, the prompts that ask for them, and the models that answer.
//!
//! It knows nothing of the graph, the history or any door: the engine hands it the context.

pub mod prompt;
pub mod provider;
mod tree;

pub use tree::{
    ArtifactType, Changes, Document, Entry, Format, Listing, MAX_DOCUMENT_BYTES, Origin, Outcome,
    Recipe, SetAside, Tree, TreeError, Writer, content_hash,
};
