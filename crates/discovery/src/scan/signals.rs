//! Turns the signals that end a process into the dropping of a future, which kills its children.

use std::io;

use super::ScanError;

pub fn until_interrupted(work: impl Future<Output = ()>) -> Result<(), ScanError> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        tokio::select! {
            // The handlers must be in place before the first child starts.
            biased;
            signal = interruption() => Err(signal.map_or_else(Into::into, |()| ScanError::Interrupted)),
            () = work => Ok(()),
        }
    });
    // The lookup of a name cannot be cancelled, and must not hold up the report.
    runtime.shutdown_background();
    outcome
}

#[cfg(unix)]
async fn interruption() -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let kinds = [
        SignalKind::interrupt(),
        SignalKind::terminate(),
        SignalKind::hangup(),
        SignalKind::quit(),
    ];
    let mut signals = kinds.into_iter().map(signal).collect::<io::Result<Vec<_>>>()?;
    futures_util::future::select_all(signals.iter_mut().map(|it| Box::pin(it.recv()))).await;
    Ok(())
}

/// However else the process ends, its job objects take the children with it.
#[cfg(not(unix))]
async fn interruption() -> io::Result<()> {
    tokio::signal::ctrl_c().await
}
