//! The `knockon` binary: the doors onto the engine's operations.
//!
//! It translates arguments in and answers out, and decides nothing. No other crate knows clap,
//! rmcp or axum.

mod cli;
mod http;
mod mcp;
mod terminal;
mod workers;

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Parsers recurse on nested source. A stack takes memory only as far as it is used.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    if let Some(status) = knockon_engine::ops::run::run_as_wrapper() {
        return status;
    }
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global();
    let main = pool
        .map_err(std::io::Error::other)
        .and_then(|()| std::thread::Builder::new().stack_size(STACK_BYTES).spawn(cli::main));
    match main {
        // The panic's own message has been printed.
        Ok(main) => main.join().unwrap_or(ExitCode::from(cli::COULD_NOT)),
        Err(error) => {
            eprintln!(
                "error: no thread could be started: {error}\n  help: raise the limit on threads or virtual memory"
            );
            ExitCode::from(cli::COULD_NOT)
        }
    }
}
