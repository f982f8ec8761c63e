//! Taking a port, serving, and stopping without dropping an answer.

use std::io;
use std::net::Ipv4Addr;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::ListenerExt;
use knockon_engine::{Error, Result, Workspace};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::log::Log;
use super::watcher::Watcher;
use super::{Options, Server, router};

const USUAL_PORTS: RangeInclusive<u16> = 6170..=6179;
/// How long a stop waits for the requests under way.
const TO_FINISH: Duration = Duration::from_secs(30);
/// How long a generation that is then cancelled has to save the answers that have come.
const TO_SAVE: Duration = Duration::from_secs(5);
/// How long clients have to read their answers.
const TO_READ: Duration = Duration::from_secs(3);

/// Serves until told to stop. `announce` gets the server's origin once it takes connections.
pub fn serve(
    workspace: Workspace,
    options: Options,
    announce: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .max_blocking_threads(crate::workers::THREADS)
        .thread_stack_size(crate::STACK_BYTES)
        .enable_all()
        .build()
        .map_err(failed)?;
    let log = Log::start(options.token.clone()).map_err(failed)?;
    let served = runtime.block_on(run(Arc::new(workspace), options, &log, announce));
    runtime.shutdown_background();
    log.flush();
    served
}

async fn run(
    workspace: Arc<Workspace>,
    options: Options,
    log: &Log,
    announce: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    // Before the announcement, which a caller may answer with a signal at once.
    let mut stops = reasons_to_stop(options.until_stdin_closes).map_err(failed)?;
    let listener = bind(options.port, log).await?;
    let address = listener.local_addr().map_err(failed)?;
    let server = Arc::new(Server {
        watcher: Watcher::new(workspace.clone(), log.clone()),
        workspace,
        port: address.port(),
        token: options.token,
        log: log.clone(),
        generation: Default::default(),
        requests: watch::Sender::new(()),
        stopping: CancellationToken::new(),
        overdue: CancellationToken::new(),
        drained: CancellationToken::new(),
    });
    let url = format!("http://{address}");
    let access = if server.token.is_none() { ", with no token" } else { "" };
    log.line(format_args!("started at {url} for {}{access}", server.workspace.root().display()));
    announce(&url)?;

    // Small writes, such as events, would otherwise wait for an acknowledgement.
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    let serving = axum::serve(listener, router(&server))
        .with_graceful_shutdown(server.drained.clone().cancelled_owned());
    let serving = tokio::spawn(serving.into_future());

    log.line(format_args!("stopping: {}", stops.recv().await.unwrap_or_default()));
    server.stopping.cancel();
    let finish = async {
        let finished = tokio::time::timeout(TO_FINISH, server.requests.closed()).await;
        server.overdue.cancel();
        let _ = tokio::time::timeout(TO_SAVE, server.requests.closed()).await;
        server.drained.cancel();
        let _ = tokio::time::timeout(TO_READ, serving).await;
        finished.is_ok()
    };
    let finished = tokio::select! {
        finished = finish => finished,
        // Someone who presses Ctrl-C again does not want to wait.
        () = async { while stops.recv().await.is_some_and(|reason| reason != "SIGINT") {} } => false,
    };
    log.line(if finished { "stopped" } else { "stopped without waiting for every request" });
    Ok(())
}

async fn bind(named: Option<u16>, log: &Log) -> Result<TcpListener> {
    let (first, last) = named.map_or(USUAL_PORTS.into_inner(), |port| (port, port));
    let help = "name another with --port, or take any free one with --port 0";
    for port in first..=last {
        match TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await {
            Ok(listener) => {
                if port != first {
                    log.line(format_args!("port {first} is in use; took {port} instead"));
                }
                return Ok(listener);
            }
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => {}
            // Windows reserves ranges of ports, and says so in this way.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied && named.is_none() => {}
            Err(error) => {
                let message = format!("port {port} cannot be used: {error}");
                return Err(Error::new("PORT_UNUSABLE", message, help));
            }
        }
    }
    let message = match named {
        Some(port) => format!("port {port} is in use"),
        None => format!("ports {first} to {last} are all in use"),
    };
    Err(Error::new("PORT_IN_USE", message, help))
}

fn reasons_to_stop(until_stdin_closes: bool) -> io::Result<mpsc::UnboundedReceiver<&'static str>> {
    let (stop, stops) = mpsc::unbounded_channel();
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        [
            ("SIGINT", signal(SignalKind::interrupt())?),
            ("SIGTERM", signal(SignalKind::terminate())?),
        ]
    };
    #[cfg(windows)]
    let signals = [("SIGINT", tokio::signal::windows::ctrl_c()?)];
    for (name, mut signal) in signals {
        let stop = stop.clone();
        tokio::spawn(
            async move { while signal.recv().await.is_some() && stop.send(name).is_ok() {} },
        );
    }
    if until_stdin_closes {
        std::thread::Builder::new().spawn(move || {
            let _ = io::copy(&mut io::stdin(), &mut io::sink());
            let _ = stop.send("stdin closed");
        })?;
    }
    Ok(stops)
}

fn failed(error: io::Error) -> Error {
    Error::new(
        "SERVER_FAILED",
        format!("the server could not start: {error}"),
        "raise the limits on open files, threads and virtual memory",
    )
}
