//! Tries both eras, and for a URL both transports, within one time limit.
//!
//! The first attempt opens with `server/discover`. The second is fresh and opens with `initialize`,
//! since an old server can die or stall on an unknown request. It begins when the first has failed
//! or has used a third of the time. The first keeps waiting, as its server may only be slow to start.

use std::pin::pin;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::failure::Failure;
use super::handshake::{discover, initialize};
use super::http::Http;
use super::session::{Connection, Session};
use super::sse::Sse;
use super::stdio::Stdio;
use super::web::HttpClient;
use crate::{Description, Target, Transport};

/// Holds the sessions outside the attempts, so that one cut short can still be ended in order.
pub struct Connector<'a> {
    target: &'a Target,
    limit: Duration,
    first: Option<Session>,
    second: Option<Session>,
    pub refused_as_mcp: bool,
}

enum Winner {
    First,
    Second,
}

type Attempt = Result<Description, Failure>;

impl<'a> Connector<'a> {
    pub fn new(target: &'a Target, limit: Duration) -> Self {
        Self { target, limit, first: None, second: None, refused_as_mcp: false }
    }

    pub async fn open(&mut self) -> Result<(&mut Session, Description), Failure> {
        let limit = self.limit;
        let Ok(outcome) = timeout(limit, self.race()).await else {
            let stderr = self.first.as_ref().or(self.second.as_ref()).map(Session::stderr);
            return Err(Failure::no_handshake(limit, stderr.unwrap_or_default()));
        };
        let (session, description) = match outcome? {
            (Winner::First, description) => (&mut self.first, description),
            (Winner::Second, description) => (&mut self.second, description),
        };
        Ok((session.as_mut().expect("an attempt that succeeds keeps its session"), description))
    }

    pub async fn close(mut self) {
        tokio::join!(close(&mut self.first), close(&mut self.second));
    }

    async fn race(&mut self) -> Result<(Winner, Description), Failure> {
        let patience = self.limit / 3;
        let won_first = |description| (Winner::First, description);
        let won_second = |description| (Winner::Second, description);
        let ended = {
            let mut first = pin!(modern(self.target, &mut self.first, &mut self.refused_as_mcp));
            let mut second = pin!(legacy(self.target, &mut self.second, patience));
            let early = tokio::select! {
                attempt = &mut first => attempt,
                () = sleep(patience) => Err(Failure::no_handshake(patience, String::new())),
            };
            let (attempt, is_first) = match early {
                Err(Failure::Silent { .. }) => tokio::select! {
                    attempt = &mut first => (attempt, true),
                    attempt = &mut second => (attempt, false),
                },
                attempt => (attempt, true),
            };
            match attempt {
                Ok(description) if is_first => return Ok(won_first(description)),
                Ok(description) => return Ok(won_second(description)),
                Err(failure) if failure.is_final() => return Err(failure),
                Err(failure) if is_first => {
                    let keep_proof = |later| if failure.proves_mcp() { failure } else { later };
                    return second
                        .await
                        .map(won_second)
                        .map_err(|later| if later.is_final() { later } else { keep_proof(later) });
                }
                Err(ended @ Failure::Ended(_)) if matches!(self.target, Target::Launch(_)) => ended,
                Err(failure) => return first.await.map(won_first).map_err(|_| failure),
            }
        };
        // A server that holds a lock or a port cannot run twice, which leaves the first copy to ask.
        let Some(session) = &mut self.first else { return Err(ended) };
        match initialize(session).await {
            Err(Failure::Refused { .. }) => discover(session, &mut self.refused_as_mcp).await,
            attempt => attempt,
        }
        .map(won_first)
    }
}

async fn modern(target: &Target, slot: &mut Option<Session>, refused_as_mcp: &mut bool) -> Attempt {
    let session = slot.insert(connect(target)?);
    let mut attempt = discover(session, refused_as_mcp).await;
    // A child that refused the request is alive and reading. Asking it saves a second start.
    if session.transport() == Transport::Stdio
        && matches!(attempt, Err(Failure::Refused { .. } | Failure::Unexpected(_)))
        && let Ok(description) = initialize(session).await
    {
        attempt = Ok(description);
    }
    if attempt.is_err() {
        close(slot).await;
    }
    attempt
}

async fn legacy(target: &Target, slot: &mut Option<Session>, patience: Duration) -> Attempt {
    let session = slot.insert(connect(target)?);
    let Target::Endpoint(endpoint) = target else { return initialize(session).await };
    let attempt = if endpoint.sse {
        let silent = Failure::no_handshake(patience, String::new());
        timeout(patience, initialize(session)).await.unwrap_or(Err(silent))
    } else {
        initialize(session).await
    };
    let failure = match attempt {
        Err(failure) if failure.suggests_sse() || (endpoint.sse && !failure.is_final()) => failure,
        other => return other,
    };
    match Sse::open(HttpClient::new(endpoint)?).await {
        Ok(sse) => initialize(slot.insert(Session::new(Connection::Sse(sse)))).await,
        Err(Failure::Status(_)) if !endpoint.sse => Err(failure),
        Err(failure) => Err(failure),
    }
}

fn connect(target: &Target) -> Result<Session, Failure> {
    Ok(Session::new(match target {
        Target::Launch(launch) => Connection::Stdio(Box::new(Stdio::start(launch)?)),
        Target::Endpoint(endpoint) => Connection::Http(Http::new(HttpClient::new(endpoint)?)),
    }))
}

async fn close(slot: &mut Option<Session>) {
    if let Some(session) = slot.take() {
        session.close().await;
    }
}
