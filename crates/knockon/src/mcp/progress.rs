//! Telling a client how far its call has come, and hearing when it gives up.

use std::time::Duration;

use knockon_engine::{Error, Result};
use knockon_model::Progress;
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::time::{Instant, sleep};

/// A call that is quicker than this sends nothing.
const LOOK_EVERY: Duration = Duration::from_millis(200);
/// Clients restart their time-out on each notification, and a model can be silent for minutes.
const REPEAT_EVERY: Duration = Duration::from_secs(5);

/// Awaits `work`, and drops it if the client cancels.
pub async fn follow<T>(
    context: &RequestContext<RoleServer>,
    progress: &Progress,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    tokio::select! {
        biased;
        () = context.ct.cancelled() => Err(Error::cancelled()),
        done = work => done,
        never = report(context, progress) => never,
    }
}

/// Never ends.
async fn report<T>(context: &RequestContext<RoleServer>, progress: &Progress) -> T {
    let Some(token) = context.meta.get_progress_token() else {
        return std::future::pending().await;
    };
    // The protocol's number must rise, while each stage counts from 0. So it counts notifications.
    let (mut sent, mut said, mut said_at) = (0.0, String::new(), Instant::now());
    loop {
        sleep(LOOK_EVERY).await;
        let message = match progress.now() {
            (stage, _, 0) => stage.to_owned(),
            (stage, done, total) => format!("{stage}: {done} of {total}"),
        };
        if message != said || said_at.elapsed() >= REPEAT_EVERY {
            (sent, said, said_at) = (sent + 1.0, message, Instant::now());
            let note = ProgressNotificationParam::new(token.clone(), sent).with_message(&said);
            if let Err(error) = context.peer.notify_progress(note).await {
                tracing::debug!("progress was not sent: {error}");
            }
        }
    }
}
